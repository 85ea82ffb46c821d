package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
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
	watch       *watch
}

// postgresConfig says how to connect to a location, which it tries once.
func postgresConfig(ctx context.Context, location string) (*pgx.ConnConfig, error) {
	config, err := parsePostgresURL(location)
	if err != nil {
		return nil, err
	}
	pooled, err := isPooled(ctx, config)
	if err != nil && strings.Contains(err.Error(), "unsupported startup parameter") {
		return nil, fmt.Errorf("%w; a pooler passes on no setting, so move it from the URL to ALTER ROLE … SET", err)
	}
	// A pooler gives each transaction any session, where a statement prepared by name is missing or is there already.
	if pooled && config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return config, err
}

// isPooled goes by the process id that a client is given to cancel statements with, which a pooler makes up.
func isPooled(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestPatience().silence)
	defer cancel()
	defer conn.Close(ctx)
	var pid uint32
	err = conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid)
	return pid != conn.PgConn().PID(), err
}

func (m Migrations) connectPostgres(config *pgx.ConnConfig, waits patience) *postgres {
	w := &watch{patience: waits, config: config}
	watched := *config
	watched.DialFunc = w.limitSilence(config.DialFunc)
	pool := func(connections int, options ...stdlib.OptionOpenDB) *sql.DB {
		pool := stdlib.OpenDB(watched, append(options, stdlib.OptionShouldPing(shouldPing))...)
		pool.SetMaxOpenConns(connections)
		pool.SetMaxIdleConns(connections)
		pool.SetConnMaxLifetime(time.Hour)
		return pool
	}
	return &postgres{migrations: m, watch: w, write: pool(postgresWriters), read: pool(postgresReaders, stdlib.OptionAfterConnect(forceCustomPlans))}
}

// forceCustomPlans keeps PostgreSQL from looking for a rare verdict with the plan made for a common one.
// Only a statement with a name keeps its plan, so nothing is set on a session that a pooler shares.
func forceCustomPlans(ctx context.Context, conn *pgx.Conn) error {
	if conn.Config().DefaultQueryExecMode != pgx.QueryExecModeCacheStatement {
		return nil
	}
	_, err := conn.Exec(ctx, `SET plan_cache_mode = force_custom_plan`)
	return err
}

func (m Migrations) openPostgres(ctx context.Context, location string, waits patience) (*postgres, error) {
	config, err := postgresConfig(ctx, location)
	if err != nil {
		return nil, err
	}
	patient := m.connectPostgres(config, patience{})
	if err := errors.Join(patient.migrate(ctx), patient.Close()); err != nil {
		return nil, err
	}
	return m.connectPostgres(config, waits), nil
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
	return p.watch.run(ctx, func(ctx context.Context) error {
		return transact(ctx, p.read, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, postgresBatch, fn)
	})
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
		err := p.watch.run(ctx, func(ctx context.Context) error { return p.tryUpdate(ctx, mode, fn) })
		if sqlState(err) != lockNotAvailable {
			return err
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
