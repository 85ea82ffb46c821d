package tests

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

// junitSuite is an open testsuite or testsuites element.
type junitSuite struct {
	id   int
	name string
	// path joins the names of the testsuite elements from the outermost down.
	path             string
	runner           junitRunner
	declared, actual junitCounts
	// counted is whether its header has a count of tests, and countedInside whether one below it has.
	counted, countedInside bool
	// countsRequests is whether its header counts Newman's requests, and succeeded whether the runner states its success.
	countsRequests, succeeded bool
	// unlistedSkips counts the tests that the headers inside it declare skipped, and that have no case.
	unlistedSkips int64
	// failedElements counts the failed cases and the suites around them. Node writes a test with
	// subtests as a suite, so failedByComment may count both.
	failedElements, failedByComment int64
	// broken is set by an error or failure that belongs to no test case.
	broken bool
	detail string
	// aborted is set once a suite error has been found in it, at any depth.
	aborted bool
	// untimed is whether it is a file that the runner would have timed, had it finished.
	untimed bool
	groups  describeBlocks
}

var postmanID = regexp.MustCompile(`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func newJUnitSuite(e xml.StartElement, parent *junitSuite, id int) *junitSuite {
	s := &junitSuite{
		id: id, name: scan.StripEscapes(scan.Attr(e, "name")), path: parent.path, runner: runnerOf(e, parent.runner),
		declared: headerCounts(e), counted: scan.Attr(e, "tests") != "",
	}
	if isFailedStatus(scan.Attr(e, "status")) || isFailedStatus(scan.Attr(e, "result")) {
		s.declared.faults = max(s.declared.faults, 1)
	}
	parent.countsRequests = parent.countsRequests || postmanID.MatchString(scan.Attr(e, "id"))
	// Vitest's tests of types, in files such as a.test-d.ts, are never run.
	s.untimed = parent.runner.timesFiles && scan.Attr(e, "time") == "0" && !strings.Contains(s.name, "-d.")
	if e.Name.Local == "testsuite" && s.name != "" {
		s.path = strings.TrimPrefix(parent.path+" › "+s.name, " › ")
	}
	return s
}

// endSuite holds the header against the elements. A header never adds a pass or a failed test.
func (r *junitReader) endSuite(s, parent *junitSuite) error {
	if err := r.checkFinished(s); err != nil {
		return err
	}
	s.checkFaults()
	if s.broken {
		s.actual.faults++
		s.aborted = true
	}
	r.checkTests(s)
	r.listsEmptySuites = r.listsEmptySuites || s.runner.listsEmptySuites
	parent.include(s)
	if s.broken {
		err := r.send(evidence.TestCase{
			Suite: cmp.Or(s.path, s.name), SuiteID: s.id, Outcome: evidence.SuiteError, Detail: s.detail,
		})
		if err != nil {
			return err
		}
	}
	if parent.id > 0 {
		return nil
	}
	return r.sendIncompleteSuites(s)
}

// checkFinished reports a file whose worker died. Vitest writes its remaining tests as passes.
func (r *junitReader) checkFinished(s *junitSuite) error {
	if !s.untimed || s.aborted || s.actual.tests == s.actual.skipped {
		return nil
	}
	return r.send(evidence.TestCase{
		Suite: s.path, SuiteID: s.id, Name: "unfinished", Outcome: evidence.SuiteError, Inferred: true,
		Detail: "The file has no running time, as when its worker died. Tests that it shows as passed may never have run.",
	})
}

// include adds up a suite that has ended inside this one.
func (s *junitSuite) include(inner *junitSuite) {
	s.actual.tests += inner.actual.tests
	s.actual.skipped += inner.actual.skipped
	// The faults that it declared have been dealt with, and must not be reported again.
	s.actual.faults += max(inner.actual.faults, inner.declared.faults)
	s.unlistedSkips += max(inner.unlistedSkips, inner.hiddenSkips())
	s.runner.countsFiltered = s.runner.countsFiltered || inner.runner.countsFiltered
	s.failedElements += inner.failedElements + min(inner.failedElements, 1)
	s.countedInside = s.countedInside || inner.counted || inner.countedInside
	s.aborted = s.aborted || inner.aborted
}
