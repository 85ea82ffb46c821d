package grader

import (
	"cmp"
	"strconv"
	"strings"
)

// Headline is a report's summary without the sentence about the previous report.
func (s *Summary) Headline() string {
	if !s.Verdict.Graded() {
		return s.Summary
	}
	first, _, _ := strings.Cut(s.Summary, ". ")
	return first + "."
}

// ScoreText prints a score, or a dash when no family counts.
func ScoreText(score *float64) string {
	if score == nil {
		return "–"
	}
	return strconv.FormatFloat(*score, 'f', 2, 64)
}

// FamilyList names families in a sentence.
func FamilyList(families []Family) string {
	names := make([]string, len(families))
	for i, family := range families {
		names[i] = family.Name()
	}
	return List(names)
}

// Fed names the families that a source fed.
func (s *Source) Fed() string { return cmp.Or(FamilyList(s.Families), "no family") }
