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
	testkit.Must(t, fn(db.NewTx(engine.NewTx(p, 1))))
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

func TestEachSearchOfBuildsHasItsIndexAndSortsNothing(t *testing.T) {
	d, ctx, main := newPlanner(t), t.Context(), []string{"main"}
	next := func(s db.BuildSearch) func(*db.Tx) error {
		s.ServiceID, s.From = "s", db.BuildPlace{SeenAt: epoch}
		return func(tx *db.Tx) error { _, _ = tx.NextBuild(ctx, s); return nil }
	}
	ofJob := func(s db.JobSearch) func(*db.Tx) error {
		s.ServiceID, s.Branches, s.GradedBefore, s.NotCommit = "s", main, epoch, "c"
		return func(tx *db.Tx) error { _, err := tx.JobEntries(ctx, s, 1); return err }
	}
	firstGraded := func(of grader.Labels) func(*db.Tx) error {
		return func(tx *db.Tx) error { _, err := tx.FirstGraded(ctx, "s", &of, grader.Target{}); return err }
	}
	for _, c := range []struct {
		index  string
		search func(*db.Tx) error
	}{
		{"results_of_build", func(tx *db.Tx) error { _, err := tx.Entries(ctx, "s", "b"); return err }},
		{"results_of_build", func(tx *db.Tx) error { _, err := tx.EntriesOfJob(ctx, "s", "b", "j"); return err }},
		{"results_of_build", func(tx *db.Tx) error { _, _ = tx.LastEntry(ctx, db.BuildSearch{On: main}, "b"); return nil }},
		{"unnamed_results", func(tx *db.Tx) error { _, err := tx.UnnamedEntries(ctx, "s", main); return err }},
		{"results_of_commit", func(tx *db.Tx) error { _, err := tx.EntriesOfCommit(ctx, "s", "c"); return err }},
		{"builds_of_branch", next(db.BuildSearch{On: main})},
		{"builds_of_service", next(db.BuildSearch{NotOn: main, Named: true, Newer: true})},
		{"builds_of_job", ofJob(db.JobSearch{SeenBefore: epoch})},
		{"results_of_commit", ofJob(db.JobSearch{Commit: "b"})},
		{"results_of_commit", firstGraded(grader.Labels{Commit: "c"})},
		{"reports_in_line_by_build", firstGraded(grader.Labels{Build: "b"})},
	} {
		if plan := d.plan(t, c.search); !strings.Contains(plan, "INDEX "+c.index) || strings.Contains(plan, "TEMP B-TREE") || strings.Contains(plan, "SCAN ") {
			t.Errorf("want %s: %s", c.index, plan)
		}
	}
}
