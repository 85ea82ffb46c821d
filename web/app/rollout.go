package app

import (
	"cmp"
	"context"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/rollout"
)

// RolloutInput is a new rollout result, with its frames compared already.
type RolloutInput struct {
	grader.Labels
	rollout.Evidence `validate:"-"`
}

func (in *RolloutInput) check(retry Retry) error {
	if problems := append(checkBuild(in.Labels), fields.Check(retry)...); len(problems) > 0 {
		return problems
	}
	if in.Scenarios == nil && in.Gate == nil && in.Sources == nil {
		return fields.Invalid("scenarios", "are required unless there is a benchmark")
	}
	return in.Normalize()
}

// SubmitRollout grades evidence with its service's config and stores it, creating the service if need be.
func (a *App) SubmitRollout(ctx context.Context, by Actor, in *RolloutInput, retry Retry) (*rollout.Record, error) {
	if err := by.Need(MaySubmit); err != nil {
		return nil, err
	}
	if err := in.check(retry); err != nil {
		return nil, err
	}
	return update(ctx, a, by, MaySubmit, func(tx *db.Tx) (*rollout.Record, error) {
		id, repeated, err := retry.claim(ctx, tx, by, "rollout")
		if err != nil {
			return nil, err
		}
		if repeated {
			return findRollout(ctx, tx, by, id)
		}
		return a.storeRollout(ctx, tx, by, id, in)
	})
}

func (a *App) storeRollout(ctx context.Context, tx *db.Tx, by Actor, id string, in *RolloutInput) (*rollout.Record, error) {
	service, config, now, err := a.admit(ctx, tx, by, &in.Labels)
	if err != nil {
		return nil, err
	}
	r := rollout.NewRecord(rollout.SettingsOf(config.Rollout), in.Evidence)
	r.Header = rollout.Header{ID: id, Labels: in.Labels, CreatedAt: now, SubmittedBy: by.Name, Config: config.ConfigRef}
	r.Service = service.Name
	return r, tx.CreateRollout(ctx, service.ID, by.ID, r)
}

// findRollout lets a submitter see only the results that it sent.
func findRollout(ctx context.Context, tx *db.Tx, by Actor, id string) (*rollout.Record, error) {
	r, err := tx.Rollout(ctx, id)
	if err == nil && r.SubmitterID != by.ID {
		err = by.Need(MayRead)
	}
	if err != nil {
		return nil, reword(err, ErrNotFound, "There is no rollout result with that id.")
	}
	return &r.Record, nil
}

// Rollout returns a result whole.
func (a *App) Rollout(ctx context.Context, by Actor, id string) (*rollout.Record, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (*rollout.Record, error) { return findRollout(ctx, tx, by, id) })
}

// RolloutQuery filters the list of rollout results.
type RolloutQuery struct {
	Service string          `json:"service" validate:"text"`
	Build   string          `json:"build" validate:"text"`
	Lane    string          `json:"lane" validate:"text"`
	Verdict rollout.Verdict `json:"verdict" validate:"omitempty,oneof=GO NO-GO INCONCLUSIVE"`
	After   string          `json:"after" validate:"text"`
	Limit   int             `json:"limit" validate:"gte=0,lte=200"`
}

// RolloutList is a page of results. Its lanes count those of every page that are not withdrawn.
type RolloutList struct {
	Page[rollout.Brief]
	Lanes []rollout.LaneCount
}

// Rollouts lists results, newest first, from their summary columns alone.
func (a *App) Rollouts(ctx context.Context, by Actor, q RolloutQuery) (RolloutList, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (list RolloutList, err error) {
		after, err := parseCursor(q.After)
		if err := cmp.Or(fields.Check(q).Err(), err); err != nil {
			return list, err
		}
		serviceID, unknown, err := filteredService(ctx, tx, q.Service)
		if unknown || err != nil {
			return list, err
		}
		filter := db.RolloutFilter{ServiceID: serviceID, Build: q.Build, Lane: q.Lane, Verdict: q.Verdict}
		if list.Lanes, err = tx.RolloutLanes(ctx, filter, defaultPageSize); err != nil {
			return list, err
		}
		filter.Withdrawn, filter.After = true, after
		size := cmp.Or(q.Limit, defaultPageSize)
		rows, err := tx.Rollouts(ctx, filter, size+1)
		list.Page = pageOf(rows, size, func(b *rollout.Brief) string { return db.RolloutCursor(b).String() })
		return list, err
	})
}
