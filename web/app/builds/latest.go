package builds

import (
	"context"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
)

const (
	// RecentReports is the length of the small history beside each service.
	RecentReports = 20
	// jobMemory is how long a job's last verdict counts where reports name no build. Without it,
	// a job that was renamed while Not ready would block its service for good.
	jobMemory = 14 * 24 * time.Hour
)

// OnDefaultBranch returns a service's n newest reports on its default branch, newest first.
func OnDefaultBranch(ctx context.Context, tx *db.Tx, service db.Service, n int) ([]db.Report, error) {
	return tx.ReportsOn(ctx, grader.DefaultBranches(service.DefaultBranch), db.ReportFilter{ServiceID: service.ID}, n)
}

// ShownReport returns the report whose verdict a service shows, or nil if it has none on its default branch.
func ShownReport(ctx context.Context, tx *db.Tx, service db.Service) (*report.Summary, error) {
	rows, err := OnDefaultBranch(ctx, tx, service, 1)
	if len(rows) == 0 {
		return nil, err
	}
	latest, err := LatestOfEachJob(ctx, tx, service, &rows[0])
	return MostUrgent(latest), err
}

// MostUrgent returns the report that most needs a look. It passes over those in which no blocking
// family has a letter, unless all are such.
func MostUrgent(reports []*db.Report) (shown *report.Summary) {
	neutral := func(r *db.Report) bool { return r.Verdict == grader.NotGraded && r.HasLetters() }
	if deciding := slices.DeleteFunc(slices.Clone(reports), neutral); len(deciding) > 0 {
		reports = deciding
	}
	for _, r := range reports {
		if Urgency(&r.Summary) < Urgency(shown) {
			shown = &r.Summary
		}
	}
	return shown
}

// LatestOfEachJob returns the newest report of each job of the newest build, with the other legs
// of a matrix, so that one job's Ready cannot hide another's Not ready.
func LatestOfEachJob(ctx context.Context, tx *db.Tx, service db.Service, newest *db.Report) ([]*db.Report, error) {
	filter := db.ReportFilter{ServiceID: service.ID, Build: &newest.Build}
	if newest.Build == "" {
		filter.From = newest.StartedAt.Add(-jobMemory)
	}
	jobs, err := tx.Jobs(ctx, service.ID, newest.Build)
	if err != nil {
		return nil, err
	}
	latest := []*db.Report{newest}
	for _, job := range slices.DeleteFunc(jobs, func(job string) bool { return job == newest.Job }) {
		filter.Job = &job
		found, err := tx.ReportsOn(ctx, grader.DefaultBranches(service.DefaultBranch), filter, 1)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			latest = append(latest, &found[0])
		}
	}
	return withBranchLegs(ctx, tx, latest)
}

// Urgency is lowest for what most needs a look.
func Urgency(r *report.Summary) int {
	order := []grader.Verdict{grader.NotReady, grader.NotGraded, grader.StillGrading, grader.Ready}
	if r == nil {
		return len(order)
	}
	return slices.Index(order, r.Verdict)
}
