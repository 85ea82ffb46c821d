package compare

import (
	"iter"
	"slices"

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
			recorded.buildIndex()
		}
		// Where the recording generates nothing, no call teaches anything about another, and the
		// recorded answer needs no closer look. That look takes 75 times as long, even for a small body.
		generates := len(recorded.origins)+len(recorded.serials) > 0
		settled := make([]bool, recorded.Len())
		for i := range recorded.calls {
			e := replayed[recorded.calls[i].number]
			settled[i] = !generates && e != nil && hasSameAnswer(recorded, &recorded.calls[i], e)
		}
		var m *matching
		if slices.Contains(settled, false) {
			defer recorded.checkpoint()()
			m = c.matchPass(replayed, settled)
		}
		for i := range recorded.calls {
			number := int(recorded.calls[i].number)
			result := Result{Recorded: number, Endpoint: recorded.calls[i].name}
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
func hasSameAnswer(r *Run, c *call, e *evidence.Exchange) bool {
	return int(c.status) == e.Status && c.bodyKnown && e.Response.BodyKnown && r.bodyOf(c) == string(textOrDigest(e.Response.Body))
}

func (c *Comparison) matchPass(replayed []*evidence.Exchange, settled []bool) *matching {
	recorded, pass := c.Recording, newRun(c.Recording.store)
	var replays []int32 // by the number of a call of the pass, the index of the recorded one
	for i := range recorded.calls {
		if ours := &recorded.calls[i]; !settled[i] && replayed[ours.number] != nil {
			pass.Add(replayed[ours.number], ours.name)
			replays = append(replays, int32(i))
		}
	}
	pass.buildIndex()
	unpaired := func(own, other *Run) *side {
		return &side{Run: own, other: other, partners: slices.Repeat([]int32{NoPartner}, own.Len())}
	}
	m := &matching{
		settings: &c.settings, recorded: unpaired(recorded, pass), replayed: unpaired(pass, recorded),
		ids: newIDMapping(), noise: c.passNoise,
	}
	for j := range pass.calls {
		m.recorded.partners[replays[pass.calls[j].number]] = int32(j)
	}
	for i, j := range m.recorded.partners {
		if j != NoPartner {
			m.link(i, int(j))
		}
	}
	return m
}
