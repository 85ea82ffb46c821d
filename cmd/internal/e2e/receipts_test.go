package e2e

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"testing"

	"github.com/go-json-experiment/json"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
)

// receipts hold the last answer that a server gave about each thing.
type receipts struct {
	reports     map[string]report.Report
	acceptances map[string]grader.Acceptance
	configs     []db.Config
	iterations  []quality.Result
	rollouts    []rollout.Record
}

func newReceipts() receipts {
	return receipts{reports: map[string]report.Report{}, acceptances: map[string]grader.Acceptance{}}
}

func (r *receipts) keepReport(report report.Report) { r.reports[report.ID] = report }
func (r *receipts) keepConfig(c db.Config)          { r.configs = append(r.configs, c) }
func (r *receipts) keepIteration(i quality.Result)  { r.iterations = append(r.iterations, i) }
func (r *receipts) keepRollout(o rollout.Record)    { r.rollouts = append(r.rollouts, o) }

func (r *receipts) keepAcceptance(a acceptances.Accepted) {
	r.acceptances[a.Acceptance.ID] = a.Acceptance
	if a.Report != nil {
		r.keepReport(*a.Report)
	}
}

// soFar returns the receipts of this moment, which later answers leave as they are.
func (c *writerPool) soFar() (r receipts) {
	c.note(func() {
		r = c.receipts
		r.reports, r.acceptances = maps.Clone(r.reports), maps.Clone(r.acceptances)
	})
	return r
}

// wantKept fails unless the database holds what each receipt says, and no part of anything else.
func (r receipts) wantKept(t *testing.T, database string) {
	t.Helper()
	t.Logf("acknowledged: %d reports, %d acceptances, %d configs, %d iterations, %d rollouts",
		len(r.reports), len(r.acceptances), len(r.configs), len(r.iterations), len(r.rollouts))
	b, ctx, by := openBackend(t, database), t.Context(), app.Operator()
	for _, receipt := range r.reports {
		b.wantReport(receipt)
	}
	for _, receipt := range r.acceptances {
		b.wantAcceptance(receipt)
	}
	for _, receipt := range r.configs {
		stored, err := b.app.Configs.Version(ctx, by, receipt.ConfigRef)
		wantStored(t, "config "+receipt.String(), err, stored.Config, receipt)
	}
	for _, receipt := range r.iterations {
		stored, err := b.app.Quality.Iteration(ctx, by, receipt.ID)
		receipt.URL = ""
		wantStored(t, "iteration "+receipt.Build, err, stored, &receipt)
	}
	for _, receipt := range r.rollouts {
		stored, err := b.app.Rollouts.Get(ctx, by, receipt.ID)
		receipt.URL = ""
		wantStored(t, "rollout "+receipt.Build, err, stored, &receipt)
	}
	wantNothingHalfWritten(t, database)
}

// wantStored compares as JSON, which is all that a receipt was.
func wantStored[T any](t testing.TB, what string, err error, stored, receipt T) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s was acknowledged, and now: %v", what, err)
	}
	got, err := json.Marshal(stored, json.Deterministic(true))
	clitest.Check(t, err)
	want, err := json.Marshal(receipt, json.Deterministic(true))
	clitest.Check(t, err)
	clitest.Equal(t, what, string(got), string(want))
}

// wantReport allows for the story's next step, which may have been stored without an answer.
func (b *backend) wantReport(receipt report.Report) {
	b.t.Helper()
	stored, err := b.app.Reports.Get(b.t.Context(), app.Operator(), receipt.ID)
	receipt.URL = ""
	switch {
	case err != nil:
	case receipt.Status == report.Running && stored.Status == report.Completed:
		receipt.Status = report.Completed
		receipt, stored = report.Report{Header: receipt.Header}, &report.Report{Header: stored.Header}
	case receipt.Readiness.FrozenNote == "" && stored.Readiness.FrozenNote != "":
		clitest.Equal(b.t, "the verdict of report "+receipt.Build, stored.Readiness.Verdict, receipt.Readiness.Verdict)
		receipt.Readiness, receipt.NewFindings = stored.Readiness, stored.NewFindings
	}
	wantStored(b.t, "report "+receipt.Build, err, stored, &receipt)
}

func (b *backend) wantAcceptance(receipt grader.Acceptance) {
	b.t.Helper()
	var stored db.Acceptance
	err := b.store.View(b.t.Context(), func(tx *db.Tx) error {
		found, err := tx.WholeAcceptancesByID(b.t.Context(), []string{receipt.ID})
		stored = *cmp.Or(found[receipt.ID], &stored)
		return err
	})
	if receipt.ReopenedAt.IsZero() { // as for a report
		receipt.ReopenedAt, receipt.ReopenedBy = stored.ReopenedAt, stored.ReopenedBy
	} else { // the answer to a reopening leaves them out
		receipt.Counts = stored.Counts
	}
	wantStored(b.t, "acceptance "+receipt.Build, err, stored.Acceptance, receipt)
}

