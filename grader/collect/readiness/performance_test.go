package readiness

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/wording"
)

// vegetaCalls makes a call for each pair of status and milliseconds.
func vegetaCalls(pairs ...int) string {
	var lines strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		fmt.Fprintf(&lines, `{"attack":"","seq":%d,"code":%d,"latency":%d,"method":"GET","url":"http://u:pw@shop.test/carts/%d?k=hush",`+
			`"error":"Get \"http://shop.test/?k=hush\": EOF"}`+"\n", i, pairs[i], pairs[i+1]*1e6, i)
	}
	return lines.String()
}

func k6Summary(requests, failed int, stats string) string {
	return fmt.Sprintf(`{"metrics": {"http_reqs": {"count": %d}, "http_req_failed": {"passes": %d}, "http_req_duration": {%s}}}`, requests, failed, stats)
}

func loadRequest(run []string, recorded ...string) collect.Request {
	return collect.Request{Evidence: collecttest.NamedInputs("run", run...), Recording: collecttest.NamedInputs("recorded", recorded...)}
}

func wantTiming(t *testing.T, req collect.Request, want string) grader.Evidence {
	t.Helper()
	got := mustRun(t, req)
	timing := got.Measurements.Performance
	text := fmt.Sprintf("%d of %d unanswered;", timing.NoResponse, timing.Transactions)
	for _, millis := range []*float64{timing.Latency.P50, timing.Latency.P95, timing.Latency.P99, timing.RecordedP99} {
		if millis == nil {
			text += " -"
		} else {
			text += " " + wording.Number(*millis)
		}
	}
	collecttest.Equal(t, text, want)
	return got
}

func TestSamplesMergeAcrossFilesByNearestRank(t *testing.T) {
	var odd, even []int
	for i := 1; i < 100; i += 2 {
		odd, even = append(odd, 200, i), append(even, 500, i+1)
	}
	wantTiming(t, loadRequest([]string{vegetaCalls(odd...), vegetaCalls(even...)}), "0 of 100 unanswered; 50 95 99 -")
	wantTiming(t, loadRequest([]string{vegetaCalls(odd...), vegetaCalls(even...), vegetaCalls(200, 101)}), "0 of 101 unanswered; 51 96 100 -")
}

func TestADeadServiceHasNoLatencyAndFailsRegression(t *testing.T) {
	for _, file := range []string{vegetaCalls(0, 1, 0, 1), k6Summary(2, 2, `"med": 0, "p(99)": 0`)} {
		collecttest.Equal(t, rateOf(wantTiming(t, loadRequest([]string{file}), "2 of 2 unanswered; - - - -")), "0 of 2")
	}
	wantTiming(t, loadRequest([]string{vegetaCalls(0, 1, 0, 1, 200, 80)}), "2 of 3 unanswered; 80 80 80 -")
}

func TestOfSummariesTheWorstIsUsedAndNamed(t *testing.T) {
	req := loadRequest([]string{k6Summary(10, 1, `"min": 0, "med": 9, "p(95)": 20, "p(99)": 70`), k6Summary(10, 0, `"med": 4, "p(95)": 30`), vegetaCalls(200, 12)})
	notes := wantTiming(t, req, "1 of 21 unanswered; 12 30 - -").Measurements.Performance.Notes
	collecttest.Equal(t, notes[1], "Summaries cannot be merged, so the p95 is the worst one: that of "+req.Evidence[1].Name+".")
	req.Config.Readiness.LatencyGoal.P99 = new(100.0)
	req.Evidence = req.Evidence[1:2]
	wantError(t, req, req.Evidence[0].Name+": measurements.performance.latency_ms.p99")
}

func TestTheRecordedP99ComesFromTheSameKindOfEvidence(t *testing.T) {
	traffic := new(chaosRun).serve("/a", 0, 7, 200, 0).files()[0]
	withP99, plain := k6Summary(5, 0, `"p(99)": 40`), k6Summary(5, 0, `"p(95)": 30`)
	got := wantTiming(t, loadRequest([]string{vegetaCalls(200, 12), traffic}, vegetaCalls(200, 10), withP99, traffic), "0 of 1 unanswered; 12 12 12 10")
	collecttest.Equal(t, *got.Measurements.Performance.Endpoints[0].Recorded.P99, 10)
	wantTiming(t, loadRequest([]string{traffic}, vegetaCalls(200, 10), traffic), "0 of 1 unanswered; 7 7 7 7")
	wantNoticeWith(t, wantTiming(t, loadRequest([]string{vegetaCalls(200, 12)}, withP99), "0 of 1 unanswered; 12 12 12 -"), "timed by vegeta")
	wantNoticeWith(t, wantTiming(t, loadRequest([]string{traffic}, withP99), "0 of 1 unanswered; 7 7 7 -"), "Left out the recorded load tests")
	wantNoticeWith(t, wantTiming(t, loadRequest([]string{plain}, plain), "0 of 5 unanswered; - 30 - -"), "--summary-trend-stats")
	lost := loadRequest([]string{plain}, withP99)
	wantError(t, lost, lost.Evidence[0].Name+": measurements.performance.latency_ms.p99")
}

