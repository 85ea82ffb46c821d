package tests

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// The names of the suite errors that stand for a whole file or run.
const (
	unfinishedRun = "unfinished"
	failedRun     = "run failed"
)

// results sends the cases of a file in a runner's own format, and counts them for its totals to be held against.
type results struct {
	sink *evidence.Sink
	// mayHold is how many cases a reader may keep until it can name them.
	mayHold int64
	tally
}

type tally struct{ tests, failed, suiteErrors int64 }

func (t tally) since(start tally) tally {
	return tally{t.tests - start.tests, t.failed - start.failed, t.suiteErrors - start.suiteErrors}
}

func (t tally) faults() int64 { return t.failed + t.suiteErrors }

func newResults(f *scan.Source, sink *evidence.Sink) (*results, error) {
	return &results{sink: sink, mayHold: f.Limits.ListLength}, sink.TestRuns.Send(evidence.TestRun{Native: true})
}

func (r *results) send(c evidence.TestCase) error {
	if max(len(c.Suite), len(c.Class)) > maxSuiteNameBytes+len(c.Name) {
		return scan.TooLarge("a suite's name", maxSuiteNameBytes)
	}
	switch c.Outcome {
	case evidence.SuiteError:
		r.suiteErrors++
	case evidence.Failed:
		r.tests, r.failed, c.Detail = r.tests+1, r.failed+1, cmp.Or(c.Detail, noMessage)
	default:
		r.tests++
	}
	return r.sink.TestCases.Send(c)
}

// sendSuiteError is for one that the file shows without a reason of the runner's.
func (r *results) sendSuiteError(suite, name, why string) error {
	return r.send(evidence.TestCase{Suite: suite, Name: name, Outcome: evidence.SuiteError, Detail: why, Vague: true})
}

// sendNoTests says that a run which the file shows to be whole had no tests, if it had none.
func (r *results) sendNoTests() error {
	if r.tests+r.suiteErrors > 0 {
		return nil
	}
	return r.sink.TestCases.Send(evidence.TestCase{Outcome: evidence.NoTests})
}

// checkTotals makes a suite error of declared tests or failures that nothing since start accounts for.
func (r *results) checkTotals(suite string, declared, start tally) error {
	switch shown := r.since(start); {
	case shown.suiteErrors > 0:
	case declared.tests > shown.tests:
		return r.sendSuiteError(suite, missingTests, fmt.Sprintf("The file declares %s but holds %s. The others may never have run.",
			wording.Plural(declared.tests, "test"), wording.Commas(shown.tests)))
	case declared.faults() > shown.failed:
		return r.sendSuiteError(suite, failedRun, "The file declares a failure that no test shows. The runner's own output says more.")
	}
	return nil
}

// checkHeld returns an error if a reader keeps more cases than it may.
func (r *results) checkHeld(count int) error {
	if int64(count) > r.mayHold {
		return scan.LimitError("more than the limit of " + wording.Plural(r.mayHold, "test") + " are open at once")
	}
	return nil
}

// explain adds a failure to a case's detail. The first one places it.
func explain(c *evidence.TestCase, message, text string) {
	var body trace
	body.add([]byte(scan.MarkEscapes(text)))
	explainBy(c, scan.MarkEscapes(message), &body)
}

func explainBy(c *evidence.TestCase, message string, body *trace) {
	first := c.Detail == ""
	c.Detail = wording.JoinReasons(c.Detail, describe(message, "", body))
	if first {
		locate(c, body)
	}
}

// durationOf is 0 for a count that no test can have taken.
func durationOf(count float64, unit time.Duration) time.Duration {
	const year = 365 * 24 * time.Hour
	if length := count * float64(unit); length > 0 && length < float64(year) {
		return time.Duration(length)
	}
	return 0
}

// parseDuration allows for Surefire, which groups thousands, and for locales with a decimal comma. What is no number is 0.
func parseDuration(count string, unit time.Duration) time.Duration {
	comma := "."
	if strings.Contains(count, ".") {
		comma = ""
	}
	n, _ := strconv.ParseFloat(strings.ReplaceAll(count, ",", comma), 64)
	return durationOf(n, unit)
}

// A group is a describe block or the like, whose title may come after its tests.
type group struct {
	title  string
	parent *group
}

// path joins the titles from the outermost down. It stops short once it is past the limit on a suite's name.
func (g *group) path() string {
	if g == nil {
		return ""
	}
	above := g.parent.path()
	if len(above) > maxSuiteNameBytes {
		return above
	}
	return joinTitles(above, g.title)
}

func joinTitles(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + " › " + inner
}

// A groupedCase waits for the titles of its groups.
type groupedCase struct {
	evidence.TestCase
	group *group
}
