package tests

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// missingTests names the suite error for tests that a header counts and the file does not hold.
const missingTests = "missing tests"

// junitCounts are a header's totals, or what the elements under it account for.
type junitCounts struct {
	tests, skipped int64
	// faults are failures and errors together, each failed attempt among them.
	faults, errors int64
}

// headerNumber reads what is not a number as 0, and one that is too large as the largest.
func headerNumber(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	return max(n, 0)
}

func headerCounts(e xml.StartElement) junitCounts {
	total := func(names ...string) (sum int64) {
		for _, name := range names {
			sum += headerNumber(scan.Attr(e, name))
		}
		return sum
	}
	return junitCounts{
		tests: total("tests"), skipped: total("skipped", "skips", "skip", "disabled", "ignored"),
		faults: total("failures", "errors"), errors: total("errors"),
	}
}

var nodeTotal = regexp.MustCompile(`^ (?:fail|cancelled) (\d+) $`)

// comment takes in the totals that node --test writes in place of a header.
func (s *junitSuite) comment(text xml.Comment) {
	if found := nodeTotal.FindSubmatch(text); found != nil {
		s.failedByComment += headerNumber(string(found[1]))
	}
}

// hiddenFaults counts the failures and errors that the suite declares and nothing in it shows.
func (s *junitSuite) hiddenFaults() int64 {
	declared := s.declared.faults
	if s.aborted {
		declared -= s.declared.errors // gotestsum counts each line of a compiler's output
	}
	return max(declared-s.actual.faults, s.failedByComment-s.failedElements, 0)
}

// hiddenTests counts the declared tests that have no case and are not declared to be skipped.
func (s *junitSuite) hiddenTests() int64 {
	return max(s.declared.tests-s.actual.tests-max(s.hiddenSkips(), s.unlistedSkips), 0)
}

// hiddenSkips counts the declared tests that have no case and are declared to be skipped.
func (s *junitSuite) hiddenSkips() int64 {
	return max(min(s.declared.skipped-s.actual.skipped, s.declared.tests-s.actual.tests), 0)
}

// checkFaults makes a suite error of declared faults that no case shows: they are the only trace of a crash.
func (s *junitSuite) checkFaults() {
	if hidden := s.hiddenFaults(); hidden > 0 && !s.broken {
		s.broken = true
		s.detail = fmt.Sprintf("The suite declares %s that no test case shows. The runner's own output says more.",
			wording.Noun{One: "failure or error", Many: "failures or errors"}.Count(hidden))
	}
}

// shortSuite is the suite error of a suite that holds fewer tests than it declares.
type shortSuite struct {
	evidence.TestCase
	// far is whether too many are missing for a quirk of counting.
	far bool
}

// A count that includes subtests is doubted from this many, if they are more than the usual number for each test.
const (
	fewestDoubtfulSubtests = 100
	usualSubtests          = 20
)

// lacksMost reports whether most of the declared tests are missing, and more than a few.
func (s *junitSuite) lacksMost() bool {
	const few = 9
	return s.hiddenTests() > max(few, s.actual.tests)
}

// checkTests notes a suite that holds fewer tests than it declares. An innermost count must be met.
// An outer one, or one that includes subtests, may be of something else, and only must not be far off.
func (r *junitReader) checkTests(s *junitSuite) {
	hidden := s.hiddenTests()
	switch {
	case hidden == 0 || s.aborted || s.runner.countsAssertions:
	case s.runner.countsSubtests:
		if hidden >= fewestDoubtfulSubtests && hidden > usualSubtests*s.actual.tests && len(r.incomplete) == 0 {
			r.noteShort(s, true)
		}
	case !s.countedInside:
		r.noteShort(s, false)
	case len(r.incomplete) > 0:
	case s.lacksMost() && !s.countsRequests && !s.succeeded:
		r.noteShort(s, false)
	default:
		r.uncounted = max(r.uncounted, hidden)
	}
}

const subtestsHint = " If they are subtests, give Shipgrade the test command after --, or its --exit-code."

func (r *junitReader) noteShort(s *junitSuite, maybeSubtests bool) {
	if len(r.incomplete) > grader.MaxFindings {
		return
	}
	c := evidence.TestCase{
		Suite: cmp.Or(s.path, s.name), SuiteID: s.id, Name: missingTests, Outcome: evidence.SuiteError, Inferred: maybeSubtests,
		Detail: fmt.Sprintf("The suite declares %s but holds %s. The others may never have run.",
			wording.Plural(s.declared.tests, "test"), wording.Commas(s.actual.tests)),
	}
	if maybeSubtests {
		c.Detail += subtestsHint
	}
	r.incomplete = append(r.incomplete, shortSuite{c, s.lacksMost()})
}

// sendIncompleteSuites reports what checkTests noted under a root. If the root's count agrees with the
// cases, a suite must be far off, and Mocha's may be: they also count the tests that were filtered out.
func (r *junitReader) sendIncompleteSuites(root *junitSuite) error {
	short := r.incomplete
	r.incomplete = nil
	agrees := root.declared.tests > 0 && root.hiddenTests() == 0
	for _, c := range short {
		if agrees && (!c.far || root.runner.countsFiltered) {
			continue
		}
		if err := r.send(c.TestCase); err != nil {
			return err
		}
	}
	return nil
}
