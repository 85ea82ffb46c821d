package grader

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Scorecard is a report's readiness. Without a grade it has a verdict and a summary only.
type Scorecard struct {
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"`
	// FrozenNote says why the verdict has not followed an acceptance.
	FrozenNote string `json:"frozen_note,omitempty"`
	// The scores are nil when no family counts.
	Score                   *float64      `json:"score"`
	ScoreWithoutAcceptances *float64      `json:"score_without_acceptances"`
	Confidence              Confidence    `json:"confidence"`
	Families                []FamilyGrade `json:"families"`
	Previous                Ref           `json:"previous,omitzero"`

	// Caveats stand right under the verdict: what it does not vouch for.
	Caveats []Caveat `json:"caveats,omitempty"`
	// PathToReady is "What gets this build to ready": each blocking family below its floor.
	PathToReady []Shortfall `json:"path_to_ready,omitempty"`
	// WorthKnowing is "Worth knowing before you ship": each advisory family below its floor.
	WorthKnowing []Shortfall `json:"worth_knowing,omitempty"`
}

// FamilyGrade is a row of the ledger.
type FamilyGrade struct {
	Family                   Family  `json:"family"`
	Letter                   Letter  `json:"letter"`
	LetterWithoutAcceptances Letter  `json:"letter_without_acceptances"`
	Role                     Role    `json:"role"`
	Floor                    Letter  `json:"floor"`
	Weight                   float64 `json:"weight"`
	// Measured is the measure in words; for n/a, what is missing.
	Measured  string `json:"measured"`
	Threshold string `json:"threshold"`
	// Value is the measure in the unit of Rungs, for the families that have rungs.
	Value *float64 `json:"value,omitzero"`
	// Project is, for Code coverage, the percent of all lines that are covered.
	Project   *float64 `json:"project,omitzero"`
	Rungs     Rungs    `json:"rungs,omitzero"`
	Cause     Cause    `json:"cause,omitempty"`
	HeldFor   int      `json:"held_for"`
	HeldSince Ref      `json:"held_since,omitzero"`
	Findings  int64    `json:"findings,omitzero"`
	Accepted  int64    `json:"accepted,omitzero"`
}

// Shortfall is a family below its floor, with what it needs.
type Shortfall struct {
	Family   Family `json:"family"`
	Letter   Letter `json:"letter"`
	Floor    Letter `json:"floor"`
	Measured string `json:"measured"`
	Needs    string `json:"needs"`
	Step
}

// Ungraded returns the scorecard of a report that has no grade, and why.
func Ungraded(verdict Verdict, summary string) Scorecard {
	return Scorecard{Verdict: verdict, Summary: summary}
}

// HasLetters reports whether there is a grade. One in which no blocking family has a letter is NotGraded.
func (s *Scorecard) HasLetters() bool { return len(s.Families) > 0 }

// MarshalJSONTo leaves out everything but the verdict and summary when there is no grade.
func (s Scorecard) MarshalJSONTo(enc *jsontext.Encoder) error {
	type graded Scorecard
	if s.HasLetters() {
		return json.MarshalEncode(enc, (*graded)(&s))
	}
	return json.MarshalEncode(enc, struct {
		Verdict Verdict `json:"verdict"`
		Summary string  `json:"summary"`
	}{s.Verdict, s.Summary})
}

// Row returns a family's row of the ledger, or nil if the scorecard has none for it.
func (s *Scorecard) Row(family Family) *FamilyGrade {
	for i := range s.Families {
		if s.Families[i].Family == family {
			return &s.Families[i]
		}
	}
	return nil
}

// Shortfalls lists the families below their floors, the blocking ones first.
func (s *Scorecard) Shortfalls() []Shortfall { return slices.Concat(s.PathToReady, s.WorthKnowing) }

// Tolerating lists the families whose open failures a Ready lets through, and that are no shortfall.
func (s *Scorecard) Tolerating() (families []Family) {
	for _, c := range s.Caveats {
		if c.Kind == CaveatOpenFailures && !slices.ContainsFunc(s.WorthKnowing, func(short Shortfall) bool { return short.Family == c.Family }) {
			families = append(families, c.Family)
		}
	}
	return slices.Compact(families)
}

