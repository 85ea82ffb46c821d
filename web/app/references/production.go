package references

import (
	"cmp"
	"context"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/reference"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

// traffic takes every day that the window up to now touches.
func (wf *Workflows) traffic(ctx context.Context, tx *db.Tx, service db.Service, config *db.Config) (t wire.Traffic, err error) {
	t.WindowDays = config.Settings().CoverageWindowDays
	if t.LastDay, err = tx.LastProductionDay(ctx, service.ID); err != nil {
		return t, err
	}
	logs, err := tx.Production(ctx, service.ID, wf.Now().AddDate(0, 0, -t.WindowDays), wf.Now())
	t.Production = logs.ByDay()
	return t, err
}

func (wf *Workflows) trafficOf(ctx context.Context, tx *db.Tx, service db.Service) (wire.Traffic, error) {
	config, err := tx.Config(ctx, service.Config)
	if err != nil {
		return wire.Traffic{}, err
	}
	return wf.traffic(ctx, tx, service, &config)
}

// Traffic returns the production traffic that a service's next report would be held to.
func (wf *Workflows) Traffic(ctx context.Context, by app.Actor, name string) (wire.Traffic, error) {
	return app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (wire.Traffic, error) {
		return wf.trafficOf(ctx, tx, service)
	})
}

// SaveProduction stores counts of a service's production traffic, creating the service if need be.
// An archived one stays archived. Sending a log again changes nothing.
func (wf *Workflows) SaveProduction(ctx context.Context, by app.Actor, name string, counts *reference.Production) (wire.Traffic, error) {
	problems := fields.Check(grader.Labels{Service: name})
	if len(counts.Days) == 0 {
		problems.Add("days", "must hold at least one day")
	}
	if err := cmp.Or(by.Need(app.MaySubmit), problems.Err(), counts.Normalize()); err != nil {
		return wire.Traffic{}, err
	}
	return app.Update(ctx, wf.Env, by, app.MaySubmit, func(tx *db.Tx) (wire.Traffic, error) {
		service, exists, err := app.ServiceOrNew(ctx, tx, name)
		if err == nil && !exists {
			err = tx.SaveService(ctx, service)
		}
		if err != nil {
			return wire.Traffic{}, err
		}
		if err := tx.SaveProduction(ctx, service.ID, counts); err != nil {
			return wire.Traffic{}, err
		}
		return wf.trafficOf(ctx, tx, service)
	})
}
