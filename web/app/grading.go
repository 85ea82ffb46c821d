package app

import (
	"context"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
)

// A grading is a transaction that holds a service's lock in order to grade one of its reports.
type grading struct {
	app     *App
	tx      *db.Tx
	by      Actor
	now     time.Time
	service db.Service
	report  db.Report
}

func (a *App) lock(ctx context.Context, tx *db.Tx, by Actor, service db.Service) (*grading, error) {
	now, err := tx.LockService(ctx, service.ID, a.Now())
	return &grading{app: a, tx: tx, by: by, now: now, service: service}, err
}

func (a *App) lockReport(ctx context.Context, tx *db.Tx, by Actor, id string) (*grading, error) {
	report, err := findReport(ctx, tx, by, id)
	if err != nil {
		return nil, err
	}
	service, err := tx.Service(ctx, report.Service)
	if err != nil {
		return nil, err
	}
	g, err := a.lock(ctx, tx, by, service)
	if err != nil {
		return nil, err
	}
	// What was read before the lock may have changed by now.
	g.report, err = tx.Report(ctx, id)
	return g, err
}

func (g *grading) result(e grader.Evidence, card grader.Scorecard) *report.Report {
	return &report.Report{Header: g.report.Header, Evidence: e, Readiness: card}
}

// complete stores a running report's evidence and grades it.
func (g *grading) complete(ctx context.Context, e grader.Evidence) (*report.Report, error) {
	if err := g.tx.SaveEvidence(ctx, g.report.ID, &e); err != nil {
		return nil, err
	}
	card, err := g.grade(ctx, e.Measurements, "Graded")
	if err != nil {
		return nil, err
	}
	return g.wholeResult(ctx, e, card)
}

// wholeResult is result with what is read back from the store, for a report that was just graded.
func (g *grading) wholeResult(ctx context.Context, e grader.Evidence, card grader.Scorecard) (r *report.Report, err error) {
	r = g.result(e, card)
	if r.Shards, err = g.tx.Shards(ctx, r.ID); err != nil {
		return nil, err
	}
	r.NewFindings, err = g.tx.NewFindings(ctx, r.ID, listedNewFindings)
	return r, err
}

// keepUngraded stores a running report's evidence for a later reanalysis.
func (g *grading) keepUngraded(ctx context.Context, e grader.Evidence) (*report.Report, error) {
	err := g.endWith(ctx, e, report.Completed, report.Unanalyzed())
	return g.result(e, report.Unanalyzed()), err
}

// endWith is endUngraded for a report that has evidence.
func (g *grading) endWith(ctx context.Context, e grader.Evidence, status report.Status, card grader.Scorecard) error {
	if err := g.tx.SaveEvidence(ctx, g.report.ID, &e); err != nil {
		return err
	}
	if err := g.tx.SaveFindings(ctx, g.report.ID, "", e.Measurements, nil); err != nil {
		return err
	}
	return g.endUngraded(ctx, status, card)
}

func (g *grading) endUngraded(ctx context.Context, status report.Status, card grader.Scorecard) error {
	g.report.Status = status
	if err := g.tx.EndUngraded(ctx, g.report.ID, status, card); err != nil || status == report.Completed {
		return err // what is completed without a grade is imported history, and no news
	}
	return g.announce(ctx)
}

// grade gives a report its first grade: with the config version it was created under, the
// previous report as it stands now, and the acceptances in effect now.
func (g *grading) grade(ctx context.Context, m *grader.Measurements, cause string) (grader.Scorecard, error) {
	a, err := g.assess(ctx, m)
	if err != nil {
		return grader.Scorecard{}, err
	}
	var earlierID string
	if earlier := a.Input.History.Earlier; earlier != nil {
		earlierID = earlier.ID
	}
	if err := g.tx.SaveFindings(ctx, g.report.ID, earlierID, m, a.Covers); err != nil {
		return a.Card, err
	}
	if !a.Card.HasLetters() {
		return a.Card, g.endUngraded(ctx, report.StatusOf(&a.Card), a.Card)
	}
	g.report.Status = report.Completed
	if err := g.save(ctx, a, cause); err != nil {
		return a.Card, err
	}
	return a.Card, g.announce(ctx)
}

func (g *grading) save(ctx context.Context, a *grader.Assessment, cause string) error {
	entry := db.GradeEntry{ID: db.NewID(), CreatedAt: g.now, Author: g.by.Name, Cause: cause}
	// If the transaction fails, no report will ever ask for this id.
	g.app.inputs.Add(entry.ID, &grader.Input{Report: a.Input.Report, Tallies: a.Input.Tallies, History: a.Input.History})
	g.app.forerunners.Add(entry.ID, asForerunner(entry.ID, a))
	return g.tx.SaveGrade(ctx, &g.report, entry, a)
}

func (g *grading) assess(ctx context.Context, m *grader.Measurements) (*grader.Assessment, error) {
	config, err := g.tx.ConfigVersion(ctx, g.report.Config)
	if err != nil {
		return nil, err
	}
	in := grader.Input{Report: g.report.Ref(), Settings: config.Settings()}
	if in.History, err = g.history(ctx, &in.Settings); err != nil {
		return nil, err
	}
	acceptances, err := g.tx.OpenAcceptances(ctx, g.service.ID, g.now)
	if err != nil {
		return nil, err
	}
	return grader.Assess(in, m, grader.InEffect(acceptances, g.report.Build, g.now))
}
