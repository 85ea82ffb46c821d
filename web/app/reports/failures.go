package reports

import (
	"cmp"
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
)

// rememberedReports is how many of a job's reports show which families it measures.
const rememberedReports = 20

// loadLetters adds what stands around the letters of a graded report.
func (r *Readiness) loadLetters(ctx context.Context, tx *db.Tx, by app.Actor, row *db.Report) (err error) {
	card := &r.Report.Readiness
	if r.Failures, err = failures(ctx, tx, row.ID, card); err != nil {
		return err
	}
	if slices.ContainsFunc(card.Families, func(g grader.FamilyGrade) bool { return g.Unfed() && g.Family != grader.Trend }) {
		if r.MeasuredBefore, err = tx.MeasuredBefore(ctx, row, rememberedReports); err != nil {
			return err
		}
	}
	if !by.Can(app.MayDecide) {
		return nil
	}
	service, err := tx.Service(ctx, row.Service)
	if err != nil {
		return err
	}
	r.Config = service.Config
	if len(r.Failures) == 0 || row.IsWithdrawn() {
		return nil
	}
	policy, err := app.PolicyOf(ctx, tx, row.Service)
	r.MayAccept = app.MayAccept(by, policy, grader.AcceptFindings) == nil
	return err
}

func failures(ctx context.Context, tx *db.Tx, reportID string, card *grader.Scorecard) (report.Failures, error) {
	var filters []db.FindingFilter
	for _, s := range card.Shortfalls() {
		if len(s.Findings) > 0 {
			filters = append(filters, db.FindingFilter{ReportID: reportID, Family: s.Family, Keys: s.Keys()})
		}
	}
	for _, family := range card.Tolerating() {
		filters = append(filters, db.FindingFilter{ReportID: reportID, Family: family, State: db.StateOpen})
	}
	found := report.Failures{}
	for _, filter := range filters {
		rows, err := tx.Findings(ctx, filter, cmp.Or(len(filter.Keys), report.ListedTolerated))
		if err != nil {
			return nil, err
		}
		found[filter.Family] = marked(rows)
	}
	return found, nil
}
