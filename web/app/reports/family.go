package reports

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/web/app"
)

const (
	familyHistoryLength = 20
	// shownPerAcceptance is how many of its findings an acceptance lists under Accepted.
	shownPerAcceptance = 5
)

// FindingQuery filters a family's findings. Without a state or a key it lists the open ones.
type FindingQuery struct {
	State      db.FindingState `json:"state" validate:"omitempty,oneof=open new still_there accepted gone"`
	Search     string          `json:"q" validate:"max=200,line"`
	Key        string          `json:"key" validate:"max=100,line"`
	Acceptance string          `json:"acceptance" validate:"max=100,line"`
	After      int64           `json:"after"`
	// AcceptedAfter pages the accepted groups, as After does the findings.
	AcceptedAfter int64 `json:"accepted_after"`
}

// AcceptedGroup is an acceptance, as it is now, with the findings it covered on one report.
type AcceptedGroup struct {
	Acceptance grader.Acceptance      `json:"acceptance"`
	Count      int64                  `json:"count"`
	Findings   []grader.MarkedFinding `json:"findings"` // the weightiest few
}

// FamilyDetail is one family of one report.
type FamilyDetail struct {
	Report *report.Report `json:"-"`
	// Grade is nil if the report has none.
	Grade        *grader.FamilyGrade    `json:"grade"`
	Explanation  []string               `json:"explanation"`
	Steps        []grader.LetterStep    `json:"steps"`
	ComparedWith string                 `json:"compared_with,omitempty"` // the report that new and gone refer to
	Counts       grader.FindingCounts   `json:"counts"`
	Findings     []grader.MarkedFinding `json:"findings"`
	Next         string                 `json:"next,omitempty"`
	Accepted     []AcceptedGroup        `json:"accepted"`
	AcceptedNext string                 `json:"accepted_next,omitempty"`
	History      []report.Summary       `json:"history"` // oldest first, ending with this report
	Policy       grader.Policy          `json:"-"`
	// StillAccepted has the ids of those acceptances of the listed findings that have neither ended nor been reopened.
	StillAccepted map[string]bool `json:"-"`
	// EarlierTiming is, for Performance, the measurement of the report compared with.
	EarlierTiming *grader.Timing `json:"-"`
	MayAccept     bool           `json:"-"`
	// BaseBranch is the branch of the report compared with, if this one is on another.
	BaseBranch string         `json:"-"`
	Tallies    grader.Tallies `json:"-"`
	// Config is the one that the service uses now.
	Config string `json:"-"`
}

// Family returns a family's page on a report, at a cost that hardly grows with its findings.
func (wf *Workflows) Family(ctx context.Context, by app.Actor, id string, family grader.Family, q FindingQuery) (FamilyDetail, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (d FamilyDetail, err error) {
		if _, known := family.Info(); !known {
			return d, app.Errorf(app.ErrNotFound, "There is no family named %q.", family)
		}
		row, err := Find(ctx, tx, by, id)
		if err = cmp.Or(err, fields.Check(q).Err()); err != nil {
			return d, err
		}
		if err := d.loadGrade(ctx, tx, &row, family); err != nil {
			return d, err
		}
		if d.Policy, err = app.PolicyOf(ctx, tx, row.Service); err != nil {
			return d, err
		}
		service, err := tx.Service(ctx, row.Service)
		if err = cmp.Or(err, NoteEnded(ctx, tx, &row, &d.Report.Readiness, wf.Now())); err != nil {
			return d, err
		}
		d.Config = service.Config
		d.MayAccept = d.Grade != nil && !row.IsWithdrawn() && app.MayAccept(by, d.Policy, grader.AcceptFindings) == nil
		if err := d.loadFindings(ctx, tx, family, q); err != nil {
			return d, err
		}
		if err := d.loadAccepted(ctx, tx, family, q.AcceptedAfter, wf.Now()); err != nil {
			return d, err
		}
		return d, d.loadHistory(ctx, tx, &row)
	})
}

