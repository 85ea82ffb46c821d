package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
)

// everyRow lists the rows of a SQLite file, sorted, with the type of each value.
func everyRow(t *testing.T, path string) (all []string) {
	pool := dbtest.SQL(t, path)
	defer pool.Close()
	column := func(query string) (texts []string) {
		rows, err := pool.QueryContext(t.Context(), query)
		check(t, err)
		defer rows.Close()
		for rows.Next() {
			texts = append(texts, "")
			check(t, rows.Scan(&texts[len(texts)-1]))
		}
		check(t, rows.Err())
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
	contains(t, shipgrade(t, "copy", "--db", path, "--to", url).want(0).stdout, "reports", "findings")
	shipgrade(t, "backup", "--db", url, "--out", back).want(0)
	equal(t, "the rows that came back", everyRow(t, back), rows)
	equal(t, "the rows left in the file", everyRow(t, path), rows)

	moved := openBackend(t, url)
	equal(t, "what the server shows", moved.inventory(), openBackend(t, path).inventory())
	equal(t, "a new report", moved.sendRate("unit", 0).Readiness.Verdict, grader.Ready)
	shipgrade(t, "copy", "--db", back, "--to", url).refused("holds data already")
}

func TestACopyLeavesNothingBehindAndNothingHalfDone(t *testing.T) {
	url, path := dbtest.Postgres(t), sampleDatabase(t)
	shipgrade(t, "backup", "--db", url, "--out", filepath.Join(t.TempDir(), "none.db")).refused("is empty")
	check(t, dbtest.Open(t, url).Close())
	before := dbtest.Contents(t, url)

	server := dbtest.Open(t, path)
	shipgrade(t, "copy", "--db", path, "--to", url).refused("stop its server")
	check(t, server.Close())

	pool := dbtest.SQL(t, path)
	_, err := pool.ExecContext(t.Context(), `UPDATE rollouts SET created_at = 'damaged'`)
	check(t, errors.Join(err, pool.Close()))
	shipgrade(t, "copy", "--db", path, "--to", url).refused("table rollouts")
	equal(t, "PostgreSQL is as it was", dbtest.Contents(t, url) == before, true)
}

func TestCopyNamesTheFlagAtFault(t *testing.T) {
	const url = "postgres://db.invalid/ship"
	dir := t.TempDir()
	shipgrade(t, "copy", "--db", url, "--to", url).refused("--db", "backup")
	shipgrade(t, "copy", "--db", "a.db", "--to", "b.db").refused("--to")
	shipgrade(t, "copy", "--db", filepath.Join(dir, "typo.db"), "--to", url).refused("typo.db", "no such file")
	shipgrade(t, "copy", "--db", write(t, dir, "empty.db", ""), "--to", url).refused("empty.db", "is empty")
}

func TestAServerOnPostgresPrintsNoPassword(t *testing.T) {
	url := dbtest.Postgres(t)
	_, stop := start(t, "serve", "--db", url)
	said := stop().want(0).stderr
	contains(t, said, fmt.Sprintf("serving %s at", db.Name(url)))
	equal(t, "credentials in "+said, slices.Contains([]byte(said), '@'), false)
}
