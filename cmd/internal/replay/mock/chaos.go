package mock

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// longestStall outlasts any time-out that a caller should have.
const longestStall = 2 * time.Minute

// chaos is the rules of one pass, and what each has seen.
type chaos []*chaosRule

type chaosRule struct {
	config.ChaosRule
	matches    func(dependency, host, method, path string) bool
	matchesSQL func(dependency, sql string) bool
	random     *rand.Rand
	calls      int
	fired      bool
	first      time.Time
}

func newChaos(config *config.Replay) (rules chaos) {
	for i, rule := range config.Chaos {
		random := rand.New(rand.NewPCG(uint64(valueOr(config.Seed, 0)), uint64(i)))
		rules = append(rules, &chaosRule{ChaosRule: rule, matches: rule.Matcher(), matchesSQL: rule.StatementMatcher(), random: random})
	}
	return rules
}

func valueOr[T any](set *T, fallback T) T { return *cmp.Or(set, &fallback) }

// firstFiring returns the first rule that fires on a call, or nil.
func (c chaos) firstFiring(e *evidence.Exchange) *chaosRule {
	return c.first(e.Start, func(r *chaosRule) bool { return r.matches(e.Dependency, e.URL.Hostname(), e.Method, e.URL.Path) })
}

// firstFiringOnSQL is firstFiring for a statement.
func (c chaos) firstFiringOnSQL(s *evidence.SQLCall) *chaosRule {
	return c.first(s.Start, func(r *chaosRule) bool { return r.matchesSQL(s.Dependency, s.SQL) })
}

// first has every rule that matches count the call, so that one rule cannot move another's window.
func (c chaos) first(now time.Time, matches func(*chaosRule) bool) (first *chaosRule) {
	for _, rule := range c {
		if matches(rule) && rule.fires(now) && first == nil {
			first, rule.fired = rule, true
		}
	}
	return first
}

// unused says of each rule that changed no call why it did not.
func (c chaos) unused() (sentences []string) {
	for i, rule := range c {
		why := "no mocked call has its dependency and endpoint"
		if rule.Statement != "" || rule.Fault == config.FaultSQLState {
			why = "no SQL statement of the service matched it"
		}
		if rule.calls > 0 {
			why = "its window, its share or an earlier rule spared the " + wording.Plural(rule.calls, "call") + " that it matched"
		}
		if !rule.fired {
			sentences = append(sentences, "Chaos rule "+strconv.Itoa(i+1)+" injected no fault: "+why+".")
		}
	}
	return sentences
}

func (r *chaosRule) fires(now time.Time) bool {
	r.calls++
	if r.calls == 1 {
		r.first = now
	}
	calls, seconds := r.calls-valueOr(r.AfterCalls, 0), max(0, now.Sub(r.first).Seconds())-valueOr(r.AfterSeconds, 0)
	return calls > 0 && (r.ForCalls == nil || calls <= *r.ForCalls) && seconds >= 0 && (r.ForSeconds == nil || seconds < *r.ForSeconds) &&
		100*r.random.Float64() < valueOr(r.Percent, 100)
}

func (r *chaosRule) status() int { return valueOr(r.Status, http.StatusServiceUnavailable) }

// sqlState is by default a serialization failure, which a database expects its clients to retry.
func (r *chaosRule) sqlState() string { return cmp.Or(string(r.SQLState), "40001") }

// deniesAnswer reports whether the recorded answer is left for a retry. It takes a nil rule.
func (r *chaosRule) deniesAnswer() bool { return r != nil && r.Fault != config.FaultDelay }

// hold waits out a fault's delay, and reports whether the caller and the pass lasted.
func hold(caller, pass context.Context, fault *evidence.Fault) bool {
	if fault.Delay == 0 {
		return true
	}
	select {
	case <-time.After(fault.Delay):
		return true
	case <-caller.Done():
	case <-pass.Done():
	}
	return false
}

func (r *chaosRule) fault() *evidence.Fault {
	delay := time.Duration(valueOr(r.DelayMillis, 0)) * time.Millisecond
	switch r.Fault {
	case config.FaultStatus:
		return &evidence.Fault{Name: "status " + strconv.Itoa(r.status()), Delay: delay}
	case config.FaultSQLState:
		return &evidence.Fault{Name: "SQLSTATE " + r.sqlState(), Delay: delay}
	case config.FaultStall:
		return &evidence.Fault{Name: "stall", Delay: cmp.Or(delay, longestStall)}
	case config.FaultReset:
		return &evidence.Fault{Name: "connection reset", Delay: delay}
	}
	return &evidence.Fault{Name: "delay", Delay: delay}
}
