package rollouts

import (
	"cmp"
	"context"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
	"shipgrade/grader/rollout"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

// Workflows store and read rollout results.
type Workflows struct {
	*app.Env
	app.Withdrawer[*rollout.Record]
}

// New returns the workflows.
func New(env *app.Env) *Workflows {
	return &Workflows{env, app.NewWithdrawer(env, "rollout", withdrawable)}
}

func checkSubmit(in *wire.RolloutInput, retry app.Retry) error {
	if problems := append(app.CheckBuildLabels(in.Labels), fields.Check(retry)...); len(problems) > 0 {
		return problems
	}
	if in.Scenarios == nil && in.Gate == nil && in.Sources == nil {
		return fields.Invalid("scenarios", "are required unless there is a benchmark")
	}
	return in.Normalize()
}

// Submit grades evidence with its service's config and stores it, creating the service if need be.
func (wf *Workflows) Submit(ctx context.Context, by app.Actor, in *wire.RolloutInput, retry app.Retry) (*rollout.Record, error) {
	if err := by.Need(app.MaySubmit); err != nil {
		return nil, err
	}
	if err := checkSubmit(in, retry); err != nil {
		return nil, err
	}
	return app.Update(ctx, wf.Env, by, app.MaySubmit, func(tx *db.Tx) (*rollout.Record, error) {
		id, repeated, err := retry.Claim(ctx, tx, by, "rollout")
		if err != nil {
			return nil, err
		}
		if repeated {
			return findRollout(ctx, tx, by, id)
		}
		return wf.storeRollout(ctx, tx, by, id, in)
	})
}

func (wf *Workflows) storeRollout(ctx context.Context, tx *db.Tx, by app.Actor, id string, in *wire.RolloutInput) (*rollout.Record, error) {
	service, config, now, err := wf.BeginResult(ctx, tx, by, &in.Labels, grader.Target{})
	if err != nil {
		return nil, err
	}
	r := rollout.NewRecord(rollout.SettingsOf(config.Rollout), in.Evidence)
	r.Header = rollout.Header{ID: id, Labels: in.Labels, CreatedAt: now, SubmittedBy: by.Name, Config: config.ConfigRef}
	r.Service = service.Name
	if err := tx.CreateRollout(ctx, service.ID, by.ID, r); err != nil {
		return nil, err
	}
	entry := release.Entry{Scorecard: release.Rollout, ID: id, Labels: in.Labels, CreatedAt: now, Verdict: r.Scorecard.Verdict.Readiness()}
	return r, wf.Builds.Added(ctx, tx, service, entry)
}

// findRollout lets a submitter see only the results that it sent.
func findRollout(ctx context.Context, tx *db.Tx, by app.Actor, id string) (*rollout.Record, error) {
	r, err := tx.Rollout(ctx, id)
	if err == nil && r.SubmitterID != by.ID {
		err = by.Need(app.MayRead)
	}
	if err != nil {
		return nil, app.Explain(err, app.ErrNotFound, "There is no rollout result with that id.")
	}
	return &r.Record, nil
}

// Get returns a result whole.
func (wf *Workflows) Get(ctx context.Context, by app.Actor, id string) (*rollout.Record, error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (*rollout.Record, error) { return findRollout(ctx, tx, by, id) })
}

// Query filters the list of rollout results.
type Query struct {
	Service string          `json:"service" validate:"text"`
	Build   string          `json:"build" validate:"text"`
	Lane    string          `json:"lane" validate:"text"`
	Verdict rollout.Verdict `json:"verdict" validate:"omitempty,oneof=GO NO-GO INCONCLUSIVE"`
	After   string          `json:"after" validate:"text"`
	Limit   int             `json:"limit" validate:"gte=0,lte=200"`
}

// List is a page of results. Its lanes count those of every page that are not withdrawn.
type List struct {
	app.Page[rollout.Brief]
	Lanes []rollout.LaneCount
}

// List returns results, newest first, from their summary columns alone.
func (wf *Workflows) List(ctx context.Context, by app.Actor, q Query) (List, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (list List, err error) {
		after, err := app.ParseCursor(q.After)
		if err := cmp.Or(fields.Check(q).Err(), err); err != nil {
			return list, err
		}
		serviceID, unknown, err := app.FilteredService(ctx, tx, q.Service)
		if unknown || err != nil {
			return list, err
		}
		filter := db.RolloutFilter{ServiceID: serviceID, Build: q.Build, Lane: q.Lane, Verdict: q.Verdict}
		if list.Lanes, err = tx.RolloutLanes(ctx, filter, app.PageSize); err != nil {
			return list, err
		}
		filter.Withdrawn, filter.After = true, after
		size := cmp.Or(q.Limit, app.PageSize)
		rows, err := tx.Rollouts(ctx, filter, size+1)
		list.Page = app.PageOf(rows, size, func(b *rollout.Brief) string { return db.RolloutCursor(b).String() })
		return list, err
	})
}

func withdrawable(ctx context.Context, tx *db.Tx, by app.Actor, id string) (found app.Withdrawable[*rollout.Record], err error) {
	r, err := findRollout(ctx, tx, by, id)
	if err != nil {
		return found, err
	}
	found.Service, found.Withdrawn = r.Service, r.IsWithdrawn()
	found.Set = func(w grader.Withdrawal) (*rollout.Record, error) {
		r.Withdrawn = w
		return r, tx.SetRolloutWithdrawal(ctx, id, w)
	}
	return found, nil
}
