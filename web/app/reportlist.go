package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
)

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

func given(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func listReports(ctx context.Context, tx *db.Tx, q ReportQuery) (Page[db.Report], error) {
	filter, err := q.filter()
	if err != nil {
		return Page[db.Report]{}, err
	}
	serviceID, unknown, err := filteredService(ctx, tx, q.Service)
	if unknown || err != nil {
		return Page[db.Report]{}, err
	}
	filter.ServiceID, filter.Withdrawn = serviceID, true
	size := cmp.Or(q.Limit, defaultPageSize)
	rows, err := tx.Reports(ctx, filter, size+1)
	return pageOf(rows, size, func(r *db.Report) string { return r.Cursor().String() }), err
}

// Summaries lists reports, newest first, from their summary columns alone.
func (a *App) Summaries(ctx context.Context, by Actor, q ReportQuery) (Page[report.Summary], error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (Page[report.Summary], error) {
		page, err := listReports(ctx, tx, q)
		return Page[report.Summary]{Items: summaries(page.Items), Next: page.Next}, err
	})
}

func summaries(rows []db.Report) []report.Summary {
	list := make([]report.Summary, len(rows))
	for i := range rows {
		list[i] = rows[i].Summary
	}
	return list
}

// Reports lists reports, newest first, each with its scorecard but without its measurements.
func (a *App) Reports(ctx context.Context, by Actor, q ReportQuery) (Page[*report.Report], error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (Page[*report.Report], error) {
		rows, err := listReports(ctx, tx, q)
		page := Page[*report.Report]{Items: make([]*report.Report, len(rows.Items)), Next: rows.Next}
		for i := 0; err == nil && i < len(rows.Items); i++ {
			page.Items[i], err = lightReport(ctx, tx, &rows.Items[i])
		}
		return page, err
	})
}

// kindred lists, newest first, reports of the same service and job as one report, on its branch
// or on the default branch.
func kindred(ctx context.Context, tx *db.Tx, r *db.Report, filter db.ReportFilter, n int) ([]db.Report, error) {
	service, err := tx.Service(ctx, r.Service)
	if err != nil {
		return nil, err
	}
	branches := grader.DefaultBranches(service.DefaultBranch)
	if !slices.Contains(branches, r.Branch) {
		branches = append(branches, r.Branch)
	}
	filter.ServiceID, filter.Job = r.ServiceID, &r.Job
	return tx.ReportsOn(ctx, branches, filter, n)
}
