package acceptances

import (
	"context"
	"maps"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
)

const (
	// A job or a branch is at work while it has a report among its service's newest recentReports that is younger than idleAge.
	recentReports = 200
	idleAge       = 14 * 24 * time.Hour
)

// A memo loads each value once.
type memo[K comparable, V any] map[K]V

func (m memo[K, V]) get(key K, load func() (V, error)) (v V, err error) {
	if v, known := m[key]; known {
		return v, nil
	}
	if v, err = load(); err == nil {
		m[key] = v
	}
	return v, err
}

// A line is the reports of which only the newest tells what is needed.
type line struct {
	serviceID, job, leg, branch, build string
	oneBuild                           bool
}

// A matchCheck finds the acceptances that nothing needs any more. Within the ledger's transaction it goes
// by grades alone, and notes the reports whose findings confirm must try afterwards.
type matchCheck struct {
	now     time.Time
	sources map[string]*db.Report    // by id
	inputs  map[string]*grader.Input // of the sources, by grade id
	latest  memo[line, []db.Report]
	atWork  memo[string, []db.Report]         // by service id
	grades  memo[string, *grader.Assessment]  // by report id
	applied memo[string, []grader.Acceptance] // by report id
	// toTry has, by report id, the entries that its grade did not apply. One may still match: it was
	// made later, or had ended by then and was extended since.
	toTry map[string][]*LedgerEntry
}

func newMatchCheck(ctx context.Context, tx *db.Tx, rows []db.Acceptance, now time.Time) (c *matchCheck, err error) {
	c = &matchCheck{
		now: now, latest: memo[line, []db.Report]{}, atWork: memo[string, []db.Report]{},
		grades: memo[string, *grader.Assessment]{}, applied: memo[string, []grader.Acceptance]{}, toTry: map[string][]*LedgerEntry{},
	}
	var reportIDs, gradeIDs []string
	for i := range rows {
		reportIDs = append(reportIDs, rows[i].ReportID)
	}
	if c.sources, err = tx.ReportsByID(ctx, reportIDs); err != nil {
		return nil, err
	}
	for _, source := range c.sources {
		gradeIDs = append(gradeIDs, source.GradeID)
	}
	c.inputs, err = tx.Inputs(ctx, gradeIDs)
	return c, err
}

// mark sets UnmatchedOn to the latest report of the job that the acceptance was made from, if that looked
// for its findings and did not apply it, nor did any other job or branch that is at work.
func (c *matchCheck) mark(ctx context.Context, tx *db.Tx, a *db.Acceptance, e *LedgerEntry) error {
	source := c.sources[a.ReportID]
	if source == nil {
		return nil
	}
	key, filter := line{serviceID: a.ServiceID, job: source.Job, branch: source.Branch}, db.ReportFilter{GradedOnly: true}
	if a.ThisBuildOnly {
		key.oneBuild, key.build, filter.Build = true, source.Build, &source.Build
	}
	latest, err := c.latest.get(key, func() ([]db.Report, error) { return reports.OfSameJob(ctx, tx, source, filter, 1) })
	if err != nil || len(latest) == 0 || !latest[0].CreatedAt.After(a.CreatedAt) || !a.HoldsFor(latest[0].BuildName()) {
		return err
	}
	if applied, err := c.appliedOn(ctx, tx, a, &latest[0]); applied || err != nil {
		return err
	}
	grade, err := c.grades.get(latest[0].ID, func() (*grader.Assessment, error) { return tx.Grade(ctx, &latest[0]) })
	if err != nil || !lookedAgain(a.Family, c.inputs[source.GradeID].Tallies, grade.Input.Tallies) {
		return err
	}
	others, err := c.atWork.get(a.ServiceID, func() ([]db.Report, error) { return c.linesAtWork(ctx, tx, a.Service) })
	if err != nil {
		return err
	}
	ids := []string{latest[0].ID}
	for i := range others {
		if r := &others[i]; r.ID != ids[0] && a.HoldsFor(r.BuildName()) {
			if applied, err := c.appliedOn(ctx, tx, a, r); applied || err != nil {
				return err
			}
			ids = append(ids, r.ID)
		}
	}
	e.UnmatchedOn = ids[0]
	for _, id := range ids {
		c.toTry[id] = append(c.toTry[id], e)
	}
	return nil
}

// lookedAgain reports whether a later report measured each part in which an earlier one had failures: of one family, or with none of all.
func lookedAgain(only grader.Family, earlier, later grader.Tallies) bool {
	for family, t := range earlier {
		skipped := func(p grader.PartTally) bool { return p.Passed < p.Total && !later.Measured(family, p.Name) }
		if (only == "" || only == family) && t.Findings > 0 && (!later.Measured(family, "") || slices.ContainsFunc(t.Parts, skipped)) {
			return false
		}
	}
	return true
}

// linesAtWork lists the newest graded report of each job on each branch that is at work.
func (c *matchCheck) linesAtWork(ctx context.Context, tx *db.Tx, name string) ([]db.Report, error) {
	service, err := tx.Service(ctx, name)
	if err != nil {
		return nil, err
	}
	recent, err := tx.Reports(ctx, db.ReportFilter{ServiceID: service.ID, GradedOnly: true, From: c.now.Add(-idleAge)}, recentReports)
	seen := map[line]bool{}
	return slices.DeleteFunc(recent, func(r db.Report) bool {
		key := line{job: r.Job, leg: r.Leg}
		if !grader.OnDefaultBranch(r.Branch, service.DefaultBranch) {
			key.branch = r.Branch
		}
		older := seen[key]
		seen[key] = true
		return older
	}), err
}

func (c *matchCheck) appliedOn(ctx context.Context, tx *db.Tx, a *db.Acceptance, r *db.Report) (bool, error) {
	applied, err := c.applied.get(r.ID, func() ([]grader.Acceptance, error) { return tx.GradeAcceptances(ctx, r.GradeID) })
	return slices.ContainsFunc(applied, func(other grader.Acceptance) bool { return other.ID == a.ID }), err
}

// confirm takes back the mark of each entry that covers a finding after all. It must be called outside
// a transaction, and takes a connection only to read each report.
func (c *matchCheck) confirm(ctx context.Context, env *app.Env) error {
	whole := map[string]*db.Acceptance{}
	for reportID, entries := range c.toTry {
		entries = slices.DeleteFunc(entries, func(e *LedgerEntry) bool { return e.UnmatchedOn == "" })
		if len(entries) == 0 {
			continue
		}
		var unread []string
		for _, e := range entries {
			if whole[e.ID] == nil {
				unread = append(unread, e.ID)
			}
		}
		var m *grader.Measurements
		err := app.Read(ctx, env, func(tx *db.Tx) error {
			read, err := tx.WholeAcceptancesByID(ctx, unread)
			maps.Copy(whole, read)
			if err == nil {
				m, err = tx.Measurements(ctx, reportID)
			}
			return err
		})
		if err != nil {
			return err
		}
		findings := grader.IndexFindings(m)
		for _, e := range entries {
			if a := whole[e.ID]; a != nil && findings.HasCovered(&a.Match) {
				e.UnmatchedOn = ""
			}
		}
	}
	return nil
}
