package db

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// readers are SQLite's connections that cannot write. The one used last is used next, so a quiet
// server opens only one, and its cache stays warm.
type readers struct {
	pool   *sql.DB
	places chan struct{} // holds one for each connection in use
	mu     sync.Mutex
	free   []*connection
}

func (r *readers) View(ctx context.Context, fn func(*Tx) error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case r.places <- struct{}{}:
	}
	c := r.take()
	defer r.giveBack(c)
	if err := c.control(`BEGIN`); err != nil {
		return err
	}
	return (&Tx{sql: c, batch: sqliteBatch}).run(fn)
}

func (r *readers) take() (c *connection) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.free) == 0 {
		return newConnection(r.pool)
	}
	c, r.free = r.free[len(r.free)-1], r.free[:len(r.free)-1]
	return c
}

func (r *readers) giveBack(c *connection) {
	c.rollback()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.free = append(r.free, c)
	<-r.places
}

// close waits for the views under way. Later ones fail.
func (r *readers) close() error {
	err := r.pool.Close()
	for range cap(r.places) {
		r.places <- struct{}{}
		defer func() { <-r.places }()
	}
	for _, c := range r.free {
		err = errors.Join(err, c.close())
	}
	return err
}
