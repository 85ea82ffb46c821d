package reports

import (
	"cmp"
	"context"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/web/app"
)

// Query filters the list of reports. From and To are days in UTC, both included.
type Query struct {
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

// Filter checks the query and returns it as a filter, without its service.
func (q *Query) Filter() (db.ReportFilter, error) {
	if problems := fields.Check(q); problems != nil {
		return db.ReportFilter{}, problems
	}
	after, err := app.ParseCursor(q.After)
	f := db.ReportFilter{Verdict: q.Verdict, Build: nilIfEmpty(q.Build), Branch: nilIfEmpty(q.Branch), Job: nilIfEmpty(q.Job), After: after}
	if from, err := time.Parse(time.DateOnly, q.From); err == nil {
		f.From = from
	}
	if to, err := time.Parse(time.DateOnly, q.To); err == nil {
		f.Before = to.AddDate(0, 0, 1)
	}
	return f, err
}

func nilIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func listReports(ctx context.Context, tx *db.Tx, q Query) (app.Page[db.Report], error) {
	filter, err := q.Filter()
	if err != nil {
		return app.Page[db.Report]{}, err
	}
	serviceID, unknown, err := app.FilteredService(ctx, tx, q.Service)
	if unknown || err != nil {
		return app.Page[db.Report]{}, err
	}
	filter.ServiceID, filter.Withdrawn = serviceID, true
	size := cmp.Or(q.Limit, app.PageSize)
	rows, err := tx.FilteredReports(ctx, filter, size+1)
	return app.PageOf(rows, size, func(r *db.Report) string { return r.Cursor().String() }), err
}

// Summaries lists reports, newest first, from their summary columns alone.
func (wf *Workflows) Summaries(ctx context.Context, by app.Actor, q Query) (app.Page[report.Summary], error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (app.Page[report.Summary], error) {
		page, err := listReports(ctx, tx, q)
		return app.Page[report.Summary]{Items: SummariesOf(page.Items), Next: page.Next}, err
	})
}

// SummariesOf returns the summary of each row.
func SummariesOf(rows []db.Report) []report.Summary {
	list := make([]report.Summary, len(rows))
	for i := range rows {
		list[i] = rows[i].Summary
	}
	return list
}

// List returns reports, newest first, each with its scorecard but without its measurements.
func (wf *Workflows) List(ctx context.Context, by app.Actor, q Query) (app.Page[*report.Report], error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (app.Page[*report.Report], error) {
		rows, err := listReports(ctx, tx, q)
		page := app.Page[*report.Report]{Items: make([]*report.Report, len(rows.Items)), Next: rows.Next}
		for i := 0; err == nil && i < len(rows.Items); i++ {
			page.Items[i], err = WithoutMeasurements(ctx, tx, &rows.Items[i])
		}
		return page, err
	})
}
