package play

import (
	"context"
	"time"

	"shipgrade/grader/compare/script"
	"shipgrade/grader/evidence"
)

// The pause between the reads of a poll grows with the time waited.
const shortestPollPause, longestPollPause = 20 * time.Millisecond, time.Second

// call sends e's request. If the step is a poll, it repeats it until the answer shows the recorded final
// state or the time is over, and leaves the last answer in e. An endpoint is given up on only once, and
// not waited for with faults on, so that work which never ends costs one deadline.
func (r *playRun) call(ctx context.Context, e *evidence.Exchange, step *script.Step) (noAnswer, err error) {
	read := step
	for unsent, began := *e, time.Now(); ; *e = unsent {
		if err := r.pace.wait(ctx); err != nil {
			return nil, err
		}
		noAnswer = r.callAs(ctx, e, read)
		if e.Replay.Chaos || e.AuthProbe || !step.Pending(e) {
			return noAnswer, context.Cause(ctx)
		}
		waited := time.Since(began)
		if _, givenUp := r.givenUp.Load(step.Endpoint); givenUp || waited >= step.Wait.Took+r.options.Timeout {
			r.givenUp.Store(step.Endpoint, true)
			return noAnswer, context.Cause(ctx)
		}
		unsent.Replay.Reads++
		read = r.nextRead(read)
		if err := sleep(ctx, min(max(waited/4, shortestPollPause), longestPollPause)); err != nil {
			return nil, err
		}
	}
}
