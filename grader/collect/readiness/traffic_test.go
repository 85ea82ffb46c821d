package readiness

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
)

func against(recorded, replayed string) collect.Request {
	files := collecttest.Tree("before", recorded, "now", replayed)
	req := collecttest.Request(files, "now")
	req.Recording = []collect.Input{{FS: files, Path: "before", Name: "before"}}
	return req
}

// trafficOutline gives the rate, what was left out, and each finding.
func trafficOutline(got grader.Evidence) []string {
	rate := got.Measurements.Regression
	lines := []string{fmt.Sprint(rate.Parts, rate.LeftOut)}
	for _, f := range rate.Findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(f.Count, f.Check, "·", f.Title(), f.Recorded, f.Replayed)))
	}
	return lines
}

func TestWithNoRecordingACallPassesBelow500(t *testing.T) {
	got := mustRun(t, collecttest.Request(collecttest.Tree("now", collecttest.Capture("GET /a 200", "GET /a 499", "GET /a 500", "GET /b 0", "GET /faulted 503")), "now"))
	collecttest.Equal(t, trafficOutline(got), []string{"[{traffic 2 4}] [{calls that met an injected fault 1}]", "1 server_error · GET /a · 500", "1 no_response · GET /b"})
}

func TestAServiceThatOnlyGivesErrorsPassesNothing(t *testing.T) {
	broken := collecttest.Capture("GET /faulted 503")
	want := []string{"[{traffic 0 1}] []", "1 server_error · GET /faulted · 503"}
	collecttest.Equal(t, trafficOutline(mustRun(t, collecttest.Request(collecttest.Tree("now", broken), "now"))), want)
	collecttest.Equal(t, trafficOutline(mustRun(t, against(broken, broken))), want)
}

func TestA4xxFailsOnlyIfNoCallSucceeded(t *testing.T) {
	collecttest.Equal(t, trafficOutline(mustRun(t, collecttest.Request(collecttest.Tree("now", collecttest.Capture("GET /a 401")), "now"))), []string{"[{traffic 0 1}] []", "1 nothing_succeeded · GET /a · 401"})
	collecttest.Equal(t, trafficOutline(mustRun(t, collecttest.Request(collecttest.Tree("now", collecttest.Capture("GET /a 401", "GET /b 302")), "now"))), []string{"[{traffic 2 2}] []"})
}

func TestACaptureMayLeaveOutAtMostHalfOfAnEndpointsBodies(t *testing.T) {
	const kept, dropped = "GET /a 200 1", "GET /a 200 ?"
	collecttest.Equal(t, rateOf(mustRun(t, against(collecttest.Capture(kept, kept), collecttest.Capture(kept, dropped)))), "2 of 2")
	collecttest.Equal(t, rateOf(mustRun(t, against(collecttest.Capture(kept, kept, kept), collecttest.Capture(kept, dropped, dropped)))), "1 of 3")
}

func TestAPairOfAnotherProtocolCannotHideAFailure(t *testing.T) {
	pair := func(direction, protocol, match string) string {
		return fmt.Sprintf(`{"msgType": "rrpair", "direction": %q, "l7protocol": %q, "tags": {"match": %q}}`, direction, protocol, match)
	}
	mocks := mustRun(t, collecttest.Request(collecttest.Tree("now", pair("OUT", "redis", "HIT")+pair("OUT", "redis", "MISS")+pair("OUT", "postgres", "MISS")), "now")).Measurements.MockFidelity
	collecttest.Equal(t, []int64{mocks.Passed, mocks.Total}, []int64{1, 3})
	_, err := Run(t.Context(), collecttest.Request(collecttest.Tree("now", pair("IN", "grpc", "")), "now"))
	collecttest.Equal(t, strings.Contains(fmt.Sprint(err), "an inbound grpc pair cannot be judged"), true)
}

