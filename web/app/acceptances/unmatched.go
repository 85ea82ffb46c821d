package acceptances

import (
	"context"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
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

// A matchCheck finds the acceptances that nothing needs any more. It reads each report once.
type matchCheck struct {
	tx       *db.Tx
	now      time.Time
	sources  map[string]*db.Report    // by id
	inputs   map[string]*grader.Input // of the sources, by grade id
	latest   memo[line, []db.Report]
	atWork   memo[string, []db.Report]         // by service id
	whole    map[string]*db.Acceptance         // by id; nil until one is needed
	ids      []string                          // of the acceptances to check
	grades   memo[string, *grader.Assessment]  // by report id
	applied  memo[string, []grader.Acceptance] // by report id
	measured memo[string, *grader.FindingIndex]
}

func newMatchCheck(ctx context.Context, tx *db.Tx, rows []db.Acceptance, now time.Time) (c *matchCheck, err error) {
	c = &matchCheck{
		tx: tx, now: now, latest: memo[line, []db.Report]{}, atWork: memo[string, []db.Report]{},
		grades: memo[string, *grader.Assessment]{}, applied: memo[string, []grader.Acceptance]{}, measured: memo[string, *grader.FindingIndex]{},
	}
	var reportIDs, gradeIDs []string
	for i := range rows {
		c.ids, reportIDs = append(c.ids, rows[i].ID), append(reportIDs, rows[i].ReportID)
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

// unmatchedOn returns the id of the latest report of the job that the acceptance was made from, if that
// looked for its findings and has none, and no other job or branch that is at work has any. Else it returns "".
func (c *matchCheck) unmatchedOn(ctx context.Context, a *db.Acceptance) (string, error) {
	source := c.sources[a.ReportID]
	if source == nil {
		return "", nil
	}
	key, filter := line{serviceID: a.ServiceID, job: source.Job, branch: source.Branch}, db.ReportFilter{GradedOnly: true}
	if a.ThisBuildOnly {
		key.oneBuild, key.build, filter.Build = true, source.Build, &source.Build
	}
	latest, err := c.latest.get(key, func() ([]db.Report, error) { return reports.OfSameJob(ctx, c.tx, source, filter, 1) })
	if err != nil || len(latest) == 0 || !latest[0].CreatedAt.After(a.CreatedAt) || !a.HoldsFor(latest[0].BuildName()) {
		return "", err
	}
	if matched, err := c.matches(ctx, a, latest); matched || err != nil {
		return "", err
	}
	grade, err := c.grades.get(latest[0].ID, func() (*grader.Assessment, error) { return c.tx.Grade(ctx, &latest[0]) })
	if err != nil || !lookedAgain(a.Family, c.inputs[source.GradeID].Tallies, grade.Input.Tallies) {
		return "", err
	}
	others, err := c.atWork.get(a.ServiceID, func() ([]db.Report, error) { return c.linesAtWork(ctx, a.Service) })
	if err != nil {
		return "", err
	}
	if matched, err := c.matches(ctx, a, others); matched || err != nil {
		return "", err
	}
	return latest[0].ID, nil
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
func (c *matchCheck) linesAtWork(ctx context.Context, name string) ([]db.Report, error) {
	service, err := c.tx.Service(ctx, name)
	if err != nil {
		return nil, err
	}
	recent, err := c.tx.Reports(ctx, db.ReportFilter{ServiceID: service.ID, GradedOnly: true, From: c.now.Add(-idleAge)}, recentReports)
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

// matches reports whether an acceptance covers a finding of any of some reports.
func (c *matchCheck) matches(ctx context.Context, a *db.Acceptance, list []db.Report) (matched bool, err error) {
	for i := 0; i < len(list) && !matched && err == nil; i++ {
		if a.HoldsFor(list[i].BuildName()) {
			matched, err = c.matchesOn(ctx, a, &list[i])
		}
	}
	return matched, err
}

// matchesOn asks the grade first, which is cheap. One that it did not apply may still match: it was
// made later, or had ended by then and was extended since.
func (c *matchCheck) matchesOn(ctx context.Context, a *db.Acceptance, r *db.Report) (bool, error) {
	isIt := func(other grader.Acceptance) bool { return other.ID == a.ID }
	applied, err := c.applied.get(r.ID, func() ([]grader.Acceptance, error) { return c.tx.GradeAcceptances(ctx, r.GradeID) })
	if err != nil || slices.ContainsFunc(applied, isIt) {
		return true, err
	}
	if c.whole == nil {
		if c.whole, err = c.tx.WholeAcceptancesByID(ctx, c.ids); err != nil {
			return false, err
		}
	}
	findings, err := c.measured.get(r.ID, func() (*grader.FindingIndex, error) {
		m, err := c.tx.Measurements(ctx, r.ID)
		if err != nil {
			return nil, err
		}
		return grader.IndexFindings(m), nil
	})
	return err == nil && findings.HasCovered(&c.whole[a.ID].Match), err
}
