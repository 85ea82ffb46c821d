package grader

import (
	"cmp"
	"slices"
	"time"
)

// Search describes where to look for a report's previous one: among the graded reports of its
// service and job that started in [From, Before).
type Search struct {
	From, Before time.Time
	// Branches are tried in turn; the first that has a report gives its newest.
	Branches [][]string
	// SameBuild is whether Trend needs a report of the same build.
	SameBuild bool
}

// SearchFor returns where the previous report of one on the given branch is to be found.
func (s *Settings) SearchFor(startedAt time.Time, branch, defaultBranch string) Search {
	search := Search{
		From: startedAt.UTC().AddDate(0, 0, -s.TrendWindowDays), Before: startedAt,
		Branches: [][]string{DefaultBranches(defaultBranch)}, SameBuild: !s.TrendAcrossBuilds,
	}
	if !slices.Contains(search.Branches[0], branch) {
		search.Branches = [][]string{{branch}, search.Branches[0]}
	}
	return search
}

// DefaultBranches returns the labels that put a report on the default branch: its name, which is
// main unless set, or none.
func DefaultBranches(name string) []string { return []string{cmp.Or(name, "main"), ""} }
