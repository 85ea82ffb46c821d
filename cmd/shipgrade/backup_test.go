package main

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
)

func openBackend(t *testing.T, path string) *backend {
	store, err := db.Open(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	return &backend{t: t, store: store, app: app.New(store, app.Options{Now: time.Now})}
}

func (b *backend) whole(id string) *report.Report {
	report, err := b.app.Report(b.t.Context(), app.Operator(), id)
	check(b.t, err)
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
	shipgrade(t, "backup", "--db", path, "--out", out).want(0)
	writer.Wait()
	info, err := os.Stat(out)
	check(t, err)
	equal(t, "mode", info.Mode().Perm(), 0o600)

	restored := openBackend(t, out)
	equal(t, "the report from before the backup", restored.whole(accepted.ID), live.whole(accepted.ID))
	for _, r := range restored.stored() {
		equal(t, "a report in the backup", restored.whole(r.ID), live.whole(r.ID))
	}
	equal(t, "the next verdict, under the restored acceptance", restored.sendRate("unit", 4).Readiness.Verdict, grader.Ready)
}

func TestABackupReplacesNothingAndLeavesNothingHalfWritten(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	path, out := filepath.Join(elsewhere, "live.db"), filepath.Join(dir, "backup.db")
	shipgrade(t, "backup", "--db", path, "--out", out).refused("live.db", "no such file")
	shipgrade(t, "backup", "--db", write(t, elsewhere, "empty.db", ""), "--out", out).refused("empty.db", "cannot be read")
	equal(t, "files left", len(names(t, dir)), 0)

	openBackend(t, path)
	shipgrade(t, "backup", "--db", path, "--out", write(t, dir, "backup.db", "an older one")).refused("exists already")
	equal(t, "the older backup", read(t, out), "an older one")
}
