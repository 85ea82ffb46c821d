package tests

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// IsPlaywright recognizes the JSON of Playwright's test runner.
func IsPlaywright(head *scan.Head) bool {
	has := func(key string) bool { return bytes.Contains(head.Text, []byte(`"`+key+`"`)) }
	return head.JSONKey == "suites" && (has("config") && has("rootDir") || has("specs") && has("expectedStatus"))
}

type playwrightRun struct {
	*results
	tokens *scan.JSON
	// cases are those of the file that is being read.
	cases []groupedCase
	// notRun counts the tests that look skipped, though nothing asked to skip them.
	notRun int64
	stats  struct {
		Expected   int64 `json:"expected"`
		Unexpected int64 `json:"unexpected"`
		Flaky      int64 `json:"flaky"`
		Skipped    int64 `json:"skipped"`
	}
	hasErrors bool
}

type playwrightSpec struct {
	Title string           `json:"title"`
	File  string           `json:"file"`
	Line  int              `json:"line"`
	Tests []playwrightTest `json:"tests"`
}

// playwrightTest is a spec in one project.
type playwrightTest struct {
	Status   string `json:"status"`
	Expected string `json:"expectedStatus"`
	Project  string `json:"projectName"`
	Attempts []struct {
		Status string            `json:"status"`
		Millis float64           `json:"duration"`
		Error  playwrightError   `json:"error"`
		Errors []playwrightError `json:"errors"`
	} `json:"results"`
}

type playwrightError struct {
	Message string `json:"message"`
	Stack   string `json:"stack"`
	Value   string `json:"value"`
}

func (e *playwrightError) text() string { return cmp.Or(e.Stack, e.Message, e.Value) }

// ReadPlaywright sends a case for each test in each project, and a suite error for each error outside the tests.
func ReadPlaywright(f *scan.Source, sink *evidence.Sink) error {
	sent, err := newResults(f, sink)
	if err != nil {
		return err
	}
	return f.EachDocument(func(tokens *scan.JSON) error {
		start, r := sent.tally, &playwrightRun{results: sent, tokens: tokens}
		if err := tokens.Members(r.member); err != nil {
			return err
		}
		if r.notRun > 0 && !r.hasErrors {
			return r.sendSuiteError("", unfinishedRun, wording.Plural(r.notRun, "test")+" did not run or finish, as after an interrupt, or a failure that they depend on.")
		}
		s := r.stats
		return r.checkTotals("", tally{tests: s.Expected + s.Unexpected + s.Flaky + s.Skipped, failed: s.Unexpected}, start)
	})
}

func (r *playwrightRun) member(key string) error {
	switch key {
	case "suites":
		return r.tokens.List(r.file)
	case "errors":
		return r.tokens.List(r.runError)
	case "stats":
		return r.tokens.Decode(&r.stats)
	}
	return r.tokens.Skip()
}

func (r *playwrightRun) runError(tokens *scan.JSON) error {
	var e playwrightError
	if err := tokens.Decode(&e); err != nil {
		return err
	}
	c := evidence.TestCase{Name: failedRun, Outcome: evidence.SuiteError}
	explain(&c, "", e.text())
	r.hasErrors = true
	return r.send(c)
}

// file names tests as Playwright's JUnit does: by the file, then the blocks and the title.
func (r *playwrightRun) file(tokens *scan.JSON) error {
	r.cases = r.cases[:0]
	file := &group{}
	if err := r.suite(file); err != nil {
		return err
	}
	name := file.title
	file.title = ""
	for _, c := range r.cases {
		blocks := c.group.path()
		if len(blocks) > maxSuiteNameBytes {
			return tokens.At(scan.TooLarge("a suite's name", maxSuiteNameBytes))
		}
		c.Suite, c.Name = name, joinTitles(blocks, c.Name)
		if err := r.send(c.TestCase); err != nil {
			return tokens.At(err)
		}
	}
	return nil
}

func (r *playwrightRun) suite(g *group) error {
	return r.tokens.Members(func(key string) error {
		switch key {
		case "title":
			return r.tokens.Decode(&g.title)
		case "suites":
			return r.tokens.List(func(*scan.JSON) error { return r.suite(&group{parent: g}) })
		case "specs":
			return r.tokens.List(func(*scan.JSON) error { return r.spec(g) })
		}
		return r.tokens.Skip()
	})
}

func (r *playwrightRun) spec(g *group) error {
	var spec playwrightSpec
	if err := r.tokens.Decode(&spec); err != nil {
		return err
	}
	for i := range spec.Tests {
		c := evidence.TestCase{Name: spec.Title, File: spec.File, Line: spec.Line, SuiteID: int(r.tests) + len(r.cases)}
		r.judge(&c, &spec.Tests[i])
		r.cases = append(r.cases, groupedCase{c, g})
	}
	return r.checkHeld(len(r.cases))
}

// judge goes by the test's status, which allows for retries and for failures that are expected.
func (r *playwrightRun) judge(c *evidence.TestCase, test *playwrightTest) {
	for _, attempt := range test.Attempts {
		c.Duration = durationOf(attempt.Millis, time.Millisecond)
	}
	switch test.Status {
	case "expected":
		return
	case "skipped":
		c.Outcome = evidence.Skipped
		if test.Expected != "skipped" && test.Expected != "" {
			r.notRun++
		}
		return
	case "flaky":
		c.Outcome = evidence.Flaky
	default:
		c.Outcome = evidence.Failed
	}
	for _, attempt := range slices.Backward(test.Attempts) {
		if c.Detail != "" {
			break
		}
		explain(c, "", attempt.Error.text())
		for i := range attempt.Errors[:min(len(attempt.Errors), maxFailures)] {
			if i > 0 || c.Detail == "" {
				explain(c, "", attempt.Errors[i].text())
			}
		}
	}
	if c.Detail == "" && test.Expected == "failed" {
		c.Detail = "Expected to fail, but passed."
	}
	if test.Project != "" && c.Detail != "" {
		c.Detail = wording.AfterReason(c.Detail, "In the project "+scan.Excerpt(test.Project)+".")
	}
}
