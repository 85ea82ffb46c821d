package db_test

import (
	"path/filepath"
	"strings"
	"testing"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
)

// SQLite plans without statistics, and a new index can draw a search away from the one made for it.
func TestEachSearchForReportsHasAnIndexForAllItsLabels(t *testing.T) {
	d, x := dbtest.Open(t, filepath.Join(t.TempDir(), "test.db")), new("x")
	wantIndexed := func(search func(*db.Tx) ([]db.Report, error), f db.ReportFilter, branch bool) {
		t.Helper()
		plan := d.Plan(t, func(tx *db.Tx) error { _, err := search(tx); return err })
		for column, given := range map[string]bool{
			"service_id=?": f.ServiceID != "", "verdict=?": f.Verdict != "", "build=?": f.Build != nil, "job=?": f.Job != nil, "branch=?": branch, "TEMP B-TREE": false,
		} {
			equal(t, column+" in "+plan, strings.Contains(plan, column), given)
		}
	}
	for _, service := range []string{"", "s"} {
		for _, f := range []db.ReportFilter{{}, {Verdict: "ready"}, {Build: x}, {Branch: x}, {Job: x}, {From: epoch}, {Job: x, From: epoch, Before: epoch}} {
			f.ServiceID = service
			wantIndexed(func(tx *db.Tx) ([]db.Report, error) { return tx.Reports(t.Context(), f, 50) }, f, f.Branch != nil)
		}
	}
	for _, f := range []db.ReportFilter{{}, {Job: x}, {Job: x, Build: x}, {Job: x, Verdict: "ready"}} {
		f.ServiceID, f.From, f.Before, f.GradedOnly = "s", epoch, epoch, true
		wantIndexed(func(tx *db.Tx) ([]db.Report, error) { return tx.ReportsOn(t.Context(), []string{"main"}, f, 1) }, f, true)
	}
}

func TestEachSearchWithinABuildStaysWithinIt(t *testing.T) {
	d, ctx, of := dbtest.Open(t, filepath.Join(t.TempDir(), "test.db")), t.Context(), &grader.Labels{}
	for name, search := range map[string]func(*db.Tx) error{
		"Jobs":             func(tx *db.Tx) error { _, err := tx.Jobs(ctx, "s", "b"); return err },
		"LatestReports":    func(tx *db.Tx) error { _, err := tx.LatestReports(ctx, "s", "b"); return err },
		"LatestIterations": func(tx *db.Tx) error { _, err := tx.LatestIterations(ctx, "s", "b", ""); return err },
		"LatestRollouts":   func(tx *db.Tx) error { _, err := tx.LatestRollouts(ctx, "s", "b"); return err },
		"ReportLegs":       func(tx *db.Tx) error { _, err := tx.ReportLegs(ctx, "s", of, 1); return err },
		"BranchLegs":       func(tx *db.Tx) error { _, err := tx.BranchLegs(ctx, "s", of, 1); return err },
		"RolloutLegs":      func(tx *db.Tx) error { _, err := tx.RolloutLegs(ctx, "s", of, 1); return err },
		"MatrixVerdicts":   func(tx *db.Tx) error { _, err := tx.MatrixVerdicts(ctx, "s", "b"); return err },
	} {
		for step := range strings.SplitSeq(d.Plan(t, search), "; ") {
			if strings.Contains(step, " INDEX ") && !strings.Contains(step, "build=?") && !strings.Contains(step, "(id=?)") {
				t.Errorf("%s: %s", name, step)
			}
		}
	}
}
