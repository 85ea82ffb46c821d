package retention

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
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/qualityruns"
)

// Workflows drop old results.
type Workflows struct{ *app.Env }

// The bounds of how long results are kept. The least outlasts a job's last verdict on Home,
// and keeps a mistyped number from dropping recent results.
const (
	MinKeepDays = 30
	MaxKeepDays = 36500
)

const (
	// droppedAtOnce is how many results one transaction drops, unless a build has more.
	droppedAtOnce = 100
	// purgedAtOnce is how many rows one transaction deletes.
	purgedAtOnce = 1000
	// pause lets other writers in between two transactions of retention.
	pause = 10 * time.Millisecond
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

// A pass is one run of retention over every service.
type pass struct {
	env     *app.Env
	days    int
	now     time.Time
	dropped Dropped
}

// Retain drops the results that were received more than some days ago and that nothing needs any
// more. It may be stopped at any moment, and may run on several servers at once. It returns what
// it has dropped, also beside an error.
func (wf *Workflows) Retain(ctx context.Context, days int) (Dropped, error) {
	if days < MinKeepDays || days > MaxKeepDays {
		return Dropped{}, fmt.Errorf("results are kept for %d to %d days", MinKeepDays, MaxKeepDays)
	}
	r := pass{env: wf.Env, days: days, now: wf.Now()}
	services, err := app.View(ctx, wf.Env, app.Operator(), app.MayManage, func(tx *db.Tx) ([]db.Service, error) { return tx.Services(ctx) })
	for i := 0; i < len(services) && ctx.Err() == nil; i++ {
		err = errors.Join(err, r.dropResults(ctx, services[i].Name), r.dropProduction(ctx, services[i].Name))
	}
	return r.dropped, errors.Join(err, wf.purge(ctx, (*db.Tx).Purge))
}

// cutoffs are the moments before which a service's results and its production counts are old.
// Neither is within the reach of a report that started in the last day.
type cutoffs struct{ results, production time.Time }

func (r *pass) cutoffsOf(ctx context.Context, tx *db.Tx, name string) (db.Service, cutoffs, error) {
	service, err := tx.Service(ctx, name)
	if err != nil {
		return service, cutoffs{}, err
	}
	config, err := tx.Config(ctx, service.Config)
	settings := config.Settings()
	beyond := func(window int) time.Time { return r.now.AddDate(0, 0, -max(r.days, window+1)) }
	return service, cutoffs{beyond(settings.TrendWindowDays), beyond(settings.CoverageWindowDays)}, err
}

func (r *pass) dropResults(ctx context.Context, name string) error {
	p, err := r.plan(ctx, name)
	if err != nil {
		return err
	}
	return r.carryOut(ctx, p)
}

// plan does the long reading, without holding the writer.
func (r *pass) plan(ctx context.Context, name string) (*plan, error) {
	return app.View(ctx, r.env, app.Operator(), app.MayManage, func(tx *db.Tx) (*plan, error) {
		service, before, err := r.cutoffsOf(ctx, tx, name)
		if err != nil {
			return nil, err
		}
		return newPlan(ctx, tx, service, before.results)
	})
}

func (r *pass) carryOut(ctx context.Context, p *plan) (err error) {
	for groups := slices.DeleteFunc(p.groups, (*group).kept); err == nil && len(groups) > 0; {
		n := batchLength(groups)
		_, err = r.step(ctx, p.service.Name, func(tx *db.Tx) (Dropped, error) { return r.dropBatch(ctx, tx, p, groups[:n]) })
		groups = groups[n:]
	}
	return err
}

func (g *group) kept() bool { return g.reason != notKept }

func batchLength(groups []*group) (n int) {
	for results := 0; n < len(groups) && results < droppedAtOnce; n++ {
		results += len(groups[n].results)
	}
	return n
}

// step runs one transaction, with the audit line of what it drops.
func (r *pass) step(ctx context.Context, service string, drop func(*db.Tx) (Dropped, error)) (Dropped, error) {
	by := app.Actor{Name: "retention", Role: app.Admin}
	d, err := app.Update(ctx, r.env, by, app.MayManage, func(tx *db.Tx) (Dropped, error) {
		d, err := drop(tx)
		if err != nil || d == (Dropped{}) {
			return d, err
		}
		return d, r.env.Audit(ctx, tx, by, "retention.drop", service, fmt.Sprintf("%v, older than %d days", d, r.days))
	})
	if err == nil && d != (Dropped{}) {
		r.dropped.add(d)
		time.Sleep(pause)
	}
	return d, err
}

// dropBatch drops those of some groups that need not be kept once the service is locked.
func (r *pass) dropBatch(ctx context.Context, tx *db.Tx, p *plan, groups []*group) (d Dropped, err error) {
	if err := tx.HoldService(ctx, p.service.ID); err != nil {
		return d, err
	}
	var before cutoffs
	if p.service, before, err = r.cutoffsOf(ctx, tx, p.service.Name); err != nil || before.results.Before(p.cutoff) {
		return d, err // a wider trend window leaves the service to the next pass
	}
	if err := p.refresh(ctx, tx); err != nil {
		return d, err
	}
	for _, g := range groups {
		if g.kept() {
			continue
		}
		if err := r.closeIfFailing(ctx, tx, p.service, g.build); err != nil {
			return d, err
		}
		for _, result := range g.results {
			if err := r.drop(ctx, tx, result, &d); err != nil {
				return d, err
			}
		}
	}
	return d, nil
}

// closeIfFailing keeps a late result that passes from deciding alone where one that did not was dropped.
func (r *pass) closeIfFailing(ctx context.Context, tx *db.Tx, service db.Service, build string) error {
	if build == "" {
		return nil
	}
	// A leg that has been replaced can count again once another result comes, unless it is obsolete.
	members, err := builds.LoadMembers(ctx, tx, service, build)
	if err != nil || !slices.ContainsFunc(members.Entries, func(e release.Entry) bool { return e.Verdict != grader.Ready }) {
		return err
	}
	return tx.CloseBuild(ctx, service.ID, build, r.now)
}

func (r *pass) drop(ctx context.Context, tx *db.Tx, result *db.Result, d *Dropped) error {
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
		return removeFromRun(ctx, tx, result, d)
	}
	return nil
}

// removeFromRun drops a run with its last iteration, and until then replaces its final one if that is dropped.
func removeFromRun(ctx context.Context, tx *db.Tx, iteration *db.Result, d *Dropped) error {
	run, err := tx.Run(ctx, iteration.RunID)
	if err != nil || run.FinalID != iteration.ID && run.FinalID != "" {
		return err
	}
	if err := tx.DropRun(ctx, run.ID); !errors.Is(err, db.ErrConflict) {
		d.Runs++
		return err
	}
	return qualityruns.UpdateFinal(ctx, tx, &run)
}

func (r *pass) dropProduction(ctx context.Context, name string) error {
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

// PurgeLooseSets deletes the findings that were given up.
func (wf *Workflows) PurgeLooseSets(ctx context.Context) error {
	return wf.purge(ctx, (*db.Tx).PurgeLooseSets)
}

// purge deletes rows in steps until none is left, also those that a pass which was stopped has left.
func (wf *Workflows) purge(ctx context.Context, some func(*db.Tx, context.Context, int64) (int64, error)) (err error) {
	for n := int64(1); n > 0 && err == nil; {
		err = app.WriteStep(ctx, wf.Env, func(tx *db.Tx) (err error) {
			n, err = some(tx, ctx, purgedAtOnce)
			return err
		})
	}
	return err
}
