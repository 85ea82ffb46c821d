package grader_test

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
	"shipgrade/grader/wording"
)

func TestExplainSaysHowALetterCameAboutAndWhatItDoes(t *testing.T) {
	const (
		advises  = " It advises: it counts in the score and never moves the verdict."
		off      = " Its role is Off, so it moves neither the verdict nor the score."
		compared = "Compared with report 8f3c... of Oct 24, 2026 14:02 UTC. Only families that have a letter on both reports count, Off families aside. "
	)
	previous := assess(t, passing+timing(300, 0), goal400)
	for _, c := range []struct {
		family                 grader.Family
		measured, accept, want string
	}{
		{"regression", rate("regression", 960, 1000), "",
			"960 of 1,000 assertions: 96% pass. That earns C at >= 95%. At C it is below its floor of B, so it blocks."},
		{"regression", rate("regression", 96, 100, "check: body, count: 2"), "body",
			"96 of 100 assertions, and 2 accepted: 98% pass. That earns B at >= 98%. " +
				"Acceptances lifted the letter: without them it is C. At B it meets its floor of B."},
		{"regression", `regression: {passed: 709, total: 710, parts: [{name: tests, passed: 700, total: 701}, {name: load, passed: 9, total: 9}],
  findings: [{part: tests, check: suite_error}]}`, "",
			"700 of 701 assertions in tests: 99.85% pass. 9 of 9 assertions in load: 100% pass. The lowest part decides. It earns A at >= 99.5%. " +
				"With 1 suite error open, the letter is at best D. At D it is below its floor of B, so it blocks."},
		{"coverage", rate("coverage", 30, 100, "check: gap, count: 20"), "gap",
			"30 of 100 production calls, with 20 accepted and taken out of the total: 37.5% covered. That earns F at < 50%." + off},
		{"coverage", rate("coverage", 0, 100, "check: gap, count: 100"), "gap",
			"0 of 100 production calls, as recorded, since taking out the accepted ones would leave none: 0% covered. That earns F at < 50%." + off},
		{"performance", timing(390, 0), "",
			"Over 1,000 transactions: p99 390 ms, within the 400 ms goal, up from 300 ms. That latency earns A at <= 0% over the goal. " +
				"It is more than 5% above the previous report's 300 ms, so the letter is at best B." + advises},
		{"performance", timing(440, 60), "",
			"Over 1,000 transactions: p99 440 ms, 10% over the 400 ms goal, 6% unanswered. That latency earns C at <= 10% over the goal. " +
				"With 6% of transactions unanswered, the letter is at best D." + advises},
		{"performance", timing(0, 1000), "", "None of 1,000 transactions was answered, which earns F." + advises},
		{"security", scan("low", "high", "high"), "",
			"Open: 2 high findings and 1 low finding. The worst open finding decides. That earns D (nothing above high)." + off},
		{"runtime_health", pods(), "", "No finding is open. That earns A." + advises},
		{"trend", passing, "", compared + "No family fell. That earns A." + advises},
		{"trend", lettered("B----"), "", compared + "Regression fell from A to B. That earns C (one blocking family fell one letter)." + advises},
		{"mock_fidelity", passing, "", "Nothing was mocked in this replay. The calls that a mock server saw would grade it. " +
			"A family that is n/a is left out of the score and never blocks."},
	} {
		a := assessAfter(t, previous, c.measured, goal400, accepting(t, c.measured, strings.Fields(c.accept)...))
		testkit.Same(t, c.measured, strings.Join(a.Input.Explain(ledgerRow(t, a, c.family)), " "), c.want)
	}
}

func TestClipCutsOnACharacterBoundary(t *testing.T) {
	for limit, want := range map[int]string{9: "aéééé", 8: "aéé…", 7: "aé…", 6: "aé…", 0: "…"} {
		testkit.Same(t, "clipped", wording.Clip("aéééé", limit), want)
	}
}

func citedChecks(step grader.Step) (checks []string) {
	for _, c := range step.Findings {
		checks = append(checks, c.Check)
	}
	return checks
}

func TestThePathToReadyGivesLetterFloorMeasureAndFindings(t *testing.T) {
	measured := rate("regression", 96, 100, `check: body, endpoint: "GET /orders/{id}", field: $.total, count: 4, detail: "was 5\nis 0"`)
	testkit.Same(t, "path", assess(t, measured, "").Card.PathToReady, []grader.Shortfall{{
		Family: "regression", Letter: "C", Floor: "B", Measured: "96% pass", Needs: "B at >= 98%",
		Step: grader.Step{Fix: "Fix 1 finding, 4 assertions, to reach 98%.", Cited: grader.Cited{Findings: []grader.Citation{{
			Key: measurements(t, measured).Regression.Findings[0].Key, Check: "body", Title: "GET /orders/{id} · $.total", Count: 4, Detail: "was 5",
		}}}},
	}})
}

