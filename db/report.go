package db

import (
	"context"
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/report"
)

// Report is a report's row: its labels and the summary of its latest grade.
type Report struct {
	report.Summary
	ServiceID   string
	SubmitterID string
	GradeID     string // empty without a grade
}

// Cursor returns the report's place in a list.
func (r *Report) Cursor() Cursor {
	return Cursor{StartedAt: r.StartedAt, CreatedAt: r.CreatedAt, ID: r.ID}
}

const selectReports = `SELECT r.id, s.name, r.build, r.branch, r.commit_id, r.job, r.job_url, r.status, r.started_at, r.created_at,
	r.rerun_of, r.submitted_by, r.config_name, r.config_version, r.withdrawn_at, r.withdrawn_by, r.withdrawn_reason,
	r.verdict, r.summary, r.frozen, r.score, r.confidence, r.marks, r.service_id, r.submitter_id, r.grade_id
	FROM reports r JOIN services s ON s.id = r.service_id AND NOT r.dropped`

// Of two reports that started together, the one sent later is the newer.
const newestFirst = ` ORDER BY r.started_at DESC, r.created_at DESC, r.id DESC`

// The casts let database/sql fill named string types without reflection.
func reportColumns(r *Report) columns {
	return columns{
		&r.ID, &r.Service, &r.Build, &r.Branch, &r.Commit, &r.Job, &r.JobURL, (*string)(&r.Status), millis{&r.StartedAt}, millis{&r.CreatedAt},
		&r.RerunOf, &r.SubmittedBy, &r.Config.Name, &r.Config.Version, millis{&r.Withdrawn.At}, &r.Withdrawn.By, &r.Withdrawn.Reason,
		(*string)(&r.Verdict), &r.Summary.Summary, &r.Frozen, &r.Score, &r.Confidence, markList{&r.Marks}, &r.ServiceID, &r.SubmitterID, &r.GradeID,
	}
}

// Report returns a report by id.
func (tx *Tx) Report(ctx context.Context, id string) (Report, error) {
	return one(ctx, tx, reportColumns, selectReports+` WHERE r.id = $1`, id)
}

// ReportFilter picks reports. Its zero value picks every report that is not withdrawn.
type ReportFilter struct {
	ServiceID string
	Verdict   grader.Verdict
	// Nil is any; the empty string is a label like another.
	Build, Branch, Job *string
	From, Before       time.Time // of the start; Before is excluded
	GradedOnly         bool
	Withdrawn          bool // also pick withdrawn reports
	After              Cursor
}

// Reports lists up to n reports, newest first.
func (tx *Tx) Reports(ctx context.Context, f ReportFilter, n int) ([]Report, error) {
	var c conditions
	c.equal("r.service_id", f.ServiceID)
	c.equal("r.verdict", string(f.Verdict))
	for _, label := range []struct {
		column string
		text   *string
	}{{"r.build", f.Build}, {"r.branch", f.Branch}, {"r.job", f.Job}} {
		if label.text != nil {
			c.add(label.column+" = ?", *label.text)
		}
	}
	// Given both ends of a range, SQLite takes every index for equally good and picks the narrowest.
	if !f.Before.IsZero() {
		c.add("r.started_at < ?", at(f.Before))
	} else if !f.From.IsZero() {
		c.add("r.started_at >= ?", at(f.From))
	}
	if f.GradedOnly {
		c.add("r.grade_id <> ''")
	}
	if !f.Withdrawn {
		c.add("r.withdrawn_at = 0")
	}
	if f.After.ID != "" {
		c.add("(r.started_at, r.created_at, r.id) < (?, ?, ?)", at(f.After.StartedAt), at(f.After.CreatedAt), f.After.ID)
	}
	list, err := all(ctx, tx, reportColumns, selectReports+c.where()+newestFirst+limit(n), c.args...)
	return slices.DeleteFunc(list, func(r Report) bool { return r.StartedAt.Before(f.From) }), err
}

// ReportsOn is Reports over several branches. It asks for each branch apart, since an index
// gives the order within one only.
func (tx *Tx) ReportsOn(ctx context.Context, branches []string, f ReportFilter, n int) ([]Report, error) {
	var list []Report
	for _, branch := range branches {
		f.Branch = &branch
		more, err := tx.Reports(ctx, f, n)
		if err != nil {
			return nil, err
		}
		list = newestOf(list, more, n, (*Report).Cursor)
	}
	return list, nil
}

// ReportsUnder lists the newest n graded reports of a config: those graded with it, and those of the
// services that use it now. Withdrawn ones are left out.
func (tx *Tx) ReportsUnder(ctx context.Context, config string, n int) ([]Report, error) {
	return recentUnder(ctx, tx, config, n, (*Report).Cursor, func(p recentPart) ([]Report, error) {
		c := p.conditions("r", "started_at")
		c.add("r.grade_id <> ''")
		return all(ctx, tx, reportColumns, selectReports+c.where()+newestFirst+limit(n), c.args...)
	})
}

