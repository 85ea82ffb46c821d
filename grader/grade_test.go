package grader_test

import (
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/testkit"
)

const noPrevious = " No previous graded report in the trend window to compare with."

func TestOnlyABlockingFamilyBelowItsFloorBlocks(t *testing.T) {
	const allClear = "Every blocking family that was graded is at or above its floor."
	for _, c := range []struct {
		name, measured, config string
		verdict                grader.Verdict
		summary                string
	}{
		{"on the floor", rate("regression", 98, 100), "", "ready", allClear},
		{"a hair below", rate("regression", 97_999, 100_000), "", "not_ready", "Blocked by Regression at C (needs B)."},
		{"a lower floor", rate("regression", 95, 100), "families: {regression: {floor: C}}", "ready", allClear},
		{"a higher floor", rate("regression", 99, 100), "families: {regression: {floor: A}}", "not_ready", "Blocked by Regression at B (needs A)."},
		{"floor F", rate("regression", 0, 100), "families: {regression: {floor: F}}", "ready", allClear},
		{"two blockers", lettered("CF---"), "", "not_ready", "Blocked by Regression at C (needs B) and Mock fidelity at F (needs B)."},
		{"advice and Off", lettered("AAFFF"), "", "ready", allClear},
		{"switched on", passing + scan("medium"), "families: {security: {role: blocks}}", "not_ready", "Blocked by Security at C (needs B)."},
		{"switched off", lettered("F----"), "families: {regression: {role: off}, mock_fidelity: {role: advises}}", "ready", "No blocking family was graded, so nothing blocks."},
	} {
		card := assess(t, c.measured, c.config).Card
		testkit.Same(t, c.name, card.Verdict, c.verdict)
		testkit.Same(t, c.name, card.Summary, c.summary+noPrevious)
		testkit.Same(t, c.name, report.StatusOf(&card), "completed")
	}
}

func TestABlockingTrendBlocks(t *testing.T) {
	card := assessAfter(t, assess(t, lettered("A----"), ""), lettered("B----"), "families: {trend: {role: blocks}}").Card
	testkit.Same(t, "summary", card.Summary, "Blocked by Trend at C (needs B). Compared with report 8f3c... of Oct 24, 2026 14:02 UTC.")
	testkit.Same(t, "previous", card.Previous, firstReport)
}

func TestTheLedgerListsTenFamiliesWithTheirDefaultRoles(t *testing.T) {
	var got []string
	for _, row := range assess(t, passing, "").Card.Families {
		got = append(got, string(row.Family)+" "+row.Family.Name()+": "+row.Role.Label(row.Floor))
		testkit.Same(t, "floor", row.Floor, "B")
		testkit.Same(t, "weight", row.Weight, 1)
	}
	testkit.Same(t, "ledger", got, []string{
		"regression Regression: Blocks below B", "performance Performance: Advises", "resilience Resilience: Off",
		"spec_adherence Spec adherence: Off", "security Security: Off", "mock_fidelity Mock fidelity: Blocks below B",
		"coverage Coverage: Off", "runtime_health Runtime health: Advises", "data_layer Data layer: Advises", "trend Trend: Advises",
	})
}

func TestTheScoreIsAWeightedMeanRoundedHalfUp(t *testing.T) {
	for _, c := range []struct {
		letters, families string
		want              *float64
	}{
		{"A----", "", new(4.0)},
		{"F----", "", new(0.0)},
		{"ABC--", "", new(3.0)},
		{"ABD--", "", new(2.67)},
		{"A---F", "", new(4.0)},
		{"A-C--", "regression: {weight: 2}, data_layer: {weight: 0}", new(3.33)},
		{"A-B--", "data_layer: {weight: 7}", new(3.13)},
		{"C-D--", "regression: {weight: 0.005}, data_layer: {weight: 0.995}", new(1.01)},
		{"C-D--", "regression: {weight: 0.0049}, data_layer: {weight: 0.9951}", new(1.0)},
		{"----A", "", nil},
	} {
		card := assess(t, lettered(c.letters), "families: {"+c.families+"}").Card
		testkit.Same(t, c.letters+c.families, card.Score, c.want)
		testkit.Same(t, c.letters+c.families, card.ScoreWithoutAcceptances, c.want)
	}
}

func TestTrendCountsInTheScore(t *testing.T) {
	testkit.Same(t, "B and Trend's C", assessAfter(t, assess(t, passing, ""), lettered("B----"), "").Card.Score, new(2.5))
}

func TestAReportWithNothingToGradeEndsInError(t *testing.T) {
	previous := assess(t, passing, "")
	for _, measured := range []string{"{}", rate("regression", 0, 0), "security: {}", timing(100, 0)} {
		card := assessAfter(t, previous, measured, "").Card
		testkit.Same(t, measured, card, grader.Scorecard{
			Verdict: "not_graded",
			Summary: "The report ended in Error. There is nothing to grade: the evidence gives no family a letter.",
		})
		testkit.Same(t, measured, report.StatusOf(&card), "error")
	}
}

func TestARequiredFamilyThatIsNAEndsInError(t *testing.T) {
	for _, role := range []string{"blocks", "advises", "off"} {
		readiness := "families: {mock_fidelity: {required: true, role: " + role + "}}"
		testkit.Same(t, role, assess(t, passing+rate("mock_fidelity", 0, 0), readiness).Card, grader.Scorecard{
			Verdict: "not_graded",
			Summary: "The report ended in Error. Mock fidelity is required, but is n/a. Nothing was mocked in this replay. " +
				"The calls that a mock server saw would grade it.",
		})
		testkit.Same(t, role, assess(t, lettered("AA---"), readiness).Card.Verdict, "ready")
	}
}

func TestAReportWithoutAGradeSaysWhy(t *testing.T) {
	for want, card := range map[string]grader.Scorecard{
		"Still grading: The replay is still running. The letters appear when it ends.": report.Pending(),
		"Not graded: The replay ended in Error: no route to host":                      report.Ended("error", "no route\nto host\x1b"),
		"Not graded: The replay ended in Canceled.":                                    report.Ended("canceled", " "),
		`Not graded: The report was sent with "grade": false and needs a reanalysis.`:  report.Unanalyzed(),
	} {
		testkit.Same(t, "card", card.Verdict.Label()+": "+card.Summary, want)
	}
}

func TestAMarkCarriesTheMeasureAndTheFloorsRung(t *testing.T) {
	marks := assess(t, rate("regression", 96, 100)+scan("low"), "").Card.Marks()
	testkit.Same(t, "a rate", marks[0], grader.Mark{
		Family: "regression", Letter: "C", Recorded: "C", Role: "blocks", Floor: "B", Value: new(96.0), Limit: new(98.0),
	})
	testkit.Same(t, "a fixed scale", marks[4], grader.Mark{Family: "security", Letter: "B", Recorded: "B", Role: "off", Floor: "B"})
	testkit.Same(t, "blocking", []bool{marks[0].Blocking(), marks[4].Blocking(), marks[5].Blocking()}, []bool{true, false, false})
}
