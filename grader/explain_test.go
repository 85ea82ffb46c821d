package grader_test

import (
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
