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
	return max(s.declared.tests-s.actual.tests-max(s.declared.skipped-s.actual.skipped, 0), 0)
}

// checkFaults makes a suite error of declared faults that no case shows: they are the only trace of a crash.
func (s *junitSuite) checkFaults() {
	if hidden := s.hiddenFaults(); hidden > 0 && !s.broken {
		s.broken = true
		s.detail = fmt.Sprintf("The suite declares %s that no test case shows. The runner's own output says more.",
			wording.Noun{One: "failure or error", Many: "failures or errors"}.Count(hidden))
	}
}

// checkTests notes a suite that holds fewer tests than it declares. Only an innermost count is held
// against the cases, since an outer one may be of something else, such as Newman's requests.
func (r *junitReader) checkTests(s *junitSuite) {
	hidden := s.hiddenTests()
	switch {
	case hidden == 0 || s.aborted || s.runner.countsChecks:
	case s.countedInside && len(r.incomplete) == 0:
		r.uncounted = max(r.uncounted, hidden)
	case !s.countedInside && len(r.incomplete) <= grader.MaxFindings:
		r.incomplete = append(r.incomplete, evidence.TestCase{
			Suite: cmp.Or(s.path, s.name), SuiteID: s.id, Name: missingTests, Outcome: evidence.SuiteError,
			Detail: fmt.Sprintf("The suite declares %s but holds %s. The others may never have run.",
				wording.Plural(s.declared.tests, "test"), wording.Commas(s.actual.tests)),
		})
	}
}

// sendIncompleteSuites reports what checkTests noted under a root, unless the root's count agrees with
// the cases: Mocha's suites also count the tests that were pending or filtered out.
func (r *junitReader) sendIncompleteSuites(root *junitSuite) error {
	short := r.incomplete
	r.incomplete = nil
	if root.declared.tests > 0 && root.hiddenTests() == 0 {
		return nil
	}
	for _, c := range short {
		if err := r.send(c); err != nil {
			return err
		}
	}
	return nil
}
