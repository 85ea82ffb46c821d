package readiness

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/testkit"
)

// k6Run is a run whose requests take 5 ms, the first of which fail with a 401.
type k6Run struct {
	requests, failed int
	// bound is a threshold on the failed requests, and crossed is k6's verdict on it.
	bound   string
	crossed bool
	dropped int
}

func (r k6Run) summary() string {
	thresholds := ""
	if r.bound != "" {
		thresholds = fmt.Sprintf("%q: %t", r.bound, r.crossed)
	}
	return fmt.Sprintf(`{"metrics": {"http_reqs": {"count": %d}, "http_req_failed": {"passes": %d, "fails": %d, "thresholds": {%s}},
		"http_req_duration": {"min": 5, "med": 5, "p(95)": 5, "p(99)": 5, "max": 5}, "iterations": {"count": %[1]d}, "dropped_iterations": {"count": %[5]d}}}`,
		r.requests, r.failed, r.requests-r.failed, thresholds, r.dropped)
}

func (r k6Run) stream() string {
	var lines strings.Builder
	point := func(metric string, value int, tags string) {
		fmt.Fprintf(&lines, `{"metric":%q,"type":"Point","data":{"value":%d,"tags":{%s}}}`+"\n", metric, value, tags)
	}
	if r.bound != "" {
		fmt.Fprintf(&lines, `{"type":"Metric","data":{"type":"rate","thresholds":[%q]},"metric":"http_req_failed"}`+"\n", r.bound)
	}
	for i := range r.requests {
		failed, tags := 0, `"name":"/a","status":"404","expected_response":"true"`
		if i < r.failed {
			failed, tags = 1, `"name":"/a","status":"401","expected_response":"false"`
		}
		point("http_req_duration", 5, tags)
		point("http_req_failed", failed, tags)
		point("iterations", 1, "")
	}
	point("dropped_iterations", r.dropped, "")
	return lines.String()
}

// regressionOf words the parts, the findings and what was left out.
func regressionOf(e grader.Evidence) string {
	rate := e.Measurements.Regression
	var parts []string
	for _, part := range rate.Parts {
		parts = append(parts, fmt.Sprintf("%s %d/%d", part.Name, part.Passed, part.Total))
	}
	text := strings.Join(parts, ", ")
	for _, f := range rate.Findings {
		text += fmt.Sprintf("; %s %s %s x%d", f.Check, f.Endpoint, f.Field, f.Count)
	}
	for _, left := range rate.LeftOut {
		text += fmt.Sprintf("; %d left out", left.Count)
	}
	return strings.Join(strings.Fields(text), " ")
}

func TestTheSummaryAndTheStreamOfAK6RunMeasureAlike(t *testing.T) {
	for run, want := range map[k6Run]string{
		{requests: 4}:                                              "requests 4/4",
		{requests: 4, failed: 3}:                                   "requests 1/4; request_failed x3",
		{requests: 4, failed: 4}:                                   "requests 0/4; every_request_failed x4",
		{requests: 4, failed: 1, bound: "rate<0.5"}:                "requests 3/3; 1 left out",
		{requests: 4, failed: 1, bound: "rate>=0"}:                 "requests 3/4; request_failed x1",
		{requests: 4, failed: 4, bound: "rate==1"}:                 "load 1/1; 4 left out",
		{requests: 4, failed: 2, bound: "rate<0.5", crossed: true}: "requests 2/2; threshold_crossed http_req_failed rate<0.5 x1; 2 left out",
		{requests: 4, failed: 4, bound: "rate<0.5", crossed: true}: "requests 0/4; threshold_crossed http_req_failed rate<0.5 x1; every_request_failed x4",
	} {
		for _, files := range [][]string{{run.summary()}, {run.stream()}, {run.summary(), run.stream()}} {
			got := wantTiming(t, loadRequest(files), "0 of 4 unanswered; 5 5 5 -")
			collecttest.Equal(t, strings.Replace(regressionOf(got), " /a status 401", "", 1), want)
		}
	}
}

func TestAK6StreamNamesItsFailedRequestsIfItsTagsDo(t *testing.T) {
	stream := k6Run{requests: 4, failed: 1}.stream()
	collecttest.Equal(t, regressionOf(mustRun(t, loadRequest([]string{stream}))), "requests 3/4; request_failed /a status 401 x1")
	untagged := strings.ReplaceAll(stream, "expected_response", "other")
	collecttest.Equal(t, regressionOf(mustRun(t, loadRequest([]string{untagged}))), "requests 3/4; request_failed x1")
}

