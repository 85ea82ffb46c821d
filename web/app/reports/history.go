package reports

import (
	"context"
	"errors"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/app"
)

// maxRuns bounds how far back a chain of reruns is followed.
const maxRuns = 100

// History returns what a report would be compared with if it were graded now.
func History(ctx context.Context, tx *db.Tx, service db.Service, r *db.Report, settings *grader.Settings) (h grader.History, err error) {
	if h.Reruns, err = reruns(ctx, tx, r.RerunOf); err != nil {
		return h, err
	}
	search := settings.SearchFor(r.StartedAt, r.Branch, service.DefaultBranch)
	filter := db.ReportFilter{ServiceID: service.ID, Job: &r.Job, From: search.From, Before: search.Before, GradedOnly: true}
	previous, grade, err := newestGrade(ctx, tx, search.Branches, filter)
	if previous == nil || err != nil {
		return h, err
	}
	h.Earlier = grader.AsEarlier(&grade.Input, &grade.Card)
	if search.SameBuild && previous.Build != r.Build {
		filter.Build = &r.Build
		if previous, grade, err = newestGrade(ctx, tx, search.Branches, filter); previous == nil || err != nil {
			return h, err
		}
	}
	h.Previous = grader.AsPrevious(previous.GradeID, &grade.Input, &grade.Card)
	return h, nil
}

// newestGrade returns the newest report of the first group of branches that has one, with its latest grade; or nil.
func newestGrade(ctx context.Context, tx *db.Tx, groups [][]string, filter db.ReportFilter) (*db.Report, *grader.Assessment, error) {
	for _, branches := range groups {
		found, err := tx.ReportsOn(ctx, branches, filter, 1)
		if err != nil {
			return nil, nil, err
		}
		if len(found) > 0 {
			grade, err := tx.Grade(ctx, &found[0])
			return &found[0], grade, err
		}
	}
	return nil, nil, nil
}

// reruns returns the letters, as recorded, of the graded runs in the chain of reruns that ends at a report.
func reruns(ctx context.Context, tx *db.Tx, id string) (runs []map[grader.Family]grader.Letter, err error) {
	for n := 0; id != "" && n < maxRuns; n++ {
		run, err := tx.Report(ctx, id)
		if errors.Is(err, app.ErrNotFound) { // retention is dropping the chain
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
