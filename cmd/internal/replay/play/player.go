package play

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shipgrade/cmd/internal/replay/mock"
	"shipgrade/cmd/internal/replay/service"
	"shipgrade/grader/collect"
	"shipgrade/grader/compare/script"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
)

// Options say where and how a recording is replayed.
type Options struct {
	Target *url.URL
	// Concurrency is the most calls under way at once, and Rate the most in a second, or 0 for any number.
	Concurrency, Repeat int
	Rate                float64
	// AloneWithDatabase makes Concurrency 1 if a database is mocked or observed.
	AloneWithDatabase bool
	// Unordered keeps only the order that carried values need.
	Unordered bool
	// Timeout is for one call, and Wait for the target to be ready. ReadyPath may be empty.
	Timeout, Wait time.Duration
	ReadyPath     string
	// Header replaces recorded headers, and Getenv finds the secrets.
	Header http.Header
	Getenv func(string) string
	// Command, unless nil, starts the service for each Play, with the variables in Env. It writes to Output at any time.
	Command, Env []string
	Output       io.Writer
}

// Player replays a recording against one target, one Play at a time.
type Player struct {
	options     Options
	config      *config.Config
	target      *target
	script      *script.Script
	order       *stepOrder
	credentials *credentials
	// mocks is nil if no dependency is mocked.
	mocks *mock.Mocks
	// databases are those with a port, and followsUp is whether a pass has to wait for their last statements.
	databases []string
	followsUp bool
	// proxied is whether they serve as a proxy, and hasDatabase whether they mock or observe one.
	proxied, hasDatabase bool

	stage atomic.Pointer[report.Progress]
	done  atomic.Int64

	// mu lets one exchange at a time into the sink, which is nil between Plays.
	mu   sync.Mutex
	sink *evidence.Sink
	// serving is the pass that the mocks' calls belong to. Outside any they count for nothing.
	serving evidence.Replay
	probing bool
	failure error
}

// New sends nothing. It fails if a secret that the recording needs is not given.
func New(recorded *collect.Recorded, config *config.Config, o Options) (p *Player, err error) {
	if recorded.Inbound.Len() == 0 {
		return nil, errors.New("the recording holds no inbound HTTP call")
	}
	p = &Player{options: o, config: config, target: newTarget(&o)}
	p.script = script.New(script.Recording{
		Run: recorded.Run, Alone: usesStatefulMock(recorded.Outbound),
		Call:    func(number int) *evidence.Exchange { return p.target.sendable(recorded.Inbound.At(number)) },
		Request: func(number int) *evidence.Exchange { return p.target.sendable(recorded.Inbound.Request(number)) },
	})
	if o.Unordered {
		p.script.Loosen()
	}
	p.order = newStepOrder(p.script.Steps)
	p.beginStage("Waiting for the target", 0)
	p.credentials, err = newCredentials(p.script, &o)
	return p, err
}

// usesStatefulMock tells the inbound calls during which a dependency gave one of several answers to
// the same call. Mocks give those in order, so the inbound calls must keep theirs.
func usesStatefulMock(outbound []*evidence.Exchange) func(*evidence.Exchange) bool {
	alike := map[[3]string][]*evidence.Exchange{}
	for _, e := range outbound {
		call := [3]string{e.Method, e.URL.String(), string(e.Request.Body)}
		alike[call] = append(alike[call], e)
	}
	var starts []time.Time
	for _, calls := range alike {
		if slices.ContainsFunc(calls, func(e *evidence.Exchange) bool {
			return e.Status != calls[0].Status || !slices.Equal(e.Response.Body, calls[0].Response.Body)
		}) {
			for _, e := range calls {
				starts = append(starts, e.Start)
			}
		}
	}
	slices.SortFunc(starts, time.Time.Compare)
	return func(e *evidence.Exchange) bool {
		next, _ := slices.BinarySearchFunc(starts, e.Start, time.Time.Compare)
		return next < len(starts) && !starts[next].After(e.End())
	}
}

// Progress may be called at any time.
func (p *Player) Progress() report.Progress {
	progress := *p.stage.Load()
	progress.Done = min(p.done.Load(), progress.Total)
	return progress
}

func (p *Player) beginStage(stage string, calls int) {
	p.done.Store(0)
	p.stage.Store(&report.Progress{Stage: stage, Total: int64(calls)})
}

// playRun is one Play.
type playRun struct {
	*Player
	pace  rateLimiter
	setup setupCheck
	// service is nil unless this Play started it.
	service *service.Process
	// passes counts those begun, and last is the latest.
	passes int
	last   *pass
	// healthy holds the endpoints that gave an answer below 500 in the first pass, and recovered those that did after the faults.
	healthy, recovered map[string]bool
	// givenUp holds the endpoints of which a poll missed its deadline.
	givenUp sync.Map
}

