package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db/dbtest"
)

func TestAServerKilledAtAnyMomentKeepsWhatItAcknowledged(t *testing.T) {
	database := dbtest.New(t)
	writers := newWriterPool(t, clitest.AdminToken(t, database))
	for range 50 {
		server := launch(t, database)
		wait := writers.start(server.url())
		writers.awaitAnswers(1 + writers.random.IntN(3*writerCount))
		server.kill()
		wantAll(t, wait(), errNoAnswer)
	}
	writers.soFar().wantKept(t, database)
}

// The steps are those of docs/operations.md. The server is killed, so that it leaves its log behind.
func TestARestoredServerHasAllFromBeforeTheBackupAndTakesWrites(t *testing.T) {
	dir, aside := t.TempDir(), t.TempDir()
	database, backup := filepath.Join(dir, "shipgrade.db"), filepath.Join(aside, "backup.db")
	writers := newWriterPool(t, clitest.AdminToken(t, database))
	server := launch(t, database)
	wait := writers.start(server.url())
	writers.awaitAnswers(150)
	before := writers.soFar()
	clitest.Run(t, "backup", "--db", database, "--out", backup).Want(0)
	writers.awaitAnswers(writerCount)
	server.kill()
	wantAll(t, wait(), errNoAnswer)

	for _, name := range []string{"shipgrade.db", "shipgrade.db-wal", "shipgrade.db-shm"} {
		clitest.Check(t, os.Rename(filepath.Join(dir, name), filepath.Join(aside, name)))
	}
	clitest.Write(t, dir, "shipgrade.db", clitest.Read(t, backup))
	writers.receipts = before
	writers.writeSome(launch(t, database).url())
	writers.soFar().wantKept(t, database)
}
