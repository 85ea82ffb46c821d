package play

import (
	"context"
	"slices"
	"sync"
	"time"

	"shipgrade/grader/compare/script"
	"shipgrade/grader/evidence"
)

// stepOrder is a script's order, turned round: what the end of each step sets free.
type stepOrder struct {
	// counts holds how many things each step waits for, and free the steps that wait for none.
	counts, free []int
	// onStep lists those that need a step, and onFirst those that need all steps up to it.
	onStep, onFirst [][]int
}

func newStepOrder(steps []script.Step) *stepOrder {
	w := &stepOrder{counts: make([]int, len(steps)), onStep: make([][]int, len(steps)), onFirst: make([][]int, len(steps))}
	for i, step := range steps {
		for _, need := range step.Needs {
			w.onStep[need] = append(w.onStep[need], i)
		}
		w.counts[i] = len(step.Needs)
		if step.After > 0 {
			w.onFirst[step.After-1] = append(w.onFirst[step.After-1], i)
			w.counts[i]++
		}
		if w.counts[i] == 0 {
			w.free = append(w.free, i)
		}
	}
	return w
}

// pass is one walk through the script.
type pass struct {
	evidence.Replay
	carrier *script.Carrier

	// ready is sorted, so that one worker makes the calls in the script's own order.
	ready, counts []int
	ended         []bool
	// first is how many of the first steps have ended, and taken how many have begun.
	first, taken int
}

// schedule hands the steps of some passes to workers.
type schedule struct {
	*stepOrder
	// next returns the next pass, or nil after the last. Unless passes may overlap, it is called once all steps have ended.
	next    func() *pass
	overlap bool

	mu      sync.Mutex
	changed sync.Cond
	current *pass
	stopped bool
}

// run returns once each step has been done, or one has failed and those under way have ended.
func (s *schedule) run(workers int, do func(*pass, int) error) (failure error) {
	s.changed.L = &s.mu
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			for p, step := s.take(); p != nil; p, step = s.take() {
				s.mu.Unlock()
				err := do(p, step)
				s.mu.Lock()
				if err != nil && failure == nil {
					failure, s.stopped = err, true
				}
				s.end(p, step)
			}
			s.changed.Broadcast()
		})
	}
	group.Wait()
	return failure
}

func (s *schedule) take() (*pass, int) {
	for steps := len(s.counts); !s.stopped; {
		switch p := s.current; {
		case p != nil && len(p.ready) > 0:
			step := p.ready[0]
			p.ready, p.taken = p.ready[1:], p.taken+1
			if len(p.ready) > 0 {
				s.changed.Signal()
			}
			return p, step
		case p != nil && p.first < steps && (!s.overlap || p.taken < steps):
			s.changed.Wait()
		default:
			p = s.next()
			if p != nil {
				p.ready, p.counts, p.ended = slices.Clone(s.free), slices.Clone(s.counts), make([]bool, steps)
			}
			s.current, s.stopped = p, p == nil
		}
	}
	return nil, 0
}

func (s *schedule) end(p *pass, step int) {
	release := func(waiting []int) {
		for _, i := range waiting {
			p.counts[i]--
			if p.counts[i] == 0 {
				at, _ := slices.BinarySearch(p.ready, i)
				p.ready = slices.Insert(p.ready, at, i)
			}
		}
	}
	release(s.onStep[step])
	for p.ended[step] = true; p.first < len(p.ended) && p.ended[p.first]; p.first++ {
		release(s.onFirst[p.first])
	}
}

// rateLimiter spaces calls evenly. Its zero value lets them all go at once.
type rateLimiter struct {
	gap time.Duration

	mu  sync.Mutex
	due time.Time
}

func (p *rateLimiter) wait(ctx context.Context) error {
	if p.gap == 0 {
		return nil
	}
	// Timers run late, so a little lost time is made up for. A stall is not, as that would be a burst.
	const slack = 5 * time.Millisecond
	p.mu.Lock()
	now := time.Now()
	if p.due.Before(now.Add(-slack)) {
		p.due = now
	}
	turn := p.due
	p.due = turn.Add(p.gap)
	p.mu.Unlock()
	return sleep(ctx, turn.Sub(now))
}
