package evidence

// TestRun says that a file holds a test runner's results, even if no TestCase follows.
type TestRun struct{}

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
)

// TestCase is one result of one test. Its text is not masked yet.
type TestCase struct {
	Suite, Class, Name string
	// SuiteID tells a file's suites apart, even those of one name. Retries share it.
	SuiteID int
	Outcome Outcome
	// Detail is the message and the head of the trace.
	Detail string
}
