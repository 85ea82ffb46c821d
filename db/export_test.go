package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
	"testing"

	"shipgrade/grader"
)

func (d *DB) SQLitePools() (write, read *sql.DB) {
	file := d.engine.(*sqliteFile)
	return file.write, file.pool
}

func MarkList(marks *[]grader.Mark) interface {
	sql.Scanner
	driver.Valuer
} {
	return markList{marks}
}

// Waiting is how many updates wait for SQLite's writer.
func (d *DB) Waiting() int { return int(d.engine.(*sqliteFile).waiting.Load()) }

var Publish = publish

func (tx *Tx) Exec(ctx context.Context, statement string) error { return tx.exec(ctx, statement) }

// Plan returns how SQLite would run the first query of fn.
func (d *DB) Plan(t *testing.T, fn func(*Tx) error) string {
	var p planner
	err := d.View(t.Context(), func(tx *Tx) error {
		p.connection, tx.sql = tx.sql.(*connection), &p
		return fn(tx)
	})
	if !errors.Is(err, errPlanned) {
		t.Fatal(err)
	}
	return p.plan
}

var errPlanned = errors.New("planned")

type planner struct {
	*connection
	plan string
}

func (p *planner) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	steps, err := all(ctx, &Tx{sql: p.connection}, func(step *string) columns { return columns{new(int), new(int), new(int), step} },
		`EXPLAIN QUERY PLAN `+query, args...)
	p.plan = strings.Join(steps, "; ")
	return nil, cmp.Or(err, errPlanned)
}
