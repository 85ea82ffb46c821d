package db

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var epoch = time.Date(2026, 10, 24, 14, 2, 0, 0, time.UTC)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func openAt(t *testing.T, path string) *DB {
	t.Helper()
	d, err := Open(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

func openNew(t *testing.T) *DB { return openAt(t, filepath.Join(t.TempDir(), "test.db")) }

func addEvent(t *testing.T, d *DB) error {
	return d.Update(t.Context(), func(tx *Tx) error { return tx.AddEvent(t.Context(), Event{At: epoch}) })
}

func countEvents(t *testing.T, d *DB) (n int) {
	t.Helper()
	check(t, d.View(t.Context(), func(tx *Tx) error {
		events, err := tx.Events(t.Context(), 0, 10_000)
		n = len(events)
		return err
	}))
	return n
}

// The driver passes over a pragma that is misspelt, so each is read back.
func TestThePragmasHold(t *testing.T) {
	d := openNew(t)
	for pool, pragmas := range map[*sql.DB]map[string]string{
		d.write: {"journal_mode": "wal", "synchronous": "2", "foreign_keys": "1", "busy_timeout": "10000", "query_only": "0"},
		d.read:  {"journal_mode": "wal", "busy_timeout": "10000", "query_only": "1"},
	} {
		pool.SetMaxIdleConns(0) // they must hold on a connection that replaces the first, too
		for name, want := range pragmas {
			var got string
			check(t, pool.QueryRowContext(t.Context(), "PRAGMA "+name).Scan(&got))
			equal(t, name, got, want)
		}
	}
}

func TestARowCannotPointToNothing(t *testing.T) {
	err := openNew(t).Update(t.Context(), func(tx *Tx) error { return tx.CreateSession(t.Context(), "hash", "nobody", epoch) })
	if err == nil || !strings.Contains(err.Error(), "FOREIGN KEY") {
		t.Errorf("got %v, want a foreign key error", err)
	}
}

func TestAViewCannotWrite(t *testing.T) {
	d := openNew(t)
	err := d.View(t.Context(), func(tx *Tx) error { return tx.AddEvent(t.Context(), Event{}) })
	if err == nil || !strings.Contains(err.Error(), "readonly") {
		t.Errorf("got %v, want a read-only error", err)
	}
	equal(t, "events", countEvents(t, d), 0)
}

func TestAnUpdateIsUnseenUntilItEndsAndUndoneIfItFails(t *testing.T) {
	d, failure := openNew(t), errors.New("failed halfway")
	err := d.Update(t.Context(), func(tx *Tx) error {
		check(t, tx.AddEvent(t.Context(), Event{}))
		equal(t, "events during the update", countEvents(t, d), 0)
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
	equal(t, "events after it", countEvents(t, d), 0)
}

func TestTheFilesAreTheOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	path := filepath.Join(t.TempDir(), "test.db")
	check(t, addEvent(t, openAt(t, path)))
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(path + suffix)
		check(t, err)
		equal(t, "mode of "+info.Name(), info.Mode().Perm(), 0o600)
	}
}

func TestAnyPathNamesExactlyThatFileAndItReopens(t *testing.T) {
	for _, name := range []string{"plain.db", "with space.db", "what?mode=memory", "a#b.db", "100%.db", "%41.db", "größe.db", ":memory:", "file:x.db"} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			first := openAt(t, name)
			check(t, addEvent(t, first))
			check(t, first.Close())
			entries, err := os.ReadDir(".")
			check(t, err)
			if len(entries) != 1 || entries[0].Name() != name {
				t.Errorf("the folder holds %v, want the database alone", entries)
			}
			equal(t, "events", countEvents(t, openAt(t, name)), 1)
		})
	}
}

func TestWhatCannotBeReadIsRefusedUntouched(t *testing.T) {
	for says, prepare := range map[string]func(path string){
		"a newer Shipgrade": func(path string) {
			d := openAt(t, path)
			_, err := d.write.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
			check(t, errors.Join(err, d.Close()))
		},
		"not a database": func(path string) { check(t, os.WriteFile(path, bytes.Repeat([]byte("notes\n"), 200), 0o600)) },
	} {
		path := filepath.Join(t.TempDir(), "test.db")
		prepare(path)
		before, err := os.ReadFile(path)
		check(t, err)
		if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want an error with %q and the path", err, says)
		}
		after, err := os.ReadFile(path)
		check(t, err)
		equal(t, says+": unchanged", bytes.Equal(before, after), true)
	}
}

// Two handles stand for a server and a command that work on one file.
func TestSixteenWritersThatReadFirstAllSucceed(t *testing.T) {
	const writers, each = 16, 10
	path := filepath.Join(t.TempDir(), "test.db")
	handles := []*DB{openAt(t, path), openAt(t, path)}
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			for range each {
				err := handles[i%2].Update(t.Context(), func(tx *Tx) error {
					config, err := tx.Config(t.Context(), DefaultConfig)
					config.Version++
					return errors.Join(err, tx.SaveConfig(t.Context(), &config), tx.AddEvent(t.Context(), Event{}))
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	equal(t, "events", countEvents(t, handles[0]), writers*each)
}

func TestTwoMayCreateOneDatabaseAtOnce(t *testing.T) {
	for range 10 {
		path := filepath.Join(t.TempDir(), "test.db")
		var both sync.WaitGroup
		for range 2 {
			both.Go(func() {
				if d, err := Open(t.Context(), path); err != nil {
					t.Error(err)
				} else if err := d.Close(); err != nil {
					t.Error(err)
				}
			})
		}
		both.Wait()
	}
}
