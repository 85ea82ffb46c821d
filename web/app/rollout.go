package app

import (
	"cmp"
	"context"
	"errors"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/collect"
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

// checkBuild checks the labels of a result that counts only towards its build.
func checkBuild(labels grader.Labels) fields.Errors {
	problems := fields.Check(labels)
	if labels.Build == "" {
		problems.Add("build", "is required")
	}
	return problems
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
	service, config, now, err := a.admit(ctx, tx, &in.Labels)
	if err != nil {
		return nil, err
	}
	r := rollout.NewRecord(rollout.SettingsOf(config.Rollout), in.Evidence)
	r.Header = rollout.Header{ID: id, Labels: in.Labels, CreatedAt: now, SubmittedBy: by.Name, Config: config.ConfigRef}
	r.Service = service.Name
	return r, tx.CreateRollout(ctx, service.ID, by.ID, r)
}

// RolloutUpload is a rollout result as files that a person sent.
type RolloutUpload struct {
	grader.Labels

	Evidence, Baseline, Candidate, BenchBefore, BenchAfter []collect.Input `json:"-"`
}

func (in *RolloutUpload) request() (*collect.RolloutRequest, error) {
	problems, req := checkBuild(in.Labels), &collect.RolloutRequest{Documents: in.Evidence}
	switch {
	case len(in.Evidence)+len(in.Baseline)+len(in.Candidate)+len(in.BenchBefore)+len(in.BenchAfter) == 0:
		problems.Add("files", "choose Rollout JSON, both sides' files, or both sides' benchmarks")
	case len(in.Baseline) == 0 && len(in.Candidate) > 0:
		problems.Add("baseline", "is required beside the candidate")
	case len(in.Candidate) == 0 && len(in.Baseline) > 0:
		problems.Add("candidate", "is required beside the baseline")
	case len(in.Baseline) > 0:
		req.Loose = collect.LooseFiles{Baseline: in.Baseline, Candidate: in.Candidate}
	}
	if len(in.BenchBefore) == 1 && len(in.BenchAfter) == 1 {
		req.Benchmarks = &collect.Pair{Baseline: in.BenchBefore[0], Candidate: in.BenchAfter[0]}
	} else if len(in.BenchBefore)+len(in.BenchAfter) > 0 {
		problems.Add("bench_after", "must be one file, beside one of the benchmarks before")
	}
	return req, problems.Err()
}

// UploadRollout compares frames from files, as a runner would, and submits the result.
func (a *App) UploadRollout(ctx context.Context, by Actor, in *RolloutUpload) (*rollout.Record, error) {
	req, err := in.request()
	if err := cmp.Or(by.Need(MaySubmit), err); err != nil {
		return nil, err
	}
	rules, err := a.Rules(ctx, by, in.Service)
	if err != nil {
		return nil, err
	}
	req.Config = rules.Config.Collection
	evidence, err := collect.Rollout(ctx, req)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fields.Invalid("files", err.Error()))
	}
	return a.SubmitRollout(ctx, by, &RolloutInput{Labels: in.Labels, Evidence: evidence}, Retry{})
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
		filter := db.RolloutFilter{Build: q.Build, Lane: q.Lane, Verdict: q.Verdict}
		if q.Service != "" {
			service, err := tx.Service(ctx, q.Service)
			if errors.Is(err, db.ErrNotFound) {
				return list, nil
			} else if err != nil {
				return list, err
			}
			filter.ServiceID = service.ID
		}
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

// PreviewRollouts grades the config's recent rollout results under a draft, newest first. It writes nothing.
func (a *App) PreviewRollouts(ctx context.Context, by Actor, name string, draft *grader.Config, q PreviewQuery) ([]rollout.PreviewRow, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) ([]rollout.PreviewRow, error) {
		if err := checkPreview(ctx, tx, name, draft, q); err != nil {
			return nil, err
		}
		recent, err := tx.RolloutsUnder(ctx, name, cmp.Or(q.Limit, DefaultPreview))
		if err != nil {
			return nil, err
		}
		rows := make([]rollout.PreviewRow, len(recent))
		for i := range recent {
			r, err := tx.Rollout(ctx, recent[i].ID)
			if err != nil {
				return nil, err
			}
			rows[i] = r.Preview(rollout.SettingsOf(draft.Rollout))
		}
		return rows, nil
	})
}

// WithdrawRollout takes a mistaken result out of its build's release decision, lane counts and previews.
func (a *App) WithdrawRollout(ctx context.Context, by Actor, id string, in WithdrawInput) (*rollout.Record, error) {
	w, err := a.withdrawal(by, in)
	if err != nil {
		return nil, err
	}
	return a.setRolloutWithdrawal(ctx, by, id, w)
}

// RestoreRollout undoes WithdrawRollout.
func (a *App) RestoreRollout(ctx context.Context, by Actor, id string) (*rollout.Record, error) {
	return a.setRolloutWithdrawal(ctx, by, id, grader.Withdrawal{})
}

func (a *App) setRolloutWithdrawal(ctx context.Context, by Actor, id string, w grader.Withdrawal) (*rollout.Record, error) {
	return update(ctx, a, by, MayManage, func(tx *db.Tx) (*rollout.Record, error) {
		r, err := findRollout(ctx, tx, by, id)
		if err != nil {
			return nil, err
		}
		if err := a.noteWithdrawal(ctx, tx, by, withdrawable{"rollout", id, r.Service, r.IsWithdrawn()}, w); err != nil {
			return nil, err
		}
		r.Withdrawn = w
		return r, tx.SetRolloutWithdrawal(ctx, id, w)
	})
}
