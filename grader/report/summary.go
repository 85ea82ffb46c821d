package report

import (
	"strings"

	"shipgrade/grader"
)

// Summary is a report as lists and trends show it.
type Summary struct {
	Header
	Verdict    grader.Verdict `json:"verdict"`
	Summary    string         `json:"summary"`
	Frozen     bool           `json:"frozen"` // an acceptance was made from it, and it stays Not ready
	Score      *float64       `json:"score"`
	Confidence float64        `json:"confidence"`
	Marks      []grader.Mark  `json:"families"` // in scorecard order; none without a grade
}

// Headline is a report's summary without the sentence about the previous report.
func (s *Summary) Headline() string {
	if !s.Verdict.Graded() {
		return s.Summary
	}
	first, _, _ := strings.Cut(s.Summary, ". ")
	return strings.TrimSuffix(first, ".") + "."
}

// AwaitsAnalysis reports whether the report was stored without being graded.
func (s *Summary) AwaitsAnalysis() bool { return s.Status == Completed && !s.HasLetters() }

// HasLetters reports whether the report has a grade.
func (s *Summary) HasLetters() bool { return len(s.Marks) > 0 }
