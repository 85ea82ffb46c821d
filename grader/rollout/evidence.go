package rollout

import (
	"errors"
	"fmt"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// Evidence is all that a scorecard is graded from. It holds counts, not frames.
type Evidence struct {
	Scenarios []Scenario `json:"scenarios" validate:"max=20000,dive"`
	// Gate is nil if none is attached.
	Gate    *Gate           `json:"benchmark,omitzero"`
	Queue   *QueueTelemetry `json:"queue_telemetry,omitzero"`
	Runtime Runtime         `json:"runtime,omitzero"`
	Sources []grader.Source `json:"sources" validate:"-"`
	Notices []string        `json:"notices" validate:"-"`
}

// QueueTelemetry is what the runtime saw of its queue. It is shown and decides nothing.
type QueueTelemetry struct {
	Enqueued  int64 `json:"enqueued" validate:"gte=0"`
	Processed int64 `json:"processed" validate:"gte=0"`
	Dropped   int64 `json:"dropped" validate:"gte=0"`
	HighWater int64 `json:"high_water" validate:"gte=0"`
	InFlight  int64 `json:"in_flight" validate:"gte=0"`
}

// Runtime names the lane that was asked for, the one that ran, and the policy that chose it.
type Runtime struct {
	RequestedLane string `json:"requested_lane" validate:"max=200"`
	ResolvedLane  string `json:"resolved_lane" validate:"max=200"`
	RolloutPolicy string `json:"rollout_policy" validate:"max=200"`
}

// Normalize masks and bounds the evidence's text, and refuses with fields.Errors what does not add up.
func (e *Evidence) Normalize() error {
	for _, name := range e.names() {
		*name = wording.CleanName(*name)
	}
	for i := range e.Scenarios {
		if first := e.Scenarios[i].First; first != nil {
			first.clean()
		}
	}
	provenance := grader.Evidence{Sources: e.Sources, Notices: e.Notices}
	problems, _ := errors.AsType[fields.Errors](provenance.Normalize())
	return append(problems, e.check()...).Err()
}

func (e *Evidence) names() []*string {
	names := []*string{&e.Runtime.RequestedLane, &e.Runtime.ResolvedLane, &e.Runtime.RolloutPolicy}
	for i := range e.Scenarios {
		names = append(names, &e.Scenarios[i].Name)
	}
	if g := e.Gate; g != nil {
		for i := range g.Metrics {
			names = append(names, &g.Metrics[i].Name)
		}
		for i := range g.Benchmarks {
			names = append(names, &g.Benchmarks[i].Name)
		}
		for _, list := range [][]string{g.OnlyBefore, g.OnlyAfter} {
			for i := range list {
				names = append(names, &list[i])
			}
		}
	}
	return names
}

func (e *Evidence) check() fields.Errors {
	problems := fields.Check(e)
	if len(problems) > 0 {
		return problems
	}
	seen := make(map[string]bool, len(e.Scenarios))
	for i := range e.Scenarios {
		s := &e.Scenarios[i]
		if seen[s.Name] {
			problems.Addf(fmt.Sprintf("scenarios.%d.name", i), "“%s” is given twice; each scenario needs a name of its own", s.Name)
		} else if field, message := s.contradiction(); field != "" {
			problems.Add(fmt.Sprintf("scenarios.%d.%s", i, field), message)
		}
		seen[s.Name] = true
	}
	return problems
}

func (s *Scenario) contradiction() (field, message string) {
	shorter, allMatched := min(s.BaselineFrames, s.CandidateFrames), s.MatchedFrames == s.Compared()
	switch {
	case s.MatchedFrames > shorter:
		return "matched_frames", fmt.Sprintf("%d is more than the %d frames of the shorter side", s.MatchedFrames, shorter)
	case s.OnlyIn == Baseline && s.CandidateFrames > 0, s.OnlyIn == Candidate && s.BaselineFrames > 0:
		return "only_in", "cannot be set when the other side has frames"
	case s.First == nil && !allMatched:
		return "first_divergence", "is required when a frame did not match"
	case s.First != nil && allMatched:
		return "first_divergence", "cannot be set when every frame matched"
	case s.First != nil && s.First.Frame > s.MatchedFrames+1:
		return "first_divergence.frame", fmt.Sprintf("must be at most %d, since %d frames matched", s.MatchedFrames+1, s.MatchedFrames)
	}
	return "", ""
}
