package performance

import (
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
)

// The checks of Regression's parts load and requests.
const (
	checkLoadCheck      = "check_failed"
	checkLoadSample     = "sample_failed"
	checkLoadUnanswered = "no_response"
	checkLoadRequest    = "request_failed"
	checkLoadThrew      = "iteration_threw"
	checkLoadAllFailed  = "every_request_failed"
)

// loadTest is what one file says of one run of a load test.
type loadTest struct {
	evidence.LoadTest
	file *collect.Source
	// Its requests are either samples or, if it is summarized, a summary.
	samples    timingTable
	summarized bool
	summary    evidence.LoadSummary

	passed, failed int64
	findings       collect.FindingSet

	outcome evidence.LoadOutcome
	// failedRequests are those of the outcome by endpoint, as far as samples tell.
	failedRequests collect.FindingSet
}

func (t *loadTest) addSample(s *evidence.LoadSample, endpoints *collect.Namer) error {
	name := sampleName(s, endpoints)
	t.samples.of(name.Endpoint).add(s.Answered, s.Millis)
	t.summarize(s)
	switch {
	case s.Verdict == evidence.Good:
		t.passed++
	case s.Verdict == evidence.Bad:
		t.failed++
		return t.findings.Add(name.Apply(withStatus(grader.Finding{Part: grader.PartLoad, Check: checkLoadSample, Detail: s.Detail}, s)), "")
	case s.FailedRequest:
		return t.failedRequests.Add(name.Apply(withStatus(failedRequest(name.Endpoint), s)), "")
	}
	return nil
}

func withStatus(failure grader.Finding, s *evidence.LoadSample) grader.Finding {
	if !s.Answered {
		failure.Check = checkLoadUnanswered
	} else if s.Status > 0 {
		failure.Field = "status " + strconv.Itoa(s.Status)
	}
	return failure
}

// summarize keeps what a summary of the samples would say of their number and their extremes.
func (t *loadTest) summarize(s *evidence.LoadSample) {
	t.summary.Requests++
	if t.summary.Requests == 1 {
		t.summary.Fastest = s.Millis
	}
	t.summary.Fastest, t.summary.Slowest = min(t.summary.Fastest, s.Millis), max(t.summary.Slowest, s.Millis)
}

func (t *loadTest) addCheck(c evidence.LoadCheck) error {
	t.passed += c.Passes
	t.failed += c.Fails
	if c.Fails == 0 {
		return nil
	}
	return t.findings.AddUnits(grader.Finding{
		Part: grader.PartLoad, Check: checkLoadCheck, Endpoint: collect.WithoutQueries(c.Group), Field: collect.WithoutQueries(c.Name),
		Detail: "This check of the load test failed.",
	}, c.Fails, "")
}

// fingerprint is equal for the layouts of one run, and all but never for two runs.
type fingerprint struct {
	loadCounts
	fastest, slowest float64
	percentiles      [3]float64
}

type loadCounts struct {
	tool                     string
	requests, passed, failed int64
}

// adopt takes the verdicts of another layout of the run, and keeps failures that only this one shows.
func (t *loadTest) adopt(final *evidence.LoadOutcome) {
	own := t.outcome
	t.outcome = *final
	if final.Requests == 0 {
		t.outcome.Requests, t.outcome.Failed = own.Requests, own.Failed
	}
}

func (t *loadTest) judgedByThreshold() bool {
	return slices.ContainsFunc(t.outcome.Thresholds, func(h evidence.LoadThreshold) bool { return h.Crossed || h.Measured })
}

func (t *loadTest) fingerprint() fingerprint {
	f := fingerprint{
		loadCounts: loadCounts{t.Tool, t.summary.Requests, t.passed, t.failed},
		fastest:    t.summary.Fastest, slowest: t.summary.Slowest,
	}
	for i, percentile := range grader.Percentiles() {
		if millis := *t.summary.Latency.At(percentile); millis != nil && f.slowest == 0 {
			f.percentiles[i] = *millis
		}
	}
	return f
}

// hasMoreDetailThan orders the layouts of one run: samples first, then a summary that has a p99.
func (t *loadTest) hasMoreDetailThan(other *loadTest) bool {
	if t.summarized != other.summarized {
		return other.summarized
	}
	if has := t.summary.Latency.P99 != nil; has != (other.summary.Latency.P99 != nil) {
		return has
	}
	return t.Layout < other.Layout
}

// sampleName is the endpoint of a sample whose label is an address, and otherwise the label.
func sampleName(s *evidence.LoadSample, endpoints *collect.Namer) collect.CallName {
	method, label := s.Method, s.Label
	if first, rest, ok := strings.Cut(label, " "); ok && method == "" && first == strings.ToUpper(first) {
		method, label = first, rest
	}
	if path, ok := pathOfAddress(label); ok {
		return endpoints.Name(method, path)
	}
	label = collect.WithoutQueries(label)
	switch {
	case label == "":
		return collect.PlainName("(unnamed)")
	case method == "":
		return collect.PlainName(strings.Clone(label))
	}
	return collect.PlainName(method + " " + label)
}

func pathOfAddress(label string) (path string, ok bool) {
	if end := strings.IndexAny(label, "?#"); end >= 0 {
		label = label[:end]
	}
	if scheme, rest, found := strings.Cut(label, "://"); found && (scheme == "http" || scheme == "https") {
		_, path, _ = strings.Cut(rest, "/")
		return "/" + path, true
	}
	return label, strings.HasPrefix(label, "/") && !strings.Contains(label, " ")
}
