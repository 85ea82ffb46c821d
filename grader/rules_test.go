package grader_test

import (
	"slices"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/report"
	"shipgrade/grader/testkit"
)

func TestReadyNeedsABlockingFamilyWithALetter(t *testing.T) {
	a := assess(t, scan("critical"), "")
	testkit.Same(t, "verdict", a.Card.Verdict, "not_graded")
	testkit.Same(t, "status", report.StatusOf(&a.Card), "completed")
	testkit.Same(t, "the letter is kept", ledgerRow(t, a, "security").Letter, "F")
	testkit.Same(t, "summary", a.Card.Summary,
		"No blocking family was graded. Add evidence for Regression or Mock fidelity, or set the role of Security to blocks in the test config.")
	testkit.Same(t, "a scan that blocks", assess(t, scan(), "families: {security: {role: blocks}}").Card.Verdict, "ready")

	const trendBlocks, trendAlone = "families: {trend: {role: blocks}}", "families: {trend: {role: blocks}, regression: {role: advises}, mock_fidelity: {role: off}}"
	testkit.Same(t, "a second try under a blocking Trend", assessAfter(t, a, scan("critical"), trendBlocks).Card.Verdict, "not_graded")
	first := assess(t, passing, trendAlone)
	testkit.Same(t, "where Trend alone blocks", []grader.Verdict{first.Card.Verdict, assessAfter(t, first, passing, trendAlone).Card.Verdict}, []grader.Verdict{"not_graded", "ready"})
}

func TestACrossedThresholdCapsAtCAndLeavesTheRate(t *testing.T) {
	row := ledgerRow(t, assess(t, rate("regression", 50, 50, "check: threshold_crossed"), ""), "regression")
	testkit.Same(t, "row", []string{string(row.Letter), row.Measured}, []string{"C", "100% pass, 1 crossed threshold"})
}

func TestACrossedThresholdBlocksEvenWhereNothingWasCounted(t *testing.T) {
	measured := rate("regression", 0, 0, "check: threshold_crossed") + rate("mock_fidelity", 9, 9)
	a := assess(t, measured, "")
	testkit.Same(t, "open", a.Card.Verdict, "not_ready")
	testkit.Same(t, "why", a.Input.Explain(ledgerRow(t, a, "regression"))[0], "No assertion was counted. With 1 crossed threshold, the letter is C.")
	testkit.Same(t, "accepted", assess(t, measured, "", accepting(t, measured, "threshold_crossed")).Card.Verdict, "ready")
}

func TestWhatARateLeftOutStandsUnderTheVerdict(t *testing.T) {
	const measured = "regression: {passed: 2, total: 2, left_out: [{reason: skipped tests, count: 9}]}"
	want := grader.Caveat{Kind: "left_out", Family: "regression", Text: "Left out of Regression: skipped tests (9)."}
	testkit.Same(t, "listed", slices.Contains(assess(t, measured, "").Card.Caveats, want), true)
}

func TestAGradeHasNoRowForAFamilyThatItsSettingsLack(t *testing.T) {
	in := input(t, "")
	delete(in.Settings.Families, "data_layer")
	a, err := grader.Assess(in, measurements(t, passing), nil)
	testkit.Must(t, err)
	testkit.Same(t, "rows", len(a.Card.Families), len(grader.StandardFamilies())-1)
	testkit.Refused(t, config.CheckSettings(&in.Settings, 1), "readiness.families.data_layer", "must have a role")
}