func (d *FamilyDetail) loadGrade(ctx context.Context, tx *db.Tx, row *db.Report, family grader.Family) (err error) {
	if d.Report, err = WithoutMeasurements(ctx, tx, row); err != nil {
		return err
	}
	if d.Report.Measurements, err = tx.BareMeasurements(ctx, row.ID); err != nil || row.GradeID == "" {
		return err
	}
	grade, err := tx.Grade(ctx, row)
	if err != nil {
		return err
	}
	d.Grade, d.Tallies = grade.Card.Row(family), grade.Input.Tallies
	if d.Grade == nil { // the family is newer than the grade
		return nil
	}
	d.Explanation, d.Steps = grade.Input.Explain(d.Grade), grade.Steps[family]
	if earlier := grade.Input.History.Base; earlier != nil && !d.Report.Measurements.OfChange(family) { // the base's findings are of another change
		if dropped, err := droppedAmong(ctx, tx, earlier.ID); err != nil {
			return err
		} else if dropped == nil {
			d.ComparedWith = earlier.ID
		}
		service, err := tx.Service(ctx, row.Service)
		if err != nil {
			return err
		}
		if branch := cmp.Or(earlier.Branch, service.DefaultBranch); branch != cmp.Or(row.Branch, service.DefaultBranch) {
			d.BaseBranch = branch
		}
	}
	if family.Kind() != grader.KindLatency {
		return nil
	}
	before, err := tx.BareMeasurements(ctx, d.ComparedWith)
	d.EarlierTiming = before.Performance
	return err
}

func (d *FamilyDetail) loadFindings(ctx context.Context, tx *db.Tx, family grader.Family, q FindingQuery) (err error) {
	if d.Counts, err = tx.CountFindings(ctx, d.Report.ID, d.ComparedWith, family); err != nil {
		return err
	}
	filter := db.FindingFilter{
		ReportID: d.Report.ID, EarlierID: d.ComparedWith, Family: family,
		State: q.State, Key: q.Key, AcceptanceID: q.Acceptance, Search: q.Search, After: q.After,
	}
	if q.Key == "" {
		filter.State = cmp.Or(q.State, db.StateOpen)
	}
	rows, err := tx.Findings(ctx, filter, app.PageSize+1)
	if err != nil {
		return err
	}
	for i := 0; filter.State == db.StateGone && i < len(rows); i++ {
		rows[i].New, rows[i].Cover = false, grader.Cover{} // those marks are the earlier report's
	}
	page := app.PageOf(rows, app.PageSize, func(f *db.Finding) string { return strconv.FormatInt(f.Place, 10) })
	d.Findings, d.Next = marked(page.Items), page.Next
	return nil
}

func marked(rows []db.Finding) []grader.MarkedFinding {
	list := make([]grader.MarkedFinding, len(rows))
	for i := range rows {
		list[i] = rows[i].MarkedFinding
	}
	return list
}

// loadAccepted follows loadFindings, whose acceptances it looks up too.
func (d *FamilyDetail) loadAccepted(ctx context.Context, tx *db.Tx, family grader.Family, after int64, now time.Time) error {
	if d.Counts.Accepted == 0 {
		return nil
	}
	counts, err := tx.CoverCounts(ctx, d.Report.ID, family, after, app.PageSize+1)
	if err != nil {
		return err
	}
	page := app.PageOf(counts, app.PageSize, func(c *db.CoverCount) string { return strconv.FormatInt(c.First, 10) })
	var ids []string
	for i := range d.Findings {
		ids = append(ids, d.Findings[i].Cover.AcceptanceID)
	}
	for _, count := range page.Items {
		ids = append(ids, count.AcceptanceID)
	}
	acceptances, err := tx.AcceptancesByID(ctx, ids)
	if err != nil {
		return err
	}
	d.AcceptedNext, d.StillAccepted = page.Next, map[string]bool{}
	for id, a := range acceptances {
		d.StillAccepted[id] = a.ReopenedAt.IsZero() && now.Before(a.Ends())
	}
	for _, count := range page.Items {
		a := acceptances[count.AcceptanceID]
		if a == nil {
			return db.ErrNotFound
		}
		rows, err := tx.Findings(ctx, db.FindingFilter{ReportID: d.Report.ID, Family: family, State: db.StateAccepted, AcceptanceID: a.ID}, shownPerAcceptance)
		if err != nil {
			return err
		}
		d.Accepted = append(d.Accepted, AcceptedGroup{Acceptance: a.Acceptance, Count: count.Findings, Findings: marked(rows)})
	}
	return nil
}

func (d *FamilyDetail) loadHistory(ctx context.Context, tx *db.Tx, row *db.Report) error {
	rows, err := OfSameJob(ctx, tx, row, db.ReportFilter{GradedOnly: true, Before: row.StartedAt.Add(time.Millisecond)}, familyHistoryLength)
	d.History = SummariesOf(rows)
	slices.Reverse(d.History)
	return err
}
