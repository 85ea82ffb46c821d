package engine_test

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/db/internal/engine"
	"shipgrade/grader/testkit"
)

var epoch = time.Date(2026, 10, 24, 14, 2, 0, 0, time.UTC)

func openNew(t *testing.T) *db.DB { return dbtest.Open(t, dbtest.New(t)) }

// openEngine opens a database past package db, until the test ends.
func openEngine(t *testing.T, location string) engine.DB {
	t.Helper()
	d, err := engine.Migrations{Files: os.DirFS("../../migrations")}.Open(t.Context(), location)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, d.Close()) })
	return d
}

func addEvent(t *testing.T, d *db.DB) error {
	return d.Update(t.Context(), func(tx *db.Tx) error { return tx.AddEvent(t.Context(), db.Event{At: epoch}) })
}

func countEvents(t *testing.T, d *db.DB) (n int) {
	t.Helper()
	testkit.Must(t, d.View(t.Context(), func(tx *db.Tx) error {
		events, err := tx.Events(t.Context(), 0, 10_000)
		n = len(events)
		return err
	}))
	return n
}

func TestARowCannotPointToNothing(t *testing.T) {
	err := openNew(t).Update(t.Context(), func(tx *db.Tx) error { return tx.CreateSession(t.Context(), "hash", "nobody", epoch) })
	if err == nil || !strings.Contains(strings.ToLower(err.Error()), "foreign key") {
		t.Errorf("got %v, want a foreign key error", err)
	}
}

func TestAViewCannotWrite(t *testing.T) {
	d := openNew(t)
	err := d.View(t.Context(), func(tx *db.Tx) error { return tx.AddEvent(t.Context(), db.Event{}) })
	if err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), "-", ""), "readonly") {
		t.Errorf("got %v, want a read-only error", err)
	}
	testkit.Same(t, "events", countEvents(t, d), 0)
}

func TestAnUpdateIsUnseenUntilItEndsAndUndoneIfItFails(t *testing.T) {
	d, failure := openNew(t), errors.New("failed halfway")
	err := d.Update(t.Context(), func(tx *db.Tx) error {
		testkit.Must(t, tx.AddEvent(t.Context(), db.Event{}))
		testkit.Same(t, "events during the update", countEvents(t, d), 0)
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
	testkit.Same(t, "events after it", countEvents(t, d), 0)
}

// Two handles stand for a server and a command that work on one database.
func TestSixteenWritersThatReadFirstAllSucceed(t *testing.T) {
	const writers, each = 16, 10
	path := dbtest.New(t)
	handles := []*db.DB{dbtest.Open(t, path), dbtest.Open(t, path)}
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			for range each {
				err := handles[i%2].Update(t.Context(), func(tx *db.Tx) error {
					config, err := tx.Config(t.Context(), db.DefaultConfig)
					config.Version++
					return errors.Join(err, tx.SaveConfig(t.Context(), &config), tx.AddEvent(t.Context(), db.Event{}))
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	testkit.Same(t, "events", countEvents(t, handles[0]), writers*each)
}

// A start-up script may run serve and token create side by side on a database that is still empty.
func TestTwoMayCreateOneDatabaseAtOnce(t *testing.T) {
	for range 10 {
		path := dbtest.New(t)
		var both sync.WaitGroup
		for range 2 {
			both.Go(func() {
				if d, err := db.Open(t.Context(), path); err != nil {
					t.Error(err)
				} else if err := d.Close(); err != nil {
					t.Error(err)
				}
			})
		}
		both.Wait()
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func execute(t *testing.T, location, statement string) {
	t.Helper()
	pool := dbtest.SQL(t, location)
	_, err := pool.ExecContext(t.Context(), statement)
	testkit.Must(t, errors.Join(err, pool.Close()))
}

const becomeNewer = `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`

func TestWhatIsNotThisVersionsIsRefusedUntouched(t *testing.T) {
	for says, prepare := range map[string]func(location string){
		"a newer Shipgrade": func(location string) {
			testkit.Must(t, dbtest.Open(t, location).Close())
			execute(t, location, becomeNewer)
		},
		"another program": func(location string) { execute(t, location, `CREATE TABLE invoices (id TEXT)`) },
	} {
		location := dbtest.New(t)
		prepare(location)
		before := dbtest.Contents(t, location)
		_, err := db.Open(t.Context(), location)
		wantError(t, err, says, db.Name(location))
		testkit.Same(t, says+": unchanged", dbtest.Contents(t, location) == before, true)
	}
}
