package app

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"shipgrade/db"
	"shipgrade/grader/config"
	"shipgrade/grader/wording"
	"shipgrade/web/app/builds"
)

// Env is what every workflow runs on: a database and a clock.
type Env struct {
	store *db.DB
	now   func() time.Time
	steps sync.Mutex
	// Builds must be told of all that can move the decision on a build.
	Builds builds.Tracker
}

// NewEnv returns an Env.
func NewEnv(store *db.DB, now func() time.Time) *Env { return &Env{store: store, now: now} }

// Now is the server's clock, to the millisecond that the database keeps.
func (e *Env) Now() time.Time { return e.now().UTC().Truncate(time.Millisecond) }

// Write is Update for a transaction that has no result. It is for what the server does of itself,
// and checks no permission.
func Write(ctx context.Context, e *Env, fn func(*db.Tx) error) error { return e.store.Update(ctx, fn) }

// View runs a workflow that reads, on a connection that cannot write.
func View[T any](ctx context.Context, e *Env, by Actor, need Permission, fn func(*db.Tx) (T, error)) (T, error) {
	return run(ctx, e.store.View, by, need, fn)
}

// Update runs a workflow that writes: all of it, or on any error none. Its function may send an Errand.
func Update[T any](ctx context.Context, e *Env, by Actor, need Permission, fn func(*db.Tx) (T, error)) (T, error) {
	return run(ctx, e.updateWithErrands, by, need, fn)
}

// run is the one place where a workflow is held to its actor's role and services.
func run[T any](ctx context.Context, transact func(context.Context, func(*db.Tx) error) error,
	by Actor, need Permission, fn func(*db.Tx) (T, error),
) (result T, err error) {
	if err := by.Need(need); err != nil {
		return result, err
	}
	err = transact(ctx, func(tx *db.Tx) error {
		if err = tx.LimitTo(ctx, by.Services); err == nil {
			result, err = fn(tx)
		}
		return err
	})
	if errors.Is(err, db.ErrOtherService) {
		err = by.Refusal("use the name of another service")
	} else if errors.Is(err, db.ErrSharedConfig) {
		err = by.Refusal("change the default config, or one that another service uses")
	}
	return result, err
}

// Audit adds a line to the log in the transaction of the change itself, so neither is without the other.
func (e *Env) Audit(ctx context.Context, tx *db.Tx, by Actor, action, subject, detail string) error {
	return tx.AddEvent(ctx, db.Event{At: e.Now(), Actor: by.Name, Action: action, Subject: subject, Detail: detail})
}

// DescribeChanges words changes of settings for the audit log, after a note if there is one.
func DescribeChanges(note string, changes []config.Change) string {
	words := make([]string, len(changes))
	for i, change := range changes {
		words[i] = change.String()
	}
	return wording.Clip(strings.TrimPrefix(note+": "+cmp.Or(strings.Join(words, "; "), "no setting changed"), ": "), 2000)
}

// SetIfGiven copies a value that was given.
func SetIfGiven[T any](to, given *T) {
	if given != nil {
		*to = *given
	}
}
