package collect

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
)

func against(recorded, replayed string) Request {
	files := tree("before", recorded, "now", replayed)
	req := request(files, "now")
	req.Recording = []Input{{files, "before", "before"}}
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
	got := mustRun(t, request(tree("now", capture("GET /a 200", "GET /a 499", "GET /a 500", "GET /b 0", "GET /faulted 503")), "now"))
	wantEqual(t, trafficOutline(got), []string{"[{traffic 2 4}] [{calls that met an injected fault 1}]", "1 server_error · GET /a · 500", "1 no_response · GET /b"})
}

func TestAServiceThatOnlyGivesErrorsPassesNothing(t *testing.T) {
	broken := capture("GET /faulted 503")
	want := []string{"[{traffic 0 1}] []", "1 server_error · GET /faulted · 503"}
	wantEqual(t, trafficOutline(mustRun(t, request(tree("now", broken), "now"))), want)
	wantEqual(t, trafficOutline(mustRun(t, against(broken, broken))), want)
}

func TestA4xxFailsOnlyIfNoCallSucceeded(t *testing.T) {
	wantEqual(t, trafficOutline(mustRun(t, request(tree("now", capture("GET /a 401")), "now"))), []string{"[{traffic 0 1}] []", "1 nothing_succeeded · GET /a · 401"})
	wantEqual(t, trafficOutline(mustRun(t, request(tree("now", capture("GET /a 401", "GET /b 302")), "now"))), []string{"[{traffic 2 2}] []"})
}

func TestACaptureMayLeaveOutAtMostHalfOfAnEndpointsBodies(t *testing.T) {
	const kept, dropped = "GET /a 200 1", "GET /a 200 ?"
	wantEqual(t, rateOf(mustRun(t, against(capture(kept, kept), capture(kept, dropped)))), "2 of 2")
	wantEqual(t, rateOf(mustRun(t, against(capture(kept, kept, kept), capture(kept, dropped, dropped)))), "1 of 3")
}

func TestAPairOfAnotherProtocolCannotHideAFailure(t *testing.T) {
	pair := func(direction, protocol, match string) string {
		return fmt.Sprintf(`{"msgType": "rrpair", "direction": %q, "l7protocol": %q, "tags": {"match": %q}}`, direction, protocol, match)
	}
	mocks := mustRun(t, request(tree("now", pair("OUT", "redis", "HIT")+pair("OUT", "redis", "MISS")+pair("OUT", "postgres", "MISS")), "now")).Measurements.MockFidelity
	wantEqual(t, []int64{mocks.Passed, mocks.Total}, []int64{1, 3})
	_, err := Run(t.Context(), request(tree("now", pair("IN", "grpc", "")), "now"))
	wantEqual(t, strings.Contains(fmt.Sprint(err), "an inbound grpc pair cannot be judged"), true)
}

func TestACallWithSeveralDifferencesMakesOneFinding(t *testing.T) {
	got := mustRun(t, against(
		capture(`POST /carts 201 {"id":1}`, `GET /carts/1 200 {"b":1,"a":1}`, `GET /carts/1 200 {"b":1,"a":5}`, "GET /gone 200"),
		capture(`POST /carts 201 {"id":7,"new":1}`, `GET /carts/7 200 {"b":"1","a":2}`, `GET /carts/7 200 {"b":"1","a":6}`, "GET /extra 500", "GET /extra 404")))
	wantEqual(t, trafficOutline(got), []string{
		"[{traffic 1 5}] [{calls that the recording does not have 1}]",
		"2 type_changed, value_changed · GET /carts/{id} · $.a, $.b 1 2",
		"1 server_error · GET /extra · 500",
		"1 no_partner · GET /gone 200 no such call",
		"1 field_added · POST /carts · $.new absent 1",
	})
	wantEqual(t, got.Measurements.Regression.Volatile, []grader.Volatile{{Endpoint: "POST /carts", Field: "$.id", Why: "generated id or token", Count: 1}})
	wantEqual(t, strings.Contains(got.Measurements.Regression.Findings[0].Detail, "--noise"), true)
}

func TestANewFieldFailsUnderAStrictConfig(t *testing.T) {
	req := against(capture("GET /a 200 {}"), capture(`GET /a 200 {"new":1}`))
	req.Config.Collection.Strict = true
	wantEqual(t, trafficOutline(mustRun(t, req)), []string{"[{traffic 0 1}] []", "1 unexpected_field · GET /a · $.new absent 1"})
}

func TestRecordedCallsFailWhenThisRunHasNoTraffic(t *testing.T) {
	got := mustRun(t, against(capture("GET /a 200"), suite(passing)))
	wantEqual(t, trafficOutline(got), []string{"[{tests 1 1} {traffic 0 1}] []", "1 no_partner · GET /a 200 no such call"})
}

func TestWhatCouldNotBeComparedIsSaid(t *testing.T) {
	wantNoticeWith(t, mustRun(t, against(capture("GET /a 200 ?"), capture("GET /a 200 1"))), "Only the status was compared for 1 call")
	req := against(suite(passing), capture("GET /a 200"))
	wantNoticeWith(t, mustRun(t, req), "The recording holds no inbound call")
	req.Noise = req.Evidence
	wantError(t, req, "now: a second reference run needs a recording")
}

func TestTheRecordedP99LeavesOutThePartnersOfFaultedRequests(t *testing.T) {
	got := mustRun(t, against(capture("GET /a 200", "GET /faulted 200"), capture("GET /faulted 200", "GET /a 200")))
	wantEqual(t, *got.Measurements.Performance.RecordedP99, 10)
}

func TestFilesWithTheSameNoticeShareIt(t *testing.T) {
	files := tree()
	for i := range 7 {
		files[fmt.Sprint("pairs/", i)] = tree("f", fmt.Sprintf(`{"msgType": "rrpair", "direction": "OUT", "l7protocol": "mysql", "duration": %d}`, i))["f"]
	}
	wantNoticeWith(t, mustRun(t, request(files, "pairs")), "pairs/4 and 2 more: The protocol mysql is unsupported")
}
