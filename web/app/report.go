package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// listedNewFindings is how many new findings a report names, for a short summary.
const listedNewFindings = 10

// findReport lets a submitter see only the reports that it sent.
func findReport(ctx context.Context, tx *db.Tx, by Actor, id string) (db.Report, error) {
	r, err := tx.Report(ctx, id)
	if err != nil {
		return r, reword(err, ErrNotFound, "There is no report with that id.")
	}
	if r.SubmitterID != by.ID {
		return r, by.Need(MayRead)
	}
	return r, nil
}

// Report returns a report whole, with every finding.
func (a *App) Report(ctx context.Context, by Actor, id string) (*grader.Report, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (*grader.Report, error) { return wholeReport(ctx, tx, by, id) })
}

func wholeReport(ctx context.Context, tx *db.Tx, by Actor, id string) (*grader.Report, error) {
	row, err := findReport(ctx, tx, by, id)
	if err != nil {
		return nil, err
	}
	r, err := lightReport(ctx, tx, &row)
	if err != nil {
		return nil, err
	}
	if r.NewFindings, err = tx.NewFindings(ctx, id, listedNewFindings); err != nil {
		return nil, err
	}
	r.Measurements, err = tx.Measurements(ctx, id)
	return r, err
}

// lightReport is a report without its measurements.
func lightReport(ctx context.Context, tx *db.Tx, row *db.Report) (r *grader.Report, err error) {
	r = &grader.Report{Header: row.Header}
	if r.Shards, err = tx.Shards(ctx, row.ID); err != nil {
		return nil, err
	}
	if r.Readiness, err = tx.Scorecard(ctx, row); err != nil {
		return nil, err
	}
	if row.Status == grader.Running {
		if r.Progress, err = tx.Progress(ctx, row.ID); err != nil {
			return nil, err
		}
	}
	r.Evidence, err = tx.Sources(ctx, row.ID)
	return r, err
}

// Readiness is what the Readiness tab shows: a report without its measurements, and its grades.
type Readiness struct {
	Report         *grader.Report
	AwaitsAnalysis bool
	Grades         []db.GradeEntry
	// LastReady is, for a Not ready report, the id of the last Ready one before it.
	LastReady string
	// Dropped are the ids of the reports that its scorecard names and that retention has dropped.
	Dropped []string
}

// Readiness returns a report for its Readiness tab, at a cost that does not grow with its findings.
func (a *App) Readiness(ctx context.Context, by Actor, id string) (Readiness, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (r Readiness, err error) {
		row, err := findReport(ctx, tx, by, id)
		if err != nil {
			return r, err
		}
		r.AwaitsAnalysis = row.AwaitsAnalysis()
		if r.Report, err = lightReport(ctx, tx, &row); err != nil {
			return r, err
		}
		if row.Verdict == grader.NotReady && by.Can(MayRead) {
			if r.LastReady, err = lastReady(ctx, tx, &row); err != nil {
				return r, err
			}
		}
		if r.Dropped, err = droppedAmong(ctx, tx, namedBy(&r.Report.Readiness)...); err != nil {
			return r, err
		}
		r.Grades, err = tx.GradeHistory(ctx, id)
		return r, err
	})
}

// namedBy lists the ids of the earlier reports that a scorecard names.
func namedBy(card *grader.Scorecard) (ids []string) {
	if card.Previous.ID != "" {
		ids = append(ids, card.Previous.ID)
	}
	for i := range card.Families {
		if row := &card.Families[i]; row.HeldFor > 1 {
			ids = append(ids, row.HeldSince.ID)
		}
	}
	return ids
}

// defaultPageSize is the length of a page of any list.
const defaultPageSize = 50

// ReportQuery filters the list of reports. From and To are days in UTC, both included.
type ReportQuery struct {
	Service string         `json:"service" validate:"text"`
	Verdict grader.Verdict `json:"verdict" validate:"omitempty,oneof=ready not_ready still_grading not_graded"`
	Build   string         `json:"build" validate:"text"`
	Branch  string         `json:"branch" validate:"text"`
	Job     string         `json:"job" validate:"text"`
	From    string         `json:"from" validate:"omitempty,datetime=2006-01-02"`
	To      string         `json:"to" validate:"omitempty,datetime=2006-01-02"`
	After   string         `json:"after" validate:"text"`
	Limit   int            `json:"limit" validate:"gte=0,lte=200"`
}

func (q *ReportQuery) filter() (db.ReportFilter, error) {
	if problems := fields.Check(q); problems != nil {
		return db.ReportFilter{}, problems
	}
	after, err := parseCursor(q.After)
	f := db.ReportFilter{Verdict: q.Verdict, Build: given(q.Build), Branch: given(q.Branch), Job: given(q.Job), After: after}
	if from, err := time.Parse(time.DateOnly, q.From); err == nil {
		f.From = from
	}
	if to, err := time.Parse(time.DateOnly, q.To); err == nil {
		f.Before = to.AddDate(0, 0, 1)
	}
	return f, err
}

func parseCursor(text string) (db.Cursor, error) {
	cursor, ok := db.ParseCursor(text)
	if !ok {
		return cursor, fields.Invalid("after", `must be the "next" of an earlier page`)
	}
	return cursor, nil
}

func given(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Page is one page of a list. Next, unless empty, asks for the following one.
type Page[T any] struct {
	Items []T
	Next  string
}

// pageOf cuts to size a list that was asked for one longer.
func pageOf[T any](items []T, size int, cursor func(*T) string) Page[T] {
	if len(items) <= size {
		return Page[T]{Items: items}
	}
	return Page[T]{Items: items[:size], Next: cursor(&items[size-1])}
}

func listReports(ctx context.Context, tx *db.Tx, q ReportQuery) (Page[db.Report], error) {
	filter, err := q.filter()
	if err != nil {
		return Page[db.Report]{}, err
	}
	filter.Withdrawn = true
	if q.Service != "" {
		service, err := tx.Service(ctx, q.Service)
		if errors.Is(err, db.ErrNotFound) {
			return Page[db.Report]{}, nil
		} else if err != nil {
			return Page[db.Report]{}, err
		}
		filter.ServiceID = service.ID
	}
	size := cmp.Or(q.Limit, defaultPageSize)
	rows, err := tx.Reports(ctx, filter, size+1)
	return pageOf(rows, size, func(r *db.Report) string { return r.Cursor().String() }), err
}

// Summaries lists reports, newest first, from their summary columns alone.
func (a *App) Summaries(ctx context.Context, by Actor, q ReportQuery) (Page[grader.Summary], error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (Page[grader.Summary], error) {
		page, err := listReports(ctx, tx, q)
		return Page[grader.Summary]{Items: summaries(page.Items), Next: page.Next}, err
	})
}

func summaries(rows []db.Report) []grader.Summary {
	list := make([]grader.Summary, len(rows))
	for i := range rows {
		list[i] = rows[i].Summary
	}
	return list
}

// Reports lists reports, newest first, each with its scorecard but without its measurements.
func (a *App) Reports(ctx context.Context, by Actor, q ReportQuery) (Page[*grader.Report], error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (Page[*grader.Report], error) {
		rows, err := listReports(ctx, tx, q)
		page := Page[*grader.Report]{Items: make([]*grader.Report, len(rows.Items)), Next: rows.Next}
		for i := 0; err == nil && i < len(rows.Items); i++ {
			page.Items[i], err = lightReport(ctx, tx, &rows.Items[i])
		}
		return page, err
	})
}
