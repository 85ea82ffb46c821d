package engine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/singleflight"
)

// patience is how long PostgreSQL may leave a transaction waiting. The zero value waits for ever, as a
// migration, a backup and a copy do: no request waits for them, and one statement may take hours.
type patience struct {
	// A transaction that has lasted beforeProbe goes on for as long as a new connection answers within forProbe.
	beforeProbe, forProbe time.Duration
	// silence ends a single connection that is stuck while others work, as after a failover.
	silence time.Duration
}

func requestPatience() patience {
	return patience{beforeProbe: 3 * time.Second, forProbe: 10 * time.Second, silence: time.Minute}
}

// A watch tells a PostgreSQL that has frozen from one that is busy. TCP cannot, since the frozen
// one's kernel still answers.
type watch struct {
	patience
	config *pgx.ConnConfig
	probes singleflight.Group
}

// run ends a transaction with ErrUnreachable if PostgreSQL freezes, also while it waits for a connection.
func (w *watch) run(ctx context.Context, transaction func(context.Context) error) error {
	if w.beforeProbe == 0 {
		return markUnreachable(transaction(ctx))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(w.beforeProbe, func() { cancel(w.awaitFreeze(ctx)) }).Stop()
	err := transaction(ctx)
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, ErrUnreachable) {
		return cause
	}
	return markUnreachable(err)
}

// awaitFreeze returns nil if ctx ends first.
func (w *watch) awaitFreeze(ctx context.Context) error {
	for {
		if _, err, _ := w.probes.Do("", func() (any, error) { return nil, w.probe() }); err != nil {
			return fmt.Errorf("%w: a new connection got no answer: %w", ErrUnreachable, err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(w.beforeProbe):
		}
	}
}

// probe takes a refusal, as of one connection too many, for an answer. It runs a statement, since a pooler
// lets a client in by itself.
func (w *watch) probe() error {
	ctx, cancel := context.WithTimeout(context.Background(), w.forProbe)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, &w.config.Config)
	if err == nil {
		defer conn.Close(ctx)
		err = conn.Ping(ctx)
	}
	if sqlState(err) != "" {
		return nil
	}
	return err
}

// shouldPing tries an idle connection itself, with a deadline. One that fails is closed by that, and the
// pool's own ping then has it replaced.
func shouldPing(ctx context.Context, p stdlib.ShouldPingParams) bool {
	if p.IdleDuration <= time.Second {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, requestPatience().beforeProbe)
	defer cancel()
	return p.Conn.Ping(ctx) != nil
}

// limitSilence makes connections that close themselves when a reply is too long in coming.
func (w *watch) limitSilence(dial pgconn.DialFunc) pgconn.DialFunc {
	if w.silence == 0 {
		return dial
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatientConn{conn, w.silence}, nil
	}
}

type impatientConn struct {
	net.Conn
	silence time.Duration
}

// Read leaves deadlines to pgx, which ends a statement with one.
func (c impatientConn) Read(p []byte) (int, error) {
	defer time.AfterFunc(c.silence, func() { _ = c.Close() }).Stop()
	return c.Conn.Read(p)
}
