package formats

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

// junitCase is an open testcase element.
type junitCase struct {
	evidence.TestCase
	// message is that of the element which gave the outcome.
	message string
	faults  int64
}

func (r *junitReader) testCase(e xml.StartElement, s *junitSuite) error {
	c := junitCase{TestCase: evidence.TestCase{
		Suite: s.path, SuiteID: s.id, Class: plainText(attribute(e, "classname")), Name: plainText(attribute(e, "name")),
	}}
	if err := r.children(func(child xml.StartElement) error { return r.result(child, &c, s) }); err != nil {
		return err
	}
	r.applyStatus(&c, attribute(e, "status"))
	r.applyStatus(&c, attribute(e, "result"))
	s.shown.tests++
	if c.Outcome == evidence.Flaky {
		s.shown.tests += c.faults // Surefire's header counts each attempt
	}
	s.shown.faults += c.faults
	if c.standsForSuite(s) {
		// jest-junit writes a second case for a suite that it has just said failed to run.
		if s.aborted && strings.Contains(c.Name, jestHookFailure) {
			return nil
		}
		c.Outcome, s.aborted = evidence.SuiteError, true
		s.shown.errors++
	}
	return r.sink.TestCases.Send(c.TestCase)
}

// result reads one element inside a test case. Of several outcomes the worst holds.
func (r *junitReader) result(e xml.StartElement, c *junitCase, s *junitSuite) error {
	outcome := evidence.Failed
	switch e.Name.Local {
	case "testcase":
		return r.testCase(e, s)
	case "testsuite":
		return r.suite(e, s)
	case "skipped":
		outcome = evidence.Skipped
	case "flakyFailure", "flakyError":
		outcome = evidence.Flaky
	case "failure", "error", "rerunFailure", "rerunError":
	default:
		return nil
	}
	if outcome != evidence.Skipped {
		c.faults++
	}
	if name := e.Name.Local; name == "error" || strings.HasSuffix(name, "Error") {
		s.shown.errors++
	}
	detail, err := r.detail(e)
	if outcome > c.Outcome {
		c.Outcome, c.Detail, c.message = outcome, detail, attribute(e, "message")
	}
	return err
}

// applyStatus takes in an outcome that is written as an attribute. It can only make things worse.
func (r *junitReader) applyStatus(c *junitCase, status string) {
	switch strings.ToLower(strings.TrimSpace(status)) {
	case "", "pass", "passed", "run", "ok", "success", "successful", "succeeded", "completed":
	case "skip", "skipped", "disabled", "notrun", "not run", "ignored", "pending", "suppressed", "untested", "inconclusive":
		c.Outcome = max(c.Outcome, evidence.Skipped)
	case "fail", "failed", "failure", "error", "errored", "broken", "crashed", "panicked",
		"timeout", "timedout", "aborted", "interrupted", "undefined":
		if c.Outcome < evidence.Failed {
			c.Outcome, c.Detail = evidence.Failed, cmp.Or(c.Detail, "Its status is "+status+".")
			c.faults++
		}
	default:
		if c.Outcome == evidence.Passed {
			r.unknownStatus.add(status)
		}
	}
}

const jestHookFailure = "Test execution failure: could be caused by test hooks"

// Runners invent a test case to report a suite that did not build, load or get past its set-up.
var (
	inventedNames = []string{
		"",                                 // Surefire, GoogleTest
		"TestMain",                         // gotestsum
		"[build failed]", "[setup failed]", // go-junit-report
		"initializationError", "executionError", "classMethod", "failed to execute tests", // JUnit, Gradle
		"setUpClass", "setUpModule", // unittest
	}
	inventedNameParts = []string{
		"Test suite failed to run", jestHookFailure, // jest-junit
		`"before all" hook`, `"before each" hook`, `"after each" hook`, // Mocha drops the rest of the suite
		"Uncaught error outside test suite", "An uncaught error was detected outside of a test", // Mocha, Cypress
		"unittest.loader.", "setUpClass (", "setUpModule (", // unittest
		"[BeforeSuite]", "[SynchronizedBeforeSuite]", // Ginkgo
	}
	inventedMessages = []string{
		"collection failure", "internal error", // pytest
		"Build error", "Runtime error", // go-junit-report
		"Test suite failed to run", // jest-junit
	}
)

func (c *junitCase) standsForSuite(s *junitSuite) bool {
	if c.Outcome != evidence.Failed {
		// CTest calls a test skipped when its program was not built.
		return c.Outcome == evidence.Skipped && c.message == "Unable to find executable"
	}
	// Vitest, Bazel and older Surefire name the case after its suite.
	namedAfterSuite := c.Name == s.name && (c.Class == "" || c.Class == c.Name)
	return namedAfterSuite || slices.Contains(inventedNames, c.Name) || slices.Contains(inventedMessages, c.message) ||
		strings.HasPrefix(c.message, "Forked Java VM exited abnormally") || // Ant
		slices.ContainsFunc(inventedNameParts, func(part string) bool {
			return strings.Contains(c.Name, part) || strings.Contains(c.Class, part)
		})
}
