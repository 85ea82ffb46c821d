package app

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// ErrBusy refuses work for which there is no room now. The same request may pass later.
var ErrBusy = errors.New("busy")

// maxWait is well within the time for which the command line waits for an answer.
const maxWait = 2 * time.Minute

// HalfTheProcessors is how much heavy work of one kind can run and leave time for pages.
func HalfTheProcessors() int { return max(1, runtime.GOMAXPROCS(0)/2) }

// A Queue lets a bounded number of requests work and a bounded number wait, in order of arrival.
type Queue struct {
	work     string
	turns    *semaphore.Weighted
	capacity int64
	present  atomic.Int64
}

// NewQueue returns a Queue. Work names what it is for, in the plural, to those it refuses.
func NewQueue(work string, working, waiting int) *Queue {
	return &Queue{work: work, turns: semaphore.NewWeighted(int64(working)), capacity: int64(working + waiting)}
}

// Full reports whether Enter would refuse at once.
func (q *Queue) Full() bool { return q.present.Load() >= q.capacity }

// Busy returns the queue's ErrBusy.
func (q *Queue) Busy() error {
	return Errorf(ErrBusy, "The server is busy with other %s, and nothing was stored. Try again in a moment.", q.work)
}

// Enter waits for a turn, which lasts until the first call of leave. It returns ErrBusy if too
// many wait already, or the turn does not come within maxWait.
func (q *Queue) Enter(ctx context.Context) (leave func(), err error) {
	waiting, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	if q.present.Add(1) > q.capacity || q.turns.Acquire(waiting, 1) != nil {
		q.present.Add(-1)
		return nil, q.Busy()
	}
	return sync.OnceFunc(func() {
		q.present.Add(-1)
		q.turns.Release(1)
	}), nil
}
