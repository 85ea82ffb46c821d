package app

import (
	"cmp"
	"context"
	"strings"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/web/app/builds"
)

// WithdrawInput says why a result is withdrawn.
type WithdrawInput struct {
	Reason string `json:"reason" validate:"filled,max=500,line"`
}

// A Withdrawer withdraws and restores the results of one scorecard, which are of type T.
type Withdrawer[T any] struct {
	env  *Env
	noun string
	find FindWithdrawable[T]
}

// FindWithdrawable finds a result by its id, and locks whatever its withdrawal affects.
type FindWithdrawable[T any] func(ctx context.Context, tx *db.Tx, by Actor, id string) (Withdrawable[T], error)

// A Withdrawable is a stored result that is about to be withdrawn or restored.
type Withdrawable[T any] struct {
	Service   string
	Withdrawn bool
	// Set stores a withdrawal, or with the zero value none, and returns the result as it then is.
	Set func(grader.Withdrawal) (T, error)
}

// NewWithdrawer returns a Withdrawer. The noun names a result in messages and in the audit log.
func NewWithdrawer[T any](env *Env, noun string, find FindWithdrawable[T]) Withdrawer[T] {
	return Withdrawer[T]{env: env, noun: noun, find: find}
}

// Withdraw takes a mistaken result out of every decision, trend, count, preview and later comparison.
func (w Withdrawer[T]) Withdraw(ctx context.Context, by Actor, id string, in WithdrawInput) (result T, err error) {
	if err := cmp.Or(by.Need(MayGovern), fields.Check(in).Err()); err != nil {
		return result, err
	}
	return w.set(ctx, by, id, grader.Withdrawal{At: w.env.Now(), By: by.Name, Reason: strings.TrimSpace(in.Reason)})
}

// Restore undoes Withdraw.
func (w Withdrawer[T]) Restore(ctx context.Context, by Actor, id string) (T, error) {
	return w.set(ctx, by, id, grader.Withdrawal{})
}

func (w Withdrawer[T]) set(ctx context.Context, by Actor, id string, to grader.Withdrawal) (T, error) {
	return Update(ctx, w.env, by, MayGovern, func(tx *db.Tx) (result T, err error) {
		found, err := w.find(ctx, tx, by, id)
		action := ".withdraw"
		switch {
		case err != nil:
			return result, err
		case found.Withdrawn && !to.At.IsZero():
			return result, Errorf(ErrConflict, "The %s is withdrawn already.", w.noun)
		case !found.Withdrawn && to.At.IsZero():
			return result, Errorf(ErrConflict, "The %s is not withdrawn.", w.noun)
		case found.Withdrawn:
			action = ".restore"
		}
		subject := strings.ToUpper(w.noun[:1]) + w.noun[1:] + " " + id
		if err := w.env.Audit(ctx, tx, by, w.noun+action, found.Service, strings.TrimSuffix(subject+": "+to.Reason, ": ")); err != nil {
			return result, err
		}
		service, err := tx.Service(ctx, found.Service)
		if err = cmp.Or(err, tx.HoldService(ctx, service.ID)); err != nil {
			return result, err
		}
		if err := tx.SetEntryWithdrawn(ctx, id, !to.At.IsZero()); err != nil {
			return result, err
		}
		if err := builds.Recount(ctx, tx, service, id); err != nil {
			return result, err
		}
		if result, err = found.Set(to); err != nil {
			return result, err
		}
		return result, w.env.Builds.Decide(ctx, tx, service)
	})
}