func TestAK6SummaryCountsFailuresAsUnansweredOnlyIfSomeWere(t *testing.T) {
	summary := k6Run{requests: 4, failed: 1}.summary()
	for receiving, want := range map[string]string{"0": "1 of 4", "0.01": "0 of 4"} {
		file := strings.Replace(summary, `"iterations"`, `"http_req_receiving": {"min": `+receiving+`}, "iterations"`, 1)
		wantTiming(t, loadRequest([]string{file}), want+" unanswered; 5 5 5 -")
	}
}

func TestAThresholdThatAStreamLeavesOutNeedsTheSummaryOrTheExitCode(t *testing.T) {
	run := k6Run{requests: 2}
	declared := func(submetric string) string {
		return `{"type":"Metric","data":{"type":"trend","submetrics":[{"name":"` + submetric + `"}]},"metric":"http_req_duration"}` + "\n" + run.stream()
	}
	collecttest.Equal(t, regressionOf(mustRun(t, loadRequest([]string{declared("http_req_duration{expected_response:true}")}))), "requests 2/2")

	const refusal = "run0: the file does not say whether the threshold on http_req_duration{kind:api} held"
	stream := declared("http_req_duration{kind:api}")
	req := loadRequest([]string{stream})
	wantError(t, req, refusal)
	wantError(t, loadRequest([]string{stream, k6Run{requests: 3}.summary()}), refusal)
	req.CommandSucceeded = true
	collecttest.Equal(t, regressionOf(mustRun(t, req)), "requests 2/2")

	summary := strings.Replace(run.summary(), `"iterations"`, `"http_req_duration{kind:api}": {"max": 5, "thresholds": {"max < 1": true}}, "iterations"`, 1)
	collecttest.Equal(t, regressionOf(mustRun(t, loadRequest([]string{stream, summary}))), "requests 2/2; threshold_crossed http_req_duration{kind:api} max<1 x1")
}

func TestARunThatOnlyThresholdsJudgeHasARate(t *testing.T) {
	summary := func(metric string, crossed bool) collect.Request {
		return loadRequest([]string{fmt.Sprintf(`{"root_group": {}, "metrics": {%q: {"max": 9, "thresholds": {"max<5": %t}}}}`, metric, crossed)})
	}
	collecttest.Equal(t, regressionOf(mustRun(t, summary("grpc_req_duration", true))), "load 1/1; threshold_crossed grpc_req_duration max<5 x1")
	collecttest.Equal(t, regressionOf(mustRun(t, summary("grpc_req_duration", false))), "load 1/1")
	wantError(t, summary("iteration_duration", false), "run0: the load test holds no request")
}

func TestDroppedIterationsAreToldAndFailARunThatFinishedNone(t *testing.T) {
	run := k6Run{requests: 2, dropped: 8}
	for _, file := range []string{run.summary(), run.stream()} {
		got := mustRun(t, loadRequest([]string{file}))
		wantNoticeWith(t, got, "8 of 10 iterations dropped")
		collecttest.Equal(t, regressionOf(got), "requests 2/2")
		unfinished := strings.ReplaceAll(file, `"iterations"`, `"other"`)
		collecttest.Equal(t, regressionOf(mustRun(t, loadRequest([]string{unfinished}))), "load 0/1, requests 2/2; suite_error iterations x1")
	}
}

func TestARunThatEndedInItsSetupIsASuiteError(t *testing.T) {
	run := k6Run{requests: 1}
	for users, want := range []string{"load 0/1, requests 1/1; suite_error iterations x1", "requests 1/1"} {
		summary := strings.Replace(run.summary(), `"iterations"`, fmt.Sprintf(`"vus": {"max": %d}, "data_sent"`, users), 1)
		stream := strings.Replace(run.stream(), `"iterations"`, `"data_sent"`, 1) + fmt.Sprintf(`{"metric":"vus","type":"Point","data":{"value":%d}}`, users)
		collecttest.Equal(t, regressionOf(mustRun(t, loadRequest([]string{summary}))), want)
		collecttest.Equal(t, regressionOf(mustRun(t, loadRequest([]string{stream}))), want)
	}
}

func TestAnAcceptanceOfEveryRequestFailedInThePartLoadStillCovers(t *testing.T) {
	former := &grader.Measurements{Regression: &grader.Rate{
		Total: 2, Parts: []grader.Part{{Name: grader.PartLoad, Total: 2}},
		Findings: []grader.Finding{{Part: grader.PartLoad, Check: "every_request_failed", Count: 2}},
	}}
	testkit.Must(t, former.Normalize())
	match, err := (&grader.Choice{Finding: former.Regression.Findings[0].Key}).Match(former)
	testkit.Must(t, err)
	for failed, want := range map[int]bool{2: true, 1: false} {
		now := mustRun(t, loadRequest([]string{k6Run{requests: 2, failed: failed}.summary()})).Measurements.Regression
		collecttest.Equal(t, match.Covers(grader.Regression, &now.Findings[0]), want)
	}
}
