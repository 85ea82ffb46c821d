package readiness

import (
	"slices"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
)

func TestEvidenceWithoutThePercentileGivesWayToEvidenceWithIt(t *testing.T) {
	traffic := func(millis float64) string { return new(chaosRun).serve("/a", 0, millis, 200, 0).files()[0] }
	plain, slow := k6Summary(5, 0, `"p(95)": 3`), k6Summary(5, 0, `"p(95)": 300`)
	got := wantTiming(t, loadRequest([]string{traffic(70), slow}, traffic(7), plain), "0 of 1 unanswered; 70 70 70 7")
	wantNoticeWith(t, got, "no p99 in run1")
	got = wantTiming(t, loadRequest([]string{traffic(70), vegetaCalls(200, 1)}, traffic(7)), "0 of 1 unanswered; 70 70 70 7")
	wantNoticeWith(t, got, "no p99 from the tool of run1")

	for summary, want := range map[string]string{
		plain:                         "0 of 1 unanswered; 70 70 70 -",
		slow:                          "0 of 1 unanswered; 70 70 300 -",
		k6Summary(5, 2, `"p(95)": 3`): "2 of 6 unanswered; 70 70 70 -",
	} {
		req := loadRequest([]string{traffic(70), summary})
		req.Config.Readiness.LatencyGoal.P99 = new(100.0)
		wantTiming(t, req, want)
	}
}

func TestAddingEvidenceNeverCostsPerformanceItsLetter(t *testing.T) {
	kinds := []string{
		new(chaosRun).serve("/a", 0, 7, 200, 0).files()[0], k6Summary(6, 0, `"p(99)": 40`), k6Summary(5, 0, `"p(95)": 30`),
		vegetaCalls(200, 12), k6Summary(2, 2, `"max": 0`),
		`{"measurements": {"performance": {"transactions": 3, "latency_ms": {"p99": 9}, "recorded_p99_ms": 8}}}`,
	}
	const recordable = 3
	// A mixture has a bit for each kind in this run, and above those for each in the recording.
	bits := len(kinds) + recordable
	for _, goal := range []*float64{nil, new(100.0)} {
		graded := make([]bool, 1<<bits)
		for mixture := range graded {
			var run, recorded []string
			for bit, file := range slices.Concat(kinds, kinds[:recordable]) {
				if mixture>>bit&1 == 1 && bit < len(kinds) {
					run = append(run, file)
				} else if mixture>>bit&1 == 1 {
					recorded = append(recorded, file)
				}
			}
			req := loadRequest(run, recorded...)
			req.Config.Readiness.LatencyGoal.P99 = goal
			graded[mixture] = hasPerformanceLetter(t, req)
			for bit := range bits {
				if graded[mixture&^(1<<bit)] && !graded[mixture] {
					t.Fatalf("goal %v: mixture %b loses its letter by bit %d", goal != nil, mixture, bit)
				}
			}
		}
		if !graded[len(graded)-1] {
			t.Error("all the evidence together has no letter")
		}
	}
}

func hasPerformanceLetter(t *testing.T, req collect.Request) bool {
	got, err := Run(t.Context(), req)
	if err != nil {
		return false
	}
	assessment, err := grader.Assess(grader.Input{Settings: req.Config.Settings()}, got.Measurements, nil)
	return err == nil && slices.ContainsFunc(assessment.Card.Families, func(row grader.FamilyGrade) bool {
		return row.Family == grader.Performance && row.Letter != grader.NA
	})
}
