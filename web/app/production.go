package app

import (
	"cmp"
	"context"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/reference"
)

// Traffic is a service's stored production traffic in its coverage window, a sum for each day.
type Traffic struct {
	WindowDays int `json:"window_days"`
	// LastDay is the latest day that has counts, in the window or not; empty if none was ever sent.
	LastDay string `json:"last_day"`
	reference.Production
}

// traffic takes every day that the window up to now touches.
func (a *App) traffic(ctx context.Context, tx *db.Tx, service db.Service, config *db.Config) (t Traffic, err error) {
	t.WindowDays = config.Settings().CoverageWindowDays
	if t.LastDay, err = tx.LastProductionDay(ctx, service.ID); err != nil {
		return t, err
	}
	logs, err := tx.Production(ctx, service.ID, a.Now().AddDate(0, 0, -t.WindowDays), a.Now())
	t.Production = logs.ByDay()
	return t, err
}

func (a *App) trafficOf(ctx context.Context, tx *db.Tx, service db.Service) (Traffic, error) {
	config, err := tx.Config(ctx, service.Config)
	if err != nil {
		return Traffic{}, err
	}
	return a.traffic(ctx, tx, service, &config)
}

// Traffic returns the production traffic that a service's next report would be held to.
func (a *App) Traffic(ctx context.Context, by Actor, name string) (Traffic, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (Traffic, error) {
		service, err := findService(ctx, tx, name)
		if err != nil {
			return Traffic{}, err
		}
		return a.trafficOf(ctx, tx, service)
	})
}

// SaveProduction stores counts of a service's production traffic, creating the service if need be.
// An archived one stays archived. Sending a log again changes nothing.
func (a *App) SaveProduction(ctx context.Context, by Actor, name string, counts *reference.Production) (Traffic, error) {
	problems := fields.Check(grader.Labels{Service: name})
	if len(counts.Days) == 0 {
		problems.Add("days", "must hold at least one day")
	}
	if err := cmp.Or(by.Need(MaySubmit), problems.Err(), counts.Normalize()); err != nil {
		return Traffic{}, err
	}
	return update(ctx, a, by, MaySubmit, func(tx *db.Tx) (Traffic, error) {
		service, exists, err := serviceOrNew(ctx, tx, name)
		if err == nil && !exists {
			err = tx.SaveService(ctx, service)
		}
		if err != nil {
			return Traffic{}, err
		}
		if err := tx.SaveProduction(ctx, service.ID, counts); err != nil {
			return Traffic{}, err
		}
		return a.trafficOf(ctx, tx, service)
	})
}
