package formats

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// junitSuite is an open testsuite or testsuites element.
type junitSuite struct {
	id   int
	name string
	// path joins the names of the testsuite elements from the outermost down.
	path            string
	declared, shown junitCounts
	nests           bool
	// broken is set by an error or failure that belongs to no test case.
	broken bool
	detail string
	// aborted is set once a test case has stood for the suite's failure to run.
	aborted bool
}

// junitCounts are a header's totals, or what the elements under it account for.
type junitCounts struct {
	tests, skipped int64
	// faults are failures and errors together, each failed attempt among them.
	faults, errors int64
}

func newJUnitSuite(e xml.StartElement, parent *junitSuite, id int) *junitSuite {
	s := &junitSuite{id: id, name: plainText(attribute(e, "name")), path: parent.path}
	if e.Name.Local == "testsuite" && s.name != "" {
		s.path = strings.TrimPrefix(parent.path+" › "+s.name, " › ")
	}
	total := func(name string) int64 {
		// What is not a number declares nothing, and one that is too large comes back as the largest.
		n, _ := strconv.ParseInt(strings.TrimSpace(attribute(e, name)), 10, 32)
		return max(n, 0)
	}
	s.declared = junitCounts{
		tests: total("tests"), skipped: total("skipped") + total("disabled"),
		faults: total("failures") + total("errors"), errors: total("errors"),
	}
	return s
}

// endSuite holds the header against the elements. A header never adds a pass or a failed test,
// but one that declares a fault which nothing shows is the only trace of a crash.
func (r *junitReader) endSuite(s, parent *junitSuite) error {
	hidden := s.declared.faults - s.shown.faults
	switch {
	case s.broken:
	case hidden > 0 && (s.shown.faults == 0 || s.declared.errors > 0 && s.shown.errors == 0):
		s.broken = true
		s.detail = fmt.Sprintf("The suite declares %s that no test case shows. The runner's own output says more.",
			grader.Noun{One: "failure or error", Many: "failures or errors"}.Count(hidden))
	case hidden > 0:
		r.fewerFailures.add(s.name)
	case !s.nests && s.declared.tests > s.shown.tests+s.declared.skipped:
		r.fewerCases.add(s.name)
	}
	if s.broken {
		s.shown.faults++
		s.shown.errors++
	}
	// What this suite declared has been dealt with, and must not be reported again by its parent.
	parent.shown.faults += max(s.shown.faults, s.declared.faults)
	parent.shown.errors += max(s.shown.errors, s.declared.errors)
	if !s.broken {
		return nil
	}
	return r.sink.TestCases.Send(evidence.TestCase{
		Suite: cmp.Or(s.path, s.name), SuiteID: s.id, Outcome: evidence.SuiteError, Detail: s.detail,
	})
}