func TestACallWithSeveralDifferencesMakesOneFinding(t *testing.T) {
	got := mustRun(t, against(
		collecttest.Capture(`POST /carts 201 {"id":1}`, `GET /carts/1 200 {"b":1,"a":1}`, `GET /carts/1 200 {"b":1,"a":5}`, "GET /gone 200"),
		collecttest.Capture(`POST /carts 201 {"id":7,"new":1}`, `GET /carts/7 200 {"b":"1","a":2}`, `GET /carts/7 200 {"b":"1","a":6}`, "GET /extra 500", "GET /extra 404")))
	collecttest.Equal(t, trafficOutline(got), []string{
		"[{traffic 1 5}] [{calls that the recording does not have 1}]",
		"2 type_changed, value_changed · GET /carts/{id} · $.a, $.b 1 2",
		"1 server_error · GET /extra · 500",
		"1 no_partner · GET /gone 200 no such call",
		"1 field_added · POST /carts · $.new absent 1",
	})
	collecttest.Equal(t, got.Measurements.Regression.Volatile, []grader.Volatile{{Endpoint: "POST /carts", Field: "$.id", Why: "generated id or token", Count: 1}})
	collecttest.Equal(t, strings.Contains(got.Measurements.Regression.Findings[0].Detail, "--noise"), true)
}

func TestANewFieldFailsUnderAStrictConfig(t *testing.T) {
	req := against(collecttest.Capture("GET /a 200 {}"), collecttest.Capture(`GET /a 200 {"new":1}`))
	req.Config.Collection.Strict = true
	collecttest.Equal(t, trafficOutline(mustRun(t, req)), []string{"[{traffic 0 1}] []", "1 unexpected_field · GET /a · $.new absent 1"})
}

func TestRecordedCallsFailWhenThisRunHasNoTraffic(t *testing.T) {
	got := mustRun(t, against(collecttest.Capture("GET /a 200"), suite(passing)))
	collecttest.Equal(t, trafficOutline(got), []string{"[{tests 1 1} {traffic 0 1}] []", "1 no_partner · GET /a 200 no such call"})
}

func TestWhatCouldNotBeComparedIsSaid(t *testing.T) {
	wantNoticeWith(t, mustRun(t, against(collecttest.Capture("GET /a 200 ?"), collecttest.Capture("GET /a 200 1"))), "Only the status was compared for 1 call")
	req := against(suite(passing), collecttest.Capture("GET /a 200"))
	wantNoticeWith(t, mustRun(t, req), "The recording holds no inbound call")
	req.Noise = req.Evidence
	wantError(t, req, "now: a second reference run needs a recording")
}

func TestTheRecordedP99LeavesOutThePartnersOfFaultedRequests(t *testing.T) {
	got := mustRun(t, against(collecttest.Capture("GET /a 200", "GET /faulted 200"), collecttest.Capture("GET /faulted 200", "GET /a 200")))
	collecttest.Equal(t, *got.Measurements.Performance.RecordedP99, 10)
}

func TestFilesWithTheSameNoticeShareIt(t *testing.T) {
	files := collecttest.Tree()
	for i := range 7 {
		files[fmt.Sprint("pairs/", i)] = collecttest.Tree("f", fmt.Sprintf(`{"msgType": "rrpair", "direction": "OUT", "l7protocol": "mysql", "duration": %d}`, i))["f"]
	}
	wantNoticeWith(t, mustRun(t, collecttest.Request(files, "pairs")), "pairs/4 and 2 more: The protocol mysql is unsupported")
}

func TestARecordingOfTwoRunsPointsToNoise(t *testing.T) {
	once := []string{"GET /a 200 1", "GET /b 200 2", "GET /c 200 3"}
	hinted := func(recorded, now []string) bool {
		got := mustRun(t, against(collecttest.Capture(recorded...), collecttest.Capture(now...)))
		return strings.Contains(got.Measurements.Regression.Findings[0].Detail, "--noise") && strings.Contains(strings.Join(got.Notices, " "), "two runs")
	}
	collecttest.Equal(t, hinted(append(once, once...), once), true)
	collecttest.Equal(t, hinted(once, once[:1]), false)
	collecttest.Equal(t, hinted(append(once, once[0]), once), false)
}
