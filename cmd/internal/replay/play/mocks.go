package play

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/mock"
	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/compare/script"
	"shipgrade/grader/compare/stubs"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// recoveryPause lies between the passes that check recovery, as a circuit breaker takes time to close.
const recoveryPause = time.Second

// Mock serves the recording's outbound calls until the mocks are closed. Call it before Play.
func (p *Player) Mock(recorded *collect.Recorded, proxy string, dependencies []replay.Dependency) (mocks *mock.Mocks, err error) {
	p.proxied = proxy != ""
	p.mocks, err = mock.Start(recorded.All, mock.Options{
		Config: p.config, Proxy: proxy, Dependencies: dependencies, OnCall: p.onMockCall,
		Secret: Secrets(p.options.Getenv), SQL: recorded.SQL, OnSQL: p.onSQL, Replayed: true, Note: p.onDatabaseNote,
	})
	if err != nil {
		return nil, err
	}
	for _, d := range dependencies {
		if p.mocks.IsDatabase(d.Name) {
			p.hasDatabase, p.databases = true, append(p.databases, d.Name)
		}
	}
	p.followsUp = p.hasDatabase && followsUp(recorded.Inbound.All(), recorded.SQL)
	// A statement does not say which call caused it, unless there is but one.
	if p.hasDatabase && p.options.AloneWithDatabase {
		p.options.Concurrency = 1
	}
	return p.mocks, nil
}

// followsUp reports whether the recorded service ran a statement just after an answer, with no call under way.
func followsUp(calls iter.Seq[*evidence.Exchange], sql []*evidence.SQLCall) bool {
	var inbound []stubs.Window
	for e := range calls {
		inbound = append(inbound, stubs.Window{From: e.Start, To: e.End()})
	}
	slices.SortFunc(inbound, func(a, b stubs.Window) int { return a.From.Compare(b.From) })
	var busyUntil time.Time
	for _, s := range slices.SortedFunc(slices.Values(sql), func(a, b *evidence.SQLCall) int { return a.Start.Compare(b.Start) }) {
		for ; len(inbound) > 0 && !inbound[0].From.After(s.Start); inbound = inbound[1:] {
			if end := inbound[0].To; end.After(busyUntil) {
				busyUntil = end
			}
		}
		if !s.Chatter && s.Start.After(busyUntil) && s.Start.Sub(busyUntil) <= evidence.FollowUp {
			return true
		}
	}
	return false
}

// announceDatabases tells the sink which have a port, so that one which gets no statement is still compared.
func (r *playRun) announceDatabases() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range r.databases {
		if err := r.sink.StatementLogs.Send(evidence.StatementLog{Dependency: name}); err != nil {
			return err
		}
	}
	return nil
}

// onSQL leaves out the statements of the auth probe, whose calls have no counterpart in the recording.
func (p *Player) onSQL(c *evidence.SQLCall) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if call := *c; p.sink != nil && p.serving.Pass > 0 && !p.probing && p.failure == nil {
		call.Replay = p.serving
		p.failure = p.sink.SendSQL(&call)
	}
}

func (p *Player) onDatabaseNote(sentence string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sink != nil && p.failure == nil {
		p.failure = p.sink.Notices.Send(sentence)
	}
}

// callAs sends e's request, for which a database answers as it did during a step's recorded call.
func (r *playRun) callAs(ctx context.Context, e *evidence.Exchange, step *script.Step) (noAnswer error) {
	if r.hasDatabase {
		r.mu.Lock()
		r.probing = e.AuthProbe
		r.mu.Unlock()
		defer r.mocks.During(step.Recorded(), e.TraceID())()
	}
	return r.target.call(ctx, e)
}

// nextRead returns the read of the same poll that was recorded after one, or that one if it was the last.
func (r *playRun) nextRead(read *script.Step) *script.Step {
	passed := false
	for i := 0; i < len(r.script.Steps) && r.hasDatabase; i++ {
		next := &r.script.Steps[i]
		if passed && next.Wait == read.Wait && next.Recorded().URL.Path == read.Recorded().URL.Path {
			return next
		}
		passed = passed || next == read
	}
	return read
}

func (p *Player) onMockCall(e *evidence.Exchange) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if call := *e; p.sink != nil && p.serving.Pass > 0 && p.failure == nil {
		call.Replay = p.serving
		p.failure = p.sink.Exchanges.Send(&call)
	}
}

// startMockPass starts the recording over for a pass, unless that has begun. The zero pass is none.
func (r *playRun) startMockPass(pass evidence.Replay) {
	if r.mocks == nil || pass == r.serving {
		return
	}
	// The first chaos pass has the faults, and the others show what they left behind.
	r.mocks.Reset(pass.Chaos && !r.serving.Chaos)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.serving, r.probing = pass, false
}

// chaos makes a pass with the rules on, and then passes without, until each endpoint that worked
// before works again or the time for recovery is over. Coming last, it disturbs nothing that is compared.
func (r *playRun) chaos(ctx context.Context) error {
	switch {
	case len(r.config.Replay.Chaos) == 0:
		return nil
	case r.mocks == nil:
		return r.faultNotInjected("The test config has " + wording.Plural(len(r.config.Replay.Chaos), "chaos rule") +
			", but no fault was injected: that needs mocks, from --proxy or --dependency.")
	}
	if err := r.runPasses(ctx, "Injecting faults", 1, true); err != nil {
		return err
	}
	for _, sentence := range r.mocks.UnusedRules() {
		if err := r.faultNotInjected(sentence); err != nil {
			return err
		}
	}
	for deadline := time.Now().Add(time.Duration(r.config.Collection.Bounds().RecoverySeconds) * time.Second); ; {
		clear(r.recovered)
		if err := r.runPasses(ctx, "Checking recovery", 1, true); err != nil || r.allRecovered() || time.Until(deadline) < recoveryPause {
			return err
		}
		if err := sleep(ctx, recoveryPause); err != nil {
			return err
		}
	}
}

// faultNotInjected takes a sentence about a fault that was asked for and not injected. If Resilience
// blocks, the verdict would vouch for what was never tried, so the replay is not graded.
func (r *playRun) faultNotInjected(sentence string) error {
	if r.config.Settings().Families[grader.Resilience].Role == grader.Blocks {
		return errors.New("a fault was not tried, and Resilience blocks. " + strings.TrimSuffix(sentence, "."))
	}
	return r.notice(sentence)
}

func (r *playRun) allRecovered() bool {
	for endpoint, healthy := range r.healthy {
		if healthy && !r.recovered[endpoint] {
			return false
		}
	}
	return true
}
