package db

import (
	"context"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/testhistory"
)

// TestCatalog is a stored catalog of a job's tests.
type TestCatalog struct {
	ID    string
	Names testhistory.Catalog
}

func catalogColumns(c *TestCatalog) columns { return columns{"id": &c.ID, "names": packed{&c.Names}} }

// TestCatalog returns a catalog by id.
func (tx *Tx) TestCatalog(ctx context.Context, id string) (TestCatalog, error) {
	return one(ctx, tx, catalogColumns, `test_catalogs WHERE id = $1`, id)
}

// NewestTestCatalog returns the catalog that takes a job's new tests, or the zero one.
func (tx *Tx) NewestTestCatalog(ctx context.Context, serviceID, job string) (TestCatalog, error) {
	c, err := one(ctx, tx, catalogColumns, `test_catalogs WHERE service_id = $1 AND job = $2 ORDER BY created_at DESC`+limit(1), serviceID, job)
	return c, ignoreNotFound(err)
}

// SaveTestCatalog creates a catalog of a report's job, or replaces its names.
func (tx *Tx) SaveTestCatalog(ctx context.Context, r *Report, c *TestCatalog, now time.Time) error {
	return tx.upsert(ctx, "test_catalogs", catalogColumns(c).with(columns{"service_id": r.ServiceID, "job": r.Job, "created_at": at(now)}), "id", "names")
}

// SaveTestResults stores which tests a report ran.
func (tx *Tx) SaveTestResults(ctx context.Context, r *Report, catalogID string, results *testhistory.Results) error {
	return tx.insert(ctx, "test_results", columns{
		"report_id": r.ID, "service_id": r.ServiceID, "job": r.Job, "branch": r.Branch, "created_at": at(r.CreatedAt),
		"catalog_id": catalogID, "results": packed{results},
	})
}

// TestRun is a report's results, with what says of which code and from which pipeline they are.
type TestRun struct {
	testhistory.Run
	Labels             grader.Labels
	MergeBase, RerunOf string
	Verdict            grader.Verdict
}

func testRunColumns(t *TestRun) columns {
	return columns{
		"report_id": &t.ReportID, "branch": &t.Branch, "created_at": millis{&t.CreatedAt}, "catalog_id": &t.CatalogID, "results": packed{&t.Results},
		"e.seen_at": millis{&t.SeenAt}, "r.build": &t.Labels.Build, "r.commit_id": &t.Labels.Commit, "r.pipeline": &t.Labels.Pipeline, "r.leg": &t.Labels.Leg,
		"r.job_url": &t.Labels.JobURL, "r.merge_base": &t.MergeBase, "r.rerun_of": &t.RerunOf, "r.verdict": &t.Verdict,
	}
}

const fromTestRuns = `test_results b CROSS JOIN reports r CROSS JOIN build_results e`

func testRunsJoined() (c conditions) {
	c.add("r.id = b.report_id AND e.id = b.report_id AND r.withdrawn_at = 0")
	return c
}

// TestRun returns the results of a report that is not withdrawn.
func (tx *Tx) TestRun(ctx context.Context, reportID string) (TestRun, error) {
	c := testRunsJoined()
	c.add("b.report_id = ?", reportID)
	return one(ctx, tx, testRunColumns, fromTestRuns+c.where(), c.args...)
}

// TestRuns lists up to n of a job's results that came before a moment, unless that is zero, newest
// first: on one branch, or with nil on any. Those of withdrawn reports are left out.
func (tx *Tx) TestRuns(ctx context.Context, serviceID, job string, branch *string, before time.Time, n int) ([]TestRun, error) {
	c := testRunsJoined()
	c.add("b.service_id = ? AND b.job = ?", serviceID, job)
	c.equalIfSet("b.branch", branch)
	if !before.IsZero() {
		c.add("b.created_at < ?", at(before))
	}
	return page(ctx, tx, testRunColumns, fromTestRuns, c, "b.created_at DESC", n)
}

// TestJobs lists a service's jobs that have sent tests, the one that did so last first.
func (tx *Tx) TestJobs(ctx context.Context, serviceID string) ([]string, error) {
	return values[string](ctx, tx, `SELECT job FROM (SELECT DISTINCT job FROM test_catalogs WHERE service_id = $1) c
		ORDER BY coalesce((SELECT max(created_at) FROM test_results WHERE service_id = $1 AND job = c.job), 0) DESC, job`, serviceID)
}
