// Package db stores reports, configs, acceptances and people in SQLite. Its SQL keeps to what
// PostgreSQL also runs, and holds no rule of grading.
package db

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

// Errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
)

//go:embed migrations/*.sql
var migrations embed.FS

// DB is one writing connection and a pool of read-only ones. A single writer that takes its lock
// when it begins never meets SQLITE_BUSY halfway through a transaction.
type DB struct {
	write, read *sql.DB
}

// Open opens the database at path, creating it for its owner alone, and migrates it.
func Open(ctx context.Context, path string) (*DB, error) {
	d, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("database %s: %w", path, err)
	}
	return d, nil
}

func open(ctx context.Context, path string) (*DB, error) {
	if err := create(path); err != nil {
		return nil, err
	}
	write, err := connect(path, 1, "_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)")
	if err != nil {
		return nil, err
	}
	if err := migrateBesideOthers(ctx, write); err != nil {
		return nil, errors.Join(err, write.Close())
	}
	read, err := connect(path, max(4, 2*runtime.GOMAXPROCS(0)), "mode=ro&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, write.Close())
	}
	return &DB{write: write, read: read}, nil
}

// create makes the file if it is missing. It never opens one that exists: closing a second
// descriptor would drop the locks that SQLite holds on it in this process.
func create(path string) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

func connect(path string, connections int, options string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dsn := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_pragma=busy_timeout(10000)&" + options,
	}
	pool, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool, nil
}

// migrateBesideOthers tries again after a failure, since another process may have been creating
// the same file. A migration is one transaction, so whichever lost has left nothing behind.
func migrateBesideOthers(ctx context.Context, pool *sql.DB) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, migrate(ctx, pool) },
		backoff.WithMaxTries(6), backoff.WithBackOff(&backoff.ExponentialBackOff{
			InitialInterval: 20 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: time.Second,
		}))
	return err
}

func migrate(ctx context.Context, pool *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, pool, files)
	if err != nil {
		return err
	}
	have, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if have > known {
		return backoff.Permanent(fmt.Errorf("a newer Shipgrade wrote it (format %d; this one reads up to %d)", have, known))
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database. The writer goes last, so that it folds the log into the file.
func (d *DB) Close() error { return errors.Join(d.read.Close(), d.write.Close()) }

// Tx is a transaction, in which small queries compose.
type Tx struct {
	tx *sql.Tx
}

// View runs fn on one snapshot, over a connection that cannot write.
func (d *DB) View(ctx context.Context, fn func(*Tx) error) error { return transact(ctx, d.read, fn) }

// Update runs fn in a transaction. When it returns nil, everything fn wrote is on disk.
func (d *DB) Update(ctx context.Context, fn func(*Tx) error) error { return transact(ctx, d.write, fn) }

func transact(ctx context.Context, pool *sql.DB, fn func(*Tx) error) error {
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // after a commit it does nothing
	if err := fn(&Tx{tx: tx}); err != nil {
		return err
	}
	return tx.Commit()
}

// NewID returns a random id for any row.
func NewID() string {
	var id [12]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}
