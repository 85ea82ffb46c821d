package services

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/whatif"
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/reports"
)

// Overview is a service with its verdict on its default branch, as Home shows it.
type Overview struct {
	db.Service
	// Recent holds the newest reports on the default branch, newest first.
	Recent []report.Summary `json:"-"`
	// Latest is the one whose verdict the service shows; nil if it has no report there.
	Latest   *report.Summary  `json:"latest"`
	Forecast *whatif.Forecast `json:"forecast"`
}

// Overviews returns every service, the blocked ones first. An archived one has only its Service.
func (wf *Workflows) Overviews(ctx context.Context, by app.Actor) ([]Overview, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) ([]Overview, error) {
		services, err := tx.Services(ctx)
		list := make([]Overview, len(services))
		for i := 0; err == nil && i < len(list); i++ {
			list[i].Service = services[i]
			if !services[i].Archived {
				list[i], err = wf.overview(ctx, tx, services[i])
			}
		}
		slices.SortStableFunc(list, func(a, b Overview) int { return cmp.Compare(builds.Urgency(a.Latest), builds.Urgency(b.Latest)) })
		return list, err
	})
}

// Overview returns one service, by its name or by one it had before.
func (wf *Workflows) Overview(ctx context.Context, by app.Actor, name string) (Overview, error) {
	return app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (Overview, error) {
		return wf.overview(ctx, tx, service)
	})
}

func (wf *Workflows) overview(ctx context.Context, tx *db.Tx, service db.Service) (Overview, error) {
	rows, err := builds.OnDefaultBranch(ctx, tx, service, builds.RecentReports)
	if err != nil {
		return Overview{}, err
	}
	s := Overview{Service: service, Recent: reports.SummariesOf(rows)}
	if len(rows) == 0 {
		return s, nil
	}
	latest, err := builds.LatestOfEachJob(ctx, tx, service, &rows[0])
	if err != nil {
		return s, err
	}
	s.Latest = builds.MostUrgent(latest)
	if s.Latest.Verdict != grader.Ready {
		// "Ready today" of one job must not stand beside another's Not ready.
		latest = slices.DeleteFunc(latest, func(r *db.Report) bool { return r.ID != s.Latest.ID })
	}
	s.Forecast, err = wf.Acceptances.Forecast(ctx, tx, service, latest)
	return s, err
}

// Badge is all that a stranger may learn of a service whose badge is public.
type Badge struct {
	Service  string
	Archived bool
	// Verdict is the one that Home shows; empty if it shows none.
	Verdict grader.Verdict
}

// Badge returns a public badge. A private service and an unknown one get the same ErrNotFound.
func (wf *Workflows) Badge(ctx context.Context, name string) (Badge, error) {
	return app.View(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (Badge, error) {
		service, err := tx.Service(ctx, name)
		if errors.Is(err, app.ErrNotFound) || err == nil && !service.PublicBadge {
			return Badge{}, app.Errorf(app.ErrNotFound, "There is no public badge at this address.")
		}
		b := Badge{Service: service.Name, Archived: service.Archived}
		if err != nil || service.Archived {
			return b, err
		}
		shown, err := builds.ShownReport(ctx, tx, service)
		if shown != nil {
			b.Verdict = shown.Verdict
		}
		return b, err
	})
}
