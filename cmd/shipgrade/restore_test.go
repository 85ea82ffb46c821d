package main

import (
	"os"
	"path/filepath"
	"testing"
)

// The steps are those of docs/operations.md. The server is killed, so that it leaves its log behind.
func TestARestoredServerHasAllFromBeforeTheBackupAndTakesWrites(t *testing.T) {
	dir, aside := t.TempDir(), t.TempDir()
	database, backup := filepath.Join(dir, "shipgrade.db"), filepath.Join(aside, "backup.db")
	writers := newCrowd(t, adminToken(t, database))
	server := launch(t, database)
	wait := writers.start(server.url())
	writers.awaitAnswers(150)
	before := writers.soFar()
	shipgrade(t, "backup", "--db", database, "--out", backup).want(0)
	writers.awaitAnswers(writerCount)
	server.kill()
	wantAll(t, wait(), errNoAnswer)

	for _, name := range []string{"shipgrade.db", "shipgrade.db-wal", "shipgrade.db-shm"} {
		check(t, os.Rename(filepath.Join(dir, name), filepath.Join(aside, name)))
	}
	write(t, dir, "shipgrade.db", read(t, backup))
	writers.receipts = before
	writers.writeSome(launch(t, database).url())
	writers.soFar().wantKept(t, database)
}
