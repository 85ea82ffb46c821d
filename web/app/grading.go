package app

import (
	"context"
	"errors"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
)

// maxRuns bounds how far back a chain of reruns is followed.
const maxRuns = 100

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

func (g *grading) result(e grader.Evidence, card grader.Scorecard) *grader.Report {
	return &grader.Report{Header: g.report.Header, Evidence: e, Readiness: card}
}

// complete stores a running report's evidence and grades it.
func (g *grading) complete(ctx context.Context, e grader.Evidence) (*grader.Report, error) {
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
func (g *grading) wholeResult(ctx context.Context, e grader.Evidence, card grader.Scorecard) (r *grader.Report, err error) {
	r = g.result(e, card)
	if r.Shards, err = g.tx.Shards(ctx, r.ID); err != nil {
		return nil, err
	}
	r.NewFindings, err = g.tx.NewFindings(ctx, r.ID, listedNewFindings)
	return r, err
}

// keepUngraded stores a running report's evidence for a later reanalysis.
func (g *grading) keepUngraded(ctx context.Context, e grader.Evidence) (*grader.Report, error) {
	err := g.endWith(ctx, e, grader.Completed, grader.Unanalyzed())
	return g.result(e, grader.Unanalyzed()), err
}

// endWith is endUngraded for a report that has evidence.
func (g *grading) endWith(ctx context.Context, e grader.Evidence, status grader.Status, card grader.Scorecard) error {
	if err := g.tx.SaveEvidence(ctx, g.report.ID, &e); err != nil {
		return err
	}
	if err := g.tx.SaveFindings(ctx, g.report.ID, "", e.Measurements, nil); err != nil {
		return err
	}
	return g.endUngraded(ctx, status, card)
}

func (g *grading) endUngraded(ctx context.Context, status grader.Status, card grader.Scorecard) error {
	g.report.Status = status
	if err := g.tx.EndUngraded(ctx, g.report.ID, status, card); err != nil || status == grader.Completed {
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
	if !a.Card.Verdict.Graded() {
		return a.Card, g.endUngraded(ctx, a.Card.Status(), a.Card)
	}
	g.report.Status = grader.Completed
	if err := g.save(ctx, a, cause); err != nil {
		return a.Card, err
	}
	return a.Card, g.announce(ctx)
}

func (g *grading) save(ctx context.Context, a *grader.Assessment, cause string) error {
	entry := db.GradeEntry{ID: db.NewID(), CreatedAt: g.now, Author: g.by.Name, Cause: cause}
	// If the transaction fails, no report will ever ask for this id.
	g.app.inputs.Add(entry.ID, &grader.Input{Report: a.Input.Report, Tallies: a.Input.Tallies, History: a.Input.History})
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

func (g *grading) history(ctx context.Context, settings *grader.Settings) (h grader.History, err error) {
	if h.Reruns, err = g.reruns(ctx); err != nil {
		return h, err
	}
	search := settings.SearchFor(g.report.StartedAt, g.report.Branch, g.service.DefaultBranch)
	report, grade, err := g.newest(ctx, search, nil)
	if report == nil {
		return h, err
	}
	h.Earlier = grader.AsEarlier(&grade.Input, &grade.Card)
	if search.SameBuild && report.Build != g.report.Build {
		if report, grade, err = g.newest(ctx, search, &g.report.Build); report == nil {
			return h, err
		}
	}
	h.Previous = grader.AsPrevious(report.GradeID, &grade.Input, &grade.Card)
	return h, nil
}

// newest returns the report that a search finds, with its latest grade, or nil.
func (g *grading) newest(ctx context.Context, search grader.Search, build *string) (*db.Report, *grader.Assessment, error) {
	filter := db.ReportFilter{
		ServiceID: g.service.ID, Job: &g.report.Job, Build: build, From: search.From, Before: search.Before, GradedOnly: true,
	}
	for _, branches := range search.Branches {
		found, err := g.tx.ReportsOn(ctx, branches, filter, 1)
		if err != nil {
			return nil, nil, err
		}
		if len(found) > 0 {
			grade, err := g.tx.Grade(ctx, &found[0])
			if err != nil {
				return nil, nil, err
			}
			return &found[0], grade, nil
		}
	}
	return nil, nil, nil
}

// reruns returns the letters, as recorded, of the graded runs that the report repeats.
func (g *grading) reruns(ctx context.Context) (runs []map[grader.Family]grader.Letter, err error) {
	for id, n := g.report.RerunOf, 0; id != "" && n < maxRuns; n++ {
		run, err := g.tx.Report(ctx, id)
		if errors.Is(err, ErrNotFound) { // retention is dropping the chain
			break
		} else if err != nil {
			return nil, err
		}
		if id = run.RerunOf; run.GradeID == "" || run.IsWithdrawn() {
			continue
		}
		runs = append(runs, grader.RecordedLetters(run.Marks))
	}
	return runs, nil
}

// Reanalyze grades a report that was stored without a grade. It returns ErrConflict for any other.
func (a *App) Reanalyze(ctx context.Context, by Actor, id string) (*grader.Report, error) {
	return update(ctx, a, by, MayDecide, func(tx *db.Tx) (*grader.Report, error) {
		g, err := a.lockReport(ctx, tx, by, id)
		if err != nil {
			return nil, err
		}
		if !g.report.AwaitsAnalysis() {
			return nil, refuse(ErrConflict, `Only a report that was sent with "grade": false can be reanalyzed, and only once.`)
		}
		m, err := tx.Measurements(ctx, id)
		if err != nil {
			return nil, err
		}
		if _, err := g.grade(ctx, m, "Reanalyzed"); err != nil {
			return nil, err
		}
		return wholeReport(ctx, tx, by, id)
	})
}
