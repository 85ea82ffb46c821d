package app

import (
	"cmp"
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
)

// recentReports is the length of the small history beside each service.
const recentReports = 20

// Standing is where a service stands on its default branch.
type Standing struct {
	Service db.Service
	// Recent holds the newest reports on the default branch, newest first.
	Recent []grader.Summary
	// Latest is the one whose verdict the service shows; nil if it has no report there.
	Latest *grader.Summary
}

// Standings returns every service that is not archived, the blocked ones first.
func (a *App) Standings(ctx context.Context, by Actor) ([]Standing, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) ([]Standing, error) {
		services, err := tx.Services(ctx)
		if err != nil {
			return nil, err
		}
		var list []Standing
		for _, service := range slices.DeleteFunc(services, func(s db.Service) bool { return s.Archived }) {
			s, err := a.standing(ctx, tx, service)
			if err != nil {
				return nil, err
			}
			list = append(list, s)
		}
		slices.SortStableFunc(list, func(a, b Standing) int { return cmp.Compare(urgency(a.Latest), urgency(b.Latest)) })
		return list, nil
	})
}

func (a *App) standing(ctx context.Context, tx *db.Tx, service db.Service) (Standing, error) {
	rows, err := tx.ReportsOn(ctx, grader.DefaultBranches(service.DefaultBranch), db.ReportFilter{ServiceID: service.ID}, recentReports)
	s := Standing{Service: service, Recent: summaries(rows)}
	for _, r := range latestOfEachJob(rows) {
		if urgency(&r.Summary) < urgency(s.Latest) {
			s.Latest = &r.Summary
		}
	}
	return s, err
}

// latestOfEachJob returns the newest report of each job of the newest build, so that one job's
// Ready cannot hide another's Not ready.
func latestOfEachJob(newestFirst []db.Report) (latest []*db.Report) {
	for i := range newestFirst {
		r := &newestFirst[i]
		if r.Build == newestFirst[0].Build && !slices.ContainsFunc(latest, func(l *db.Report) bool { return l.Job == r.Job }) {
			latest = append(latest, r)
		}
	}
	return latest
}

// urgency is lowest for what most needs a look.
func urgency(r *grader.Summary) int {
	order := []grader.Verdict{grader.NotReady, grader.NotGraded, grader.StillGrading, grader.Ready}
	if r == nil {
		return len(order)
	}
	return slices.Index(order, r.Verdict)
}
