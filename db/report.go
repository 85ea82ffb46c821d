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

const fromReports = `reports r JOIN services s ON s.id = r.service_id AND NOT r.dropped`

// reportOrder is newest first. Of two reports that started together, the one sent later is the newer.
const reportOrder = `r.started_at DESC, r.created_at DESC, r.id DESC`

func reportColumns(r *Report) columns {
	return resultColumns(&r.Labels, &r.Config, &r.Withdrawn).with(columns{
		"id": &r.ID, "service_id": &r.ServiceID, "status": &r.Status, "rerun_of": &r.RerunOf, "base_branch": &r.BaseBranch, "merge_base": &r.MergeBase,
		"started_at": millis{&r.StartedAt}, "created_at": millis{&r.CreatedAt}, "submitted_by": &r.SubmittedBy, "submitter_id": &r.SubmitterID,
		"grade_id": &r.GradeID, "verdict": &r.Verdict, "summary": &r.Summary.Summary, "frozen": &r.Frozen,
		"score": &r.Score, "confidence": &r.Confidence, "marks": markList{&r.Marks},
	})
}

// Report returns a report by id.
func (tx *Tx) Report(ctx context.Context, id string) (Report, error) {
	return one(ctx, tx, reportColumns, fromReports+` WHERE r.id = $1`, id)
}

// ReportsByID returns those of some reports that there are.
func (tx *Tx) ReportsByID(ctx context.Context, ids []string) (map[string]*Report, error) {
	return byID(ctx, tx, reportColumns, fromReports, "r.id", ids, func(r *Report) string { return r.ID })
}

// RecentlyWithdrawn lists, newest first, the withdrawn ones among a job's newest n reports.
func (tx *Tx) RecentlyWithdrawn(ctx context.Context, serviceID, job string, n int) ([]Report, error) {
	return all(ctx, tx, reportColumns, fromReports+` WHERE r.id IN (SELECT id FROM (SELECT r.id, r.withdrawn_at FROM reports r
		WHERE r.service_id = $1 AND r.job = $2 ORDER BY `+reportOrder+limit(n)+`) recent WHERE withdrawn_at <> 0) ORDER BY `+reportOrder, serviceID, job)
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
	// defaultBranch keeps to the services that have it as theirs.
	defaultBranch string
}

// Reports lists up to n reports, newest first.
func (tx *Tx) Reports(ctx context.Context, f ReportFilter, n int) ([]Report, error) {
	var c conditions
	c.equal("r.service_id", f.ServiceID)
	c.equal("r.verdict", string(f.Verdict))
	c.equalIfSet("r.build", f.Build)
	c.equalIfSet("r.branch", f.Branch)
	c.equalIfSet("r.job", f.Job)
	c.equal("s.default_branch", f.defaultBranch)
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
	list, err := page(ctx, tx, reportColumns, fromReports, c, reportOrder, n)
	return slices.DeleteFunc(list, func(r Report) bool { return r.StartedAt.Before(f.From) }), err
}

