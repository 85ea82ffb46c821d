package engine

import (
	"context"
	"database/sql"
	"errors"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxStatements is above the number of statements in everyday use.
const maxStatements = 128

// A connection is one to SQLite that compiles each statement once, which halves the cost of most pages
// and of storing a report with many findings. It serves one goroutine at a time.
type connection struct {
	pool       *sql.DB
	conn       *sql.Conn // nil until first used
	statements *simplelru.LRU[string, *sql.Stmt]
}

func newConnection(pool *sql.DB) *connection {
	statements, _ := simplelru.NewLRU(maxStatements, func(_ string, s *sql.Stmt) { _ = s.Close() }) // only a size below 1 is an error
	return &connection{pool: pool, statements: statements}
}

// prepare is where a context ends the work. A statement that has begun runs to its end, since
// watching a context costs a goroutine, and an interrupted write rolls back its whole group.
func (c *connection) prepare(ctx context.Context, query string) (s *sql.Stmt, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if s, ok := c.statements.Get(query); ok {
		return s, nil
	}
	if c.conn == nil {
		if c.conn, err = c.pool.Conn(context.Background()); err != nil {
			return nil, err
		}
	}
	if s, err = c.conn.PrepareContext(context.Background(), query); err == nil {
		c.statements.Add(query, s)
	}
	return s, err
}

func (c *connection) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	s, err := c.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(context.Background(), args...)
}

func (c *connection) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	s, err := c.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(context.Background(), args...)
}

// control begins or ends a transaction, whatever has become of the request.
func (c *connection) control(statement string) error {
	_, err := c.ExecContext(context.Background(), statement)
	return err
}

// close leaves the connection as it was before its first use.
func (c *connection) close() error {
	conn := c.conn
	c.statements.Purge()
	if conn == nil {
		return nil
	}
	c.conn = nil
	if err := conn.Close(); !errors.Is(err, sql.ErrConnDone) {
		return err
	}
	return nil
}

// rollback ends a transaction. If that fails, as it does once SQLite has rolled back by itself,
// the next one starts from the pool, which replaces a connection that is broken.
func (c *connection) rollback() {
	if c.control(`ROLLBACK`) != nil {
		_ = c.close()
	}
}
