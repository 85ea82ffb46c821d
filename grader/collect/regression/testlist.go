package regression

import (
	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testhistory"
	"shipgrade/grader/wording"
)

// A testList gathers every test of a run, for their history. A nil one gathers nothing.
type testList struct {
	run    *collect.Run
	suites []listedSuite
	count  int
}

type listedSuite struct {
	testhistory.Suite
	suite, class string
	outcomes     []byte
}

func newTestList(run *collect.Run) *testList {
	if !run.ListTests {
		return nil
	}
	return &testList{run: run}
}

func (l *testList) add(c *evidence.TestCase) {
	if l == nil || c.Outcome == evidence.SuiteError {
		return
	}
	l.count++
	if l.count > testhistory.MaxTests {
		l.suites = nil
		return
	}
	if last := len(l.suites) - 1; last < 0 || l.suites[last].suite != c.Suite || l.suites[last].class != c.Class {
		size := 0 // that of the suite before is a good guess
		if last >= 0 {
			size = len(l.suites[last].Tests)
		}
		l.suites = append(l.suites, listedSuite{
			Suite: testhistory.Suite{Name: endpointOf(c), Tests: make([]string, 0, size), Millis: make([]int64, 0, size)},
			suite: c.Suite, class: c.Class, outcomes: make([]byte, 0, size),
		})
	}
	s, outcome := &l.suites[len(l.suites)-1], testhistory.Passed
	if c.Outcome == evidence.Skipped {
		outcome = testhistory.Skipped
	}
	s.Tests, s.Millis, s.outcomes = append(s.Tests, c.Name), append(s.Millis, c.Duration.Milliseconds()), append(s.outcomes, byte(outcome))
}

// finish takes failures and retries from the findings, which have settled what repeated cases mean,
// and names each test as its finding would.
func (l *testList) finish(findings []grader.Finding, rename func(suite, name string) string, n *collect.Notices) {
	if l == nil {
		return
	}
	if l.count > testhistory.MaxTests {
		n.Add("The run has over " + wording.Plural(testhistory.MaxTests, "test") + ", so none is added to their history.")
	}
	outcomes := map[testhistory.Name]testhistory.Outcome{}
	for i := range findings {
		if test, ok := findings[i].Test(); ok && findings[i].Check == grader.CheckTestFailed {
			outcomes[test] = testhistory.Failed
		} else if ok && outcomes[test] != testhistory.Failed {
			outcomes[test] = testhistory.Retried
		}
	}
	for _, s := range l.suites {
		for i := range s.Tests {
			s.Tests[i] = rename(s.Name, s.Tests[i])
			if outcome, ok := outcomes[testhistory.Name{Suite: s.Name, Name: s.Tests[i]}]; ok {
				s.outcomes[i] = byte(outcome)
			}
		}
		s.Outcomes = string(s.outcomes)
		l.run.Tests = append(l.run.Tests, s.Suite)
	}
}
