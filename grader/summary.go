package grader

import "strings"

// Summary is a report as lists and trends show it.
type Summary struct {
	Header
	Verdict    Verdict  `json:"verdict"`
	Summary    string   `json:"summary"`
	Frozen     bool     `json:"frozen"` // an acceptance was made from it, and it stays Not ready
	Score      *float64 `json:"score"`
	Confidence float64  `json:"confidence"`
	Marks      []Mark   `json:"families"` // in scorecard order; none without a grade
}

// Headline is a report's summary without the sentence about the previous report.
func (s *Summary) Headline() string {
	if !s.Verdict.Graded() {
		return s.Summary
	}
	first, _, _ := strings.Cut(s.Summary, ". ")
	return first + "."
}

// AwaitsAnalysis reports whether the report was stored without being graded.
func (s *Summary) AwaitsAnalysis() bool { return s.Status == Completed && !s.HasLetters() }

// HasLetters reports whether the report has a grade.
func (s *Summary) HasLetters() bool { return len(s.Marks) > 0 }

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
}

// Mark returns the row's Mark.
func (g *FamilyGrade) Mark() Mark {
	m := Mark{Family: g.Family, Letter: g.Letter, Recorded: g.LetterWithoutAcceptances, Role: g.Role, Floor: g.Floor, Value: g.Value}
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

// Blocking reports whether the family blocks and is below its floor.
func (m Mark) Blocking() bool { return m.Role == Blocks && m.Letter.Below(m.Floor) }
