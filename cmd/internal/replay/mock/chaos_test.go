package mock

import (
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
)

func TestARuleThatNeverFiredSaysWhy(t *testing.T) {
	rules := newChaos(&config.Replay{Chaos: []config.ChaosRule{{Dependency: "pya"}, {AfterCalls: new(5)}, {Dependency: "pay"}}})
	rules.firstFiring(&evidence.Exchange{Dependency: "pay", Method: "GET", URL: &url.URL{Path: "/a"}})
	want := []string{
		"Chaos rule 1 injected no fault: no mocked call has its dependency and endpoint.",
		"Chaos rule 2 injected no fault: its window, its share or an earlier rule spared the 1 call that it matched.",
	}
	if got := rules.unused(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A config that is taken gives faults that a mock can send, and the same ones in every pass.
func FuzzChaosRules(f *testing.F) {
	f.Add(`{fault: status, status: 429, percent: 50, endpoint: "GET /stock/{id}"}, {fault: stall, dependency: pay, after_calls: 1, for_calls: 2}`, "/stock/7")
	f.Add(`{fault: delay, delay_ms: 5, endpoint: /a/**, after_seconds: 0.5, for_seconds: 2}, {fault: reset}`, "/a/b/c")
	f.Fuzz(func(t *testing.T, rules, path string) {
		config, err := config.Parse([]byte("replay: {seed: 7, chaos: [" + rules + "]}"))
		if err != nil {
			return
		}
		first, second := newChaos(&config.Replay), newChaos(&config.Replay)
		for i := range int64(5) {
			call := &evidence.Exchange{Dependency: "pay", Method: http.MethodGet, URL: &url.URL{Path: path}, Start: time.Unix(i, 0)}
			rule, again := first.firstFiring(call), second.firstFiring(call)
			if (rule == nil) != (again == nil) || rule != nil && rule.String() != again.String() {
				t.Fatalf("call %d met %v, and in the next pass %v", i, rule, again)
			}
			if rule != nil && (rule.status() < 400 || rule.status() > 599 || rule.fault().Delay < 0 || rule.fault().Delay > 10*time.Minute) {
				t.Fatalf("%v gives status %d and %+v", rule, rule.status(), rule.fault())
			}
		}
	})
}
