package db_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"shipgrade/db"
	"shipgrade/db/dbtest"
)

// asOneGroup runs updates so that they share a SQLite transaction, each after adding an event of
// its own, and returns their errors and the events that were stored.
func asOneGroup(t *testing.T, updates map[string]func(context.Context, func(), *db.Tx) error) (results map[string]error, stored map[string]bool) {
	d := dbtest.Open(t, filepath.Join(t.TempDir(), "test.db"))
	results, stored = map[string]error{}, map[string]bool{}
	var all sync.WaitGroup
	var mu sync.Mutex
	start := func(name string, update func(context.Context, func(), *db.Tx) error) {
		all.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var err error
			defer func() {
				mu.Lock()
				defer mu.Unlock()
				results[name] = err
				if recover() != nil {
					results[name] = errors.New("panic")
				}
			}()
			err = d.Update(ctx, func(tx *db.Tx) error {
				return errors.Join(tx.AddEvent(ctx, db.Event{Action: name}), update(ctx, cancel, tx))
			})
		})
	}
	start("first", func(context.Context, func(), *db.Tx) error {
		for name, update := range updates {
			start(name, update)
		}
		for d.Waiting() < len(updates) {
			runtime.Gosched()
		}
		return nil
	})
	all.Wait()
	check(t, addEvent(t, d))
	check(t, d.View(t.Context(), func(tx *db.Tx) error {
		events, err := tx.Events(t.Context(), 0, 100)
		for _, e := range events[1:] {
			stored[e.Action] = true
		}
		return err
	}))
	return results, stored
}

func TestWhatFailsInAGroupTakesOnlyItselfBack(t *testing.T) {
	results, stored := asOneGroup(t, map[string]func(context.Context, func(), *db.Tx) error{
		"sound":    func(context.Context, func(), *db.Tx) error { return nil },
		"refused":  func(context.Context, func(), *db.Tx) error { return db.ErrConflict },
		"panics":   func(context.Context, func(), *db.Tx) error { panic("in a workflow") },
		"canceled": func(_ context.Context, cancel func(), _ *db.Tx) error { cancel(); return nil },
		"careless": func(ctx context.Context, _ func(), tx *db.Tx) error {
			_ = tx.CreateSession(ctx, "hash", "nobody", epoch)
			return nil
		},
	})
	equal(t, "stored", stored, map[string]bool{"first": true, "sound": true})
	for name, err := range results {
		equal(t, fmt.Sprintf("%s, with %v, was acknowledged", name, err), err == nil, stored[name])
	}
}

// SQLite rolls back by itself on some errors, such as a full disk.
func TestNothingOfAGroupThatWasRolledBackIsAcknowledged(t *testing.T) {
	results, stored := asOneGroup(t, map[string]func(context.Context, func(), *db.Tx) error{
		"fatal": func(ctx context.Context, _ func(), tx *db.Tx) error {
			_ = tx.Exec(ctx, `INSERT OR ROLLBACK INTO configs (name, version) VALUES ('default', 1)`)
			return tx.AddEvent(ctx, db.Event{Action: "afterwards"})
		},
	})
	equal(t, "stored", stored, map[string]bool{})
	wantError(t, results["first"], "UNIQUE")
	wantError(t, results["fatal"], "UNIQUE")
}
