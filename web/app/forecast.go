package app

import (
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
)

// rulesNow returns what a service's next report would be graded with.
func (a *App) rulesNow(ctx context.Context, tx *db.Tx, service db.Service) (grader.Settings, []grader.Acceptance, error) {
	config, err := tx.Config(ctx, service.Config)
	if err != nil {
		return grader.Settings{}, nil, err
	}
	open, err := tx.OpenAcceptances(ctx, service.ID, a.Now())
	return config.Settings(), open, err
}

// inEffectNow allows for a service's own clock, which may run a few milliseconds ahead.
func (a *App) inEffectNow(open []grader.Acceptance, build string) []grader.Acceptance {
	now := a.Now()
	if len(open) > 0 && open[len(open)-1].CreatedAt.After(now) {
		now = open[len(open)-1].CreatedAt
	}
	return grader.InEffect(open, build, now)
}

// forecast returns the soonest change that acceptances bring to a service's latest reports, or nil.
func (a *App) forecast(ctx context.Context, tx *db.Tx, service db.Service, latest []*db.Report) (soonest *grader.Forecast, err error) {
	settings, open, err := a.rulesNow(ctx, tx, service)
	if err != nil {
		return nil, err
	}
	for _, report := range latest {
		if report.GradeID == "" || len(open) == 0 && !slices.ContainsFunc(report.Marks, grader.Mark.Lifted) {
			continue
		}
		grade, err := tx.Grade(ctx, report)
		if err != nil {
			return nil, err
		}
		m, err := tx.Measurements(ctx, report.ID)
		if err != nil {
			return nil, err
		}
		if f := grade.Foresee(m, settings, a.inEffectNow(open, report.Build)); f != nil && (soonest == nil || f.Sooner(soonest)) {
			soonest = f
		}
	}
	return soonest, nil
}
