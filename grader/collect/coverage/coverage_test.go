package coverage

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/reference"
	"shipgrade/grader/testkit"
)

func measure(t *testing.T, req collect.Request) *grader.Rate {
	t.Helper()
	reader := collect.NewReader(t.Context(), &req)
	got, err := reader.Measure(New(reader.Run, false))
	testkit.Must(t, err)
	return got.Measurements.Coverage
}

func mustCount(t *testing.T, logs ...string) reference.Production {
	t.Helper()
	counts, err := CountProduction(t.Context(), collect.Request{Production: collecttest.NamedInputs("access", logs...)})
	testkit.Must(t, err)
	return counts
}

func TestCoverageWeighsEndpointsByCallsAndSaysWhatItLeftOut(t *testing.T) {
	log := collecttest.AccessLog("GET /health 200", "GET /carts/1 200", "GET /carts/2/?a=b 404", "GET /carts/3 499", "POST /carts 201", "GET /search 200",
		"GET /search 404", "HEAD /carts/1 200", "GET /robots.txt 200", "GET /wp-login.php 404", "OPTIONS /wp-login.php 204", "- - 400")
	got := measure(t, collecttest.Exercising([]string{"GET /carts/9 200", "DELETE /carts/9 204", "GET /health 200"}, log))
	collecttest.WantRateOf(t, got, 3, 6,
		"1 endpoint_not_exercised: POST /carts", "1 endpoint_not_in_production: DELETE /carts/{id}",
		"1 status_class_not_exercised: GET /carts/{id} · 4xx", "2 endpoint_not_exercised: GET /search")
	collecttest.Equal(t, got.LeftOut, []grader.LeftOut{
		{Reason: leftOutProbe, Count: 1}, {Reason: leftOutMethod, Count: 2}, {Reason: leftOutCrawler, Count: 1},
		{Reason: leftOutNotFound, Count: 1}, {Reason: leftOutNotHTTP, Count: 1},
	})
	collecttest.Equal(t, got.Details, grader.Details{
		RequestsRead: 11, Called: []string{"DELETE /carts/{id}", "GET /carts/{id}", "GET /health"},
		Production: []grader.EndpointCalls{{Endpoint: "GET /carts/{id}", Calls: 3, Exercised: true}, {Endpoint: "GET /search", Calls: 2}, {Endpoint: "POST /carts", Calls: 1}},
	})
}

func TestOnlyAProbeIsTakenForOne(t *testing.T) {
	for path := range strings.FieldsSeq("/health /api/v1/health/ready /-/healthy /metrics /_ah/health /q/health/live /cart/actuator/health/db /cart/readyz /__heartbeat__") {
		collecttest.Equal(t, path+leftOutReason("GET", path), path+leftOutProbe)
		collecttest.Equal(t, path+leftOutReason("POST", path), path)
	}
	for path := range strings.FieldsSeq("/ /patients/{id}/health /health/records /metrics/{id} /orders/ready /status /sitemaps/{id}") {
		collecttest.Equal(t, path+leftOutReason("GET", path), path)
	}
}

func TestStoredCountsGiveWhatTheirLogWould(t *testing.T) {
	log := collecttest.AccessLog("GET /users/1 200", "GET /users/ann 200", "GET /search 200")
	direct := collecttest.Exercising([]string{"GET /users/bo 200"}, log)
	direct.Config.Collection.EndpointTemplates = []string{"/users/{name}"}
	stored := direct
	stored.Production, stored.StoredProduction = nil, new(mustCount(t, log))
	direct.StoredProduction = new(mustCount(t, collecttest.AccessLog("GET /other 200")))
	for _, req := range []collect.Request{direct, stored} {
		collecttest.WantRateOf(t, measure(t, req), 2, 3, "1 endpoint_not_exercised: GET /search")
	}
}

func TestATemplateDoesNotTakeInTheProbes(t *testing.T) {
	log := collecttest.AccessLog("GET /health 200", "GET /favicon.ico 200", "GET /about 200")
	req := collecttest.Exercising([]string{"GET /terms 200"}, log)
	req.Config.Collection.EndpointTemplates = []string{"/{page}"}
	collecttest.WantRateOf(t, measure(t, req), 1, 1)
	req.Production, req.StoredProduction = nil, new(mustCount(t, log))
	collecttest.WantRateOf(t, measure(t, req), 1, 1)
}

func TestARenamedParameterIsTheSameEndpoint(t *testing.T) {
	req := collecttest.Exercising([]string{"GET /carts/1 200"})
	req.StoredProduction = &reference.Production{Days: []reference.ProductionDay{{Calls: []reference.ProductionCalls{{Method: "GET", Path: "/carts/{cart}", Status: 200, Count: 1}}}}}
	collecttest.WantRateOf(t, measure(t, req), 1, 1)
}

func TestCoverageSaysWhyItHasNothingToGrade(t *testing.T) {
	called, log := []string{"GET /carts 200"}, collecttest.AccessLog("GET /carts 200")
	if got := measure(t, collecttest.Exercising(called)); got != nil {
		t.Errorf("got %+v", got)
	}
	emptyWindow, noCalls := collecttest.Exercising(called), collecttest.Request(collecttest.Tree("a.xml", `<testsuite><testcase name="a"/></testsuite>`), "a.xml")
	emptyWindow.StoredProduction, noCalls.Production = &reference.Production{}, collecttest.NamedInputs("access", log)
	collecttest.Equal(t, measure(t, emptyWindow).Cause, grader.NoProduction)
	collecttest.Equal(t, measure(t, collecttest.Exercising(called, collecttest.AccessLog("GET /health 200"))).Cause, grader.NoProduction)
	collecttest.Equal(t, measure(t, noCalls).Cause, grader.NoInboundCalls)
}

