// Package db stores reports, configs, acceptances and people, in SQLite or in PostgreSQL. Both
// run the same SQL, which holds no rule of grading.
package db

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"time"
)

// Errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
	// ErrUnreachable is a connection that broke or could not be made. If it broke during a commit,
	// the update may have been stored.
	ErrUnreachable = errors.New("the database cannot be reached")
)

// DB is a database on either engine.
type DB struct {
	engine
}

// An engine is what SQLite and PostgreSQL do differently: how transactions are kept apart.
type engine interface {
	// View runs fn on one snapshot, and lets it write nothing.
	View(ctx context.Context, fn func(*Tx) error) error
	// Update runs fn in a transaction, as if no other ran beside it. When it returns nil, everything
	// fn wrote is on disk. It may undo fn's work and run it again, so fn must only assign to
	// what it captures, and act on nothing outside the database.
	Update(ctx context.Context, fn func(*Tx) error) error
	Close() error
}

// Open opens and migrates the database at a location: a postgres:// URL, or else the path of a
// SQLite file, which it creates for its owner alone.
func Open(ctx context.Context, location string) (_ *DB, err error) {
	var d DB
	if IsPostgres(location) {
		d.engine, err = openPostgres(ctx, location)
	} else {
		d.engine, err = openSQLite(ctx, location)
	}
	if err != nil {
		return nil, about(location, err)
	}
	return &d, nil
}

func about(location string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("database %s: %w", Name(location), err)
}

// Tx is a transaction, in which small queries compose. After a statement has failed it runs no
// other and does not commit: the engine may have rolled back, and would commit the next on its own.
type Tx struct {
	sql interface {
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	}
	// batch is how many rows a statement should carry, where there are many.
	batch  int
	failed error
}

// run returns fn's error, which is that of a failed statement even if fn passed over it.
func (tx *Tx) run(fn func(*Tx) error) error {
	err := fn(tx)
	if tx.failed != nil && !errors.Is(err, tx.failed) {
		return tx.failed
	}
	return err
}

func transact(ctx context.Context, pool *sql.DB, options *sql.TxOptions, batch int, fn func(*Tx) error) error {
	tx, err := pool.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // after a commit it does nothing
	if err := (&Tx{sql: tx, batch: batch}).run(fn); err != nil {
		return err
	}
	return tx.Commit()
}

// NewID returns an id for any row, with 80 random bits. It starts with the clock's fastest digits, so
// that rows made together share the pages of an index, and yet look different when cut short.
func NewID() string {
	var id [12]byte
	binary.BigEndian.PutUint16(id[:], uint16(time.Now().UnixMilli())) //nolint:forbidigo // nothing reads it as a time
	_, _ = rand.Read(id[2:])                                          // it never fails
	return hex.EncodeToString(id[:])
}