func TestThePathToReadyPicksTheFewestFindings(t *testing.T) {
	for _, c := range []struct {
		measured, config, fix string
		checks                []string
	}{
		{rate("regression", 966, 1000, "check: c, count: 5", "check: a, count: 8", "check: b, count: 6", "check: flaky, count: 90"), "",
			"Fix 2 findings, 14 assertions, to reach 98%.", []string{"a", "b"}},
		{rate("regression", 965, 1000, "check: c, count: 5", "check: a, count: 8", "check: b, count: 6"), "",
			"Fix 3 findings, 19 assertions, to reach 98%.", []string{"a", "b", "c"}},
		{rate("regression", 960, 1000), "", "Fix 20 assertions to reach 98%.", nil},
		{rate("regression", 960, 1000, "check: a, count: 14"), "",
			"Fix 1 finding, 14 assertions, and 6 more that no finding names, to reach 98%.", []string{"a"}},
		{rate("regression", 990, 1000, "check: a, count: 9", "check: suite_error"), "",
			"Fix 1 finding, 1 assertion, to lift the cap.", []string{"suite_error"}},
		{rate("regression", 970, 1000, "check: a, count: 9", "check: b, count: 8", "check: suite_error"), "",
			"Fix 2 findings, 10 assertions, to reach 98%.", []string{"suite_error", "a"}},
		{`regression: {passed: 9909, total: 10010, parts: [{name: tests, passed: 9, total: 10}, {name: load, passed: 9900, total: 10000}],
  findings: [{part: load, check: big, count: 100}, {part: tests, check: small}]}`, "",
			"1 test failed. Fix or accept it.", []string{"small"}},
		{rate("resilience", 20, 20, "check: no_recovery"), "families: {resilience: {role: blocks}}", "Fix 1 finding to lift the cap.", []string{"no_recovery"}},
		{rate("resilience", 15, 20, "check: no_recovery"), "families: {resilience: {role: blocks}}",
			"Fix 1 finding, and 2 faulted requests that no finding names, to reach 85%.", []string{"no_recovery"}},
		{scan("low", "medium", "critical"), "families: {security: {role: blocks}}", "Fix 2 findings to reach B.", []string{"rule2", "rule1"}},
		{timing(500, 60), goal400 + "families: {performance: {role: blocks}}",
			"To reach B, bring p99 down to 400 ms and leave at most 1% of transactions unanswered.", nil},
		{timing(500, 60), goal400 + "families: {performance: {role: blocks, floor: C}}",
			"To reach C, bring p99 down to 440 ms and leave at most 5% of transactions unanswered.", nil},
		{timing(0, 1000), goal400 + "families: {performance: {role: blocks}}", "Get the service to answer.", nil},
	} {
		path := assess(t, c.measured, c.config).Card.PathToReady
		if len(path) != 1 {
			t.Fatalf("%s: want one blocker, got %v", c.measured, path)
		}
		testkit.Same(t, "fix", path[0].Fix, c.fix)
		testkit.Same(t, c.fix, citedChecks(path[0].Step), c.checks)
	}
}

func TestAStepLeavesOutAcceptedFindings(t *testing.T) {
	measured := rate("regression", 90, 100, "check: a, count: 5", "check: b, count: 3", "check: c, count: 2")
	step := assess(t, measured, "", accepting(t, measured, "a")).Card.PathToReady[0].Step
	testkit.Same(t, "fix", step.Fix, "Fix 1 finding, 3 assertions, to reach 98%.")
	testkit.Same(t, "cited", citedChecks(step), []string{"b"})
}

func TestAStepCitesFiveFindingsAndCountsTheRest(t *testing.T) {
	var findings []string
	for i := range 10 {
		findings = append(findings, fmt.Sprint("check: failure, field: test", i))
	}
	step := assess(t, rate("regression", 90, 100, findings...), "").Card.PathToReady[0].Step
	testkit.Same(t, "fix", step.Fix, "Fix 8 findings, 8 assertions, to reach 98%.")
	testkit.Same(t, "cited and more", []int64{int64(len(step.Findings)), step.More}, []int64{5, 3})
}

func TestWorthKnowingHoldsOnlyAdvisoryFamiliesBelowTheirFloor(t *testing.T) {
	card := assess(t, lettered("CACBF"), "").Card
	testkit.Same(t, "worth knowing", card.WorthKnowing, []grader.Shortfall{{
		Family: "data_layer", Letter: "C", Floor: "B", Measured: "95% matched", Needs: "B at >= 97%",
		Step: grader.Step{Fix: "Fix 2 statements to reach 97%."},
	}})
	testkit.Same(t, "blockers", len(card.PathToReady), 1)
	testkit.Same(t, "blocker", card.PathToReady[0].Headline(), "Regression at C (needs B)")
}

func TestStepsLeadToEachBetterLetterNearestFirst(t *testing.T) {
	a := assessAfter(t, assess(t, lettered("AA---")+timing(300, 0), goal400), lettered("DA---")+timing(390, 0), goal400)
	got := map[grader.Family][]string{}
	for family, steps := range a.Steps {
		for _, step := range steps {
			got[family] = append(got[family], string(step.To)+": "+step.Fix)
		}
	}
	testkit.Same(t, "steps", got, map[grader.Family][]string{
		"regression":  {"C: Fix 15 assertions to reach 95%.", "B: Fix 18 assertions to reach 98%.", "A: Fix 20 assertions to reach 99.5%."},
		"performance": {"A: To reach A, keep p99 at or under 315 ms (5% over the previous report's)."},
		"trend": {
			"D: Bring back the letters that fell, to reach D.",
			"C: Bring back the letters that fell, to reach C.",
			"B: Bring back the letters that fell, to reach B.",
			"A: Bring back the letters that fell, to reach A.",
		},
	})
}
