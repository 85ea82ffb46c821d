package grader_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

func oneDifference(check string) string {
	return "regression: {passed: 999, total: 1000, parts: [{name: traffic, passed: 999, total: 1000}], " +
		"findings: [{part: traffic, check: " + check + ", endpoint: GET /a, field: b}]}"
}

func TestWhatIsNeverNoiseCapsRegressionFromRules2(t *testing.T) {
	for _, check := range []string{grader.CheckRefusalLost, grader.CheckEndpointBroken} {
		measured := oneDifference(check)
		testkit.Same(t, check, ledgerRow(t, assess(t, measured, ""), grader.Regression).Letter, grader.C)
		testkit.Same(t, "accepted", ledgerRow(t, assess(t, measured, "", accepting(t, measured, check)), grader.Regression).Letter, grader.A)
		in := input(t, "")
		in.Rules = 1
		released, err := grader.Assess(in, measurements(t, measured), nil)
		testkit.Must(t, err)
		testkit.Same(t, "under rules 1", ledgerRow(t, released, grader.Regression).Letter, grader.A)
	}
}

func TestOneLostWriteCapsMockFidelityUntilItIsAccepted(t *testing.T) {
	const measured = "mock_fidelity: {passed: 999, total: 1000, findings: [{check: write_lost, endpoint: POST /a, field: COMMIT}]}"
	testkit.Same(t, "open", ledgerRow(t, assess(t, measured, ""), grader.MockFidelity).Letter, grader.C)
	testkit.Same(t, "accepted", ledgerRow(t, assess(t, measured, "", accepting(t, measured, grader.CheckWriteLost)), grader.MockFidelity).Letter, grader.A)
}

func TestAReadyListsItsOpenDifferences(t *testing.T) {
	measured := oneDifference("value_changed")
	lists := func(a *grader.Assessment) bool {
		return slices.ContainsFunc(caveatLines(a), func(line string) bool {
			return strings.HasSuffix(line, "Let through: GET /a · b (value_changed, 1 call).")
		})
	}
	testkit.Same(t, "open", lists(assess(t, measured, "")), true)
	testkit.Same(t, "accepted", lists(assess(t, measured, "", accepting(t, measured, "value_changed"))), false)
}

func TestTheAllowanceIsForARecordingAndNotForAGoal(t *testing.T) {
	measured := func(p99 float64) string {
		return fmt.Sprintf("performance: {transactions: 9, latency_ms: {p99: %g}, recorded_p99_ms: 400.1, allowance_ms: 30}", p99)
	}
	row := ledgerRow(t, assess(t, measured(430.1), ""), grader.Performance)
	testkit.Same(t, "at the edge", string(row.Letter)+": "+row.Measured, "A: p99 430.1 ms, within the recorded 400.1 ms plus 30 ms for chance")
	testkit.Same(t, "past it", ledgerRow(t, assess(t, measured(430.2), ""), grader.Performance).Letter, grader.C)
	testkit.Same(t, "against a goal", ledgerRow(t, assess(t, measured(401), goal400), grader.Performance).Letter, grader.C)
}

func TestASlowerEndpointCapsPerformanceUntilItIsAccepted(t *testing.T) {
	measured := passing + "performance: {transactions: 9, latency_ms: {p99: 1}, recorded_p99_ms: 2, findings: [{check: slower, endpoint: GET /a}]}"
	open := assess(t, measured, "")
	testkit.Same(t, "open", ledgerRow(t, open, grader.Performance).Letter, grader.C)
	testkit.Same(t, "the fix", open.Steps[grader.Performance][0].Fix, "To reach B, fix or accept 1 slower endpoint.")
	row := ledgerRow(t, assess(t, measured, "", accepting(t, measured, grader.CheckSlower)), grader.Performance)
	testkit.Same(t, "accepted", row.Letter+row.LetterWithoutAcceptances, "AC")
}

func TestAcceptedSlowerEndpointsMayRaiseTheRecordedP99(t *testing.T) {
	const slower = "{check: slower, endpoint: GET /a}"
	measured := func(p99 int, findings string) string {
		return passing + fmt.Sprintf("performance: {transactions: 9, latency_ms: {p99: %d}, recorded_p99_ms: 40, allowance_ms: 60, slower_allowance_ms: 400, findings: [%s]}", p99, findings)
	}
	row := func(measured, config string) string {
		accepted := accepting(t, passing+"performance: {transactions: 9, latency_ms: {p99: 1}, findings: ["+slower+"]}", grader.CheckSlower)
		r := ledgerRow(t, assess(t, measured, config, accepted), grader.Performance)
		return string(r.Letter) + ": " + r.Measured
	}
	testkit.Same(t, "open", ledgerRow(t, assess(t, measured(500, slower), ""), grader.Performance).Letter, grader.F)
	testkit.Same(t, "accepted", row(measured(500, slower), ""), "A: p99 500 ms, within the recorded 40 ms plus 60 ms for chance and 400 ms for accepted slower endpoints")
	testkit.Same(t, "with more than they add", row(measured(501, slower), "")[:1], "C")
	testkit.Same(t, "beside an open one", row(measured(500, slower+", {check: slower, endpoint: GET /b}"), "")[:1], "F")
	testkit.Same(t, "against a goal", row(measured(500, slower), goal400)[:1], "D")
}