// Jobs lists the jobs that have sent a report of a service's build. It steps from each to the next
// in the index, since a build that is empty or used again may have any number of reports.
func (tx *Tx) Jobs(ctx context.Context, serviceID, build string) ([]string, error) {
	const first = `SELECT min(job) FROM reports WHERE service_id = $1 AND build = $2`
	return all(ctx, tx, value[string], `WITH RECURSIVE jobs (name) AS (`+first+`
		UNION ALL SELECT (`+first+` AND job > name) FROM jobs WHERE name IS NOT NULL) SELECT name FROM jobs WHERE name IS NOT NULL`, serviceID, build)
}

// CreateReport stores a report's labels, status, verdict and summary.
func (tx *Tx) CreateReport(ctx context.Context, r *Report) error {
	return tx.exec(ctx, `INSERT INTO reports (id, service_id, build, branch, commit_id, job, status, started_at, created_at, heard_at,
		rerun_of, submitted_by, submitter_id, config_name, config_version, verdict, summary, job_url)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $9, $10, $11, $12, $13, $14, $15, $16, $17)`,
		r.ID, r.ServiceID, r.Build, r.Branch, r.Commit, r.Job, r.Status, at(r.StartedAt), at(r.CreatedAt),
		r.RerunOf, r.SubmittedBy, r.SubmitterID, r.Config.Name, r.Config.Version, r.Verdict, r.Summary.Summary, r.JobURL)
}

// EndUngraded ends a report without a grade. It returns ErrConflict for one that has a grade.
func (tx *Tx) EndUngraded(ctx context.Context, id string, status report.Status, card grader.Scorecard) error {
	return tx.change(ctx, ErrConflict, `UPDATE reports SET status = $2, verdict = $3, summary = $4 WHERE id = $1 AND grade_id = ''`,
		id, status, card.Verdict, card.Summary)
}

// HearFrom notes that a running report is still alive. It returns ErrConflict for any other.
func (tx *Tx) HearFrom(ctx context.Context, id string, now time.Time) error {
	return tx.change(ctx, ErrConflict, `UPDATE reports SET heard_at = $2 WHERE id = $1 AND status = $3`, id, at(now), report.Running)
}

// SetProgress stores how far a report's replay is.
func (tx *Tx) SetProgress(ctx context.Context, id string, p report.Progress) error {
	return tx.exec(ctx, `UPDATE reports SET progress_stage = $2, progress_done = $3, progress_total = $4 WHERE id = $1`, id, p.Stage, p.Done, p.Total)
}

// Progress returns what SetProgress last stored.
func (tx *Tx) Progress(ctx context.Context, id string) (report.Progress, error) {
	return one(ctx, tx, func(p *report.Progress) columns { return columns{&p.Stage, &p.Done, &p.Total} },
		`SELECT progress_stage, progress_done, progress_total FROM reports WHERE id = $1`, id)
}

// EndSilent ends in Error every running report last heard from before a moment. One that waited
// for shards keeps its summary, which names the missing ones, after the card's.
func (tx *Tx) EndSilent(ctx context.Context, before time.Time, card grader.Scorecard) error {
	return tx.exec(ctx, `UPDATE reports SET status = $1, verdict = $2, summary = $3 ||
		CASE WHEN EXISTS (SELECT 1 FROM sharded_reports WHERE report_id = reports.id) THEN ' ' || summary ELSE '' END
		WHERE verdict = $4 AND heard_at < $5`,
		report.Error, card.Verdict, card.Summary, grader.StillGrading, at(before))
}

// SetWithdrawal withdraws a report, or with the zero Withdrawal restores it.
func (tx *Tx) SetWithdrawal(ctx context.Context, id string, w grader.Withdrawal) error {
	return tx.exec(ctx, `UPDATE reports SET withdrawn_at = $2, withdrawn_by = $3, withdrawn_reason = $4 WHERE id = $1`,
		id, at(w.At), w.By, w.Reason)
}

// LatestReports returns the report that each job of a build sent last, withdrawn ones aside.
// No two reports of a service share their created_at.
func (tx *Tx) LatestReports(ctx context.Context, serviceID, build string) ([]Report, error) {
	return all(ctx, tx, reportColumns, selectReports+` WHERE r.service_id = $1 AND r.build = $2 AND r.created_at IN
		(SELECT max(created_at) FROM reports WHERE service_id = $1 AND build = $2 AND withdrawn_at = 0 GROUP BY job) ORDER BY r.job`, serviceID, build)
}