// Lifted reports whether acceptances raised any letter.
func (s *Scorecard) Lifted() bool {
	return slices.ContainsFunc(s.Families, func(row FamilyGrade) bool { return row.Lifted() })
}

// Lifted reports whether acceptances raised the letter.
func (g *FamilyGrade) Lifted() bool { return g.LetterWithoutAcceptances.Below(g.Letter) }

// Checked reports whether the family has a letter, or had its evidence and found nothing to cover.
func (g *FamilyGrade) Checked() bool { return g.Mark().Checked() }

// BelowFloor reports whether the letter is below the floor, whatever the role.
func (g *FamilyGrade) BelowFloor() bool { return g.Letter.Below(g.Floor) }

// Blocking reports whether the family stands between its report and Ready.
func (g *FamilyGrade) Blocking() bool { return g.Role == Blocks && g.BelowFloor() }

// Unfed reports whether the family is n/a because the report holds nothing for it.
func (g *FamilyGrade) Unfed() bool {
	info := g.Family.info()
	return !g.Letter.Graded() && g.Findings == 0 && (info.Kind == KindComparison || info.cause(g.Cause) == info.causes[0])
}

// Unmeasured reports whether a family needs no row of its own: nothing feeds it, and it has not lost its evidence.
func (s *Scorecard) Unmeasured(row *FamilyGrade) bool {
	return row.Unfed() && !slices.ContainsFunc(s.Caveats, func(c Caveat) bool { return c.Family == row.Family && c.Kind == CaveatLostEvidence })
}

// Remedy says, for a family that is n/a, what evidence would grade it.
func (g *FamilyGrade) Remedy() string {
	if g.Letter.Graded() {
		return ""
	}
	return g.Family.info().cause(g.Cause).remedy
}

// Mark is the little of a family's grade that lists and trends need.
type Mark struct {
	Family   Family `json:"family"`
	Letter   Letter `json:"letter"`
	Recorded Letter `json:"letter_without_acceptances"`
	Role     Role   `json:"role"`
	Floor    Letter `json:"floor"`
	// Value and Limit are the measure and the floor's rung, for a family that has rungs.
	Value *float64 `json:"value,omitzero"`
	Limit *float64 `json:"floor_value,omitzero"`
	// Project is the row's.
	Project *float64 `json:"project,omitzero"`
	// Parts are those of Regression that the report measured, and FailedParts those with a failure. Only
	// Assessment.Marks knows them.
	Parts, FailedParts []string `json:"-"`
}

// Mark returns the row's Mark.
func (g *FamilyGrade) Mark() Mark {
	m := Mark{Family: g.Family, Letter: g.Letter, Recorded: g.LetterWithoutAcceptances, Role: g.Role, Floor: g.Floor, Value: g.Value, Project: g.Project}
	if g.Value != nil && g.Floor != F {
		m.Limit = new(g.Rungs[g.Floor.rank()])
	}
	return m
}

// Marks returns the Mark of each family.
func (s *Scorecard) Marks() []Mark {
	marks := make([]Mark, len(s.Families))
	for i := range s.Families {
		marks[i] = s.Families[i].Mark()
	}
	return marks
}

// RecordedLetters returns a run's letters without acceptances, as History.Reruns holds them.
func RecordedLetters(marks []Mark) map[Family]Letter {
	letters := map[Family]Letter{}
	for _, mark := range marks {
		letters[mark.Family] = mark.Recorded
	}
	return letters
}

// Lifted reports whether acceptances raised the letter.
func (m Mark) Lifted() bool { return m.Recorded.Below(m.Letter) }

// Checked is as the row's.
func (m Mark) Checked() bool { return m.Letter.Graded() || m.Project != nil }

// Blocking reports whether the family blocks and is below its floor.
func (m Mark) Blocking() bool { return m.Role == Blocks && m.Letter.Below(m.Floor) }
