package readiness

import (
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"shipgrade/grader/collect"
)

// A batch is large enough to be worth a goroutine, and small enough that those in flight hold little.
const (
	batchCalls = 64
	batchBytes = 1 << 20
)

// parallel examines calls on every core while the file is still being read. Examining them is half the
// work of grading a capture against a spec. No goroutine outlives its batch, so a reading that fails has nothing to stop.
type parallel[Result any] struct {
	examine func(*collect.Call) (Result, error)
	// count takes one result at a time, in no fixed order.
	count func(*collect.Call, Result) error

	batch    []*collect.Call
	bytes    int
	workers  errgroup.Group
	counting sync.Mutex
}

func newParallel[Result any](examine func(*collect.Call) (Result, error), count func(*collect.Call, Result) error) *parallel[Result] {
	p := &parallel[Result]{examine: examine, count: count}
	p.workers.SetLimit(runtime.GOMAXPROCS(0))
	return p
}

// add waits while every core is busy.
func (p *parallel[Result]) add(c *collect.Call) {
	p.batch, p.bytes = append(p.batch, c), p.bytes+c.BodyBytes()
	if len(p.batch) == batchCalls || p.bytes >= batchBytes {
		p.start()
	}
}

// wait returns once every call has been counted.
func (p *parallel[Result]) wait() error {
	p.start()
	return p.workers.Wait()
}

func (p *parallel[Result]) start() {
	batch := p.batch
	p.batch, p.bytes = nil, 0
	p.workers.Go(func() (err error) {
		// No caller could recover a panic here, so it would end a whole server.
		defer func() {
			if failure := recover(); failure != nil {
				err = fmt.Errorf("a call could not be examined: %v", failure)
			}
		}()
		for i := 0; i < len(batch) && err == nil; i++ {
			err = p.one(batch[i])
		}
		return err
	})
}

func (p *parallel[Result]) one(c *collect.Call) error {
	result, err := p.examine(c)
	if err != nil {
		return err
	}
	p.counting.Lock()
	defer p.counting.Unlock()
	return p.count(c, result)
}
