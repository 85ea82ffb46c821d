package engine

import (
	"context"
	"database/sql"
	"time"
)

func SQLitePools(d DB) (write, read *sql.DB) { return d.(*sqliteFile).write, d.(*sqliteFile).read }

// Waiting is how many updates wait for SQLite's writer.
func Waiting(d DB) int { return int(d.(*sqliteFile).waiting.Load()) }

var Publish = publish

var ParsePostgresURL = parsePostgresURL

// OpenImpatient opens PostgreSQL with a probe at once in every transaction.
func (m Migrations) OpenImpatient(ctx context.Context, location string, forProbe, silence time.Duration) (DB, error) {
	return m.openPostgres(ctx, location, patience{beforeProbe: time.Millisecond, forProbe: forProbe, silence: silence})
}

// LosePatience keeps SQLite's writer from waiting for another process.
func LosePatience(d DB) { d.(*sqliteFile).patience = 0 }
