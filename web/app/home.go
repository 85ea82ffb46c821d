package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/whatif"
)

const (
	// recentReports is the length of the small history beside each service.
	recentReports = 20
	// jobMemory is how long a job's last verdict counts where reports name no build. Without it,
	// a job that was renamed while Not ready would block its service for good.
	jobMemory = 14 * 24 * time.Hour
)

// Standing is where a service stands on its default branch.
type Standing struct {
	db.Service
	// Recent holds the newest reports on the default branch, newest first.
	Recent []report.Summary `json:"-"`
	// Latest is the one whose verdict the service shows; nil if it has no report there.
	Latest   *report.Summary  `json:"latest"`
	Forecast *whatif.Forecast `json:"forecast"`
}

// Standings returns every service, the blocked ones first. An archived one has only its Service.
func (a *App) Standings(ctx context.Context, by Actor) ([]Standing, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) ([]Standing, error) {
		services, err := tx.Services(ctx)
		list := make([]Standing, len(services))
		for i := 0; err == nil && i < len(list); i++ {
			list[i].Service = services[i]
			if !services[i].Archived {
				list[i], err = a.standing(ctx, tx, services[i])
			}
		}
		slices.SortStableFunc(list, func(a, b Standing) int { return cmp.Compare(urgency(a.Latest), urgency(b.Latest)) })
		return list, err
	})
}

// Standing returns one service, by its name or by one it had before.
func (a *App) Standing(ctx context.Context, by Actor, name string) (Standing, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (Standing, error) {
		service, err := findService(ctx, tx, name)
		if err != nil {
			return Standing{}, err
		}
		return a.standing(ctx, tx, service)
	})
}

func (a *App) standing(ctx context.Context, tx *db.Tx, service db.Service) (Standing, error) {
	rows, err := tx.ReportsOn(ctx, grader.DefaultBranches(service.DefaultBranch), db.ReportFilter{ServiceID: service.ID}, recentReports)
	if err != nil {
		return Standing{}, err
	}
	s := Standing{Service: service, Recent: summaries(rows)}
	if len(rows) == 0 {
		return s, nil
	}
	latest, err := latestOfEachJob(ctx, tx, service, &rows[0])
	if err != nil {
		return s, err
	}
	s.Latest = mostUrgent(latest)
	if s.Latest.Verdict != grader.Ready {
		// "Ready today" of one job must not stand beside another's Not ready.
		latest = slices.DeleteFunc(latest, func(r *db.Report) bool { return r.ID != s.Latest.ID })
	}
	s.Forecast, err = a.forecast(ctx, tx, service, latest)
	return s, err
}

// shownReport returns a Standing's Latest without the rest of it.
func shownReport(ctx context.Context, tx *db.Tx, service db.Service) (*report.Summary, error) {
	rows, err := tx.ReportsOn(ctx, grader.DefaultBranches(service.DefaultBranch), db.ReportFilter{ServiceID: service.ID}, 1)
	if len(rows) == 0 {
		return nil, err
	}
	latest, err := latestOfEachJob(ctx, tx, service, &rows[0])
	return mostUrgent(latest), err
}

// mostUrgent passes over the reports in which no blocking family has a letter, unless all are such.
func mostUrgent(reports []*db.Report) (shown *report.Summary) {
	neutral := func(r *db.Report) bool { return r.Verdict == grader.NotGraded && r.HasLetters() }
	if deciding := slices.DeleteFunc(slices.Clone(reports), neutral); len(deciding) > 0 {
		reports = deciding
	}
	for _, r := range reports {
		if urgency(&r.Summary) < urgency(shown) {
			shown = &r.Summary
		}
	}
	return shown
}

// latestOfEachJob returns the newest report of each job of the newest build, with the other legs
// of a matrix, so that one job's Ready cannot hide another's Not ready.
func latestOfEachJob(ctx context.Context, tx *db.Tx, service db.Service, newest *db.Report) ([]*db.Report, error) {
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

// urgency is lowest for what most needs a look.
func urgency(r *report.Summary) int {
	order := []grader.Verdict{grader.NotReady, grader.NotGraded, grader.StillGrading, grader.Ready}
	if r == nil {
		return len(order)
	}
	return slices.Index(order, r.Verdict)
}
