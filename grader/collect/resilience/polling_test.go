package resilience

import (
	"testing"

	"shipgrade/grader/evidence"
)

func TestOnlyAReplaysUnfaultedPollingIsDropped(t *testing.T) {
	full := &Collector{requests: make([]*servedRequest, 2), calls: make([]*mockedCall, 20_200)}
	roomy := &Collector{requests: make([]*servedRequest, 3), calls: full.calls}
	polled := evidence.Exchange{Replay: evidence.Replay{Pass: 1}}
	for name, c := range map[string]struct {
		kept    *Collector
		call    evidence.Exchange
		surplus bool
	}{
		"past the bound":      {full, polled, true},
		"with more requests":  {roomy, polled, false},
		"faulted":             {full, evidence.Exchange{Replay: polled.Replay, Fault: &evidence.Fault{}}, false},
		"in a chaos pass":     {full, evidence.Exchange{Replay: evidence.Replay{Pass: 2, Chaos: true}}, false},
		"from a mock journal": {full, evidence.Exchange{}, false},
	} {
		if got := !c.kept.keeps(c.call.Replay, c.call.Fault); got != c.surplus {
			t.Errorf("%s: surplus is %v", name, got)
		}
	}
}
