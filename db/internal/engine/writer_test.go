package engine_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"shipgrade/db"
	"shipgrade/db/internal/engine"
	"shipgrade/grader/testkit"
)

// asOneGroup runs updates so that they share a SQLite transaction, each after adding an event of
// its own, and returns their errors and the events that were stored.
func asOneGroup(t *testing.T, updates map[string]func(context.Context, func(), *engine.Tx) error) (results map[string]error, stored map[string]bool) {
	d := openEngine(t, filepath.Join(t.TempDir(), "test.db"))
	results, stored = map[string]error{}, map[string]bool{}
	var all sync.WaitGroup
	var mu sync.Mutex
	start := func(name string, update func(context.Context, func(), *engine.Tx) error) {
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
			err = d.Update(ctx, func(tx *engine.Tx) error {
				return errors.Join(db.NewTx(tx).AddEvent(ctx, db.Event{Action: name}), update(ctx, cancel, tx))
			})
		})
	}
	start("first", func(context.Context, func(), *engine.Tx) error {
		for name, update := range updates {
			start(name, update)
		}
		for engine.Waiting(d) < len(updates) {
			runtime.Gosched()
		}
		return nil
	})
	all.Wait()
	testkit.Must(t, d.Update(t.Context(), func(tx *engine.Tx) error { return db.NewTx(tx).AddEvent(t.Context(), db.Event{At: epoch}) }))
	testkit.Must(t, d.View(t.Context(), func(tx *engine.Tx) error {
		events, err := db.NewTx(tx).Events(t.Context(), 0, 100)
		for _, e := range events[1:] {
			stored[e.Action] = true
		}
		return err
	}))
	return results, stored
}

func TestWhatFailsInAGroupTakesOnlyItselfBack(t *testing.T) {
	results, stored := asOneGroup(t, map[string]func(context.Context, func(), *engine.Tx) error{
		"sound":    func(context.Context, func(), *engine.Tx) error { return nil },
		"refused":  func(context.Context, func(), *engine.Tx) error { return db.ErrConflict },
		"panics":   func(context.Context, func(), *engine.Tx) error { panic("in a workflow") },
		"canceled": func(_ context.Context, cancel func(), _ *engine.Tx) error { cancel(); return nil },
		"careless": func(ctx context.Context, _ func(), tx *engine.Tx) error {
			_ = db.NewTx(tx).CreateSession(ctx, "hash", "nobody", epoch)
			return nil
		},
	})
	testkit.Same(t, "stored", stored, map[string]bool{"first": true, "sound": true})
	for name, err := range results {
		testkit.Same(t, fmt.Sprintf("%s, with %v, was acknowledged", name, err), err == nil, stored[name])
	}
}

// SQLite rolls back by itself on some errors, such as a full disk.
func TestNothingOfAGroupThatWasRolledBackIsAcknowledged(t *testing.T) {
	results, stored := asOneGroup(t, map[string]func(context.Context, func(), *engine.Tx) error{
		"fatal": func(ctx context.Context, _ func(), tx *engine.Tx) error {
			_, _ = tx.Exec(ctx, `INSERT OR ROLLBACK INTO configs (name, version) VALUES ('default', 1)`)
			return db.NewTx(tx).AddEvent(ctx, db.Event{Action: "afterwards"})
		},
	})
	testkit.Same(t, "stored", stored, map[string]bool{})
	wantError(t, results["first"], "UNIQUE")
	wantError(t, results["fatal"], "UNIQUE")
}
