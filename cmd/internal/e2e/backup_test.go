package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/db/dbtest"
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

// everyRow lists the rows of a SQLite file, sorted, with the type of each value.
func everyRow(t *testing.T, path string) (all []string) {
	pool := dbtest.SQL(t, path)
	defer pool.Close()
	column := func(query string) (texts []string) {
		rows, err := pool.QueryContext(t.Context(), query)
		clitest.Check(t, err)
		defer rows.Close()
		for rows.Next() {
			texts = append(texts, "")
			clitest.Check(t, rows.Scan(&texts[len(texts)-1]))
		}
		clitest.Check(t, rows.Err())
		return texts
	}
	for _, query := range column(`SELECT 'SELECT ''' || t.name || ''' || ' || group_concat('quote(' || c.name || ')', ' || '','' || ') || ' FROM ' || t.name
		FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT IN ('goose_db_version', 'sqlite_sequence') GROUP BY t.name`) {
		all = append(all, column(query)...)
	}
	slices.Sort(all)
	return all
}

func TestADatabaseGoesToPostgresAndBackWithEveryValue(t *testing.T) {
	url, path, back := dbtest.Postgres(t), sampleDatabase(t), filepath.Join(t.TempDir(), "back.db")
	rows := everyRow(t, path)
	if len(rows) < 500 {
		t.Fatalf("the sample has only %d rows", len(rows))
	}
	clitest.Contains(t, clitest.Run(t, "copy", "--db", path, "--to", url).Want(0).Stdout, "reports", "findings")
	clitest.Run(t, "backup", "--db", url, "--out", back).Want(0)
	clitest.Equal(t, "the rows that came back", everyRow(t, back), rows)
	clitest.Equal(t, "the rows left in the file", everyRow(t, path), rows)

	moved := openBackend(t, url)
	clitest.Equal(t, "what the server shows", moved.inventory(), openBackend(t, path).inventory())
	clitest.Equal(t, "a new report", moved.sendRate("unit", 0).Readiness.Verdict, grader.Ready)
	clitest.Run(t, "copy", "--db", back, "--to", url).Refused("holds data already")
}

func TestACopyLeavesNothingBehindAndNothingHalfDone(t *testing.T) {
	url, path := dbtest.Postgres(t), sampleDatabase(t)
	clitest.Run(t, "backup", "--db", url, "--out", filepath.Join(t.TempDir(), "none.db")).Refused("is empty")
	clitest.Check(t, dbtest.Open(t, url).Close())
	before := dbtest.Contents(t, url)

	server := dbtest.Open(t, path)
	clitest.Run(t, "copy", "--db", path, "--to", url).Refused("stop its server")
	clitest.Check(t, server.Close())

	pool := dbtest.SQL(t, path)
	_, err := pool.ExecContext(t.Context(), `UPDATE rollouts SET created_at = 'damaged'`)
	clitest.Check(t, errors.Join(err, pool.Close()))
	clitest.Run(t, "copy", "--db", path, "--to", url).Refused("table rollouts")
	clitest.Equal(t, "PostgreSQL is as it was", dbtest.Contents(t, url) == before, true)
}

func TestCopyNamesTheFlagAtFault(t *testing.T) {
	const url = "postgres://db.invalid/ship"
	dir := t.TempDir()
	clitest.Run(t, "copy", "--db", url, "--to", url).Refused("--db", "backup")
	clitest.Run(t, "copy", "--db", "a.db", "--to", "b.db").Refused("--to")
	clitest.Run(t, "copy", "--db", filepath.Join(dir, "typo.db"), "--to", url).Refused("typo.db", "no such file")
	clitest.Run(t, "copy", "--db", clitest.Write(t, dir, "empty.db", ""), "--to", url).Refused("empty.db", "is empty")
}

func TestAServerOnPostgresPrintsNoPassword(t *testing.T) {
	url := dbtest.Postgres(t)
	_, stop := start(t, "serve", "--db", url)
	said := stop().Want(0).Stderr
	clitest.Contains(t, said, fmt.Sprintf("serving %s at", db.Name(url)))
	clitest.Equal(t, "credentials in "+said, slices.Contains([]byte(said), '@'), false)
}
