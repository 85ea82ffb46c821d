package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	postgresBatch  = 200
	postgresTables = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	// Writers have connections of their own, so that those who wait for a lock never starve pages.
	postgresWriters, postgresReaders = 6, 10
)

// IsPostgres reports whether a location is a PostgreSQL URL and not the path of a file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Name is a location as it may be printed: of a URL only the scheme, the host and the database.
func Name(location string) string {
	scheme, rest, isURL := strings.Cut(location, "://")
	if isKeywords(location) {
		return "host=…"
	} else if !isURL {
		return location
	}
	// An @ that was not taken for the end of the password may be inside it.
	u, err := url.Parse(location)
	if err != nil || strings.Count(rest, "@") > 1 || u.User == nil && strings.Contains(rest, "@") {
		return scheme + "://…"
	}
	return scheme + "://" + u.Host + u.Path
}

// isKeywords recognises libpq's other way to name a database, which must not become the name of a file.
func isKeywords(location string) bool {
	return slices.ContainsFunc(strings.Fields(location), func(word string) bool {
		return strings.HasPrefix(word, "host=") || strings.HasPrefix(word, "dbname=")
	})
}

// postgres is a database that several servers may share.
type postgres struct {
	write, read *sql.DB
}

func connectPostgres(location string) (*postgres, error) {
	config, err := pgx.ParseConfig(location)
	if err != nil || strings.HasSuffix(Name(location), "…") { // pgx's own message may quote part of the password
		return nil, errors.New("the URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, " +
			"percent-encode any of @ : / ? # % in it, and check the files that it names")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "shipgrade")
	pool := func(connections int) *sql.DB {
		pool := stdlib.OpenDB(*config)
		pool.SetMaxOpenConns(connections)
		pool.SetMaxIdleConns(connections)
		pool.SetConnMaxLifetime(time.Hour)
		return pool
	}
	return &postgres{write: pool(postgresWriters), read: pool(postgresReaders)}, nil
}

func openPostgres(ctx context.Context, location string) (*postgres, error) {
	p, err := connectPostgres(location)
	if err != nil {
		return nil, err
	}
	if err := p.migrate(ctx); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// migrate holds a lock meanwhile, so of several servers that start together one does the work.
func (p *postgres) migrate(ctx context.Context) error {
	return transact(ctx, p.read, &sql.TxOptions{Isolation: sql.LevelReadCommitted}, postgresBatch, func(tx *Tx) error {
		encoding, err := one(ctx, tx, value[string], `SHOW server_encoding`)
		if err != nil {
			return err
		} else if encoding != "UTF8" {
			return fmt.Errorf("its encoding is %s; create it with ENCODING 'UTF8'", encoding)
		}
		if err := tx.exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('shipgrade ' || current_schema()))`); err != nil {
			return err
		}
		if format, err := tx.format(ctx, postgresTables); err != nil || format == Format() {
			return err
		}
		return migrate(ctx, p.write, goose.DialectPostgres, Format())
	})
}

func (p *postgres) View(ctx context.Context, fn func(*Tx) error) error {
	return transact(ctx, p.read, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, postgresBatch, fn)
}

// The modes in which a writer locks the format's table, which otherwise only migrations write.
const (
	besideOthers = "ROW EXCLUSIVE"
	alone        = "EXCLUSIVE" // readers still go on
)

// Update first runs fn beside other writers. If PostgreSQL finds that no serial order explains
// them, it runs fn once more alone, where nothing can collide with it: no writer starves.
func (p *postgres) Update(ctx context.Context, fn func(*Tx) error) error {
	if err := p.update(ctx, besideOthers, fn); !collided(err) {
		return err
	}
	return p.update(ctx, alone, fn)
}

func (p *postgres) update(ctx context.Context, mode string, fn func(*Tx) error) error {
	return transact(ctx, p.write, &sql.TxOptions{Isolation: sql.LevelSerializable}, postgresBatch, func(tx *Tx) error {
		// Neither statement takes the snapshot, so it is taken after the wait. The time-out frees
		// the locks of a server that has frozen or been cut off.
		if err := tx.exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = '30s'; LOCK TABLE `+formatTable+` IN `+mode+` MODE`); err != nil {
			return err
		}
		// A newer server may have migrated the database since this one started.
		if _, err := tx.knownFormat(ctx); err != nil {
			return err
		}
		return fn(tx)
	})
}

func collided(err error) bool {
	const (
		serializationFailure = "40001"
		deadlock             = "40P01"
		uniqueViolation      = "23505"
	)
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch failure.Code {
		case serializationFailure, deadlock, uniqueViolation:
			return true
		}
	}
	return false
}

func (p *postgres) Close() error { return errors.Join(p.read.Close(), p.write.Close()) }
