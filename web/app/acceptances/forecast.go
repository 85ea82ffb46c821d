package acceptances

import (
	"context"
	"crypto/sha256"
	"maps"
	"math"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/whatif"
	"shipgrade/web/app/builds"
)

// currentRules returns what a service's next report would be graded with.
func (wf *Workflows) currentRules(ctx context.Context, tx *db.Tx, service db.Service) (grader.Settings, []grader.Acceptance, error) {
	config, err := tx.Config(ctx, service.Config)
	if err != nil {
		return grader.Settings{}, nil, err
	}
	open, err := tx.OpenAcceptances(ctx, service.ID, wf.Now())
	return config.Settings(), open, err
}

// inEffectNow allows for a service's own clock, which may run a few milliseconds ahead.
func (wf *Workflows) inEffectNow(open []grader.Acceptance, build string) []grader.Acceptance {
	now := wf.Now()
	if len(open) > 0 && open[len(open)-1].CreatedAt.After(now) {
		now = open[len(open)-1].CreatedAt
	}
	return grader.InEffect(open, build, now)
}

// cachedForecasts is how many forecasts are cached: a few for each service of a large server. With 20
// services of 500 findings each, Home takes 36 ms without the cache and 2 ms with it.
const cachedForecasts = 4096

// A forecastKey names all that a forecast depends on, so a cached one is never out of date.
type forecastKey struct {
	gradeID     string
	config      grader.ConfigRef
	acceptances [sha256.Size]byte // a hash of the id and end date of each in effect
}

// Forecast returns the soonest change that acceptances bring to the decision on a build of the default
// branch, or nil. Until a job has reported on the build, its last graded report speaks for it.
func (wf *Workflows) Forecast(ctx context.Context, tx *db.Tx, service db.Service, build *builds.Decided) (soonest *whatif.Forecast, err error) {
	if build.Decision.Pending() {
		if build, err = builds.Settled(ctx, tx, service, build); err != nil {
			return nil, err
		}
	}
	forecasts, err := wf.reportForecasts(ctx, tx, service, build.Reports)
	if len(forecasts) == 0 {
		return nil, err
	}
	resent := build.Build
	resent.Readiness = slices.Clone(resent.Readiness)
	for i, f := range forecasts {
		resent.Readiness[i].Readiness.Verdict = f.Today
	}
	now, today := build.Decision.Verdict, resent.Decide().Verdict
	for _, i := range slices.Sorted(maps.Keys(forecasts)) {
		// A report speaks for the build only where both are, and both would be, the same.
		f := forecasts[i]
		if build.Reports[i].Verdict == now && f.Today == today && (soonest == nil || f.Sooner(soonest)) {
			soonest = f
		}
	}
	return soonest, err
}

// reportForecasts returns, by their place, the forecasts of the reports that have one.
func (wf *Workflows) reportForecasts(ctx context.Context, tx *db.Tx, service db.Service, reports []db.Report) (map[int]*whatif.Forecast, error) {
	config, err := tx.Config(ctx, service.Config)
	if err != nil {
		return nil, err
	}
	live, err := tx.Acceptances(ctx, db.AcceptanceFilter{ServiceID: service.ID, LiveAt: wf.Now()}, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	var terms []byte
	for i := range live {
		terms = append(terms, live[i].ID+live[i].Until...)
	}
	key := forecastKey{config: config.ConfigRef, acceptances: sha256.Sum256(terms)}
	forecasts := map[int]*whatif.Forecast{}
	for i := range reports {
		report := &reports[i]
		if report.GradeID == "" || len(live) == 0 && !slices.ContainsFunc(report.Marks, grader.Mark.Lifted) {
			continue
		}
		key.gradeID = report.GradeID
		f, known := wf.forecasts.Get(key)
		if !known {
			if f, err = wf.computeForecast(ctx, tx, service, report); err != nil {
				return nil, err
			}
			wf.forecasts.Add(key, f)
		}
		if f != nil {
			forecasts[i] = f
		}
	}
	return forecasts, nil
}

// computeForecast reads every finding of the report, which is too much to do on each visit to Home.
func (wf *Workflows) computeForecast(ctx context.Context, tx *db.Tx, service db.Service, report *db.Report) (*whatif.Forecast, error) {
	settings, open, err := wf.currentRules(ctx, tx, service)
	if err != nil {
		return nil, err
	}
	grade, err := tx.Grade(ctx, report)
	if err != nil {
		return nil, err
	}
	m, err := tx.Measurements(ctx, report.ID)
	if err != nil {
		return nil, err
	}
	return whatif.NewForecast(grade, m, settings, wf.inEffectNow(open, report.Build)), nil
}
