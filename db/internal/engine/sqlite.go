package engine

import (
	"context"
	"database/sql"
	"errors"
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

const (
	// sqliteBatch is one row, since a statement costs no round trip and the driver's time to bind
	// grows with the square of the number of arguments.
	sqliteBatch = 1
	// writerOptions keep savepoints off the disk, and let the log reach 16 MB before it is folded in,
	// so that a page which changes often is copied once.
	writerOptions = "_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)" +
		"&_pragma=temp_store(MEMORY)&_pragma=wal_autocheckpoint(4000)"
	// sqliteTables lists the tables in the order of their making, so parents come first.
	sqliteTables = `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid`
)

// sqliteFile is one writing connection and some that cannot write.
type sqliteFile struct {
	writer
	write, read *sql.DB
	// readers holds the read connections that are not in use. They are kept out of database/sql's
	// pool for their compiled statements, without which the list of acceptances takes over 10 ms.
	readers chan *connection
}

func (m Migrations) openSQLite(ctx context.Context, path string) (*sqliteFile, error) {
	if !isPath(path) {
		return nil, errors.New("it must be the path of a SQLite file, or a URL that starts with postgres://")
	}
	if err := createIfMissing(path); err != nil {
		return nil, err
	}
	// Turning the log on writes to the file, so its format is read first.
	format, err := m.formatOfFile(ctx, path)
	if err != nil {
		return nil, err
	}
	write, err := connectSQLite(path, 1, writerOptions)
	if err != nil {
		return nil, err
	}
	if err := m.migrateWithRetries(ctx, write, format); err != nil {
		return nil, errors.Join(err, write.Close())
	}
	if _, err := write.ExecContext(ctx, `PRAGMA busy_timeout = 0`); err != nil { // the writer does its own waiting
		return nil, errors.Join(err, write.Close())
	}
	readers := make(chan *connection, max(4, 2*runtime.GOMAXPROCS(0)))
	read, err := connectSQLite(path, cap(readers), "mode=ro&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, write.Close())
	}
	for range cap(readers) {
		readers <- newConnection(read)
	}
	return &sqliteFile{writer: writer{conn: newConnection(write), patience: 10 * time.Second}, write: write, read: read, readers: readers}, nil
}

// createIfMissing makes the file if it is missing. It never opens one that exists: closing a second
// descriptor would drop the locks that SQLite holds on it in this process.
func createIfMissing(path string) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

func connectSQLite(path string, connections int, options string) (*sql.DB, error) {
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

func (m Migrations) formatOfFile(ctx context.Context, path string) (format int64, err error) {
	// A connection in the mode ro could not remove the log's files when it closes.
	pool, err := connectSQLite(path, 1, "mode=rw&_pragma=query_only(1)")
	if err != nil {
		return 0, err
	}
	defer pool.Close()
	err = transact(ctx, pool, nil, sqliteBatch, func(tx *Tx) error {
		format, err = m.formatOf(ctx, tx, sqliteTables)
		return err
	})
	return format, err
}

// migrateWithRetries tries again after a failure, since another process may have been creating
// the same file. A migration is one transaction, so whichever lost has left nothing behind.
func (m Migrations) migrateWithRetries(ctx context.Context, pool *sql.DB, from int64) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if err := pool.PingContext(ctx); err != nil || from == m.Format() {
			return struct{}{}, err
		}
		return struct{}{}, m.migrate(ctx, pool, goose.DialectSQLite3, m.Format())
	}, backoff.WithMaxTries(6), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: 20 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: time.Second,
	}))
	return err
}

func (s *sqliteFile) View(ctx context.Context, fn func(*Tx) error) error {
	var c *connection
	select {
	case <-ctx.Done():
		return ctx.Err()
	case c = <-s.readers:
	}
	defer func() {
		c.rollback()
		s.readers <- c
	}()
	if err := c.control(`BEGIN`); err != nil {
		return err
	}
	return NewTx(c, sqliteBatch).run(fn)
}

// Close waits for transactions under way, and later ones fail. The writer goes last, so that it
// folds the log into the file.
func (s *sqliteFile) Close() error {
	err := s.read.Close()
	for range cap(s.readers) {
		c := <-s.readers
		defer func() { s.readers <- c }()
		err = errors.Join(err, c.close())
	}
	return errors.Join(err, s.write.Close(), s.close())
}
