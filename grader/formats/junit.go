package formats

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// maxSuiteNameBytes bounds a name that each finding of the suite repeats.
const maxSuiteNameBytes = 4 << 10

func isJUnit(s *shape) bool { return s.xmlRoot == "testsuites" || s.xmlRoot == "testsuite" }

type junitReader struct {
	tokens *xmlTokens
	sink   *evidence.Sink
	suites int
	// hasCases is whether any case was sent, and listsEmptySuites whether any suite's runner does so.
	hasCases, listsEmptySuites bool
	// short holds the suite errors of missing tests, until their root element ends.
	short []evidence.TestCase
	// uncounted is the most tests that an outer header declares beyond the suites inside it.
	uncounted int64
}

func readJUnit(f *File, sink *evidence.Sink) error {
	if err := sink.TestRuns.Send(evidence.TestRun{}); err != nil {
		return err
	}
	r := &junitReader{sink: sink}
	if err := f.eachElement(r.root); err != nil {
		return err
	}
	if !r.hasCases && r.listsEmptySuites {
		return r.send(evidence.TestCase{Outcome: evidence.NoTests})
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
func (r *junitReader) root(tokens *xmlTokens, e xml.StartElement) error {
	r.tokens = tokens
	if !isJUnit(&shape{xmlRoot: e.Name.Local}) {
		return tokens.at(fmt.Errorf("<%s> follows the test results but is not one", wording.Clip(e.Name.Local, 100)))
	}
	return r.suite(e, &junitSuite{})
}

// children calls visit for each element inside the one that has just started in s, at any depth
// that visit leaves unread. Captured output, which holds secrets, is passed over.
func (r *junitReader) children(s *junitSuite, visit func(xml.StartElement) error) error {
	for depth := len(r.tokens.open); len(r.tokens.open) >= depth; {
		token, err := r.tokens.next()
		switch token := token.(type) {
		case xml.Comment:
			s.comment(token)
		case xml.StartElement:
			if isCapture(token.Name.Local) {
				err = r.tokens.skip()
			} else {
				err = visit(token)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isCapture(element string) bool { return element == "system-out" || element == "system-err" }

func (r *junitReader) suite(e xml.StartElement, parent *junitSuite) error {
	r.suites++
	s := newJUnitSuite(e, parent, r.suites)
	if len(s.path) > maxSuiteNameBytes {
		return r.tokens.at(tooLarge("a suite's name", maxSuiteNameBytes))
	}
	err := r.children(s, func(child xml.StartElement) error {
		switch child.Name.Local {
		case "testsuite", "testsuites":
			return r.suite(child, s)
		case "testcase":
			return r.testCase(child, s)
		case "properties":
			return r.children(s, s.property)
		case "error", "failure":
			detail, err := r.detail(child, &goOutput{})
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

// detail reads a failure element to its end and returns its message and the head of its trace.
// All of the trace goes to output.
func (r *junitReader) detail(e xml.StartElement, output *goOutput) (string, error) {
	var body []byte
	for depth := len(r.tokens.open); len(r.tokens.open) >= depth; {
		token, err := r.tokens.next()
		switch token := token.(type) {
		case xml.CharData:
			output.add(token)
			body = append(body, token[:min(len(token), windowBytes-len(body))]...)
		case xml.StartElement:
			if isCapture(token.Name.Local) || token.Name.Local == "properties" {
				err = r.tokens.skip()
			}
		}
		if err != nil {
			return "", err
		}
	}
	message, trace := excerpt(attribute(e, "message")), excerpt(string(body))
	if strings.Contains(trace, message) {
		return cmp.Or(trace, excerpt(attribute(e, "type"))), nil
	}
	return strings.TrimSpace(message + "\n" + trace), nil
}
