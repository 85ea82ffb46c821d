package services

import (
	"cmp"
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
)

// Bounds of a service's trend.
const (
	defaultTrendDays    = 30
	maxTrendReports     = 120
	maxTrendAcceptances = 500
)

// TrendQuery filters a service's trend. Days counts back from To, a day in UTC, or from now.
type TrendQuery struct {
	Days   int    `json:"days" validate:"gte=0,lte=3650"`
	To     string `json:"to"`
	Build  string `json:"build"`
	Branch string `json:"branch"`
	Job    string `json:"job"`
}

// Trend is a service with its graded reports over time.
type Trend struct {
	Overview Overview `json:"standing"`
	report.Timeline
	// Cut is whether the range holds older reports than those shown.
	Cut bool `json:"cut"`
}

// Trend returns a service's trend. The default branch's name also picks the reports with no branch.
func (wf *Workflows) Trend(ctx context.Context, by app.Actor, name string, q TrendQuery) (Trend, error) {
	t, err := app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (t Trend, err error) {
		if t.Overview, err = wf.overview(ctx, tx, service); err != nil {
			return t, err
		}
		rows, err := wf.trendReports(ctx, tx, service, q)
		if err != nil {
			return t, err
		}
		t.Cut = len(rows) > maxTrendReports
		reports := reports.SummariesOf(rows[:min(len(rows), maxTrendReports)])
		slices.Reverse(reports)
		acceptances, err := acceptancesDuring(ctx, tx, service, reports)
		t.Timeline = report.NewTimeline(reports, acceptances)
		return t, err
	})
	// A filter that is refused still shows the service.
	errForecast := wf.addForecast(ctx, &t.Overview)
	return t, cmp.Or(err, errForecast)
}

func (wf *Workflows) trendReports(ctx context.Context, tx *db.Tx, service db.Service, q TrendQuery) ([]db.Report, error) {
	filter, err := (&reports.Query{Build: q.Build, Branch: q.Branch, Job: q.Job, To: q.To}).Filter()
	if err = cmp.Or(err, fields.Check(q).Err()); err != nil {
		return nil, err
	}
	filter.ServiceID, filter.GradedOnly = service.ID, true
	filter.From = cmp.Or(filter.Before, wf.Now()).AddDate(0, 0, -cmp.Or(q.Days, defaultTrendDays))
	return tx.FilteredReports(ctx, filter, maxTrendReports+1)
}

func acceptancesDuring(ctx context.Context, tx *db.Tx, service db.Service, oldestFirst []report.Summary) (list []grader.Acceptance, err error) {
	if len(oldestFirst) == 0 {
		return nil, nil
	}
	rows, err := tx.Acceptances(ctx, db.AcceptanceFilter{ServiceID: service.ID, Since: oldestFirst[0].StartedAt}, maxTrendAcceptances)
	for i := range slices.Backward(rows) {
		list = append(list, rows[i].Acceptance)
	}
	return list, err
}
