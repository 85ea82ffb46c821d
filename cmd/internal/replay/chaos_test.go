package replay

import (
	"net/url"
	"slices"
	"testing"

	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
)

func TestARuleThatNeverFiredSaysWhy(t *testing.T) {
	rules := newChaos(&config.Replay{Chaos: []config.ChaosRule{{Dependency: "pya"}, {AfterCalls: new(5)}, {Dependency: "pay"}}})
	rules.strike(&evidence.Exchange{Dependency: "pay", Method: "GET", URL: &url.URL{Path: "/a"}})
	want := []string{
		"Chaos rule 1 injected no fault: no mocked call has its dependency and endpoint.",
		"Chaos rule 2 injected no fault: its window, its share or an earlier rule spared the 1 call that it matched.",
	}
	if got := rules.idle(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
