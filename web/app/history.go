package app

import (
	"context"
	"errors"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
)

// maxRuns bounds how far back a chain of reruns is followed.
const maxRuns = 100

// keptForerunners is how many recent grades are remembered as later reports compare with them.
const keptForerunners = 512

// A forerunner is a grade as later reports compare with it. Neither part is ever changed.
type forerunner struct {
	earlier  *grader.Earlier
	previous *grader.Previous
}

func asForerunner(gradeID string, a *grader.Assessment) forerunner {
	return forerunner{grader.AsEarlier(&a.Input, &a.Card), grader.AsPrevious(gradeID, &a.Input, &a.Card)}
}

func (g *grading) forerunner(ctx context.Context, r *db.Report) (forerunner, error) {
	if f, known := g.app.forerunners.Get(r.GradeID); known {
		return f, nil
	}
	grade, err := g.tx.Grade(ctx, r)
	return asForerunner(r.GradeID, grade), err
}

func (g *grading) history(ctx context.Context, settings *grader.Settings) (h grader.History, err error) {
	if h.Reruns, err = g.reruns(ctx); err != nil {
		return h, err
	}
	search := settings.SearchFor(g.report.StartedAt, g.report.Branch, g.service.DefaultBranch)
	report, found, err := g.newest(ctx, search, nil)
	if report == nil {
		return h, err
	}
	h.Earlier = found.earlier
	if search.SameBuild && report.Build != g.report.Build {
		report, found, err = g.newest(ctx, search, &g.report.Build)
		if report == nil {
			return h, err
		}
	}
	h.Previous = found.previous
	return h, nil
}

// newest returns the report that a search finds, with its latest grade, or nil.
func (g *grading) newest(ctx context.Context, search grader.PreviousSearch, build *string) (_ *db.Report, f forerunner, _ error) {
	filter := db.ReportFilter{
		ServiceID: g.service.ID, Job: &g.report.Job, Build: build, From: search.From, Before: search.Before, GradedOnly: true,
	}
	for _, branches := range search.Branches {
		found, err := g.tx.ReportsOn(ctx, branches, filter, 1)
		if err != nil {
			return nil, f, err
		}
		if len(found) > 0 {
			if f, err = g.forerunner(ctx, &found[0]); err != nil {
				return nil, f, err
			}
			return &found[0], f, nil
		}
	}
	return nil, f, nil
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
		id = run.RerunOf
		if run.GradeID == "" || run.IsWithdrawn() {
			continue
		}
		runs = append(runs, grader.RecordedLetters(run.Marks))
	}
	return runs, nil
}

// Reanalyze grades a report that was stored without a grade. It returns ErrConflict for any other.
func (a *App) Reanalyze(ctx context.Context, by Actor, id string) (*report.Report, error) {
	return update(ctx, a, by, MayDecide, func(tx *db.Tx) (*report.Report, error) {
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
