package api

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/reports"
)

// exportPage is how many reports an export reads at a time.
const exportPage = 200

func (h handlers) exportReports(c echo.Context) error {
	ctx, by := caller(c)
	q, err := query[reports.Query](c)
	if err != nil {
		return err
	}
	return sendCSV(c, "reports.csv", reportColumns(ctx), func(cursor string) (app.Page[report.Summary], error) {
		q.After, q.Limit = cursor, exportPage
		return h.app.Reports.Summaries(ctx, by, q)
	})
}

func reportColumns(ctx context.Context) []column[report.Summary] {
	type row = report.Summary
	columns := []column[row]{
		{"service", func(r *row) string { return r.Service }},
		{"build", func(r *row) string { return r.Build }},
		{"branch", func(r *row) string { return r.Branch }},
		{"commit", func(r *row) string { return r.Commit }},
		{"job", func(r *row) string { return r.Job }},
		{"started_utc", func(r *row) string { return csvTime(r.StartedAt) }},
		{"verdict", func(r *row) string { return r.Verdict.Label() }},
		{"withdrawn_utc", func(r *row) string { return csvTime(r.Withdrawn.At) }},
		{"score", func(r *row) string { return numberIf(r, r.Score) }},
		{"confidence", func(r *row) string { return numberIf(r, &r.Confidence) }},
	}
	var optional []column[row] // they come last, so that the others keep their places
	for _, info := range grader.Families() {
		letter := column[row]{string(info.Family), func(r *row) string {
			if at := slices.IndexFunc(r.Marks, func(m grader.Mark) bool { return m.Family == info.Family }); at >= 0 {
				return string(r.Marks[at].Letter)
			}
			return ""
		}}
		if info.Optional {
			optional = append(optional, letter)
		} else {
			columns = append(columns, letter)
		}
	}
	return slices.Concat(columns, []column[row]{
		{"summary", func(r *row) string { return r.Summary }},
		{"submitted_by", func(r *row) string { return r.SubmittedBy }},
		{"config", func(r *row) string { return r.Config.Name }},
		{"config_version", func(r *row) string { return strconv.FormatInt(r.Config.Version, 10) }},
		{"id", func(r *row) string { return r.ID }},
		{"url", func(r *row) string { return links.Absolute(ctx, links.Report(ctx, r.ID)) }},
	}, optional)
}

// numberIf leaves the cell empty where there is no grade, since a 0 would count in an average.
func numberIf(r *report.Summary, number *float64) string {
	if number == nil || !r.HasLetters() {
		return ""
	}
	return wording.Number(*number)
}

func (h handlers) exportLedger(c echo.Context) error {
	ctx, by := caller(c)
	q, err := query[acceptances.LedgerQuery](c)
	if err != nil {
		return err
	}
	return sendCSV(c, "acceptances.csv", ledgerColumns(ctx, h.app.Now()), func(cursor string) (app.Page[acceptances.LedgerEntry], error) {
		q.After = cursor
		return h.app.Acceptances.Ledger(ctx, by, q)
	})
}

func ledgerColumns(ctx context.Context, now time.Time) []column[acceptances.LedgerEntry] {
	type row = acceptances.LedgerEntry
	return []column[row]{
		{"service", func(a *row) string { return a.Service }},
		{"family", func(a *row) string { return string(a.Family) }},
		{"kind", func(a *row) string { return string(a.Kind) }},
		{"accepted", func(a *row) string { return a.Title }},
		{"scope", func(a *row) string { return ui.AcceptanceScope(&a.Acceptance) }},
		{"owner", func(a *row) string { return a.Owner }},
		{"reason", func(a *row) string { return a.Reason }},
		{"state", func(a *row) string { return stateOf(&a.Acceptance, now) }},
		{"until", func(a *row) string { return a.Until }},
		{"author", func(a *row) string { return a.Author }},
		{"created_utc", func(a *row) string { return csvTime(a.CreatedAt) }},
		{"reopened_by", func(a *row) string { return a.ReopenedBy }},
		{"reopened_utc", func(a *row) string { return csvTime(a.ReopenedAt) }},
		{"matches_nothing", func(a *row) string { return strconv.FormatBool(a.UnmatchedOn != "") }},
		{"id", func(a *row) string { return a.ID }},
		{"report_url", func(a *row) string { return links.Absolute(ctx, links.Report(ctx, a.ReportID)) }},
	}
}

func stateOf(a *grader.Acceptance, now time.Time) string {
	switch {
	case !a.ReopenedAt.IsZero():
		return "reopened"
	case !now.Before(a.Ends()):
		return "ended"
	}
	return "in effect"
}
