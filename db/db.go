package db

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"time"

	"shipgrade/db/internal/engine"
)

// Errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
	// ErrUnreachable is a connection that broke or could not be made. If it broke during a commit,
	// the update may have been stored.
	ErrUnreachable = engine.ErrUnreachable
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

func migrations() engine.Migrations {
	files, _ := fs.Sub(migrationFiles, "migrations") // only an invalid name is an error
	return engine.Migrations{Files: files}
}

// DB is a database on either engine.
type DB struct{ engine engine.DB }

// Tx is a transaction, in which small queries compose. After a statement has failed it runs no
// other and does not commit.
type Tx struct {
	engine *engine.Tx
	scope  *scope // nil for every service
}

// NewTx wraps a transaction of the engine.
func NewTx(tx *engine.Tx) *Tx { return &Tx{engine: tx} }

func (tx *Tx) sql() *engine.Tx { return tx.engine }

// Open opens and migrates the database at a location: a postgres:// URL, or else the path of a
// SQLite file, which it creates for its owner alone.
func Open(ctx context.Context, location string) (*DB, error) {
	opened, err := migrations().Open(ctx, location)
	if err != nil {
		return nil, err
	}
	return &DB{opened}, nil
}

// View runs fn on one snapshot, and lets it write nothing.
func (d *DB) View(ctx context.Context, fn func(*Tx) error) error {
	return d.engine.View(ctx, func(tx *engine.Tx) error { return fn(NewTx(tx)) })
}

// Update runs fn in a transaction, as if no other ran beside it. When it returns nil, everything
// fn wrote is on disk. It may undo fn's work and run it again, so fn must only assign to
// what it captures, and act on nothing outside the database.
func (d *DB) Update(ctx context.Context, fn func(*Tx) error) error {
	return d.engine.Update(ctx, func(tx *engine.Tx) error { return fn(NewTx(tx)) })
}

// Close closes the database.
func (d *DB) Close() error { return d.engine.Close() }

// Format is the format that this version writes: the number of its migrations.
func Format() int64 { return migrations().Format() }

// Backup writes a consistent copy of a database, which servers may be using, to a new SQLite file.
func Backup(ctx context.Context, location, out string) error {
	return migrations().Backup(ctx, location, out)
}

// Copy fills an unused PostgreSQL database from a SQLite file that no server has open.
func Copy(ctx context.Context, path, to string) ([]engine.Copied, error) {
	return migrations().Copy(ctx, path, to)
}

// IsPostgres reports whether a location is a PostgreSQL URL and not the path of a file.
func IsPostgres(location string) bool { return engine.IsPostgres(location) }

// Name is a location as it may be printed, with no password in it.
func Name(location string) string { return engine.Name(location) }

// IsFull reports whether err is a write, to either engine or to a file, that the disk had no room for.
func IsFull(err error) bool { return engine.IsFull(err) }

// NewID returns an id for any row, with 80 random bits. It starts with the clock's fastest digits, so
// that rows made together share the pages of an index, and yet look different when cut short.
func NewID() string {
	var id [12]byte
	binary.BigEndian.PutUint16(id[:], uint16(time.Now().UnixMilli())) //nolint:forbidigo // nothing reads it as a time
	_, _ = rand.Read(id[2:])                                          // it never fails
	return hex.EncodeToString(id[:])
}
