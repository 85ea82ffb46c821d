package app

import (
	"cmp"
	"context"
	"strings"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// WithdrawInput says why a report is withdrawn.
type WithdrawInput struct {
	Reason string `json:"reason" validate:"filled,max=500,line"`
}

// Withdraw takes a mistaken report out of Home, the trend, previews and later comparisons.
func (a *App) Withdraw(ctx context.Context, by Actor, id string, in WithdrawInput) (*grader.Report, error) {
	if err := cmp.Or(by.Need(MayManage), fields.Check(in).Err()); err != nil {
		return nil, err
	}
	return a.setWithdrawal(ctx, by, id, "report.withdraw", grader.Withdrawal{At: a.Now(), By: by.Name, Reason: strings.TrimSpace(in.Reason)})
}

// Restore undoes Withdraw.
func (a *App) Restore(ctx context.Context, by Actor, id string) (*grader.Report, error) {
	return a.setWithdrawal(ctx, by, id, "report.restore", grader.Withdrawal{})
}

func (a *App) setWithdrawal(ctx context.Context, by Actor, id, action string, w grader.Withdrawal) (*grader.Report, error) {
	return update(ctx, a, by, MayManage, func(tx *db.Tx) (*grader.Report, error) {
		g, err := a.lockReport(ctx, tx, by, id)
		switch {
		case err != nil:
			return nil, err
		case g.report.IsWithdrawn() && !w.At.IsZero():
			return nil, refuse(ErrConflict, "The report is withdrawn already.")
		case !g.report.IsWithdrawn() && w.At.IsZero():
			return nil, refuse(ErrConflict, "The report is not withdrawn.")
		}
		if err := tx.SetWithdrawal(ctx, id, w); err != nil {
			return nil, err
		}
		if err := a.audit(ctx, tx, by, action, g.report.Service, strings.TrimSuffix("Report "+id+": "+w.Reason, ": ")); err != nil {
			return nil, err
		}
		g.report.Withdrawn = w
		return lightReport(ctx, tx, &g.report)
	})
}
