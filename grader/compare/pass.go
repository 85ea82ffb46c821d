package compare

import (
	"iter"
	"slices"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
)

// Pass compares one pass of a replayer, which knows the partners: replayed holds, by the number of
// each recorded call, the call that replayed it, or nil. A result's Replayed is that number too.
//
// Nothing of a pass is kept, so any number may follow each other. No recorded call may be added afterwards.
func (c *Comparison) Pass(replayed []*evidence.Exchange) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		recorded := c.Recording
		if !c.passing {
			c.passing, c.passNoise = true, c.noise()
			recorded.BuildIndex()
		}
		// Where the recording generates nothing, no call teaches anything about another, and the
		// recorded answer needs no closer look. That look takes 75 times as long, even for a small body.
		generates := len(recorded.Origins)+len(recorded.Serials) > 0
		settled := make([]bool, recorded.Len())
		for i := range recorded.Calls {
			e := replayed[recorded.Calls[i].Number]
			settled[i] = !generates && e != nil && hasSameAnswer(recorded, &recorded.Calls[i], e)
		}
		var m *matching
		if slices.Contains(settled, false) {
			defer recorded.Checkpoint()()
			m = c.matchPass(replayed, settled)
		}
		for i := range recorded.Calls {
			number := int(recorded.Calls[i].Number)
			status, refused := int(recorded.Calls[i].Status), recorded.Calls[i].Refused
			result := Result{Recorded: number, Endpoint: recorded.Calls[i].Name, RecordedStatus: status, ReplayedStatus: status, WasRefused: refused, IsRefused: refused}
			if !settled[i] {
				result = m.result(i)
			}
			if result.Replayed != NoPartner {
				result.Replayed = number
			}
			if !yield(result) {
				return
			}
		}
	}
}

// hasSameAnswer reports whether e got the very answer that c got.
func hasSameAnswer(r *callstore.Run, c *callstore.Call, e *evidence.Exchange) bool {
	return int(c.Status) == e.Status && c.Behaviour == payload.HashBehaviour(e.Response.Header) &&
		c.BodyKnown && e.Response.BodyKnown && r.BodyOf(c) == string(payload.TextOrDigest(e.Response.Body))
}

func (c *Comparison) matchPass(replayed []*evidence.Exchange, settled []bool) *matching {
	recorded, pass := c.Recording, callstore.NewRun(c.Recording.Store)
	var replays []int32 // by the number of a call of the pass, the index of the recorded one
	equal := make([]*evidence.Exchange, recorded.Len())
	for i := range recorded.Calls {
		switch e := replayed[recorded.Calls[i].Number]; {
		case settled[i]:
			equal[i] = e
			pass.AlsoSent(e)
		case e != nil:
			pass.Add(e, recorded.Calls[i].Name)
			replays = append(replays, int32(i))
		}
	}
	pass.ShowsCookies = true
	pass.BuildIndex()
	unpaired := func(own, other *callstore.Run) *side {
		return &side{Run: own, other: other, partners: slices.Repeat([]int32{NoPartner}, own.Len())}
	}
	m := &matching{
		settings: &c.settings, recorded: unpaired(recorded, pass), replayed: unpaired(pass, recorded),
		ids: newIDMapping(), noise: c.passNoise, settled: equal, agreeing: map[int]bool{}, early: earlyReads(recorded),
	}
	for j := range pass.Calls {
		m.recorded.partners[replays[pass.Calls[j].Number]] = int32(j)
	}
	for i, j := range m.recorded.partners {
		if j != NoPartner {
			m.link(i, int(j))
		}
	}
	m.learnKinds()
	return m
}
