package grader_test

import (
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

func TestEachNACauseHasItsOwnSentenceAndRemedy(t *testing.T) {
	const noTransactions = "No transactions were sent to the service. Latencies from a load test or replayed traffic would grade it."
	const noGoal = "There is no latency goal and no recorded p99. Set latency_goal_ms in the test config, or supply a recording to compare with."
	const nothingScanned = "No HTTP calls were replayed to scan. HTTP traffic or a scanner's results would grade it."
	for _, c := range []struct {
		family            grader.Family
		measurement, want string
	}{
		{"regression", "{}", "No assertions ran in this replay. Test results, such as JUnit XML, would grade it."},
		{"performance", "null", noTransactions},
		{"performance", "{recorded_p99_ms: 5}", noTransactions},
		{"performance", "{transactions: 9, latency_ms: {p99: 5}}", noGoal},
		{"performance", "{transactions: 9, latency_ms: {p99: 5}, recorded_p99_ms: 0}", noGoal},
		{"resilience", "null", "The test config has no chaos rules. A run in which mocks inject faults would grade it."},
		{"resilience", "{cause: nothing_mocked}", "Nothing was mocked, so no fault could be injected. A run against mocks that inject faults would grade it."},
		{"resilience", "{cause: no_rule_fired}", "No chaos rule fired. A run whose outbound calls meet an injected fault would grade it."},
		{"resilience", "{cause: no_fault_in_request}", "No fault fell inside an inbound request. The inbound traffic of the run in which the faults fired would grade it."},
		{"spec_adherence", "null", "No spec is attached to the service. An OpenAPI document and the run's HTTP calls would grade it."},
		{"spec_adherence", "{cause: spec_unusable}", "The spec could not be used. A valid OpenAPI 3.0 or 3.1 document would grade it."},
		{"spec_adherence", "{cause: no_call_checked}", "No call could be checked against the spec. Answered inbound HTTP calls would grade it."},
		{"security", "null", nothingScanned},
		{"security", "{scanned: 0}", nothingScanned},
		{"mock_fidelity", "null", "Nothing was mocked in this replay. The calls that a mock server saw would grade it."},
		{"coverage", "null", "Production traffic was not looked up. A production access log and the run's HTTP calls would grade it."},
		{"coverage", "{cause: production_not_loaded}", "Production traffic could not be loaded. A readable production access log would grade it."},
		{"coverage", "{cause: no_production_in_window}", "There is no production traffic in the window. A more recent access log, or a longer coverage_window_days, would grade it."},
		{"coverage", "{cause: no_inbound_calls}", "The replay sent no inbound calls. The run's HTTP traffic would grade it."},
		{"runtime_health", "null", "The replay did not run in a Kubernetes cluster. The workload's pods or events would grade it."},
		{"data_layer", "null", "The replay touched no database. The SQL statements of this run and of a recording would grade it."},
		{"data_layer", "{cause: no_recorded_statements}", "There are no recorded statements to compare this run's with. The SQL statements of a recording would grade it."},
	} {
		other := passing
		if c.family == "regression" {
			other = rate("mock_fidelity", 1, 1)
		}
		a := assess(t, other+string(c.family)+": "+c.measurement, "families: {"+string(c.family)+": {role: blocks, floor: A}}")
		row := ledgerRow(t, a, c.family)
		testkit.Same(t, "sentence", row.Measured+" "+row.Remedy(), c.want)
		testkit.Same(t, c.want, []grader.Letter{row.Letter, row.LetterWithoutAcceptances}, []grader.Letter{"n/a", "n/a"})
		testkit.Same(t, c.want, a.Card.Verdict, "ready")
		testkit.Same(t, c.want, a.Card.Score, new(4.0))
	}
}

func TestTrendPointsToOtherBuildsOnlyWhenOneHasAReport(t *testing.T) {
	const missing = "No previous graded report of the same service and build in the trend window."
	first := assess(t, passing, "")
	row := ledgerRow(t, first, "trend")
	testkit.Same(t, "no report", []string{row.Measured, row.Remedy()}, []string{missing, "The next report stored for this service, job and build will grade it."})

	in := first.Input
	in.History.Base = grader.AsBase(&grader.Labels{}, &first.Input, &first.Card)
	card := grader.Grade(&in)
	row = card.Row("trend")
	testkit.Same(t, "another build", []string{row.Measured, row.Remedy()},
		[]string{missing, "Another build has one: set trend_across_builds in the test config to compare with it."})
}

func TestGradingTalliesUnderAnUncheckableGoalGivesNA(t *testing.T) {
	in := assess(t, passing+timing(100, 0), "").Input
	in.Settings = input(t, "latency_goal_ms: {p95: 50}").Settings
	card := grader.Grade(&in)
	row := card.Row("performance")
	testkit.Same(t, "sentence", row.Measured+" "+row.Remedy(),
		"The evidence lacks the percentile that the latency goal names. Evidence that reports this percentile would grade it.")
}
