package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/wording"
)

// The bounds of how long results are kept. The least is more than jobMemory, and more than a slip of the finger.
const (
	MinKeepDays = 30
	MaxKeepDays = 36500
)

const (
	// droppedAtOnce is how many results one transaction drops, unless a build has more.
	droppedAtOnce = 100
	// purgedAtOnce is how many rows one transaction deletes.
	purgedAtOnce = 1000
	// breather lets other writers in between two transactions of retention.
	breather = 10 * time.Millisecond
)

// Dropped counts what retention has dropped.
type Dropped struct {
	Reports, Iterations, Runs, Rollouts, ProductionLogs int64
}

func (d *Dropped) add(more Dropped) {
	*d = Dropped{
		d.Reports + more.Reports, d.Iterations + more.Iterations, d.Runs + more.Runs, d.Rollouts + more.Rollouts, d.ProductionLogs + more.ProductionLogs,
	}
}

func (d Dropped) String() string {
	var words []string
	nouns := []string{"report", "Quality iteration", "Quality run", "Rollout result", "daily production count"}
	for i, n := range []int64{d.Reports, d.Iterations, d.Runs, d.Rollouts, d.ProductionLogs} {
		if n > 0 {
			words = append(words, wording.Plural(n, nouns[i]))
		}
	}
	return cmp.Or(wording.List(words), "nothing")
}

// A retention is one pass over every service.
type retention struct {
	app     *App
	days    int
	now     time.Time
	dropped Dropped
}

// Retain drops the results that were received more than some days ago and that nothing needs any
// more. It may be stopped at any moment, and may run on several servers at once. It returns what
// it has dropped, also beside an error.
func (a *App) Retain(ctx context.Context, days int) (Dropped, error) {
	if days < MinKeepDays || days > MaxKeepDays {
		return Dropped{}, fmt.Errorf("results are kept for %d to %d days", MinKeepDays, MaxKeepDays)
	}
	r := retention{app: a, days: days, now: a.Now()}
	services, err := a.Services(ctx, Operator())
	for i := 0; i < len(services) && ctx.Err() == nil; i++ {
		err = errors.Join(err, r.dropResults(ctx, services[i].Name), r.dropProduction(ctx, services[i].Name))
	}
	return r.dropped, errors.Join(err, r.purge(ctx))
}

// cutoffs are the moments before which a service's results and its production counts are old.
// Neither is within the reach of a report that started in the last day.
type cutoffs struct{ results, production time.Time }

func (r *retention) cutoffsOf(ctx context.Context, tx *db.Tx, name string) (db.Service, cutoffs, error) {
	service, err := tx.Service(ctx, name)
	if err != nil {
		return service, cutoffs{}, err
	}
	config, err := tx.Config(ctx, service.Config)
	settings := config.Settings()
	beyond := func(window int) time.Time { return r.now.AddDate(0, 0, -max(r.days, window+1)) }
	return service, cutoffs{beyond(settings.TrendWindowDays), beyond(settings.CoverageWindowDays)}, err
}

func (r *retention) dropResults(ctx context.Context, name string) error {
	s, err := r.survey(ctx, name)
	if err != nil {
		return err
	}
	return r.dropUnheld(ctx, s)
}

// survey does the long reading, without holding the writer.
func (r *retention) survey(ctx context.Context, name string) (*survey, error) {
	return view(ctx, r.app, Operator(), MayManage, func(tx *db.Tx) (*survey, error) {
		service, before, err := r.cutoffsOf(ctx, tx, name)
		if err != nil {
			return nil, err
		}
		return r.app.newSurvey(ctx, tx, service, before.results)
	})
}

func (r *retention) dropUnheld(ctx context.Context, s *survey) (err error) {
	for units := slices.DeleteFunc(s.units, (*unit).held); err == nil && len(units) > 0; {
		n := batchLength(units)
		_, err = r.step(ctx, s.service.Name, func(tx *db.Tx) (Dropped, error) { return r.dropBatch(ctx, tx, s, units[:n]) })
		units = units[n:]
	}
	return err
}

func (u *unit) held() bool { return u.hold != unheld }

func batchLength(units []*unit) (n int) {
	for results := 0; n < len(units) && results < droppedAtOnce; n++ {
		results += len(units[n].results)
	}
	return n
}

// step runs one transaction, with the audit line of what it drops.
func (r *retention) step(ctx context.Context, service string, drop func(*db.Tx) (Dropped, error)) (Dropped, error) {
	by := Actor{Name: "retention", Role: Admin}
	d, err := update(ctx, r.app, by, MayManage, func(tx *db.Tx) (Dropped, error) {
		d, err := drop(tx)
		if err != nil || d == (Dropped{}) {
			return d, err
		}
		return d, r.app.audit(ctx, tx, by, "retention.drop", service, fmt.Sprintf("%v, older than %d days", d, r.days))
	})
	if err == nil && d != (Dropped{}) {
		r.dropped.add(d)
		time.Sleep(breather)
	}
	return d, err
}