// callsAfterSending counts calls as a store does, in which a log's later counts replace its earlier ones.
func callsAfterSending(t *testing.T, logs ...string) (calls int64) {
	t.Helper()
	store := map[logPart]int64{}
	for _, log := range logs {
		for _, day := range mustCount(t, log).Days {
			store[logPart{day.Day, day.Log}] = linesOf(day)
		}
	}
	for _, lines := range store {
		calls += lines
	}
	return calls
}

func TestALogCountsOnceAndTwoHostsAddUp(t *testing.T) {
	probe, morning, evening := collecttest.AccessLog("GET /health 200"), collecttest.AccessLog("GET /carts/1 200", "GET /carts/2 200"), collecttest.AccessLog("GET /carts/3 200")
	nextDay := strings.ReplaceAll(morning, "02/Mar", "03/Mar")
	collecttest.Equal(t, callsAfterSending(t, morning, strings.ReplaceAll(morning, "\n", "\r\n")), 2)
	collecttest.Equal(t, callsAfterSending(t, probe, probe+morning, probe+morning+evening), 4)
	collecttest.Equal(t, callsAfterSending(t, morning+nextDay, nextDay+strings.ReplaceAll(evening, "02/Mar", "03/Mar")), 5)
	collecttest.Equal(t, callsAfterSending(t, morning, evening), 3)
	collecttest.Equal(t, callsAfterSending(t, probe+morning, probe+evening), 4)
	collecttest.Equal(t, mustCount(t, morning+evening, morning), mustCount(t, morning+evening))
	collecttest.Equal(t, mustCount(t, morning, morning+evening), mustCount(t, morning+evening))
}

func TestCountsAreByUTCDayAndHoldNoIdentifier(t *testing.T) {
	days := mustCount(t, "starting\n"+`192.0.2.1 - ann [01/Mar/2026:23:30:00 -0100] "GET /users/ann@shop.test?key=k HTTP/1.1" 200 1`+"\n").Days
	collecttest.Equal(t, days, []reference.ProductionDay{{
		Day: "2026-03-02", Log: days[0].Log, NotHTTP: 1, Calls: []reference.ProductionCalls{{Method: "GET", Path: "/users/{id}", Status: 200, Count: 1}},
	}})
}

// scannerCalls returns calls to distinct paths that no folding joins.
func scannerCalls(count int, status string) (calls []string) {
	for i := range count {
		calls = append(calls, fmt.Sprintf("GET /%c/%c/%c/%c %s", 'a'+i%26, 'a'+i/26%26, 'a'+i/676%26, 'a'+i/17576, status))
	}
	return calls
}

func TestScannerNoiseIsBoundedAndNeverRaisesTheRate(t *testing.T) {
	const noise = workingRows + keptRows
	customers := append(slices.Repeat([]string{"GET /carts 200"}, 5), "GET /search 200")
	for status, exactTotal := range map[string]int64{"404": 7, "301": 7 + noise} {
		// The one 404 of /search is pooled before its path is seen to answer.
		log := collecttest.AccessLog(slices.Concat([]string{"GET /search 404"}, scannerCalls(noise, status), customers)...)
		if rows := len(mustCount(t, log).Days[0].Calls); rows > keptRows+2*pools {
			t.Errorf("%d rows", rows)
		}
		got := measure(t, collecttest.Exercising([]string{"GET /carts 200"}, log))
		if got.Passed != 5 || got.Total < exactTotal || got.Total > exactTotal+10*noise/pools || got.RequestsRead != 7+noise {
			t.Errorf("with %s: %d of %d, %d read", status, got.Passed, got.Total, got.RequestsRead)
		}
	}
}

func TestA404CountsIfItsPathMayHaveAnsweredInAPool(t *testing.T) {
	req := collecttest.Exercising([]string{"GET /carts 200"})
	req.StoredProduction = &reference.Production{Days: []reference.ProductionDay{{Calls: []reference.ProductionCalls{
		{Method: "GET", Path: "/search", Status: 404, Count: 2}, {Method: poolMethod, Path: poolOf("/search"), Count: 1},
		{Method: "GET", Path: "/carts", Status: 200, Count: 1}, {Method: poolMethod, Path: poolOf("/admin"), Status: 404, Count: 9},
	}}}}
	collecttest.WantRateOf(t, measure(t, req), 1, 4, "3 endpoint_not_exercised: "+rarePathsEndpoint)
}

func FuzzAnyPathCanBeStored(f *testing.F) {
	for _, seed := range []string{"/a%00b/%0a/\xff", "/**1", "/" + strings.Repeat("a/", maxPathBytes), "/%7B%00%7D", "/a.%c2%85"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		mustCount(t, collecttest.AccessLog("GET / 200", "GET "+strings.ReplaceAll(path, "\n", "")+" 200"))
	})
}
