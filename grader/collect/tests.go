package collect

import (
	"errors"
	"fmt"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
)

// checkTestFailed is for a failure and an error alike, so that the key survives a change from one to the other.
const checkTestFailed = "test_failed"

const retryHint = "A later case of the same name passed. If that was a retry, set collection.merge_retries " +
	"in the test config to count them as one flaky pass.\n\n"

// tests measures the part of Regression that test results feed.
type tests struct {
	mergeRetries           bool
	passed, total, skipped int64
	findings               []grader.Finding
	// failing finds, in the current file, the finding of a test that has failed and not passed since.
	failing map[attempt]int
	// lookalikes holds the names that masking changes, by what it changes them to.
	lookalikes map[testName][]string
	files      []*source
}

type testName struct{ endpoint, field string }

// attempt is what the retries of one test have in common.
type attempt struct {
	suiteID     int
	class, name string
}

func newTests(req *run) collector {
	return &tests{mergeRetries: req.Config.Collection.MergeRetries, lookalikes: map[testName][]string{}}
}

func (t *tests) listen(file *source) {
	if file.role != thisRun {
		return
	}
	file.sink.TestRuns.Listen(func(evidence.TestRun) error {
		t.files, t.failing = append(t.files, file), map[attempt]int{}
		return nil
	})
	file.sink.TestCases.Listen(func(c evidence.TestCase) error {
		if c.Outcome != evidence.Skipped {
			file.fed(grader.Regression)
		}
		if t.add(&c); len(t.findings) > grader.MaxFindings {
			return errTooManyFindings
		}
		return nil
	})
}

func (t *tests) add(c *evidence.TestCase) {
	if masked := mask.Text(c.Name); masked != c.Name {
		name := testName{endpointOf(c), masked}
		t.lookalikes[name] = append(t.lookalikes[name], c.Name)
	}
	if c.Outcome == evidence.Skipped {
		t.skipped++
		return
	}
	t.total++
	id := attempt{c.SuiteID, c.Class, c.Name}
	earlier, failedBefore := t.failing[id]
	switch {
	case c.Outcome == evidence.SuiteError:
		t.report(grader.CheckSuiteError, c)
	case c.Outcome == evidence.Failed && failedBefore:
		t.findings[earlier].Count++
	case c.Outcome == evidence.Failed:
		t.failing[id] = len(t.findings)
		t.report(checkTestFailed, c)
	default:
		t.passed++
		if failedBefore {
			delete(t.failing, id)
			t.passedLater(&t.findings[earlier])
		}
		if c.Outcome == evidence.Flaky {
			t.report(grader.CheckFlaky, c)
		}
	}
}

func (t *tests) report(check string, c *evidence.TestCase) {
	t.findings = append(t.findings, grader.Finding{
		Part: grader.PartTests, Check: check, Endpoint: endpointOf(c), Field: c.Name, Count: 1, Detail: c.Detail,
	})
}

// passedLater deals with failures that were followed by a pass of the same name. They may be
// different tests, so only the config can make retries of them.
func (t *tests) passedLater(failure *grader.Finding) {
	if !t.mergeRetries {
		failure.Detail = retryHint + failure.Detail
		return
	}
	t.total -= failure.Count
	failure.Check, failure.Count = grader.CheckFlaky, 1
}

func endpointOf(c *evidence.TestCase) string {
	switch {
	case c.Class == "" || c.Class == c.Suite:
		return c.Suite
	case c.Suite == "":
		return c.Class
	}
	return c.Suite + " › " + c.Class
}

// numberLookalikes keeps tests apart whose names differ only in a secret, such as a card number
// as a parameter. With one key, accepting the failure of one would hide that of the next.
func (t *tests) numberLookalikes() {
	if len(t.lookalikes) == 0 {
		return
	}
	for masked, names := range t.lookalikes {
		slices.Sort(names)
		t.lookalikes[masked] = slices.Compact(names)
	}
	for i := range t.findings {
		f := &t.findings[i]
		masked := mask.Text(f.Field)
		names := t.lookalikes[testName{f.Endpoint, masked}]
		if rank, found := slices.BinarySearch(names, f.Field); found && len(names) > 1 {
			f.Field = fmt.Sprintf("%s (%d of %d)", masked, rank+1, len(names))
		}
	}
}

func (t *tests) measure(n *notices) (*grader.Measurements, error) {
	if len(t.files) == 0 {
		return &grader.Measurements{}, nil
	}
	var hollow fileList
	for _, file := range t.files {
		if !slices.Contains(file.Families, grader.Regression) {
			hollow.add(file.Name)
		}
	}
	if t.total == 0 {
		return nil, &fileError{hollow.String(), t.nothingRan()}
	}
	n.addAbout(hollow, "No test ran in %s: %s.")
	t.numberLookalikes()
	rate := &grader.Rate{
		Passed: t.passed, Total: t.total, Findings: t.findings,
		Parts: []grader.Part{{Name: grader.PartTests, Passed: t.passed, Total: t.total}},
	}
	if t.skipped > 0 {
		rate.LeftOut = []grader.LeftOut{{Reason: "skipped tests", Count: t.skipped}}
	}
	return &grader.Measurements{Regression: rate}, nil
}

func (t *tests) nothingRan() error {
	if t.skipped > 0 {
		return fmt.Errorf("no test ran: the results hold only %s", grader.Plural(t.skipped, "skipped test"))
	}
	return errors.New("no test ran: the results hold no test case")
}
