package readiness

import (
	"fmt"
	"slices"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/reference"
)

// changedCarts is a run in which each call's body differs from the recorded one.
func changedCarts(spec bool, paths ...string) collect.Request {
	var recorded, replayed []string
	for _, path := range paths {
		recorded, replayed = append(recorded, answeredGET(path, 200, `{"state": "open"}`)), append(replayed, answeredGET(path, 200, `{"state": "shut"}`))
	}
	req := againstCartSpec(replayed...)
	req.Recording = againstCartSpec(recorded...).Evidence
	if !spec {
		req.Spec = nil
	}
	return req
}

func accepting(findings ...grader.Finding) *grader.Match {
	match := &grader.Match{Kind: grader.AcceptFindings, Counts: map[string]int64{}}
	for _, f := range findings {
		match.Counts[f.Key] = f.Count
	}
	return match
}

func regressions(t *testing.T, req collect.Request) []grader.Finding {
	t.Helper()
	return mustRun(t, req).Measurements.Regression.Findings
}

func TestASpecChangesNoKeyWhereCallsFoldAlike(t *testing.T) {
	keys := func(spec bool) (keys []string) {
		req := changedCarts(spec, "/api/carts/7", "/api/admin", "/carts/8")
		req.Production = collecttest.NamedInputs("log", collecttest.AccessLog("PUT /api/carts/9 200", "GET /api/admin 500"))
		got := mustRun(t, req).Measurements
		for _, f := range slices.Concat(got.Regression.Findings, got.Coverage.Findings) {
			if f.Check != grader.CheckEndpointNotInProduction {
				keys = append(keys, f.Key)
			}
		}
		slices.Sort(keys)
		return keys
	}
	collecttest.Equal(t, len(keys(true)), 5)
	collecttest.Equal(t, keys(true), keys(false))
}

func TestSlugsThatASpecFoldsStayAcceptedOnlyIfAllWere(t *testing.T) {
	before := regressions(t, changedCarts(false, "/api/carts/mine", "/api/carts/mine", "/api/carts/shared"))
	after := regressions(t, changedCarts(true, "/api/carts/mine", "/api/carts/mine", "/api/carts/shared"))
	collecttest.Equal(t, collecttest.FindingLines(after), []string{"3 value_changed: GET /api/carts/{cart} · $.state"})
	collecttest.Equal(t, accepting(before...).Covers(grader.Regression, &after[0]), true)
	collecttest.Equal(t, accepting(before[0]).Covers(grader.Regression, &after[0]), false)
}

func TestAcceptancesOfANameWithoutItsBasePathMatch(t *testing.T) {
	var paths []string
	for _, word := range []string{"red", "green", "blue", "black", "white", "brown"} {
		for _, thing := range []string{"shoes", "socks", "hats", "coats", "shirts", "belts"} {
			paths = append(paths, fmt.Sprintf("/api/carts/%s-%s", word, thing))
		}
	}
	found := regressions(t, changedCarts(true, paths...))[0]
	for match, want := range map[*grader.Match]bool{
		accepting(regressions(t, changedCarts(true, "/carts/7"))...):                  true,
		{Kind: grader.AcceptCheck, Check: found.Check, Endpoint: "GET /carts/{cart}"}: true,
		{Kind: grader.AcceptGlob, Glob: "/carts/*"}:                                   true,
		{Kind: grader.AcceptGlob, Glob: "/admin"}:                                     false,
		{Kind: grader.AcceptGlob, Glob: "/api/carts/black-*"}:                         false,
	} {
		if match.Covers(grader.Regression, &found) != want {
			t.Errorf("%+v: want %v", match, want)
		}
	}
}

func TestAnIgnoredPathMayUseAnyNameOfItsCalls(t *testing.T) {
	for endpoint, passed := range map[string]int64{"/api/carts/{id}": 2, "/carts/{cart}": 2, "/api/carts/mine": 1, "/admin": 0} {
		req := changedCarts(true, "/api/carts/mine", "/api/carts/shared")
		req.Config.Collection.IgnoredPaths = []string{"GET " + endpoint + " $.state"}
		collecttest.Equal(t, mustRun(t, req).Measurements.Regression.Passed, passed)
	}
}

func TestCoverageTiesPathsWithOrWithoutTheBasePath(t *testing.T) {
	for _, c := range []struct{ called, logged string }{{"/api/carts/1", "/carts/2"}, {"/carts/1", "/api/carts/2"}, {"/api/carts/1", "/carts/{cart}"}} {
		req := collecttest.Exercising([]string{"GET " + c.called + " 200"})
		req.Spec = collect.SpecFromBytes("carts.yaml", []byte(cartSpec))
		req.StoredProduction = &reference.Production{Days: []reference.ProductionDay{{Calls: []reference.ProductionCalls{{Method: "GET", Path: c.logged, Status: 200, Count: 3}}}}}
		collecttest.WantRateOf(t, mustRun(t, req).Measurements.Coverage, 3, 3)
	}
}

func TestAnUnexercisedSlugStaysAcceptedUnderASpec(t *testing.T) {
	req := collecttest.Exercising([]string{"GET /api/admin 200"}, collecttest.AccessLog("GET /api/admin 200", "GET /api/carts/mine 200", "GET /api/carts/shared 200"))
	before := mustRun(t, req).Measurements.Coverage.Findings
	req.Spec = collect.SpecFromBytes("carts.yaml", []byte(cartSpec))
	after := mustRun(t, req).Measurements.Coverage.Findings
	collecttest.Equal(t, collecttest.FindingLines(after), []string{"2 endpoint_not_exercised: GET /api/carts/{cart}"})
	collecttest.Equal(t, accepting(before...).Covers(grader.Coverage, &after[0]), true)
	collecttest.Equal(t, accepting(before[0]).Covers(grader.Coverage, &after[0]), false)
}

func TestOneAcceptedSlugDoesNotCoverTheFailedSamplesOfAnother(t *testing.T) {
	const sample = `{"attack":"","seq":%d,"code":%d,"timestamp":"2026-03-02T10:00:00Z","latency":1000000,"error":%q,"method":"GET","url":"http://shop.test/api/carts/%s"}` + "\n"
	req := collecttest.Request(collecttest.Tree("load.json", fmt.Sprintf(sample, 0, 500, "500", "mine")+fmt.Sprintf(sample, 1, 500, "500", "shared")+fmt.Sprintf(sample, 2, 200, "", "mine")), "load.json")
	before := regressions(t, req)
	req.Spec = collect.SpecFromBytes("carts.yaml", []byte(cartSpec))
	after := regressions(t, req)
	collecttest.Equal(t, [2]int{len(before), len(after)}, [2]int{2, 1})
	collecttest.Equal(t, accepting(before...).Covers(grader.Regression, &after[0]), true)
	collecttest.Equal(t, accepting(before[0]).Covers(grader.Regression, &after[0]), false)
}
