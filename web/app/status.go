package app

import (
	"context"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
)

const pingTimeout = 2 * time.Second

// Ping returns an error unless the database can be read, and soon.
func (a *App) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	return a.store.View(ctx, func(tx *db.Tx) error {
		_, err := tx.Config(ctx, db.DefaultConfig)
		return err
	})
}

// Status is what monitoring is told about a server.
type Status struct {
	Version string
	// Reports counts the stored reports, withdrawn ones too.
	Reports map[grader.Verdict]int64
}

// Status returns the server's version and what it holds.
func (a *App) Status(ctx context.Context, by Actor) (Status, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (Status, error) {
		reports, err := tx.CountReports(ctx)
		return Status{Version: a.options.Version, Reports: reports}, err
	})
}
