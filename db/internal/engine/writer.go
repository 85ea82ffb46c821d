package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// maxGroup bounds how many updates the first of a group waits for.
const maxGroup = 32

// A writer runs SQLite's updates one at a time. Those that arrive while it is busy share one
// transaction, each inside a savepoint, and so one wait for the disk.
type writer struct {
	waiting atomic.Int64
	turn    sync.Mutex
	conn    *connection
	open    *group // nil between transactions
	// patience is how long it waits for another process.
	patience time.Duration
}

// A group is the updates of one transaction.
type group struct {
	size  int
	kept  bool // whether any of them succeeded
	ended chan struct{}
	err   error // why nothing of it was stored
}

// Update returns only once its group has ended, even with a refusal, which may rest on what an
// earlier update of the group wrote.
func (w *writer) Update(ctx context.Context, fn func(*Tx) error) error {
	g, err := w.join(ctx, fn)
	<-g.ended
	return cmp.Or(g.err, err)
}

func (w *writer) join(ctx context.Context, fn func(*Tx) error) (*group, error) {
	w.waiting.Add(1)
	w.turn.Lock()
	defer w.turn.Unlock()
	w.waiting.Add(-1)
	if w.open == nil {
		// Taking the lock at once means never meeting SQLITE_BUSY halfway through.
		w.open = &group{ended: make(chan struct{}), err: w.begin()}
	}
	g := w.open
	defer w.endGroupIfDue()
	g.size++
	if g.err != nil {
		return g, nil
	}
	return g, w.inSavepoint(ctx, fn)
}

// begin asks for the lock again and again. SQLite's own wait looks only ten times a second, and so misses the
// short gaps that another process leaves between its steps.
func (w *writer) begin() error {
	for giveUp := time.After(w.patience); ; {
		err := w.conn.control(`BEGIN IMMEDIATE`)
		if failure, ok := errors.AsType[*sqlite.Error](err); !ok || failure.Code()&0xff != sqlite3.SQLITE_BUSY {
			return err
		}
		select {
		case <-giveUp:
			return fmt.Errorf("%w: another program has kept its file locked for %v", ErrUnreachable, w.patience)
		case <-time.After(time.Millisecond):
		}
	}
}

func (w *writer) inSavepoint(ctx context.Context, fn func(*Tx) error) (err error) {
	w.open.err = w.conn.control(`SAVEPOINT one`)
	if w.open.err != nil {
		return nil
	}
	tx, keep := NewTx(w.conn, sqliteBatch), false
	defer func() { // also after a panic
		var lost error
		if !keep {
			lost = w.conn.control(`ROLLBACK TO one`)
		}
		lost = cmp.Or(lost, w.conn.control(`RELEASE one`))
		if lost != nil {
			w.open.err = cmp.Or(tx.failed, lost) // SQLite has rolled back the whole group
		}
	}()
	err = cmp.Or(tx.run(fn), ctx.Err())
	if err == nil {
		keep, w.open.kept = true, true
	}
	return err
}

func (w *writer) endGroupIfDue() {
	g := w.open
	if g.err == nil && g.size < maxGroup && w.waiting.Load() > 0 {
		return
	}
	if g.err == nil && g.kept {
		g.err = w.conn.control(`COMMIT`)
	}
	if g.err != nil || !g.kept {
		w.conn.rollback()
	}
	w.open = nil
	close(g.ended)
}

// close takes its turn like an update, so the last group is committed first.
func (w *writer) close() error {
	for {
		w.turn.Lock()
		g := w.open
		if g == nil {
			defer w.turn.Unlock()
			return w.conn.close()
		}
		w.turn.Unlock()
		<-g.ended
	}
}
