package app

import (
	"cmp"
	"context"
	"strings"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
)

// WithdrawInput says why a result is withdrawn.
type WithdrawInput struct {
	Reason string `json:"reason" validate:"filled,max=500,line"`
}

// Withdraw takes a mistaken report out of Home, the trend, previews and later comparisons.
func (a *App) Withdraw(ctx context.Context, by Actor, id string, in WithdrawInput) (*report.Report, error) {
	w, err := a.withdrawal(by, in)
	if err != nil {
		return nil, err
	}
	return a.setWithdrawal(ctx, by, id, w)
}

// Restore undoes Withdraw.
func (a *App) Restore(ctx context.Context, by Actor, id string) (*report.Report, error) {
	return a.setWithdrawal(ctx, by, id, grader.Withdrawal{})
}

func (a *App) setWithdrawal(ctx context.Context, by Actor, id string, w grader.Withdrawal) (*report.Report, error) {
	return update(ctx, a, by, MayManage, func(tx *db.Tx) (*report.Report, error) {
		g, err := a.lockReport(ctx, tx, by, id)
		if err != nil {
			return nil, err
		}
		if err := a.noteWithdrawal(ctx, tx, by, withdrawable{"report", id, g.report.Service, g.report.IsWithdrawn()}, w); err != nil {
			return nil, err
		}
		if err := tx.SetWithdrawal(ctx, id, w); err != nil {
			return nil, err
		}
		if g.onDefaultBranch() {
			if err := a.announceVerdict(ctx, tx, g.service, byAdmin); err != nil {
				return nil, err
			}
		}
		g.report.Withdrawn = w
		return lightReport(ctx, tx, &g.report)
	})
}

// WithdrawIteration takes a mistaken iteration out of its run, previews and releases.
func (a *App) WithdrawIteration(ctx context.Context, by Actor, id string, in WithdrawInput) (*quality.Result, error) {
	w, err := a.withdrawal(by, in)
	if err != nil {
		return nil, err
	}
	return a.setIterationWithdrawal(ctx, by, id, w)
}

// RestoreIteration undoes WithdrawIteration.
func (a *App) RestoreIteration(ctx context.Context, by Actor, id string) (*quality.Result, error) {
	return a.setIterationWithdrawal(ctx, by, id, grader.Withdrawal{})
}

func (a *App) setIterationWithdrawal(ctx context.Context, by Actor, id string, w grader.Withdrawal) (*quality.Result, error) {
	return update(ctx, a, by, MayManage, func(tx *db.Tx) (*quality.Result, error) {
		row, err := findIteration(ctx, tx, by, id)
		if err != nil {
			return nil, err
		}
		run, _, err := a.lockRun(ctx, tx, row.Run.ID)
		if err != nil {
			return nil, err
		}
		if err := a.noteWithdrawal(ctx, tx, by, withdrawable{"iteration", id, row.Service, row.IsWithdrawn()}, w); err != nil {
			return nil, err
		}
		if err := tx.SetIterationWithdrawal(ctx, id, w); err != nil {
			return nil, err
		}
		if err := settle(ctx, tx, &run); err != nil {
			return nil, err
		}
		return iterationResult(ctx, tx, by, id)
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

// withdrawal checks a request to withdraw a result of any kind.
func (a *App) withdrawal(by Actor, in WithdrawInput) (grader.Withdrawal, error) {
	return grader.Withdrawal{At: a.Now(), By: by.Name, Reason: strings.TrimSpace(in.Reason)}, cmp.Or(by.Need(MayManage), fields.Check(in).Err())
}

// A withdrawable is a stored result of any kind, as it stands.
type withdrawable struct {
	kind, id, service string
	withdrawn         bool
}

// noteWithdrawal audits a withdrawal, or with the zero Withdrawal a restoring, and refuses one that changes nothing.
func (a *App) noteWithdrawal(ctx context.Context, tx *db.Tx, by Actor, r withdrawable, w grader.Withdrawal) error {
	action := ".withdraw"
	switch {
	case r.withdrawn && !w.At.IsZero():
		return refuse(ErrConflict, "The %s is withdrawn already.", r.kind)
	case !r.withdrawn && w.At.IsZero():
		return refuse(ErrConflict, "The %s is not withdrawn.", r.kind)
	case r.withdrawn:
		action = ".restore"
	}
	subject := strings.ToUpper(r.kind[:1]) + r.kind[1:] + " " + r.id
	return a.audit(ctx, tx, by, r.kind+action, r.service, strings.TrimSuffix(subject+": "+w.Reason, ": "))
}
