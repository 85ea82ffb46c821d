package tests

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// junitCase is an open testcase element.
type junitCase struct {
	evidence.TestCase
	// message and kind are those of the element which gave the outcome.
	message, kind string
	faults        int64
	// mayFail is whether the runner holds no failure against it.
	mayFail bool
	retried bool
	// notRun is whether its status is CTest's for a test that did not start.
	notRun bool
	output goOutput
}

func (r *junitReader) testCase(e xml.StartElement, s *junitSuite) error {
	c := junitCase{TestCase: evidence.TestCase{
		Suite: s.path, SuiteID: s.id, Class: scan.StripEscapes(scan.Attr(e, "classname")), Name: scan.StripEscapes(scan.Attr(e, "name")),
		Repeats: s.runner.repeats, File: scan.Attr(e, "file"), Line: int(headerNumber(cmp.Or(scan.Attr(e, "line"), scan.Attr(e, "lineno"), "0"))),
		Duration: parseDuration(scan.Attr(e, "time"), time.Second),
	}}
	if err := r.children(s, func(child xml.StartElement) error { return r.result(child, &c, s) }); err != nil {
		return err
	}
	c.applyStatus(scan.Attr(e, "status"))
	c.applyStatus(scan.Attr(e, "result"))
	if why := cmp.Or(scan.Attr(e, "failure"), scan.Attr(e, "error")); why != "" && why != "false" && why != "0" {
		c.fail(scan.Excerpt(why))
	}
	c.notRun = scan.Attr(e, "status") == "notrun" && scan.Attr(e, "result") == "" && cmp.Or(c.Class, c.Name) == c.Name
	if c.mayFail {
		c.Outcome, c.Detail = evidence.Skipped, ""
	}
	s.count(&c)
	switch {
	case c.Outcome == evidence.Passed && !slices.ContainsFunc(e.Attr, namesCase):
		c.Name, c.Detail = "interrupted", "The run stopped in the middle of a test, and left a test case with no name."
		c.Outcome, s.aborted = evidence.SuiteError, true
	case c.isSuiteError(s):
		// jest-junit writes a second case for a suite that it has just said failed to run.
		if s.aborted && strings.Contains(c.Name, jestHookFailure) {
			return nil
		}
		c.Outcome, s.aborted = evidence.SuiteError, true
	case c.isScriptError(s):
		c.Outcome, c.FailedInRules1, s.aborted = evidence.SuiteError, true, true
	case c.endedItsProcess() && !s.aborted:
		// The test's own failure stays apart, so that accepting it does not accept the loss of the others.
		rest := c.TestCase
		rest.Outcome, s.aborted = evidence.SuiteError, true
		reason, _ := wording.SplitDetail(c.Detail)
		rest.Detail = reason + "\n" + processEnded
		if err := r.send(rest); err != nil {
			return err
		}
	}
	s.groups.add(c.Name)
	return r.send(c.TestCase)
}

// namesCase is false for all the attributes of the case that pytest was in when it was interrupted.
func namesCase(a xml.Attr) bool { return a.Name.Local == "name" || a.Name.Local == "classname" }

func (s *junitSuite) count(c *junitCase) {
	s.actual.tests++
	s.actual.faults += c.faults
	switch c.Outcome {
	case evidence.Skipped:
		s.actual.skipped++
	case evidence.Failed:
		s.failedElements++
	default:
	}
	if c.retried {
		s.actual.tests += c.faults // Surefire's header counts each attempt
	}
}

// result reads one element inside a test case. Of several outcomes the worst holds.
func (r *junitReader) result(e xml.StartElement, c *junitCase, s *junitSuite) error {
	outcome := evidence.Failed
	switch strings.ToLower(e.Name.Local) {
	case "testcase":
		return r.testCase(e, s)
	case "testsuite":
		return r.suite(e, s)
	case "properties":
		return r.tokens.Skip()
	case "skipped", "ignored":
		outcome = evidence.Skipped
		c.mayFail = c.mayFail || scan.Attr(e, "type") == "todo" || // node --test
			scan.Attr(e, "message") == "TEST_CASE tagged with !mayfail" // Catch2
	case "flakyfailure", "flakyerror":
		outcome, c.retried = evidence.Flaky, true
	case "rerunfailure", "rerunerror":
		c.retried = true
	case "failure", "error":
	default:
		return nil
	}
	if outcome != evidence.Skipped {
		c.faults++
	}
	var body trace
	detail, err := r.detail(e, &c.output, &body)
	if outcome > c.Outcome {
		c.Outcome, c.Detail, c.message, c.kind = outcome, detail, scan.Attr(e, "message"), scan.Attr(e, "type")
		if outcome != evidence.Skipped {
			locate(&c.TestCase, &body)
		}
	} else if outcome == c.Outcome {
		c.Detail = wording.JoinReasons(c.Detail, detail)
	}
	c.Nests, c.Silent = c.message == goMessage && goTestName.MatchString(c.Name), c.Detail == noMessage
	return err
}

// applyStatus takes in an outcome that is written as an attribute. It can only make things worse.
func (c *junitCase) applyStatus(status string) {
	switch strings.ToLower(strings.TrimSpace(status)) {
	case "", "pass", "passed", "run", "executed", "ok", "success", "successful", "succeeded", "completed":
	case "flaky":
		c.Outcome = max(c.Outcome, evidence.Flaky)
	case "skip", "skipped", "disabled", "notrun", "not run", "not_run", "notexecuted", "ignored", "pending", "todo",
		"xfail", "xfailed", "excluded", "suppressed", "untested", "inconclusive":
		c.Outcome = max(c.Outcome, evidence.Skipped)
	default:
		if isFailedStatus(status) {
			c.fail("Its status is " + status + ".")
		} else if c.Outcome != evidence.Skipped {
			c.fail(fmt.Sprintf("Its status is %q, which is not known to mean a pass.", scan.Excerpt(status)))
		}
	}
}

var failedStatuses = []string{
	"fail", "failed", "failure", "error", "errored", "broken", "crashed", "panicked", "timeout", "timedout", "aborted", "interrupted", "undefined",
}

func isFailedStatus(status string) bool {
	return slices.Contains(failedStatuses, strings.ToLower(strings.TrimSpace(status)))
}

func (c *junitCase) fail(why string) {
	if c.Outcome < evidence.Failed {
		c.Outcome, c.Detail = evidence.Failed, cmp.Or(c.Detail, why)
		c.faults++
	}
}
