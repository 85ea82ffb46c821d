package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"shipgrade/db"
	"shipgrade/web/app"
)

// dbFlags name the database that a command works on directly.
type dbFlags struct {
	DB string `default:"shipgrade.db" help:"The SQLite database." placeholder:"PATH"`
}

// withApp opens the database, creating it if it is missing.
func (f *dbFlags) withApp(c *console, options app.Options, fn func(*app.App) error) error {
	store, err := db.Open(c.ctx, f.DB)
	if err != nil {
		return err
	}
	options.Now, options.Version = time.Now, version()
	return errors.Join(fn(app.New(store, options)), store.Close())
}

// withExisting is withApp for a command that a mistyped path should stop, not answer from nothing.
func (f *dbFlags) withExisting(c *console, fn func(*app.App) error) error {
	if _, err := os.Stat(f.DB); err != nil {
		return fmt.Errorf("database %s: %w", f.DB, withoutPath(err))
	}
	return f.withApp(c, app.Options{}, fn)
}
