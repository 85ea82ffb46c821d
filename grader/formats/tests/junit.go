package tests

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// maxSuiteNameBytes bounds a name that each finding of the suite repeats.
const maxSuiteNameBytes = 4 << 10

// IsJUnit recognizes JUnit XML.
func IsJUnit(head *scan.Head) bool {
	return head.XMLRoot == "testsuites" || head.XMLRoot == "testsuite"
}

type junitReader struct {
	tokens *scan.XML
	sink   *evidence.Sink
	suites int
	// hasCases is whether any case was sent, and listsEmptySuites whether any suite's runner does so.
	hasCases, listsEmptySuites bool
	// incomplete holds the suite errors of missing tests, until their root element ends.
	incomplete []shortSuite
	// unlistedSkips counts the tests that are declared skipped and have no case.
	unlistedSkips int64
	// uncounted is the most tests that an outer header declares beyond the suites inside it.
	uncounted int64
}

// ReadJUnit sends a test case for each result and suite error.
func ReadJUnit(f *scan.Source, sink *evidence.Sink) error {
	if err := sink.TestRuns.Send(evidence.TestRun{}); err != nil {
		return err
	}
	r := &junitReader{sink: sink}
	if err := f.EachElement(r.root); err != nil {
		return err
	}
	if !r.hasCases && r.listsEmptySuites {
		return r.send(evidence.TestCase{Outcome: evidence.NoTests})
	}
	if r.unlistedSkips > 0 {
		if err := sink.Notices.Send("a header counts " + wording.Plural(r.unlistedSkips, "skipped test") + " that the file does not list."); err != nil {
			return err
		}
	}
	if r.uncounted == 0 {
		return nil
	}
	return sink.Notices.Send(fmt.Sprintf("an outer header counts %s that the suites inside it neither count nor hold.",
		wording.Plural(r.uncounted, "test")))
}

func (r *junitReader) send(c evidence.TestCase) error {
	r.hasCases = true
	return r.sink.TestCases.Send(c)
}

// root reads a root element. There may be several, since people join reports with cat.
func (r *junitReader) root(tokens *scan.XML, e xml.StartElement) error {
	r.tokens = tokens
	if !IsJUnit(&scan.Head{XMLRoot: e.Name.Local}) {
		return tokens.At(fmt.Errorf("<%s> follows the test results but is not one", wording.Clip(e.Name.Local, 100)))
	}
	var document junitSuite
	err := r.suite(e, &document)
	r.unlistedSkips += document.unlistedSkips
	return err
}

// children calls visit for each element inside the one that has just started in s, at any depth
// that visit leaves unread. Captured output, which holds secrets, is passed over.
func (r *junitReader) children(s *junitSuite, visit func(xml.StartElement) error) error {
	return r.tokens.Within(func(token xml.Token) error {
		switch token := token.(type) {
		case xml.Comment:
			s.comment(token)
		case xml.StartElement:
			if isCapture(token.Name.Local) {
				return r.tokens.Skip()
			}
			return visit(token)
		}
		return nil
	})
}

func isCapture(element string) bool { return element == "system-out" || element == "system-err" }

func (r *junitReader) suite(e xml.StartElement, parent *junitSuite) error {
	r.suites++
	s := newJUnitSuite(e, parent, r.suites)
	if len(s.path) > maxSuiteNameBytes {
		return r.tokens.At(scan.TooLarge("a suite's name", maxSuiteNameBytes))
	}
	err := r.children(s, func(child xml.StartElement) error {
		switch strings.ToLower(child.Name.Local) {
		case "testsuite", "testsuites":
			return r.suite(child, s)
		case "testcase":
			return r.testCase(child, s)
		case "properties":
			return r.children(s, s.property)
		case "error", "failure":
			detail, err := r.detail(child, &goOutput{}, &trace{})
			s.broken, s.detail = true, cmp.Or(s.detail, detail)
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.endSuite(s, parent)
}

// detail reads a failure element to its end and returns its reason and the ends of its trace.
// All of the trace goes to output, and its ends to body.
func (r *junitReader) detail(e xml.StartElement, output *goOutput, body *trace) (string, error) {
	err := r.tokens.Within(func(token xml.Token) error {
		switch token := token.(type) {
		case xml.CharData:
			output.add(token)
			body.add(token)
		case xml.StartElement:
			if isCapture(token.Name.Local) || token.Name.Local == "properties" {
				return r.tokens.Skip()
			}
		}
		return nil
	})
	return describe(scan.Attr(e, "message"), scan.Attr(e, "type"), body), err
}
