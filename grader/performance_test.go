package grader_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

func TestEachLatencyRungHoldsOnBothSides(t *testing.T) {
	for p99, want := range map[float64]grader.Letter{0: "A", 400: "A", 400.001: "C", 440: "C", 440.001: "D", 500: "D", 500.001: "F"} {
		testkit.Same(t, fmt.Sprint(p99), ledgerRow(t, assess(t, timing(p99, 0), goal400), "performance").Letter, want)
	}
	const loose = "latency_goal_ms: {p99: 0.3}\nfamilies: {performance: {boundaries: {a: 1, b: 10, c: 20, d: 150}}}"
	for p99, want := range map[float64]grader.Letter{0.303: "A", 0.3031: "B", 0.33: "B", 0.3301: "C", 0.75: "D", 0.7501: "F"} {
		testkit.Same(t, fmt.Sprint(p99), ledgerRow(t, assess(t, timing(p99, 0), loose), "performance").Letter, want)
	}
}

func TestTheHeadlineIsTheHighestPercentileWithAGoal(t *testing.T) {
	const measured = "performance: {transactions: 9, latency_ms: {p50: 80, p95: 300, p99: 412}, recorded_p99_ms: 398}"
	for goals, want := range map[string]string{
		"p50: 1, p95: 1, p99: 500": "p99 412 ms, within the 500 ms goal",
		"p50: 1, p95: 250":         "p95 300 ms, 20% over the 250 ms goal",
		"p50: 80":                  "p50 80 ms, within the 80 ms goal",
		"":                         "p99 412 ms, 3.52% over the recorded 398 ms",
	} {
		testkit.Same(t, goals, ledgerRow(t, assess(t, measured, "latency_goal_ms: {"+goals+"}"), "performance").Measured, want)
	}
}

func TestAPercentOverIsRoundedUp(t *testing.T) {
	for measured, want := range map[string]string{
		timing(440, 0):     "p99 440 ms, 10% over the 400 ms goal",
		timing(440.001, 0): "p99 440.01 ms, 10.01% over the 400 ms goal",
		timing(400.001, 0): "p99 400.01 ms, 0.01% over the 400 ms goal",
		"performance: {transactions: 100000, no_response: 1001, latency_ms: {p99: 1}}": "p99 1 ms, within the 400 ms goal, 1.01% unanswered",
	} {
		testkit.Same(t, measured, ledgerRow(t, assess(t, measured, goal400), "performance").Measured, want)
	}
}

func TestAGoalWithNoAnsweredTransactionIsF(t *testing.T) {
	for _, measured := range []string{"performance: {transactions: 5, no_response: 5}", timing(1, 1000)} {
		row := ledgerRow(t, assess(t, measured, goal400), "performance")
		testkit.Same(t, measured, row.Letter, "F")
		testkit.Same(t, measured, row.Measured, "No transaction was answered")
	}
}

func TestALackingHeadlinePercentileIsBadInput(t *testing.T) {
	for _, c := range []struct{ config, recorded, percentile, words string }{
		{goal400, "", "p99", "the test config sets a goal for it"},
		{"latency_goal_ms: {p50: 10, p95: 400}", "", "p95", "the test config sets a goal for it"},
		{"", ", recorded_p99_ms: 400", "p99", "there is a recorded p99"},
	} {
		m := measurements(t, passing+"performance: {transactions: 9, latency_ms: {p50: 9000}"+c.recorded+"}")
		_, err := grader.Assess(input(t, c.config), m, nil)
		testkit.Refused(t, err, "measurements.performance.latency_ms."+c.percentile, c.words)
	}
}

func TestAnABecomesABPastFivePercentOverThePreviousReport(t *testing.T) {
	for _, c := range []struct {
		before, now string
		letter      grader.Letter
		words       string
	}{
		{timing(300, 0), timing(315, 0), "A", "p99 315 ms, within the 400 ms goal"},
		{timing(300, 0), timing(315.01, 0), "B", "p99 315.01 ms, within the 400 ms goal, up from 300 ms"},
		{timing(300, 0), timing(440, 0), "C", "p99 440 ms, 10% over the 400 ms goal"},
		{timing(0, 0), timing(1, 0), "B", "p99 1 ms, within the 400 ms goal, up from 0 ms"},
		{timing(0, 1000), timing(399, 0), "A", "p99 399 ms, within the 400 ms goal"},
		{"performance: {transactions: 9, latency_ms: {p95: 1}}", timing(399, 0), "A", "p99 399 ms, within the 400 ms goal"},
	} {
		row := ledgerRow(t, assessAfter(t, assess(t, passing+c.before, ""), c.now, goal400), "performance")
		testkit.Same(t, c.before+c.now, row.Letter, c.letter)
		testkit.Same(t, c.before+c.now, row.Measured, c.words)
	}
}

func TestUnansweredTransactionsCapTheLetter(t *testing.T) {
	for measured, want := range map[string]grader.Letter{
		timing(100, 10): "A", timing(100, 11): "C", timing(100, 50): "C", timing(100, 51): "D",
		timing(100, 999): "D", timing(500, 11): "D", timing(501, 51): "F",
	} {
		testkit.Same(t, measured, ledgerRow(t, assess(t, measured, goal400), "performance").Letter, want)
	}
}

func TestAGoalOfNextToNothingStillGivesACardThatCanBeStored(t *testing.T) {
	a := assess(t, "performance: {transactions: 1, latency_ms: {p99: 1000}, recorded_p99_ms: 1e-320}", "")
	testkit.Same(t, "letter", ledgerRow(t, a, "performance").Letter, "F")
	_, err := json.Marshal(a.Card)
	testkit.Must(t, err)
}
