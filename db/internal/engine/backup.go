package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
)

var errEmpty = errors.New("it is empty, so it cannot be read as Shipgrade's")

// Backup writes a consistent copy of a database, which servers may be using, to a new SQLite file
// for its owner alone. It changes nothing in the database, and the copy appears under its name
// only once it is whole and on disk.
func (m Migrations) Backup(ctx context.Context, location, out string) error {
	if !isPath(out) {
		return errors.New("a backup is written to a file; shipgrade copy fills a PostgreSQL database")
	} else if err := checkAbsent(out); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(out), "."+filepath.Base(out)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	fill := m.backupSQLite
	if IsPostgres(location) {
		fill = m.backupPostgres
	}
	if err := errors.Join(fill(ctx, location, partial.Name()), partial.Sync(), partial.Close()); err != nil {
		return fmt.Errorf("copying the database %s to %s: %w", Name(location), out, err)
	}
	return publish(partial.Name(), out)
}

func checkAbsent(out string) error {
	switch _, err := os.Lstat(out); {
	case err == nil:
		return fmt.Errorf("%s exists already, and a backup replaces nothing", out)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return nil
}

// publish gives a file its name, unless another has taken that meanwhile. Not every file system has
// hard links, or can sync a folder.
func publish(partial, out string) error {
	if os.Link(partial, out) != nil {
		if err := checkAbsent(out); err != nil {
			return err
		} else if err := os.Rename(partial, out); err != nil {
			return err
		}
	}
	if folder, err := os.Open(filepath.Dir(out)); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// backupSQLite copies a file of any format, a newer one too.
func (m Migrations) backupSQLite(ctx context.Context, path, empty string) error {
	source, err := connectSQLite(path, 1, "mode=rw") // in the mode ro it would leave the log's files behind
	if err != nil {
		return err
	}
	defer source.Close()
	// An empty file is a database to SQLite, and its copy would pass for a backup.
	if _, err := source.ExecContext(ctx, `SELECT count(*) FROM configs`); err != nil {
		return fmt.Errorf("it cannot be read as Shipgrade's: %w", err)
	}
	target, err := filepath.Abs(empty)
	if err == nil {
		_, err = source.ExecContext(ctx, `VACUUM INTO $1`, target)
	}
	return err
}

func (m Migrations) backupPostgres(ctx context.Context, location, empty string) error {
	config, err := postgresConfig(ctx, location)
	if err != nil {
		return err
	}
	source := m.connectPostgres(config, patience{})
	defer source.Close()
	// A copy that fails is thrown away, so it needs no journal on disk.
	target, err := connectSQLite(empty, 1, "_pragma=journal_mode(MEMORY)&_pragma=synchronous(OFF)")
	if err != nil {
		return err
	}
	defer target.Close()
	return source.View(ctx, func(from *Tx) error {
		format, err := m.formatOf(ctx, from, postgresTables)
		if err != nil {
			return err
		} else if format == 0 {
			return errEmpty
		}
		if err := m.migrate(ctx, target, goose.DialectSQLite3, format); err != nil {
			return err
		}
		return transact(ctx, target, nil, sqliteBatch, func(into *Tx) error {
			_, err := copyTables(ctx, from, into, into)
			return err
		})
	})
}