// Play waits for the target and makes the passes, then the auth probe, then the chaos passes.
// Every call goes to the sink, one at a time. The error says why the evidence is not to be graded.
func (p *Player) Play(ctx context.Context, sink *evidence.Sink) error {
	r := &playRun{Player: p, setup: setupCheck{calls: len(p.script.Steps)}, healthy: map[string]bool{}, recovered: map[string]bool{}}
	if p.options.Rate > 0 {
		r.pace.gap = time.Duration(float64(time.Second) / p.options.Rate)
	}
	p.mu.Lock()
	p.sink, p.failure = sink, nil
	p.mu.Unlock()
	defer p.target.client.closeIdle()
	err := r.stages(ctx)
	r.startMockPass(evidence.Replay{})
	if r.service != nil {
		err = r.stopService(err)
	}
	p.beginStage("Grading", 0)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sink = nil
	return cmp.Or(err, p.failure)
}

func (r *playRun) stages(ctx context.Context) (err error) {
	r.beginStage("Waiting for the target", 0)
	if err := r.announceDatabases(); err != nil {
		return err
	}
	// A service may call its dependencies while it starts.
	r.startMockPass(evidence.Replay{Pass: 1})
	if r.options.Command != nil {
		if ctx, err = r.startService(ctx); err != nil {
			return err
		}
	}
	if err := r.target.await(ctx, r.options.Wait, r.options.ReadyPath, r.serviceFailure); err != nil {
		return err
	}
	if err := r.noteMissingBodies(); err != nil {
		return err
	}
	if err := r.runPasses(ctx, "Replaying", r.options.Repeat, false); err != nil {
		return err
	}
	if r.config.Replay.AuthProbe.On() {
		if err := r.probeAuth(ctx, r.last); err != nil {
			return err
		}
	}
	return r.chaos(ctx)
}

func (r *playRun) noteMissingBodies() error {
	missing := 0
	for i := range r.script.Steps {
		if !r.script.Steps[i].BodyKnown {
			missing++
		}
	}
	if missing == 0 {
		return nil
	}
	return r.notice("The recording lacks the request body of " + wording.Plural(missing, "call") + ", so none was sent.")
}

// runPasses makes some passes. Only passes of reads that need no order and no mock may overlap.
func (r *playRun) runPasses(ctx context.Context, stage string, passes int, chaos bool) error {
	steps, end := r.script.Steps, r.passes+passes
	r.beginStage(stage, passes*len(steps))
	s := &schedule{stepOrder: r.order, overlap: r.mocks == nil && len(r.order.free) == len(steps) && (r.options.Unordered ||
		!slices.ContainsFunc(steps, func(s script.Step) bool { return s.Writes() }))}
	s.next = func() *pass {
		if r.followsUp && r.last != nil && !chaos {
			time.Sleep(2 * evidence.FollowUp)
		}
		if r.passes == end {
			return nil
		}
		r.passes++
		r.last = &pass{Replay: evidence.Replay{Pass: r.passes, Chaos: chaos}, carrier: r.script.NewCarrier(r.credentials.secrets)}
		r.startMockPass(r.last.Replay)
		return r.last
	}
	return s.run(r.options.Concurrency, func(in *pass, i int) error {
		step := &steps[i]
		e := r.request(in, step)
		noAnswer, err := r.send(ctx, e, step)
		if err != nil {
			return err
		}
		in.carrier.Learn(step, e)
		if in.Pass > 1 && !in.Chaos {
			return nil
		}
		return r.observe(step, e, noAnswer)
	})
}

// send sends a call and hands it to the sink. noAnswer is why it got no answer, which is evidence and no failure.
func (r *playRun) send(ctx context.Context, e *evidence.Exchange, step *script.Step) (noAnswer, err error) {
	if noAnswer, err = r.call(ctx, e, step); err != nil {
		return nil, err
	}
	r.target.rewriteLinks(e, step)
	r.done.Add(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure == nil {
		r.failure = r.sink.Exchanges.Send(e)
	}
	return noAnswer, r.failure
}

func (r *playRun) observe(step *script.Step, e *evidence.Exchange, noAnswer error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	served := e.Answered() && e.Status < http.StatusInternalServerError
	if e.Replay.Chaos {
		r.recovered[step.Endpoint] = r.recovered[step.Endpoint] || served
		return nil
	}
	r.healthy[step.Endpoint] = r.healthy[step.Endpoint] || served
	return r.setup.observe(step, e, noAnswer)
}

func (r *playRun) notice(sentence string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sink.Notices.Send(sentence)
}
