package app

import (
	"context"
	"errors"
	"time"

	"shipgrade/db"
)

// An Errand is work too long for a transaction that others wait for. An Update's function returns it as
// its error. The transaction is then undone, the errand runs, and the function runs again. It must
// then check that what the errand went by still holds, and may send another.
type Errand func(context.Context) error

func (Errand) Error() string { return "work must be done outside the transaction" }

func (e *Env) updateWithErrands(ctx context.Context, fn func(*db.Tx) error) error {
	for {
		err := e.updateOnce(ctx, fn)
		errand, sent := errors.AsType[Errand](err)
		if !sent {
			return err
		}
		if err := errand(ctx); err != nil {
			return err
		}
	}
}

// Read is View for a later step of a workflow that has checked permission, and for what the server does of itself.
func Read(ctx context.Context, e *Env, fn func(*db.Tx) error) error { return e.store.View(ctx, fn) }

// stepPause lets the writers of another process in between two steps.
const stepPause = 8 * time.Millisecond

// WriteStep is Write for one of many transactions in a row. Such steps take turns, so that however
// many long tasks there are, a short one waits for one step.
func WriteStep(ctx context.Context, e *Env, fn func(*db.Tx) error) error {
	e.steps.Lock()
	defer e.steps.Unlock()
	defer time.Sleep(stepPause)
	return Write(ctx, e, fn)
}
