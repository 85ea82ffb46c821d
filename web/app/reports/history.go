package reports

import (
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/web/app"
)

// maxRuns bounds how far back a chain of reruns is followed.
const maxRuns = 100

// History returns what a stored report's measurements would be compared with if they were graded now.
func History(ctx context.Context, tx *db.Tx, service db.Service, r *db.Report, m *grader.Measurements, settings *grader.Settings) (h grader.History, err error) {
	repeated, err := reruns(ctx, tx, r.RerunOf)
	if err != nil {
		return h, err
	}
	others, err := otherTries(ctx, tx, service, r, m, repeated)
	if err != nil {
		return h, err
	}
	for i := range others {
		h.Reruns = append(h.Reruns, grader.RecordedLetters(others[i].Marks))
	}
	for i := range repeated {
		h.Reruns = append(h.Reruns, grader.RecordedLetters(repeated[i].Marks))
	}
	tried, err := firstTry(ctx, tx, r, repeated)
	if err != nil {
		return h, err
	}
	base, err := findBase(ctx, tx, service, r, m, tried)
	if err != nil {
		return h, err
	}
	from := settings.TrendWindowStart(r.StartedAt)
	if base != nil {
		h.Base = base.asBase()
	}
	if !settings.TrendAcrossBuilds {
		h.Previous, err = previousOfBuild(ctx, tx, service, r, from)
	} else if base != nil && !base.StartedAt.Before(from) {
		h.Previous = base.asPrevious()
	}
	if err == nil && h.Previous != nil {
		h.Previous, err = recountStreaks(ctx, tx, r, h.Previous)
	}
	return h, err
}

// previousOfBuild returns the newest graded report of the same job and build that started from a
// moment on and before a report: on its branch, or else on the default branch. It is nil if there is none.
func previousOfBuild(ctx context.Context, tx *db.Tx, service db.Service, r *db.Report, from time.Time) (*grader.Previous, error) {
	groups := [][]string{grader.DefaultBranches(service.DefaultBranch)}
	if !slices.Contains(groups[0], r.Branch) {
		groups = [][]string{{r.Branch}, groups[0]}
	}
	filter := db.ReportFilter{ServiceID: service.ID, Job: &r.Job, Build: &r.Build, From: from, Before: r.StartedAt, GradedOnly: true}
	for _, branches := range groups {
		found, err := tx.ReportsOn(ctx, branches, filter, 1)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			grade, err := tx.Grade(ctx, &found[0])
			return (&gradedReport{Report: found[0], Assessment: grade}).asPrevious(), err
		}
	}
	return nil, nil
}

// otherTries lists the graded reports of the same job, commit and branch that are not among the repeated
// ones. It leaves out other kinds of evidence, and the legs of a matrix, which need not agree.
func otherTries(ctx context.Context, tx *db.Tx, service db.Service, r *db.Report, m *grader.Measurements, repeated []db.Report) ([]db.Entry, error) {
	if r.Commit == "" {
		return nil, nil
	}
	search := db.JobSearch{ServiceID: service.ID, Scorecard: release.Readiness, Job: r.Job, Branches: []string{r.Branch}, Commit: r.Commit}
	all, err := tx.JobEntries(ctx, search, maxRuns)
	return slices.DeleteFunc(slices.Clone(all), func(e db.Entry) bool {
		isLeg := func(other db.Entry) bool {
			return other.ID != e.ID && other.SamePipeline(&e.Entry) && (e.Leg == "" || other.JobURL == e.JobURL || other.Leg != e.Leg)
		}
		return e.ID == r.ID || !sharesFamily(&e, m) || slices.ContainsFunc(all, isLeg) || slices.ContainsFunc(repeated, func(run db.Report) bool { return run.ID == e.ID })
	}), err
}

// reruns lists, newest first, the graded runs in the chain of reruns that ends at a report.
func reruns(ctx context.Context, tx *db.Tx, id string) (runs []db.Report, err error) {
	for n := 0; id != "" && n < maxRuns; n++ {
		run, err := tx.Report(ctx, id)
		if errors.Is(err, app.ErrNotFound) { // retention is dropping the chain
			break
		} else if err != nil {
			return nil, err
		}
		id = run.RerunOf
		if run.GradeID != "" && !run.IsWithdrawn() {
			runs = append(runs, run)
		}
	}
	return runs, nil
}

// OfSameJob lists, newest first, reports of the same service and job as one report, on its branch
// or on the default branch.
func OfSameJob(ctx context.Context, tx *db.Tx, r *db.Report, filter db.ReportFilter, n int) ([]db.Report, error) {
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

// lastReady returns the id of the newest Ready report before this one, or "".
func lastReady(ctx context.Context, tx *db.Tx, r *db.Report) (string, error) {
	found, err := OfSameJob(ctx, tx, r, db.ReportFilter{Verdict: grader.Ready, Before: r.StartedAt}, 1)
	if len(found) == 0 {
		return "", err
	}
	return found[0].ID, err
}
