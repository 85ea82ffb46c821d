package engine

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	postgresBatch  = 200
	postgresTables = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	// Writers have connections of their own, so that those who wait for a lock never starve pages.
	postgresWriters, postgresReaders = 6, 10
)

// postgres is a database that several servers may share.
type postgres struct {
	write, read *sql.DB
	migrations  Migrations
}

func (m Migrations) connectPostgres(location string) (*postgres, error) {
	config, err := pgx.ParseConfig(location)
	if err != nil || !isPrintable(location) { // pgx's own message may quote part of the password
		return nil, errors.New("the URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, " +
			"percent-encode any of @ : / ? # % in it, and check the files that it names")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "shipgrade")
	pool := func(connections int, options ...stdlib.OptionOpenDB) *sql.DB {
		pool := stdlib.OpenDB(*config, options...)
		pool.SetMaxOpenConns(connections)
		pool.SetMaxIdleConns(connections)
		pool.SetConnMaxLifetime(time.Hour)
		return pool
	}
	return &postgres{migrations: m, write: pool(postgresWriters), read: pool(postgresReaders, stdlib.OptionAfterConnect(forceCustomPlans))}, nil
}

// forceCustomPlans keeps PostgreSQL from looking for a rare verdict with the plan made for a common one.
func forceCustomPlans(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SET plan_cache_mode = force_custom_plan`)
	return err
}

func (m Migrations) openPostgres(ctx context.Context, location string) (*postgres, error) {
	p, err := m.connectPostgres(location)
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
		encoding, err := value[string](ctx, tx, `SHOW server_encoding`)
		if err != nil {
			return err
		} else if encoding != "UTF8" {
			return fmt.Errorf("its encoding is %s; create it with ENCODING 'UTF8'", encoding)
		}
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('shipgrade ' || current_schema()))`); err != nil {
			return err
		}
		if format, err := p.migrations.formatOf(ctx, tx, postgresTables); err != nil || format == p.migrations.Format() {
			return err
		}
		return p.migrations.migrate(ctx, p.write, goose.DialectPostgres, p.migrations.Format())
	})
}

func (p *postgres) View(ctx context.Context, fn func(*Tx) error) error {
	return markUnreachable(transact(ctx, p.read, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, postgresBatch, fn))
}

// The modes in which a writer locks the format's table, which otherwise only migrations write.
const (
	sharedLock    = "ROW EXCLUSIVE"
	exclusiveLock = "EXCLUSIVE" // readers still go on
)

// isolationUnder leaves a writer that is alone out of PostgreSQL's search for collisions, which counts a
// transaction as running for a moment after it has given up its locks, and could fail the next one for it.
func isolationUnder(mode string) sql.IsolationLevel {
	if mode == exclusiveLock {
		return sql.LevelRepeatableRead
	}
	return sql.LevelSerializable
}

// Update first runs fn beside other writers. If PostgreSQL finds that no serial order explains
// them, it runs fn once more alone, where nothing can collide with it.
func (p *postgres) Update(ctx context.Context, fn func(*Tx) error) error {
	if err := p.update(ctx, sharedLock, fn); !isCollision(err) {
		return err
	}
	return p.update(ctx, exclusiveLock, fn)
}

// writerTimeouts free the locks of a server that has frozen or been cut off, between statements or
// halfway through a reply. Its writers that still wait for a lock must leave the line, or each in
// turn would get it and hold it for as long again.
const writerTimeouts = `SET LOCAL idle_in_transaction_session_timeout = '30s'; SET LOCAL tcp_user_timeout = '30s'; SET LOCAL lock_timeout = '5s'`

// update asks again for a lock that was long in coming, which a frozen server cannot.
func (p *postgres) update(ctx context.Context, mode string, fn func(*Tx) error) error {
	for {
		if err := p.tryUpdate(ctx, mode, fn); sqlState(err) != lockNotAvailable {
			return markUnreachable(err)
		}
	}
}

func (p *postgres) tryUpdate(ctx context.Context, mode string, fn func(*Tx) error) error {
	return transact(ctx, p.write, &sql.TxOptions{Isolation: isolationUnder(mode)}, postgresBatch, func(tx *Tx) error {
		// None of these statements takes the snapshot, so it is taken after the wait.
		if _, err := tx.Exec(ctx, writerTimeouts+`; LOCK TABLE `+formatTable+` IN `+mode+` MODE`); err != nil {
			return err
		}
		// A newer server may have migrated the database since this one started.
		if _, err := p.migrations.knownFormat(ctx, tx); err != nil {
			return err
		}
		return fn(tx)
	})
}

func (p *postgres) Close() error { return errors.Join(p.read.Close(), p.write.Close()) }
