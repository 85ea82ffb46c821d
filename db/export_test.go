package db

import (
	"context"
	"database/sql"
	"database/sql/driver"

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
