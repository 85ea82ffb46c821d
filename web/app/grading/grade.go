package grading

import (
	"cmp"
	"context"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/reports"
	"shipgrade/web/app/tests"
)

// A lockedReport takes a report through its steps, within one transaction. Only those that store evidence need a draft.
type lockedReport struct {
	reports.Locked
	builds *builds.Tracker
	draft  *draft
}

func (wf *Workflows) lockReport(ctx context.Context, tx *db.Tx, d *draft, by app.Actor, id string) (*lockedReport, error) {
	l, err := reports.Lock(ctx, tx, by, id, wf.Now())
	return &lockedReport{l, &wf.Builds, d}, err
}

func (g *lockedReport) bareResult(e grader.Evidence, card grader.Scorecard) *report.Report {
	e.Tests, e.Lines = nil, nil
	return &report.Report{Header: g.Report.Header, Evidence: e, Readiness: card}
}

// complete stores a running report's evidence and grades it.
func (g *lockedReport) complete(ctx context.Context, e grader.Evidence) (*report.Report, error) {
	card, err := g.grade(ctx, &e, "Graded")
	if err != nil {
		return nil, err
	}
	return g.Result(ctx, e, card)
}

// keepUngraded stores a running report's evidence for a later reanalysis.
func (g *lockedReport) keepUngraded(ctx context.Context, e grader.Evidence) (*report.Report, error) {
	err := g.endWith(ctx, e, report.Completed, report.Unanalyzed())
	return g.bareResult(e, report.Unanalyzed()), err
}

// endWith is endUngraded for a report that has evidence.
func (g *lockedReport) endWith(ctx context.Context, e grader.Evidence, status report.Status, card grader.Scorecard) error {
	if stage := &g.draft.stage; !stage.Begun() && e.Measurements.FindingCount() > db.FindingsAtOnce {
		return app.Errand(func(ctx context.Context) error { return stage.Fill(ctx, e.Measurements, nil, nil) })
	}
	if err := cmp.Or(g.Tx.SaveEvidence(ctx, g.Report.ID, &e), tests.Save(ctx, g.Tx, &g.Report, e.Tests, g.At)); err != nil {
		return err
	}
	if err := g.saveFindings(ctx, e.Measurements, nil, nil); err != nil {
		return err
	}
	return g.endUngraded(ctx, status, card)
}

// saveFindings takes the findings from the stage, if an errand has put them there.
func (g *lockedReport) saveFindings(ctx context.Context, m *grader.Measurements, earlier map[string]bool, covers map[string]grader.Cover) error {
	if g.draft.stage.Begun() {
		return g.draft.stage.GiveTo(ctx, g.Tx, g.Report.ID)
	}
	return g.Tx.SaveFindings(ctx, g.Report.ID, m, earlier, covers)
}

func (g *lockedReport) endUngraded(ctx context.Context, status report.Status, card grader.Scorecard) error {
	g.Report.Status = status
	if err := g.Tx.EndUngraded(ctx, g.Report.ID, status, card); err != nil {
		return err
	}
	return g.changed(ctx)
}

// grade stores a report's evidence and gives it its first grade: with the config version it was
// created under, its base as it is now, and the acceptances in effect now.
func (g *lockedReport) grade(ctx context.Context, e *grader.Evidence, cause string) (grader.Scorecard, error) {
	if err := tests.Save(ctx, g.Tx, &g.Report, e.Tests, g.At); err != nil {
		return grader.Scorecard{}, err
	}
	if err := g.assess(ctx, e); err != nil {
		return grader.Scorecard{}, err
	}
	a := g.draft.grade
	e.Measurements = g.draft.measurements // grading may have added a finding
	if err := g.Tx.SaveEvidence(ctx, g.Report.ID, e); err != nil {
		return a.Card, err
	}
	if err := g.saveFindings(ctx, e.Measurements, g.draft.earlier, a.Covers); err != nil {
		return a.Card, err
	}
	if !a.Card.HasLetters() {
		return a.Card, g.endUngraded(ctx, report.StatusOf(&a.Card), a.Card)
	}
	g.Report.Status = report.Completed
	if err := g.SaveGrade(ctx, a, cause); err != nil {
		return a.Card, err
	}
	return a.Card, g.changed(ctx)
}

// changed tells the report's build that it is new or has ended.
func (g *lockedReport) changed(ctx context.Context) error {
	return g.builds.Changed(ctx, g.Tx, g.Service, g.Report.ID, builds.IsHistory(g.Report.StartedAt, g.Report.CreatedAt))
}

func (wf *Workflows) withdrawable(ctx context.Context, tx *db.Tx, by app.Actor, id string) (found app.Withdrawable[*report.Report], err error) {
	g, err := wf.lockReport(ctx, tx, nil, by, id)
	found.Service, found.Withdrawn = g.Report.Service, g.Report.IsWithdrawn()
	found.Set = func(w grader.Withdrawal) (*report.Report, error) {
		if err := tx.SetWithdrawal(ctx, id, w); err != nil {
			return nil, err
		}
		g.Report.Withdrawn = w
		return reports.WithoutMeasurements(ctx, tx, &g.Report)
	}
	return found, err
}
