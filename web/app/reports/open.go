package reports

import (
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/wording"
)

// OpenFindings counts a report's open findings, and lists up to n new ones and n others: those of blocking families first.
func OpenFindings(ctx context.Context, tx *db.Tx, row *db.Report, card *grader.Scorecard, n int) (open release.OpenFindings, err error) {
	open.ResultID = row.ID
	base, err := baseOf(ctx, tx, row)
	if err != nil {
		return open, err
	}
	if base != nil {
		open.Base = &release.BaseName{Build: base.Build, Branch: base.Branch}
	}
	if g := card.Row(grader.CodeCoverage); g != nil && g.Role != grader.Off {
		open.CodeCoverage = g.Measured
	}
	// add counts a family's findings in one state, and lists as many as there is room for.
	add := func(g *grader.FamilyGrade, state db.FindingState, count int64, total *int64) error {
		room := min(int64(n)-*total, count)
		*total += count
		if room <= 0 {
			return nil
		}
		found, err := tx.Findings(ctx, db.FindingFilter{ReportID: row.ID, Family: g.Family, State: state}, int(room))
		for _, m := range found[:min(len(found), int(room))] {
			f := m.Finding
			f.Count, f.Aliases, f.Related = f.Times(), nil, nil
			f.Detail, _ = wording.SplitDetail(f.Detail)
			open.First = append(open.First, release.OpenFinding{Family: g.Family, Blocking: g.Blocking(), New: m.New, Finding: f})
		}
		return err
	}
	for _, g := range blockingFirst(card.Families) {
		counts, err := tx.CountFindings(ctx, row.ID, "", g.Family)
		if err == nil {
			err = add(&g, db.StateNew, counts.New, &open.New)
		}
		if err == nil && (g.Blocking() || g.Family == grader.Regression || base == nil && g.Family == grader.CodeCoverage) {
			err = add(&g, db.StateStill, counts.Still, &open.Other)
		}
		if err != nil {
			return open, err
		}
	}
	return open, nil
}

// blockingFirst leaves out the families that are off or have no letter.
func blockingFirst(families []grader.FamilyGrade) []grader.FamilyGrade {
	var blocking, others []grader.FamilyGrade
	for _, g := range families {
		if g.Blocking() {
			blocking = append(blocking, g)
		} else if g.Role != grader.Off && g.Letter.Graded() {
			others = append(others, g)
		}
	}
	return slices.Concat(blocking, others)
}
