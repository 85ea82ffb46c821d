package tests

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

const jestHookFailure = "Test execution failure: could be caused by test hooks"

// Runners invent a test case to report a suite that did not build, load or get past its set-up.
var (
	syntheticNames = []string{
		"",                                 // Surefire, GoogleTest
		"TestMain",                         // gotestsum
		"[build failed]", "[setup failed]", // go-junit-report
		"initializationError", "executionError", "classMethod", "failed to execute tests", // JUnit, Gradle
		"setUpClass", "setUpModule", // unittest
	}
	syntheticNameParts = []string{
		"Test suite failed to run", jestHookFailure, // jest-junit
		`"before all" hook`, `"before each" hook`, `"after each" hook`, // Mocha drops the rest of the suite
		"Uncaught error outside test suite", "An uncaught error was detected outside of a test", // Mocha, Cypress
		"unittest.loader.", "setUpClass (", "setUpModule (", // unittest
		"[BeforeSuite]", "[SynchronizedBeforeSuite]", // Ginkgo
	}
	syntheticMessages = []string{
		"collection failure", "internal error", // pytest
		"Build error", "Runtime error", // go-junit-report
		"Test suite failed to run", // jest-junit
	}
)

func (c *junitCase) isSuiteError(s *junitSuite) bool {
	if c.Outcome != evidence.Failed {
		// CTest calls a test skipped when it could not start it. One that skipped itself names a SKIP_ property.
		reason := strings.ToLower(c.message)
		return c.notRun && reason != "" && !strings.Contains(reason, "skip") && !strings.Contains(reason, "disabled")
	}
	// Vitest, Bazel and older Surefire name the case after its suite.
	namedAfterSuite := c.Name == s.name && (c.Class == "" || c.Class == c.Name)
	return namedAfterSuite || slices.Contains(syntheticNames, c.Name) || slices.Contains(syntheticMessages, c.message) ||
		strings.HasPrefix(c.message, "Forked Java VM exited abnormally") || // Ant
		slices.ContainsFunc(syntheticNameParts, func(part string) bool {
			return strings.Contains(c.Name, part) || strings.Contains(c.Class, part)
		})
}

// isScriptError reports whether a failed case is no test but a JavaScript file, describe block or
// worker. Rules 1 took these for tests.
func (c *junitCase) isScriptError(s *junitSuite) bool {
	return c.Outcome == evidence.Failed && (c.isNodeFile() || s.groups.names[c.Name] || s.name == "vitest unhandled errors")
}

var scriptName = regexp.MustCompile(`\.[cm]?[jt]sx?$`)

// isNodeFile knows the case that node --test writes for a file whose process failed or was stopped.
func (c *junitCase) isNodeFile() bool {
	if c.Class != "test" || !scriptName.MatchString(c.Name) {
		return false
	}
	isPath := strings.HasPrefix(c.Name, "/") || strings.Contains(c.Name, `:\`) || !strings.Contains(c.Name, " ")
	return c.message == "test failed" || isPath && c.kind != "testCodeFailure"
}

// describeBlocks are the groups in a suite's test names, such as "cart > totals > adds". After its
// tests, Vitest writes a failed case with the name of each group whose hook failed.
type describeBlocks struct {
	names map[string]bool
	last  string
}

func (d *describeBlocks) add(test string) {
	const separator = " > "
	end := strings.LastIndex(test, separator)
	if end < 0 || test[:end] == d.last {
		return
	}
	if d.names == nil {
		d.names = map[string]bool{}
	}
	d.last = test[:end]
	d.names[d.last] = true
	length := 0
	for name := range strings.SplitSeq(d.last, separator) {
		length += len(name)
		if length > maxSuiteNameBytes {
			return
		}
		d.names[name], d.names[d.last[:length]] = true, true
		length += len(separator)
	}
}

const processEnded = "The package's process ended in this test, so the tests after it never ran."

// goOutput is what the output of a failed Go test says of how it ended.
type goOutput struct{ started, ended, panicked, stack bool }

func (g *goOutput) add(text []byte) {
	for line := range bytes.Lines(text) {
		starts := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
		g.panicked = g.panicked || starts("panic: ") || starts("fatal error: ")
		g.stack = g.stack || starts("goroutine ")
		g.started = g.started || starts("=== RUN ")
		g.ended = g.ended || bytes.Contains(line, []byte("--- FAIL: "))
	}
}

// endedItsProcess reports whether a Go test took the rest of its package with it, by a panic, an
// exit or a signal.
func (c *junitCase) endedItsProcess() bool {
	g := c.output
	unfinished := g.started && !g.ended || c.message == "No test result found" // gotestsum, go-junit-report
	return c.Outcome == evidence.Failed && (unfinished || g.panicked && (g.stack || g.ended))
}