// dropBatch drops those of some units that are still not spared once the service is locked.
func (r *retention) dropBatch(ctx context.Context, tx *db.Tx, s *survey, units []*unit) (d Dropped, err error) {
	if err := tx.HoldService(ctx, s.service.ID); err != nil {
		return d, err
	}
	var before cutoffs
	if s.service, before, err = r.cutoffsOf(ctx, tx, s.service.Name); err != nil || before.results.Before(s.cutoff) {
		return d, err // a wider trend window leaves the service to the next pass
	}
	if err := s.catchUp(ctx, tx); err != nil {
		return d, err
	}
	for _, u := range units {
		if u.held() {
			continue
		}
		if err := r.closeIfFailing(ctx, tx, s.service, u.build); err != nil {
			return d, err
		}
		for _, result := range u.results {
			if err := r.drop(ctx, tx, result, &d); err != nil {
				return d, err
			}
		}
	}
	return d, nil
}

// closeIfFailing keeps a late result that passes from standing alone where one that did not was dropped.
func (r *retention) closeIfFailing(ctx context.Context, tx *db.Tx, service db.Service, build string) error {
	if build == "" {
		return nil
	}
	b := release.Build{Build: build}
	if err := loadResults(ctx, tx, service.ID, &b, briefReport); err != nil {
		return err
	}
	// A leg of a matrix that has been replaced can count again once another result comes.
	verdicts, err := tx.MatrixVerdicts(ctx, service.ID, build)
	for _, result := range b.Decide().Results {
		verdicts = append(verdicts, result.Counts)
	}
	if err != nil || !slices.ContainsFunc(verdicts, func(v grader.Verdict) bool { return v != grader.Ready }) {
		return err
	}
	return tx.CloseBuild(ctx, service.ID, build, r.now)
}

// refuseClosed is for a new result. The caller holds the service's lock.
func refuseClosed(ctx context.Context, tx *db.Tx, serviceID, build string) error {
	closed, err := tx.BuildClosed(ctx, serviceID, build)
	if closed.IsZero() {
		return err
	}
	return refuse(ErrConflict, "Retention dropped the build %q on %s, when not all of its results passed. Send this one under a new build.",
		build, closed.Format(time.DateOnly))
}

func (r *retention) drop(ctx context.Context, tx *db.Tx, result *db.Result, d *Dropped) error {
	if err := tx.Drop(ctx, result, r.now); errors.Is(err, db.ErrNotFound) { // another server was first
		return nil
	} else if err != nil {
		return err
	}
	switch result.Scorecard {
	case release.Readiness:
		d.Reports++
	case release.Rollout:
		d.Rollouts++
	case release.Quality:
		d.Iterations++
		return leaveRun(ctx, tx, result, d)
	}
	return nil
}

// leaveRun drops a run with its last iteration, and until then keeps it standing at one that it has.
func leaveRun(ctx context.Context, tx *db.Tx, iteration *db.Result, d *Dropped) error {
	run, err := tx.Run(ctx, iteration.RunID)
	if err != nil || run.FinalID != iteration.ID && run.FinalID != "" {
		return err
	}
	if err := tx.DropRun(ctx, run.ID); !errors.Is(err, db.ErrConflict) {
		d.Runs++
		return err
	}
	return settle(ctx, tx, &run)
}

func (r *retention) dropProduction(ctx context.Context, name string) error {
	for {
		d, err := r.step(ctx, name, func(tx *db.Tx) (d Dropped, err error) {
			service, before, err := r.cutoffsOf(ctx, tx, name)
			if err == nil {
				d.ProductionLogs, err = tx.DropProduction(ctx, service.ID, before.production, droppedAtOnce)
			}
			return d, err
		})
		if err != nil || d.ProductionLogs < droppedAtOnce {
			return err
		}
	}
}

// purge deletes the rows of what this pass, or one that was stopped, has dropped.
func (r *retention) purge(ctx context.Context) error {
	for {
		n, err := update(ctx, r.app, Operator(), MayManage, func(tx *db.Tx) (int64, error) { return tx.Purge(ctx, purgedAtOnce) })
		if err != nil || n == 0 {
			return err
		}
		time.Sleep(breather)
	}
}

// droppedAmong returns which of some reports are no longer there, so that no page links to them.
func droppedAmong(ctx context.Context, tx *db.Tx, ids ...string) (dropped []string, err error) {
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if _, err := tx.Report(ctx, id); errors.Is(err, ErrNotFound) {
			dropped = append(dropped, id)
		} else if err != nil {
			return nil, err
		}
	}
	return dropped, nil
}
