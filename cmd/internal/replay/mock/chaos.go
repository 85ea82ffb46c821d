package mock

import (
	"cmp"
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
	matches func(dependency, host, method, path string) bool
	random  *rand.Rand
	calls   int
	fired   bool
	first   time.Time
}

func newChaos(config *config.Replay) (rules chaos) {
	for i, rule := range config.Chaos {
		random := rand.New(rand.NewPCG(uint64(valueOr(config.Seed, 0)), uint64(i)))
		rules = append(rules, &chaosRule{ChaosRule: rule, matches: rule.Matcher(), random: random})
	}
	return rules
}

func valueOr[T any](set *T, fallback T) T { return *cmp.Or(set, &fallback) }

// firstFiring returns the first rule that fires on a call, or nil. Every rule that matches counts the
// call, so that one rule cannot move another's window.
func (c chaos) firstFiring(e *evidence.Exchange) (first *chaosRule) {
	for _, rule := range c {
		if rule.matches(e.Dependency, e.URL.Hostname(), e.Method, e.URL.Path) && rule.fires(e.Start) && first == nil {
			first, rule.fired = rule, true
		}
	}
	return first
}

// unused says of each rule that changed no call why it did not.
func (c chaos) unused() (sentences []string) {
	for i, rule := range c {
		why := "no mocked call has its dependency and endpoint"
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

func (r *chaosRule) fault() *evidence.Fault {
	delay := time.Duration(valueOr(r.DelayMillis, 0)) * time.Millisecond
	switch r.Fault {
	case config.FaultStatus:
		return &evidence.Fault{Name: "status " + strconv.Itoa(r.status()), Delay: delay}
	case config.FaultStall:
		return &evidence.Fault{Name: "stall", Delay: cmp.Or(delay, longestStall)}
	case config.FaultReset:
		return &evidence.Fault{Name: "connection reset", Delay: delay}
	}
	return &evidence.Fault{Name: "delay", Delay: delay}
}
