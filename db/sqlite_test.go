package db_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"shipgrade/db"
	"shipgrade/db/dbtest"
)

// The driver passes over a pragma that is misspelt, so each is read back.
func TestThePragmasHold(t *testing.T) {
	write, read := dbtest.Open(t, filepath.Join(t.TempDir(), "test.db")).SQLitePools()
	for pool, pragmas := range map[*sql.DB]map[string]string{
		write: {"journal_mode": "wal", "synchronous": "2", "foreign_keys": "1", "busy_timeout": "10000", "query_only": "0", "temp_store": "2", "wal_autocheckpoint": "4000"},
		read:  {"journal_mode": "wal", "busy_timeout": "10000", "query_only": "1"},
	} {
		pool.SetMaxIdleConns(0) // they must hold on a connection that replaces the first, too
		for name, want := range pragmas {
			var got string
			check(t, pool.QueryRowContext(t.Context(), "PRAGMA "+name).Scan(&got))
			equal(t, name, got, want)
		}
	}
}

func TestTheFilesAreTheOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	path := filepath.Join(t.TempDir(), "test.db")
	check(t, addEvent(t, dbtest.Open(t, path)))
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
			first := dbtest.Open(t, name)
			check(t, addEvent(t, first))
			check(t, first.Close())
			entries, err := os.ReadDir(".")
			check(t, err)
			if len(entries) != 1 || entries[0].Name() != name {
				t.Errorf("the folder holds %v, want the database alone", entries)
			}
			equal(t, "events", countEvents(t, dbtest.Open(t, name)), 1)
		})
	}
}

func TestARefusedFileKeepsItsBytesAndGetsNoLog(t *testing.T) {
	live, dir := filepath.Join(t.TempDir(), "live.db"), t.TempDir()
	check(t, dbtest.Open(t, live).Close())
	execute(t, live, becomeNewer)
	check(t, db.Backup(t.Context(), live, filepath.Join(dir, "a newer Shipgrade")))
	check(t, os.WriteFile(filepath.Join(dir, "not a database"), bytes.Repeat([]byte("notes\n"), 200), 0o600))
	for _, says := range []string{"a newer Shipgrade", "not a database"} {
		path := filepath.Join(dir, says)
		before := dbtest.Contents(t, path)
		_, err := db.Open(t.Context(), path)
		wantError(t, errors.Unwrap(err), says)
		equal(t, says+": unchanged", dbtest.Contents(t, path) == before, true)
	}
	entries, err := os.ReadDir(dir)
	check(t, err)
	equal(t, "files", len(entries), 2)
}
