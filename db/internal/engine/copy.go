package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Copied counts the rows of one table.
type Copied struct {
	Table string
	Rows  int64
}

// Copy moves all that the SQLite file at path holds into an unused PostgreSQL database, in one
// transaction. It refuses a file that a server has open, whose later reports would be left behind.
func (m Migrations) Copy(ctx context.Context, path, to string) (copied []Copied, err error) {
	source, err := m.openExclusive(ctx, path)
	if err != nil {
		return nil, withLocation(path, err)
	}
	defer source.Close()
	target, err := m.openPostgres(ctx, to, patience{})
	if err != nil {
		return nil, withLocation(to, err)
	}
	defer target.Close()
	err = transact(ctx, source, nil, sqliteBatch, func(from *Tx) error {
		return target.update(ctx, exclusiveLock, func(into *Tx) error {
			if err := into.checkUnused(ctx); err != nil {
				return err
			}
			if copied, err = copyTables(ctx, from, into, from); err != nil {
				return err
			}
			for _, c := range copied { // or the planner would take the tables for empty
				if _, err := into.Exec(ctx, `ANALYZE `+quoted(c.Table)); err != nil {
					return err
				}
			}
			return nil
		})
	})
	return copied, withLocation(to, err)
}

// openExclusive brings a file to this version's format, and keeps every other process from it.
func (m Migrations) openExclusive(ctx context.Context, path string) (*sql.DB, error) {
	if format, err := m.formatOfFile(ctx, path); err != nil {
		return nil, err
	} else if format == 0 {
		return nil, errEmpty
	}
	pool, err := connectSQLite(path, 1, "mode=rw&_pragma=locking_mode(EXCLUSIVE)")
	if err != nil {
		return nil, err
	}
	_, err = pool.ExecContext(ctx, `PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE; COMMIT`)
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code() == sqlite3.SQLITE_BUSY {
		err = errors.New("it is in use; stop its server first, so that no report is left behind")
	} else if err == nil {
		err = m.migrateWithRetries(ctx, pool, 0)
	}
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return pool, nil
}

// checkUnused goes by this: every result has a service, and every other change a line in the audit log.
func (tx *Tx) checkUnused(ctx context.Context) error {
	used, err := value[bool](ctx, tx, `SELECT EXISTS (SELECT 1 FROM services) OR EXISTS (SELECT 1 FROM audit)`)
	if used {
		return errors.New("it holds data already, and a copy replaces nothing")
	}
	return err
}

// copyTables fills a database that is fresh from its migrations with the rows of another of the
// same format. File is whichever of the two is SQLite.
func copyTables(ctx context.Context, from, into, file *Tx) ([]Copied, error) {
	tables, err := Values[string](ctx, file, sqliteTables)
	if err != nil {
		return nil, err
	}
	tables = slices.DeleteFunc(tables, func(table string) bool { return table == formatTable })
	for _, table := range slices.Backward(tables) { // the migrations made a default config
		if _, err := into.Exec(ctx, `DELETE FROM `+quoted(table)); err != nil {
			return nil, err
		}
	}
	copied := make([]Copied, len(tables))
	for i, table := range tables {
		copied[i].Table = table
		if copied[i].Rows, err = copyTable(ctx, from, into, quoted(table)); err != nil {
			return nil, fmt.Errorf("table %s: %w", table, err)
		}
	}
	return copied, nil
}

func copyTable(ctx context.Context, from, into *Tx, table string) (n int64, err error) {
	rows, err := from.conn.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return 0, err
	}
	names, row, fields := make([]string, len(types)), make([]any, len(types)), make([]any, len(types))
	for i, t := range types {
		names[i], fields[i] = quoted(t.Name()), &row[i]
	}
	insert := into.Inserter(table, names, fields)
	for ; rows.Next(); n++ {
		if err := rows.Scan(fields...); err != nil {
			return n, err
		}
		for i, t := range types {
			if number, ok := row[i].(int64); ok && t.DatabaseTypeName() == "BOOLEAN" {
				row[i] = number != 0
			}
		}
		if err := insert.Add(ctx); err != nil {
			return n, err
		}
	}
	return n, errors.Join(rows.Err(), insert.Flush(ctx))
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
