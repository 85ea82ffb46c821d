package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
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

// Plan returns how SQLite would run the queries of fn, which find nothing.
func (d *DB) Plan(t *testing.T, fn func(*Tx) error) string {
	var p planner
	err := d.View(t.Context(), func(tx *Tx) error {
		p.connection, tx.sql = tx.sql.(*connection), &p
		return fn(tx)
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(p.steps, "; ")
}

type planner struct {
	*connection
	steps []string
}

func (p *planner) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	steps, err := all(ctx, &Tx{sql: p.connection}, func(step *string) columns { return columns{new(int), new(int), new(int), step} },
		`EXPLAIN QUERY PLAN `+query, args...)
	p.steps = append(p.steps, steps...)
	if err != nil {
		return nil, err
	}
	return p.connection.QueryContext(ctx, query, args...)
}
