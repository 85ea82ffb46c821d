package formats

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// maxSuiteNameBytes bounds a name that each finding of the suite repeats.
const maxSuiteNameBytes = 4 << 10

func isJUnit(s *shape) bool { return s.xmlRoot == "testsuites" || s.xmlRoot == "testsuite" }

type junitReader struct {
	tokens *xmlTokens
	sink   *evidence.Sink
	suites int

	fewerFailures, fewerCases, unknownStatus oddity
}

// oddity counts the places in a file that deserve the same notice.
type oddity struct {
	count int
	first string
}

func (o *oddity) add(place string) {
	if o.count++; o.count == 1 {
		o.first = place
	}
}

func readJUnit(f *File, sink *evidence.Sink) error {
	if err := sink.TestRuns.Send(evidence.TestRun{}); err != nil {
		return err
	}
	r := &junitReader{sink: sink}
	if err := f.eachElement(r.root); err != nil {
		return err
	}
	return r.notices()
}

// root reads a root element. There may be several, since people join reports with cat.
func (r *junitReader) root(tokens *xmlTokens, e xml.StartElement) error {
	if r.tokens = tokens; !isJUnit(&shape{xmlRoot: e.Name.Local}) {
		return tokens.at(fmt.Errorf("<%s> follows the test results but is not one", grader.Clip(e.Name.Local, 100)))
	}
	return r.suite(e, &junitSuite{})
}

// children calls visit for each element inside the one that has just started, at any depth
// that visit leaves unread. Captured output and properties, which hold secrets, are passed over.
func (r *junitReader) children(visit func(xml.StartElement) error) error {
	for depth := len(r.tokens.open); len(r.tokens.open) >= depth; {
		token, err := r.tokens.next()
		if err != nil {
			return err
		}
		if child, ok := token.(xml.StartElement); ok && isCapture(child.Name.Local) {
			err = r.tokens.skip()
		} else if ok {
			err = visit(child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isCapture(element string) bool {
	return element == "system-out" || element == "system-err" || element == "properties"
}

func (r *junitReader) suite(e xml.StartElement, parent *junitSuite) error {
	r.suites++
	s := newJUnitSuite(e, parent, r.suites)
	if len(s.path) > maxSuiteNameBytes {
		return r.tokens.at(tooLarge("a suite's name", maxSuiteNameBytes))
	}
	err := r.children(func(child xml.StartElement) error {
		switch child.Name.Local {
		case "testsuite", "testsuites":
			s.nests = true
			return r.suite(child, s)
		case "testcase":
			return r.testCase(child, s)
		case "error", "failure":
			detail, err := r.detail(child)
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
func (r *junitReader) detail(e xml.StartElement) (string, error) {
	var body []byte
	for depth := len(r.tokens.open); len(r.tokens.open) >= depth; {
		token, err := r.tokens.next()
		switch token := token.(type) {
		case xml.CharData:
			body = append(body, token[:min(len(token), windowBytes-len(body))]...)
		case xml.StartElement:
			if isCapture(token.Name.Local) {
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

func (r *junitReader) notices() error {
	for _, n := range []struct {
		oddity
		noun, sentence string
	}{
		{r.fewerFailures, "suite", "more failures are declared than shown in %s (first: %q). Only those shown were counted."},
		{r.fewerCases, "suite", "more tests are declared than shown in %s (first: %q). The others may never have run."},
		{r.unknownStatus, "test case", "a status that is not known was passed over in %s (first: %q)."},
	} {
		if n.count == 0 {
			continue
		}
		if err := r.sink.Notices.Send(fmt.Sprintf(n.sentence, grader.Plural(n.count, n.noun), excerpt(n.first))); err != nil {
			return err
		}
	}
	return nil
}
