package grader

import (
	"math"

	"shipgrade/grader/exact"
	"shipgrade/grader/wording"
)

// Confidence says how much of production a run vouches for. It never moves a letter or the verdict.
type Confidence struct {
	Value          float64  `json:"value"`
	MockFidelity   float64  `json:"mock_fidelity"`
	Coverage       float64  `json:"coverage"`
	RerunAgreement float64  `json:"rerun_agreement"`
	Runs           int      `json:"runs"`
	Disagreed      []Family `json:"disagreed,omitempty"` // families whose letter differed between the runs
}

// Factors writes the product out: "mock fidelity 0.99 x coverage 0.75 x rerun agreement 1".
func (c *Confidence) Factors() string {
	return "mock fidelity " + wording.Number(c.MockFidelity) + " x coverage " + wording.Number(c.Coverage) + " x rerun agreement " + wording.Number(c.RerunAgreement)
}

// Notes says what lowers the confidence.
func (c *Confidence) Notes() (notes []string) {
	if c.Coverage < 1 {
		notes = append(notes, "Coverage lowers confidence: this run did not exercise all of production's traffic.")
	}
	if len(c.Disagreed) > 0 {
		notes = append(notes, "The "+wording.Plural(c.Runs, "run")+" disagreed on "+FamilyList(c.Disagreed)+".")
	}
	return notes
}

func confidence(in *Input, rows []FamilyGrade) Confidence {
	mocks := rateFactor(MockFidelity, in.Tallies[MockFidelity].asRecorded())
	coverage := rateFactor(Coverage, in.Tallies[Coverage])
	agreement, disagreed := rerunAgreement(rows, in.History.Reruns)
	return Confidence{
		Value:        confidenceOf(mocks, coverage, agreement),
		MockFidelity: float64(mocks) / 100, Coverage: float64(coverage) / 100, RerunAgreement: float64(agreement) / 100,
		Runs: len(in.History.Reruns) + 1, Disagreed: disagreed,
	}
}

// confidenceOf multiplies three factors that are given in hundredths.
func confidenceOf(mocks, coverage, agreement int64) float64 {
	return float64(exact.RoundedShare(mocks*coverage*agreement, 100*100*100)) / 100
}

// Among returns a run's confidence with the agreement of a later run, which knows of them all.
func (c Confidence) Among(later Confidence) Confidence {
	hundredths := func(factor float64) int64 { return int64(math.Round(100 * factor)) }
	c.RerunAgreement, c.Runs, c.Disagreed = later.RerunAgreement, later.Runs, later.Disagreed
	c.Value = confidenceOf(hundredths(c.MockFidelity), hundredths(c.Coverage), hundredths(c.RerunAgreement))
	return c
}

// rateFactor returns a rate in hundredths, and 100 for a family that is n/a.
func rateFactor(family Family, t *Tally) int64 {
	if t == nil || t.Cause != "" {
		return 100
	}
	part := family.info().lowest(t)
	return exact.RoundedShare(part.Passed, part.Total)
}

// rerunAgreement returns, in hundredths, the share of the families graded in any run that had
// the same letter in every run.
func rerunAgreement(rows []FamilyGrade, reruns []map[Family]Letter) (agreement int64, disagreed []Family) {
	var graded int64
	for i := range rows {
		family, letter := rows[i].Family, rows[i].LetterWithoutAcceptances
		if family.Kind() == KindComparison || family.info().ofChange {
			continue
		}
		differs := false
		for _, run := range reruns {
			differs = differs || run[family] != letter && (run[family].Graded() || letter.Graded())
		}
		if differs {
			disagreed = append(disagreed, family)
		}
		if differs || letter.Graded() {
			graded++
		}
	}
	if graded == 0 {
		return 100, nil
	}
	return exact.RoundedShare(graded-int64(len(disagreed)), graded), disagreed
}