// partialWrites are queries that count what a writerPool's writes cannot leave if each is whole and happens once.
var partialWrites = map[string]string{
	"reports without their findings": fmt.Sprintf(`reports r WHERE (CASE status WHEN 'completed' THEN %d ELSE 0 END) <>
		(SELECT count(*) FROM findings WHERE set_id = r.id AND field LIKE '$.' || r.build || '.%%')`, findingsEach),
	"reports without their evidence": `reports r WHERE (status = 'completed') <> EXISTS (SELECT 1 FROM evidence WHERE report_id = r.id)`,
	"reports without a grade for the run and for each acceptance": `reports r WHERE (SELECT count(*) FROM grades WHERE report_id = r.id) <>
		(CASE status WHEN 'completed' THEN 1 ELSE 0 END) + (SELECT count(*) FROM acceptances WHERE report_id = r.id)`,
	"reports that do not name their latest grade": `reports r WHERE grade_id <>
		coalesce((SELECT id FROM grades WHERE report_id = r.id ORDER BY number DESC LIMIT 1), '')`,
	"running reports that were sent graded": `reports r WHERE status <> 'completed' AND EXISTS (SELECT 1 FROM idempotency_keys WHERE name = r.build || ' report')`,
	"finishes without their key": `reports r WHERE EXISTS (SELECT 1 FROM idempotency_keys WHERE name = r.build || ' start')
		AND (status = 'completed') <> EXISTS (SELECT 1 FROM idempotency_keys WHERE name = r.build || ' finish')`,
	"sharded reports out of step with their shards": `sharded_reports s JOIN reports r ON r.id = s.report_id
		WHERE (SELECT count(*) FROM shards WHERE report_id = r.id) <> (CASE status WHEN 'completed' THEN 2 ELSE 1 END)`,
	"acceptances that cover nothing": `acceptances a WHERE NOT EXISTS (SELECT 1 FROM findings WHERE set_id = a.report_id AND acceptance_id = a.id)`,
	"acceptances without one audit line": `acceptances a WHERE 1 <>
		(SELECT count(*) FROM audit WHERE action = 'acceptance.create' AND detail LIKE '%Known in ' || a.build)`,
	"reopenings out of step with the audit log": `acceptances a WHERE (CASE reopened_at WHEN 0 THEN 0 ELSE 1 END) <>
		(SELECT count(*) FROM audit WHERE action = 'acceptance.reopen' AND detail LIKE '%$.' || a.build || '.%')`,
	"config versions without one audit line": `config_versions v WHERE version > 1 AND 1 <>
		(SELECT count(*) FROM audit WHERE action = 'config.save' AND detail LIKE v.note || ':%')`,
	"configs out of step with their versions": `configs c WHERE version <> (SELECT count(*) FROM config_versions WHERE name = c.name)`,
	"gaps in the audit log":                   `audit WHERE number > (SELECT count(*) FROM audit)`,
	"audit lines without their change": `(SELECT count(*) AS n FROM audit WHERE action IN ('acceptance.create', 'config.save')) lines
		WHERE n <> (SELECT count(*) FROM acceptances) + (SELECT count(*) FROM config_versions WHERE version > 1)`,
	"iterations without their issues or grade": fmt.Sprintf(`quality_iterations i WHERE (SELECT count(*) FROM quality_issues WHERE iteration_id = i.id) <> %d
		OR NOT EXISTS (SELECT 1 FROM quality_grades WHERE iteration_id = i.id)`, findingsEach),
	"runs out of step with their iteration": `quality_runs q WHERE iterations <> 1
		OR NOT EXISTS (SELECT 1 FROM quality_iterations WHERE run_id = q.id AND id = q.final_id)`,
	"services without their name":   `services WHERE id NOT IN (SELECT service_id FROM service_names)`,
	"services without a result":     `services WHERE id NOT IN (SELECT service_id FROM ` + everyResult + `)`,
	"results without their key":     everyResult + ` WHERE id NOT IN (SELECT result_id FROM idempotency_keys)`,
	"keys without their result":     `idempotency_keys WHERE kind NOT LIKE 'finish%' AND result_id NOT IN (SELECT id FROM ` + everyResult + `)`,
	"builds that were stored twice": `(SELECT build FROM ` + everyResult + ` GROUP BY build HAVING count(*) > 1) twice`,
}

const everyResult = `(SELECT id, service_id, build FROM reports UNION ALL SELECT id, service_id, build FROM quality_iterations
	UNION ALL SELECT id, service_id, build FROM rollouts) results`

func wantNothingHalfWritten(t *testing.T, database string) {
	t.Helper()
	tables := openTables(t, database)
	for what, rows := range partialWrites {
		clitest.Equal(t, what, tables.count(rows), 0)
	}
	if !db.IsPostgres(database) {
		clitest.Equal(t, "damage to the file", tables.count(`pragma_integrity_check WHERE integrity_check <> 'ok'`), 0)
		clitest.Equal(t, "broken foreign keys", tables.count(`pragma_foreign_key_check`), 0)
	}
}

// tables read a database past the product's own queries.
type tables struct {
	t    *testing.T
	pool *sql.DB
}

func openTables(t *testing.T, database string) tables { return tables{t, dbtest.SQL(t, database)} }

// count takes what follows FROM.
func (s tables) count(rows string) (n int) {
	s.t.Helper()
	clitest.Check(s.t, s.pool.QueryRowContext(s.t.Context(), `SELECT count(*) FROM `+rows).Scan(&n))
	return n
}