func TestPercentilesLeaveOutFaultedRequestsAndTheirPartners(t *testing.T) {
	run := new(chaosRun).serve("/a", 0, 10, 200, 1).serve("/b", 100, 400, 200, 2).mock("/stock", 105, 2, stubFails)
	recorded := new(chaosRun).serve("/b", 0, 390, 200, 3).serve("/a", 500, 8, 200, 4)
	got := mustRun(t, loadRequest(run.files(), recorded.files()...))
	timing := got.Measurements.Performance
	collecttest.Equal(t, []float64{float64(timing.Transactions), *timing.Latency.P99, *timing.RecordedP99}, []float64{2, 10, 8})
}

func TestACaptureWithoutTimesIsNotFast(t *testing.T) {
	recorded := new(chaosRun).serve("/a", 0, 8, 200, 0)
	got := wantTiming(t, loadRequest(new(chaosRun).serve("/a", 0, 0, 200, 0).files(), recorded.files()...), "0 of 1 unanswered; - - - -")
	wantNoticeWith(t, got, "Performance has no percentiles")
}

func TestLayoutsOfOneK6RunCountOnce(t *testing.T) {
	const (
		export = `{"metrics": {"http_reqs": {"count": 1}, "checks": {"fails": 1},
			"http_req_duration": {"min": 4.5, "max": 4.5, "thresholds": {"max<1": true}}}}`
		handled = `{"metrics": {"http_reqs": {"values": {"count": 1}}, "checks": {"values": {"fails": 1}},
			"http_req_duration": {"values": {"min": 4.5, "max": 4.5}, "thresholds": {"max<1": {"ok": false}}}}}`
		stream = `{"metric":"http_req_duration","type":"Point","data":{"value":4.5,"tags":{"status":"200"}}}
			{"metric":"checks","type":"Point","data":{"value":0}}`
	)
	got := wantTiming(t, loadRequest([]string{export, handled, stream}), "0 of 1 unanswered; 4.5 4.5 4.5 -")
	collecttest.Equal(t, regressionOf(got), "load 0/1, requests 1/1; threshold_crossed http_req_duration max<1 x1; check_failed x1")
	collecttest.Equal(t, rateOf(mustRun(t, loadRequest([]string{export, strings.ReplaceAll(handled, "4.5", "4.6")}))), "0 of 2")
	collecttest.Equal(t, rateOf(mustRun(t, loadRequest([]string{export, export + "\n"}))), "0 of 2")
}

func TestLoadFindingsHoldNoIDAndNoQuery(t *testing.T) {
	jmeter := "elapsed,label,success\n5,PUT /carts/17?k=hush,false\n5,PUT /carts/18,false\n5,Sign in?k=hush,false\n5,A B,true"
	var got []string
	for _, f := range mustRun(t, loadRequest([]string{vegetaCalls(0, 1, 503, 1, 503, 1, 404, 1), jmeter})).Measurements.Regression.Findings {
		got = append(got, fmt.Sprintf("%s|%s|%s|%s|%d|%s", f.Part, f.Check, f.Endpoint, f.Field, f.Count, f.Detail))
	}
	collecttest.Equal(t, got, []string{
		`load|sample_failed|GET /carts/{id}|status 503|2|EOF`,
		`load|sample_failed|PUT /carts/{id}||2|`,
		`load|no_response|GET /carts/{id}||1|EOF`,
		`load|sample_failed|GET /carts/{id}|status 404|1|EOF`,
		`load|sample_failed|Sign in||1|`,
	})
}

func TestLoadResultsAndJournalsInARoleWhereTheyFeedNothingAreNamed(t *testing.T) {
	req := loadRequest([]string{suite(passing)}, vegetaCalls(200, 1), new(chaosRun).mock("/stock", 0, 0, stubFails).files()[0])
	req.Noise = collecttest.NamedInputs("noise", vegetaCalls(200, 2))
	got := mustRun(t, req)
	wantNoticeWith(t, got, "recorded load tests of 1 file: "+req.Recording[0].Name)
	wantNoticeWith(t, got, "mock outcomes and faults of 1 file: "+req.Recording[1].Name)
	wantNoticeWith(t, got, "load tests of 1 file: "+req.Noise[0].Name)
}

func TestALoadTestThatDidNotRunIsAnError(t *testing.T) {
	for _, file := range []string{"elapsed,label,success\n", "<testResults/>", `{"root_group": {}, "metrics": {}}`} {
		req := loadRequest([]string{file})
		wantError(t, req, req.Evidence[0].Name+": the load test holds no request")
	}
}
