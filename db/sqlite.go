package db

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
	readers
	write *sql.DB
}

func openSQLite(ctx context.Context, path string) (*sqliteFile, error) {
	if !IsPath(path) {
		return nil, errors.New("it must be the path of a SQLite file, or a URL that starts with postgres://")
	}
	if err := create(path); err != nil {
		return nil, err
	}
	// Turning the log on writes to the file, so its format is read first.
	format, err := formatOfFile(ctx, path)
	if err != nil {
		return nil, err
	}
	write, err := connect(path, 1, writerOptions)
	if err != nil {
		return nil, err
	}
	if err := migrateBesideOthers(ctx, write, format); err != nil {
		return nil, errors.Join(err, write.Close())
	}
	most := max(4, 2*runtime.GOMAXPROCS(0))
	read, err := connect(path, most, "mode=ro&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, write.Close())
	}
	return &sqliteFile{writer: writer{conn: newConnection(write)}, readers: readers{pool: read, places: make(chan struct{}, most)}, write: write}, nil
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

func formatOfFile(ctx context.Context, path string) (format int64, err error) {
	// A connection in the mode ro could not remove the log's files when it closes.
	pool, err := connect(path, 1, "mode=rw&_pragma=query_only(1)")
	if err != nil {
		return 0, err
	}
	defer pool.Close()
	err = transact(ctx, pool, nil, sqliteBatch, func(tx *Tx) error {
		format, err = tx.format(ctx, sqliteTables)
		return err
	})
	return format, err
}

// migrateBesideOthers tries again after a failure, since another process may have been creating
// the same file. A migration is one transaction, so whichever lost has left nothing behind.
func migrateBesideOthers(ctx context.Context, pool *sql.DB, from int64) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if err := pool.PingContext(ctx); err != nil || from == Format() {
			return struct{}{}, err
		}
		return struct{}{}, migrate(ctx, pool, goose.DialectSQLite3, Format())
	}, backoff.WithMaxTries(6), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: 20 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: time.Second,
	}))
	return err
}

// Close waits for transactions under way. The writer goes last, so that it folds the log into the file.
func (s *sqliteFile) Close() error {
	return errors.Join(s.readers.close(), s.write.Close(), s.writer.close())
}
