package evidence

import "shipgrade/grader"

// LoadTest says that a file holds a load test's results. It comes before them.
type LoadTest struct {
	// Tool took the measures. Those of different tools are not held to each other.
	Tool string
	// Layout tells apart the files that a tool can write of one run.
	Layout string
}

// Verdict is what a load test made of one sample.
type Verdict int

// The verdicts. A sample is Unjudged where the tool's assertions are checks of their own.
const (
	Unjudged Verdict = iota
	Good
	Bad
)

// LoadSample is one request or transaction of a load test. Its text is not masked yet.
type LoadSample struct {
	// Label is the sample's name or its URL. Either it or Method may be empty.
	Method, Label string
	// Millis is negative where the file leaves times out.
	Millis   float64
	Answered bool
	// Status is 0 if there was none, or if it is not a number.
	Status  int
	Verdict Verdict
	// FailedRequest marks an Unjudged sample that the test's LoadOutcome counts as failed.
	FailedRequest bool
	// Detail says why a sample is Bad.
	Detail string
}

// LoadCheck counts outcomes of one assertion of a load test. More of the same may follow.
type LoadCheck struct {
	Group, Name   string
	Passes, Fails int64
}

// LoadSummary is a load test's own account of requests whose samples are gone.
type LoadSummary struct {
	// Unanswered counts the requests that may have got no response.
	Requests, Unanswered int64
	Latency              grader.Latency
	// Fastest and Slowest are in milliseconds, and 0 where the summary leaves them out.
	Fastest, Slowest float64
}

// LoadOutcome is what a tool with thresholds made of a whole run. It comes after the run's other facts.
type LoadOutcome struct {
	// Requests is 0 if the file does not say which requests failed.
	Requests, Failed int64
	// Decided counts the failed requests that a threshold of the test judges.
	Decided    int64
	Thresholds []LoadThreshold
	// Final is whether Thresholds holds the tool's own verdict on every threshold.
	Final bool
	// Unstated names the metrics that have a threshold which the file leaves out.
	Unstated []string
	// Finished and Dropped count iterations. A dropped one was planned and never started.
	Finished, Dropped int64
	// Stalled is whether the run is known to have ended before its first iteration did.
	Stalled bool
}

// LoadThreshold is a bound that a test sets on one of its metrics.
type LoadThreshold struct {
	Metric, Bound string
	// Crossed is also true of a bound that asks for successes and got no sample.
	Crossed bool
	// Measured is whether the metric has a sample that tells of the service.
	Measured bool
}
