// Package replay records a service's calls, sends them again, and mocks its dependencies meanwhile.
// What it sees becomes the same evidence that files give.
package play

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shipgrade/cmd/internal/replay/mock"
	"shipgrade/grader/collect"
	"shipgrade/grader/compare"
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
	// Unordered keeps only the order that carried values need.
	Unordered bool
	// Timeout is for one call, and Wait for the target to be ready. ReadyPath may be empty.
	Timeout, Wait time.Duration
	ReadyPath     string
	// Header replaces recorded headers, and Getenv finds the secrets.
	Header http.Header
	Getenv func(string) string
}

// Player replays a recording against one target, one Play at a time.
type Player struct {
	options Options
	config  *config.Config
	target  *target
	script  *compare.Script
	waits   *waits
	given   *credentials
	// mocks is nil if no dependency is mocked.
	mocks *mock.Mocks

	stage atomic.Pointer[report.Progress]
	done  atomic.Int64

	// mu lets one exchange at a time into the sink, which is nil between Plays.
	mu   sync.Mutex
	sink *evidence.Sink
	// serving is the pass that the mocks' calls belong to. Outside any they count for nothing.
	serving evidence.Replay
	failure error
}

// New sends nothing. It fails if a secret that the recording needs is not given.
func New(recorded *collect.Recorded, config *config.Config, o Options) (p *Player, err error) {
	if len(recorded.Inbound) == 0 {
		return nil, errors.New("the recording holds no inbound HTTP call")
	}
	p = &Player{options: o, config: config, target: newTarget(&o)}
	calls := make([]*evidence.Exchange, len(recorded.Inbound))
	for i, e := range recorded.Inbound {
		calls[i] = p.target.sendable(e)
	}
	if p.script, err = compare.NewScript(calls, recorded.Endpoints, meetsChangingMock(recorded.Outbound)); err != nil {
		return nil, err
	}
	if o.Unordered {
		p.script.Loosen()
	}
	p.waits = newWaits(p.script.Steps)
	p.begin("Waiting for the target", 0)
	p.given, err = newCredentials(p.script, &o)
	return p, err
}

// meetsChangingMock tells the inbound calls during which a dependency gave one of several answers to
// the same call. Mocks give those in order, so the inbound calls must keep theirs.
func meetsChangingMock(outbound []*evidence.Exchange) func(*evidence.Exchange) bool {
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

func (p *Player) begin(stage string, calls int) {
	p.done.Store(0)
	p.stage.Store(&report.Progress{Stage: stage, Total: int64(calls)})
}

// playing is one Play.
type playing struct {
	*Player
	pace  pace
	walls walls
	// passes counts those begun, and last is the latest.
	passes int
	last   *pass
	// sound holds the endpoints that gave an answer below 500 in the first pass, and recovered those that did after the faults.
	sound, recovered map[string]bool
}

// Play waits for the target and makes the passes, then the auth probe, then the chaos passes.
// Every call goes to the sink, one at a time. The error says why the evidence is not to be graded.
func (p *Player) Play(ctx context.Context, sink *evidence.Sink) error {
	r := &playing{Player: p, walls: walls{calls: len(p.script.Steps)}, sound: map[string]bool{}, recovered: map[string]bool{}}
	if p.options.Rate > 0 {
		r.pace.gap = time.Duration(float64(time.Second) / p.options.Rate)
	}
	p.mu.Lock()
	p.sink, p.failure = sink, nil
	p.mu.Unlock()
	defer p.target.transport.CloseIdleConnections()
	err := r.stages(ctx)
	r.mocksServe(evidence.Replay{})
	p.begin("Grading", 0)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sink = nil
	return cmp.Or(err, p.failure)
}

func (r *playing) stages(ctx context.Context) error {
	r.begin("Waiting for the target", 0)
	// A service may call its dependencies while it starts.
	r.mocksServe(evidence.Replay{Pass: 1})
	if err := r.target.await(ctx, r.options.Wait, r.options.ReadyPath); err != nil {
		return err
	}
	if err := r.noteMissingBodies(); err != nil {
		return err
	}
	if err := r.walk(ctx, "Replaying", r.options.Repeat, false); err != nil {
		return err
	}
	if r.config.Replay.AuthProbe.On() {
		if err := r.probeAuth(ctx, r.last); err != nil {
			return err
		}
	}
	return r.chaos(ctx)
}

func (r *playing) noteMissingBodies() error {
	missing := 0
	for i := range r.script.Steps {
		if !r.script.Steps[i].Recorded.Request.BodyKnown {
			missing++
		}
	}
	if missing == 0 {
		return nil
	}
	return r.notice("The recording lacks the request body of " + wording.Plural(missing, "call") + ", so none was sent.")
}

// walk makes some passes. Only passes of reads that need no order and no mock may overlap.
func (r *playing) walk(ctx context.Context, stage string, passes int, chaos bool) error {
	steps, end := r.script.Steps, r.passes+passes
	r.begin(stage, passes*len(steps))
	s := &schedule{waits: r.waits, overlap: r.mocks == nil && len(r.waits.free) == len(steps) && (r.options.Unordered ||
		!slices.ContainsFunc(steps, func(s compare.Step) bool { return !compare.IsSafe(s.Recorded.Method) }))}
	s.next = func() *pass {
		if r.passes == end {
			return nil
		}
		r.passes++
		r.last = &pass{Replay: evidence.Replay{Pass: r.passes, Chaos: chaos}, carrier: r.script.NewCarrier(r.given.secrets)}
		r.mocksServe(r.last.Replay)
		return r.last
	}
	return s.run(r.options.Concurrency, func(in *pass, i int) error {
		step := &steps[i]
		e := r.request(in, step)
		silence, err := r.make(ctx, e, step)
		if err != nil {
			return err
		}
		in.carrier.Learn(step, e)
		if in.Pass > 1 && !in.Chaos {
			return nil
		}
		return r.watch(step, e, silence)
	})
}

// make sends a call and hands it to the sink. Silence is why it got no answer, which is evidence and no failure.
func (r *playing) make(ctx context.Context, e *evidence.Exchange, step *compare.Step) (silence, err error) {
	if err := r.pace.wait(ctx); err != nil {
		return nil, err
	}
	silence = r.target.call(ctx, e)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	r.target.readdress(e, step.Recorded)
	r.done.Add(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure == nil {
		r.failure = r.sink.Exchanges.Send(e)
	}
	return silence, r.failure
}

func (r *playing) watch(step *compare.Step, e *evidence.Exchange, silence error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	served := e.Answered() && e.Status < http.StatusInternalServerError
	if e.Replay.Chaos {
		r.recovered[step.Endpoint] = r.recovered[step.Endpoint] || served
		return nil
	}
	r.sound[step.Endpoint] = r.sound[step.Endpoint] || served
	return r.walls.see(step.Recorded, e, silence)
}

func (r *playing) notice(sentence string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sink.Notices.Send(sentence)
}