// FilteredReports is Reports as users mean it: a report with no branch is on its service's default one.
func (tx *Tx) FilteredReports(ctx context.Context, f ReportFilter, n int) ([]Report, error) {
	list, err := tx.Reports(ctx, f, n)
	if err != nil || f.Branch == nil || *f.Branch == "" {
		return list, err
	}
	// Without this, a search for any other branch would read every report that has none.
	services, err := values[string](ctx, tx, `SELECT id FROM services WHERE default_branch = $1`, *f.Branch)
	if err != nil || len(services) == 0 || f.ServiceID != "" && !slices.Contains(services, f.ServiceID) {
		return list, err
	}
	f.Branch, f.defaultBranch = new(""), *f.Branch
	unlabelled, err := tx.Reports(ctx, f, n)
	return newestOf(list, unlabelled, n, (*Report).Cursor), err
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

// ReportsUnder lists the newest n reports of a config that have a grade, or that other settings could give
// one: those graded with it, and those of the services that use it now. Withdrawn ones are left out.
func (tx *Tx) ReportsUnder(ctx context.Context, config string, n int) ([]Report, error) {
	return resultsUnder(ctx, tx, config, "r.started_at", n, (*Report).Cursor, func(c conditions) ([]Report, error) {
		c.add("(r.grade_id <> '' OR r.summary LIKE ?)", grader.UngradableLead+"%")
		return page(ctx, tx, reportColumns, fromReports, c, reportOrder, n)
	})
}

// MeasuredBefore lists the families but Trend that have a letter on any of the n reports of the same job
// that started before a report.
func (tx *Tx) MeasuredBefore(ctx context.Context, r *Report, n int) (families []grader.Family, err error) {
	earlier, err := all(ctx, tx, func(marks *[]grader.Mark) columns { return columns{"r.marks": markList{marks}} },
		`reports r WHERE r.service_id = $1 AND r.job = $2 AND r.started_at < $3 AND r.withdrawn_at = 0 AND NOT r.dropped ORDER BY `+reportOrder+limit(n),
		r.ServiceID, r.Job, at(r.StartedAt))
	for _, m := range slices.Concat(earlier...) {
		if m.Letter.Graded() && m.Family != grader.Trend && !slices.Contains(families, m.Family) {
			families = append(families, m.Family)
		}
	}
	return families, err
}

// CreateReport stores a new report.
func (tx *Tx) CreateReport(ctx context.Context, r *Report) error {
	return tx.insert(ctx, "reports", reportColumns(r).with(columns{"heard_at": at(r.CreatedAt)}))
}

// EndUngraded ends a report without a grade. It returns ErrConflict for one that has a grade.
func (tx *Tx) EndUngraded(ctx context.Context, id string, status report.Status, card grader.Scorecard) error {
	return tx.change(ctx, ErrConflict, `UPDATE reports SET status = $2, verdict = $3, summary = $4 WHERE id = $1 AND grade_id = ''`,
		id, status, card.Verdict, card.Summary)
}

// Heartbeat notes that a running report is still alive. It returns ErrConflict for any other.
func (tx *Tx) Heartbeat(ctx context.Context, id string, now time.Time) error {
	return tx.change(ctx, ErrConflict, `UPDATE reports SET heard_at = $2 WHERE id = $1 AND status = $3`, id, at(now), report.Running)
}

func progressColumns(p *report.Progress) columns {
	return columns{"progress_stage": &p.Stage, "progress_done": &p.Done, "progress_total": &p.Total}
}

// SetProgress stores how far a report's replay is.
func (tx *Tx) SetProgress(ctx context.Context, id string, p report.Progress) error {
	return tx.update(ctx, "reports", id, progressColumns(&p))
}

// Progress returns what SetProgress last stored.
func (tx *Tx) Progress(ctx context.Context, id string) (report.Progress, error) {
	return one(ctx, tx, progressColumns, `reports WHERE id = $1`, id)
}

// TimedOutReports lists the ids of the running reports last heard from before a moment, by service.
func (tx *Tx) TimedOutReports(ctx context.Context, before time.Time) ([]string, error) {
	return values[string](ctx, tx, `SELECT id FROM reports WHERE verdict = $1 AND heard_at < $2 ORDER BY service_id, created_at`, grader.StillGrading, at(before))
}

// SetReportConfig changes the config version that a report without a grade will be graded with.
func (tx *Tx) SetReportConfig(ctx context.Context, id string, ref grader.ConfigRef) error {
	return tx.update(ctx, "reports", id, columns{"config_name": ref.Name, "config_version": ref.Version})
}

// SetWithdrawal withdraws a report, or with the zero Withdrawal restores it.
func (tx *Tx) SetWithdrawal(ctx context.Context, id string, w grader.Withdrawal) error {
	return tx.update(ctx, "reports", id, withdrawalColumns(&w))
}

// CountReports counts all reports by their verdict.
func (tx *Tx) CountReports(ctx context.Context) (map[grader.Verdict]int64, error) {
	type count struct {
		verdict grader.Verdict
		n       int64
	}
	rows, err := all(ctx, tx, func(c *count) columns { return columns{"verdict": &c.verdict, "count(*)": &c.n} }, `reports GROUP BY verdict`)
	counts := map[grader.Verdict]int64{}
	for _, row := range rows {
		counts[row.verdict] = row.n
	}
	return counts, err
}

func sourceColumns(e *grader.Evidence) columns {
	return columns{"notices": asJSON(&e.Notices), "sources": asJSON(&e.Sources)}
}

// SaveEvidence stores a report's sources, notices and measurements, or replaces its measurements. SaveFindings stores the findings.
func (tx *Tx) SaveEvidence(ctx context.Context, reportID string, e *grader.Evidence) error {
	row := sourceColumns(e).with(columns{"report_id": reportID, "measurements": asJSON(new(e.Measurements.WithoutFindings()))})
	return tx.upsert(ctx, "evidence", row, "report_id", "measurements")
}

// Sources returns a report's sources and notices, without its measurements.
func (tx *Tx) Sources(ctx context.Context, reportID string) (grader.Evidence, error) {
	e, err := one(ctx, tx, sourceColumns, `evidence WHERE report_id = $1`, reportID)
	return e, ignoreNotFound(err)
}

// BareMeasurements returns a report's measurements without their findings; empty if it has none.
func (tx *Tx) BareMeasurements(ctx context.Context, reportID string) (*grader.Measurements, error) {
	m, err := jsonValue[grader.Measurements](ctx, tx, `SELECT measurements FROM evidence WHERE report_id = $1`, reportID)
	return &m, ignoreNotFound(err)
}

// Measurements returns a report's measurements as they were recorded, findings included.
func (tx *Tx) Measurements(ctx context.Context, reportID string) (*grader.Measurements, error) {
	m, err := tx.BareMeasurements(ctx, reportID)
	if err != nil {
		return nil, err
	}
	set, err := tx.FindingSet(ctx, reportID)
	if err != nil {
		return nil, err
	}
	for _, info := range grader.Families() {
		if !m.Has(info.Family) || !info.HasFindings() {
			continue
		}
		findings, err := all(ctx, tx, findingColumns, `findings f WHERE f.set_id = $1 AND f.family = $2 ORDER BY f.place`, set, info.Family)
		if err != nil {
			return nil, err
		}
		m.SetFindings(info.Family, findings)
	}
	return m, nil
}
