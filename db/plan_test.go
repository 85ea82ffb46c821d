package db_test

import (
	"context"
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/db/internal/engine"
	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

// A planner is a SQLite database that notes how it runs each query.
type planner struct {
	*sql.DB
	steps []string
}

func newPlanner(t *testing.T) *planner {
	path := filepath.Join(t.TempDir(), "test.db")
	dbtest.Open(t, path)
	return &planner{DB: dbtest.SQL(t, path)}
}

// plan returns the steps of fn's queries, which find nothing.
func (p *planner) plan(t *testing.T, fn func(*db.Tx) error) string {
	p.steps = nil
	testkit.Must(t, fn((*db.Tx)(engine.NewTx(p, 1))))
	return strings.Join(p.steps, "; ")
}

func (p *planner) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	var step string
	keep := func() { p.steps = append(p.steps, step) }
	if err := engine.NewTx(p.DB, 1).Scan(ctx, []any{new(int), new(int), new(int), &step}, keep, `EXPLAIN QUERY PLAN `+query, args...); err != nil {
		return nil, err
	}
	return p.DB.QueryContext(ctx, query, args...)
}

// SQLite plans without statistics, and a new index can draw a search away from the one made for it.
func TestEachSearchForReportsHasAnIndexForAllItsLabels(t *testing.T) {
	d, x := newPlanner(t), new("x")
	wantIndexed := func(search func(*db.Tx) ([]db.Report, error), f db.ReportFilter, branch bool) {
		t.Helper()
		plan := d.plan(t, func(tx *db.Tx) error { _, err := search(tx); return err })
		for column, given := range map[string]bool{
			"service_id=?": f.ServiceID != "", "verdict=?": f.Verdict != "", "build=?": f.Build != nil, "job=?": f.Job != nil, "branch=?": branch, "TEMP B-TREE": false,
		} {
			testkit.Same(t, column+" in "+plan, strings.Contains(plan, column), given)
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
	d, ctx, of := newPlanner(t), t.Context(), &grader.Labels{}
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
		for step := range strings.SplitSeq(d.plan(t, search), "; ") {
			if strings.Contains(step, " INDEX ") && !strings.Contains(step, "build=?") && !strings.Contains(step, "(id=?)") {
				t.Errorf("%s: %s", name, step)
			}
		}
	}
}
