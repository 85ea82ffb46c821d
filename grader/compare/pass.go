package compare

import (
	"iter"
	"slices"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
)

// Pass is one pass of a replayer, which knows the partners. The comparison keeps nothing
// of it, so any number may follow each other or be under way at once.
type Pass struct {
	*Comparison
	// calls holds those that need a closer look, each with the index of the recorded one as its Number.
	calls *callstore.Run
	// settled holds when each of the others ran, by the index of the recorded one. It is nil if there can be none.
	settled []settledCall
	// made is by the number of the recorded call.
	made []bool
}

// settledCall is the partner of a recorded call, if that got the very same answer.
type settledCall struct {
	payload.Interval
	is bool
}

// passBasis is what all passes share.
type passBasis struct {
	noise map[position]sample
	// indexes holds the index of each recorded call by its number.
	indexes []int32
}

// PreparePasses studies the recording, once, which NewPass would else do. No recorded call may be added afterwards.
func (c *Comparison) PreparePasses() {
	if c.passes != nil {
		return
	}
	c.passes = &passBasis{noise: c.noise(), indexes: make([]int32, c.Recording.Len())}
	c.Recording.FindGenerated()
	for i := range c.Recording.Calls {
		c.passes.indexes[c.Recording.Calls[i].Number] = int32(i)
	}
}

// NewPass returns a pass with no calls yet.
func (c *Comparison) NewPass() *Pass {
	c.PreparePasses()
	p := &Pass{Comparison: c, calls: callstore.NewRun(c.Recording.Side()), made: make([]bool, c.Recording.Len())}
	// Where the recording generates nothing, no call teaches anything about another, and the
	// recorded answer needs no closer look. That look takes 75 times as long, even for a small body.
	if len(c.Recording.Origins)+len(c.Recording.Serials) == 0 {
		p.settled = make([]settledCall, c.Recording.Len())
	} else {
		p.calls.Calls = make([]callstore.Call, 0, c.Recording.Len())
	}
	return p
}

// Add takes the call that replayed the recorded one with a number. It reports false if there is none such, or it has its partner.
func (p *Pass) Add(number int, e *evidence.Exchange) bool {
	if number >= len(p.made) || p.made[number] {
		return false
	}
	p.made[number] = true
	recorded, i := p.Recording, p.passes.indexes[number]
	if p.settled != nil && hasSameAnswer(recorded, &recorded.Calls[i], e) {
		p.settled[i] = settledCall{payload.Interval{From: e.Start.UnixMicro(), To: e.End().UnixMicro()}, true}
		p.calls.AlsoSent(e)
	} else {
		p.calls.Add(e, recorded.Calls[i].Name).Number = i
	}
	return true
}

// Results gives a result for each recorded call, whose Replayed is the recorded one's number too. No call may be added afterwards.
func (p *Pass) Results() iter.Seq[Result] {
	return func(yield func(Result) bool) {
		var m *matching
		if p.settled == nil || slices.ContainsFunc(p.settled, func(c settledCall) bool { return !c.is }) {
			m = p.match()
		}
		for i := range p.Recording.Calls {
			c := &p.Recording.Calls[i]
			result := Result{
				Recorded: int(c.Number), Endpoint: c.Name, RecordedStatus: int(c.Status), ReplayedStatus: int(c.Status), WasRefused: c.Refused, IsRefused: c.Refused,
			}
			if p.settled == nil || !p.settled[i].is {
				result = m.result(i)
			}
			if result.Replayed != NoPartner {
				result.Replayed = int(c.Number)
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

func (p *Pass) match() *matching {
	recorded, pass := p.Recording, p.calls
	pass.ShowsCookies = true
	recorded.BuildIndex()
	pass.BuildIndex()
	unpaired := func(own, other *callstore.Run) *side {
		return &side{Run: own, other: other, partners: slices.Repeat([]int32{NoPartner}, own.Len())}
	}
	m := &matching{
		settings: &p.settings, recorded: unpaired(recorded, pass), replayed: unpaired(pass, recorded),
		ids: newIDMapping(), noise: p.passes.noise, settled: p.settled, agreeing: map[int]bool{}, early: earlyReads(recorded),
	}
	for j := range pass.Calls {
		m.recorded.partners[pass.Calls[j].Number] = int32(j)
	}
	for i, j := range m.recorded.partners {
		if j != NoPartner {
			m.link(i, int(j))
		}
	}
	m.learnKinds()
	return m
}
