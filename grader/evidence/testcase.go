package evidence

import "time"

// TestRun says that a file holds a test runner's results, even if no TestCase follows.
type TestRun struct {
	// Native marks a runner's own format, which may repeat what its JUnit says.
	Native bool
}

// Outcome is how a test case ended.
type Outcome int

// The outcomes, worst last.
const (
	Passed Outcome = iota
	// Flaky passed on a retry.
	Flaky
	Skipped
	Failed
	// SuiteError stands for an unknown number of tests that could not be built, loaded or run.
	SuiteError
	// NoTests is no result. It says that the runner finished, and found only packages or classes without tests.
	NoTests
)

// Repeats is what a runner means by several cases of one name in one suite.
type Repeats int

// The meanings of repeated names.
const (
	// MayDiffer cases may be different tests, or retries.
	MayDiffer Repeats = iota
	// OneTest cases are the attempts and phases of one test. A failed attempt may look like a pass.
	OneTest
	// Reruns are runs of one test: retries, or runs that must all pass.
	Reruns
)

// TestCase is one result of one test. Its text is not masked yet.
type TestCase struct {
	Suite, Class, Name string
	// JUnitSuite and JUnitName are set where the runner's JUnit names the test in another way. The name is its class too.
	JUnitSuite, JUnitName string
	// SuiteIsFile marks a Suite that is a path, which the runner's JUnit gives from the working directory.
	SuiteIsFile bool
	// SuiteID tells a file's suites apart, even those of one name. Retries share it.
	SuiteID int
	Outcome Outcome
	Repeats Repeats
	// FailedInRules1 marks a SuiteError that rules 1 reported as a failed test.
	FailedInRules1 bool
	// Inferred marks a SuiteError that the runner's success would disprove.
	Inferred bool
	// Vague marks a SuiteError for which the file gives no reason.
	Vague bool
	// Duration is 0 if the runner gives none.
	Duration time.Duration
	// Nests marks a failed Go test, which fails whenever a test named Name/… does. Silent marks one
	// that printed nothing itself.
	Nests, Silent bool
	// File and Line are where it failed, or else where it is, as the runner wrote them. Either may be unknown.
	File string
	Line int
	// Detail is the reason for a failure, then after a blank line the ends of its trace.
	Detail string
}
