package e2e

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/workflows"
)

func openBackend(t *testing.T, path string) *backend {
	store, err := db.Open(t.Context(), path)
	clitest.Check(t, err)
	t.Cleanup(func() { clitest.Check(t, store.Close()) })
	return &backend{t: t, store: store, app: workflows.New(store, workflows.Options{Now: time.Now})}
}

func (b *backend) whole(id string) *report.Report {
	report, err := b.app.Reports.Get(b.t.Context(), app.Operator(), id)
	clitest.Check(b.t, err)
	return report
}

func TestABackupTakenUnderWritesRestoresWhole(t *testing.T) {
	dir := t.TempDir()
	path, out := filepath.Join(dir, "live.db"), filepath.Join(dir, "backup.db")
	live := openBackend(t, path)
	accepted := live.sendRate("unit", 4)
	live.acceptFirst(accepted)

	var writer sync.WaitGroup
	writer.Go(func() {
		for range 40 {
			live.sendRate("e2e", 4)
		}
	})
	clitest.Run(t, "backup", "--db", path, "--out", out).Want(0)
	writer.Wait()
	info, err := os.Stat(out)
	clitest.Check(t, err)
	clitest.Equal(t, "mode", info.Mode().Perm(), 0o600)

	restored := openBackend(t, out)
	clitest.Equal(t, "the report from before the backup", restored.whole(accepted.ID), live.whole(accepted.ID))
	for _, r := range restored.stored() {
		clitest.Equal(t, "a report in the backup", restored.whole(r.ID), live.whole(r.ID))
	}
	clitest.Equal(t, "the next verdict, under the restored acceptance", restored.sendRate("unit", 4).Readiness.Verdict, grader.Ready)
}

func TestABackupReplacesNothingAndLeavesNothingHalfWritten(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	path, out := filepath.Join(elsewhere, "live.db"), filepath.Join(dir, "backup.db")
	clitest.Run(t, "backup", "--db", path, "--out", out).Refused("live.db", "no such file")
	clitest.Run(t, "backup", "--db", clitest.Write(t, elsewhere, "empty.db", ""), "--out", out).Refused("empty.db", "cannot be read")
	clitest.Equal(t, "files left", len(names(t, dir)), 0)

	openBackend(t, path)
	clitest.Run(t, "backup", "--db", path, "--out", clitest.Write(t, dir, "backup.db", "an older one")).Refused("exists already")
	clitest.Equal(t, "the older backup", clitest.Read(t, out), "an older one")
}
