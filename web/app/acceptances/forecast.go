package acceptances

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/whatif"
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
)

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

func keyOf(config grader.ConfigRef, open []db.AcceptanceTerm) forecastKey {
	var terms []byte
	for _, term := range open {
		terms = append(append(terms, term.ID...), term.Until...)
	}
	return forecastKey{config: config, acceptances: sha256.Sum256(terms)}
}

// An Outlook is the part of a forecast that is read together with its build.
type Outlook struct {
	service db.Service
	build   *builds.Decided
	// doubtful has the places of the reports whose verdicts acceptances could change.
	doubtful []int
	key      forecastKey
}

// Outlook prepares the forecast of a build of the default branch. Until a job has reported on the build,
// its last graded report speaks for it.
func (wf *Workflows) Outlook(ctx context.Context, tx *db.Tx, service db.Service, build *builds.Decided) (o Outlook, err error) {
	if build.Decision.Pending() {
		if build, err = builds.Settled(ctx, tx, service, build); err != nil {
			return o, err
		}
	}
	o.service, o.build = service, build
	isLifted := func(at int) bool { return slices.ContainsFunc(build.Reports[at].Marks, grader.Mark.Lifted) }
	for i := range build.Reports {
		// What nothing blocks under these rules, with no help, has nothing to gain or lose.
		if r := &build.Reports[i]; r.GradeID != "" && (r.Verdict == grader.NotReady || r.Config != build.Config || isLifted(i)) {
			o.doubtful = append(o.doubtful, i)
		}
	}
	if len(o.doubtful) == 0 {
		return o, nil
	}
	open, err := tx.OpenTerms(ctx, service.ID, wf.Now())
	if len(open) == 0 {
		o.doubtful = slices.DeleteFunc(o.doubtful, func(at int) bool { return !isLifted(at) })
	}
	o.key = keyOf(build.Config, open)
	return o, err
}

// Forecast returns the soonest change that acceptances bring to the decision on a build, or nil. It must be
// called outside a transaction: it grades reports again, and takes a connection only to read each.
func (wf *Workflows) Forecast(ctx context.Context, o *Outlook) (soonest *whatif.Forecast, err error) {
	reports, forecasts := forecaster{wf: wf, service: o.service, key: o.key}, map[int]*whatif.Forecast{}
	for _, i := range o.doubtful {
		report := &o.build.Reports[i]
		f, err := reports.of(ctx, report)
		switch {
		case err != nil:
			return nil, err
		case f != nil:
			forecasts[i] = f
		case report.Verdict == grader.NotReady: // and so is the build, whatever the others do
			return nil, nil
		}
	}
	if len(forecasts) == 0 {
		return nil, nil
	}
	resent := o.build.Build
	resent.Readiness = slices.Clone(resent.Readiness)
	for i, f := range forecasts {
		resent.Readiness[i].Readiness.Verdict = f.Today
	}
	now, today := o.build.Decision.Verdict, resent.Decide().Verdict
	for _, i := range slices.Sorted(maps.Keys(forecasts)) {
		// A report speaks for the build only where both are, and both would be, the same.
		f := forecasts[i]
		if o.build.Reports[i].Verdict == now && f.Today == today && (soonest == nil || f.Sooner(soonest)) {
			soonest = f
		}
	}
	return soonest, nil
}

// A forecaster makes the forecasts of one service's reports, and reads its rules once if any is not cached.
type forecaster struct {
	wf       *Workflows
	service  db.Service
	key      forecastKey
	settings *grader.Settings
	open     []grader.Acceptance
	inEffect memo[string, []grader.Acceptance] // by build
}

func (f *forecaster) of(ctx context.Context, report *db.Report) (*whatif.Forecast, error) {
	f.key.gradeID = report.GradeID
	if forecast, known := f.wf.forecasts.Get(f.key); known {
		return forecast, nil
	}
	var m *grader.Measurements
	var grade *grader.Assessment
	// Whoever has the Outlook may read the service.
	err := app.Read(ctx, f.wf.Env, func(tx *db.Tx) (err error) {
		if err := f.loadRules(ctx, tx); err != nil {
			return err
		}
		if m, err = tx.Measurements(ctx, report.ID); err == nil {
			grade, err = tx.Grade(ctx, report)
		}
		return err
	})
	if errors.Is(err, db.ErrNotFound) { // retention has dropped it since
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	inEffect, _ := f.inEffect.get(report.BuildName(), func() ([]grader.Acceptance, error) { return f.wf.inEffectNow(f.open, report.BuildName()), nil })
	forecast := whatif.NewForecast(grade, m, *f.settings, inEffect)
	f.key.gradeID = report.GradeID
	f.wf.forecasts.Add(f.key, forecast)
	return forecast, nil
}

// loadRules makes the key anew, since the rules may have changed after the Outlook was read.
func (f *forecaster) loadRules(ctx context.Context, tx *db.Tx) error {
	if f.settings != nil {
		return nil
	}
	now := f.wf.Now()
	config, errConfig := tx.Config(ctx, f.service.Config)
	terms, errTerms := tx.OpenTerms(ctx, f.service.ID, now)
	open, errOpen := tx.OpenAcceptances(ctx, f.service.ID, now)
	if err := cmp.Or(errConfig, errTerms, errOpen); err != nil {
		return err
	}
	f.key, f.settings, f.open, f.inEffect = keyOf(config.ConfigRef, terms), new(config.Settings()), open, memo[string, []grader.Acceptance]{}
	return nil
}
