package engine

import "database/sql"

func SQLitePools(d DB) (write, read *sql.DB) { return d.(*sqliteFile).write, d.(*sqliteFile).read }

// Waiting is how many updates wait for SQLite's writer.
func Waiting(d DB) int { return int(d.(*sqliteFile).waiting.Load()) }

var Publish = publish
