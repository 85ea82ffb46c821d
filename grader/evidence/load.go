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
	// Failed counts the requests that got an error status or no response at all.
	Requests, Failed int64
	Latency          grader.Latency
	// Fastest and Slowest are in milliseconds, and 0 where the summary leaves them out.
	Fastest, Slowest float64
	// Crossed lists the test's own thresholds that did not hold.
	Crossed []string
}
