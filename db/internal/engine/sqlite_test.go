package engine_test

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
	"shipgrade/db/internal/engine"
	"shipgrade/grader/testkit"
)

// The driver passes over a pragma that is misspelt, so each is read back.
func TestThePragmasHold(t *testing.T) {
	write, read := engine.SQLitePools(openEngine(t, filepath.Join(t.TempDir(), "test.db")))
	for pool, pragmas := range map[*sql.DB]map[string]string{
		write: {"journal_mode": "wal", "synchronous": "2", "foreign_keys": "1", "busy_timeout": "10000", "query_only": "0", "temp_store": "2", "wal_autocheckpoint": "4000"},
		read:  {"journal_mode": "wal", "busy_timeout": "10000", "query_only": "1"},
	} {
		pool.SetMaxIdleConns(0) // they must hold on a connection that replaces the first, too
		for name, want := range pragmas {
			var got string
			testkit.Must(t, pool.QueryRowContext(t.Context(), "PRAGMA "+name).Scan(&got))
			testkit.Same(t, name, got, want)
		}
	}
}

func TestTheFilesAreTheOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	path := filepath.Join(t.TempDir(), "test.db")
	testkit.Must(t, addEvent(t, dbtest.Open(t, path)))
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(path + suffix)
		testkit.Must(t, err)
		testkit.Same(t, "mode of "+info.Name(), info.Mode().Perm(), 0o600)
	}
}

func TestAnyPathNamesExactlyThatFileAndItReopens(t *testing.T) {
	for _, name := range []string{"plain.db", "with space.db", "what?mode=memory", "a#b.db", "100%.db", "%41.db", "größe.db", ":memory:", "file:x.db"} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			first := dbtest.Open(t, name)
			testkit.Must(t, addEvent(t, first))
			testkit.Must(t, first.Close())
			entries, err := os.ReadDir(".")
			testkit.Must(t, err)
			if len(entries) != 1 || entries[0].Name() != name {
				t.Errorf("the folder holds %v, want the database alone", entries)
			}
			testkit.Same(t, "events", countEvents(t, dbtest.Open(t, name)), 1)
		})
	}
}

func TestARefusedFileKeepsItsBytesAndGetsNoLog(t *testing.T) {
	live, dir := filepath.Join(t.TempDir(), "live.db"), t.TempDir()
	testkit.Must(t, dbtest.Open(t, live).Close())
	execute(t, live, becomeNewer)
	testkit.Must(t, db.Backup(t.Context(), live, filepath.Join(dir, "a newer Shipgrade")))
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "not a database"), bytes.Repeat([]byte("notes\n"), 200), 0o600))
	for _, says := range []string{"a newer Shipgrade", "not a database"} {
		path := filepath.Join(dir, says)
		before := dbtest.Contents(t, path)
		_, err := db.Open(t.Context(), path)
		wantError(t, errors.Unwrap(err), says)
		testkit.Same(t, says+": unchanged", dbtest.Contents(t, path) == before, true)
	}
	entries, err := os.ReadDir(dir)
	testkit.Must(t, err)
	testkit.Same(t, "files", len(entries), 2)
}
