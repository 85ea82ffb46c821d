package engine

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// Conn is where a transaction's statements run.
type Conn interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// Tx is a transaction. After a statement has failed it runs no other and does not commit: the
// engine may have rolled back, and would commit the next on its own.
type Tx struct {
	conn   Conn
	batch  int
	failed error
}

// NewTx wraps a connection on which a transaction has begun.
func NewTx(conn Conn, batchRows int) *Tx { return &Tx{conn: conn, batch: batchRows} }

// BatchRows is how many rows a statement should carry, where there are many.
func (tx *Tx) BatchRows() int { return tx.batch }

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
	if err := NewTx(boundTx{tx, ctx}, batch).run(fn); err != nil {
		return err
	}
	return tx.Commit()
}

// boundTx runs each statement under the context of its transaction. By itself database/sql ends a
// transaction whose context is done only after the statement under way.
type boundTx struct {
	tx  *sql.Tx
	ctx context.Context
}

func (b boundTx) QueryContext(_ context.Context, query string, args ...any) (*sql.Rows, error) {
	return b.tx.QueryContext(b.ctx, query, args...)
}

func (b boundTx) ExecContext(_ context.Context, query string, args ...any) (sql.Result, error) {
	return b.tx.ExecContext(b.ctx, query, args...)
}

// Scan runs a query, and for each row fills the fields and then calls each. A query with an
// argument that is invalid text finds no row.
func (tx *Tx) Scan(ctx context.Context, fields []any, each func(), query string, args ...any) error {
	if slices.ContainsFunc(args, isInvalidText) {
		return nil
	} else if tx.failed != nil {
		return tx.failed
	}
	rows, err := tx.conn.QueryContext(ctx, query, args...)
	tx.failed = err
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		each()
	}
	tx.failed = rows.Err()
	return tx.failed
}

// isInvalidText reports whether an argument, such as an id from a URL, is text with a NUL or that is
// not UTF-8. None is ever stored, and PostgreSQL would fail the transaction over it.
func isInvalidText(arg any) bool {
	text, _ := arg.(string)
	return strings.IndexByte(text, 0) >= 0 || !utf8.ValidString(text)
}

// Values runs a query of one column.
func Values[T any](ctx context.Context, tx *Tx, query string, args ...any) ([]T, error) {
	var list []T
	var v T
	err := tx.Scan(ctx, []any{&v}, func() { list = append(list, v) }, query, args...)
	return list, err
}

// value runs a query of one column and one row.
func value[T any](ctx context.Context, tx *Tx, query string) (T, error) {
	var v T
	err := tx.Scan(ctx, []any{&v}, func() {}, query)
	return v, err
}

// Exec runs a statement and returns how many rows it touched.
func (tx *Tx) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	if tx.failed != nil {
		return 0, tx.failed
	}
	result, err := tx.conn.ExecContext(ctx, statement, args...)
	tx.failed = err
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
