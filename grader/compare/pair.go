package compare

import (
	"math"
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
)

// maxTrials bounds each search by trial, which keeps the whole linear.
const maxTrials = 16

// matching is the recording paired with one other run.
type matching struct {
	*settings
	recorded, replayed *side
	ids                *idMapping
	// unseenBodies holds the endpoints of which a capture left out a request's body.
	unseenBodies map[string]bool
	// nextAlike leads from a recorded call to the next one with the same fingerprint.
	nextAlike []int32
	// early holds the recorded reads of polls that are not compared.
	early map[int]bool
	// noise holds the positions that may differ. FoundNoise, if not nil, gathers those that do.
	noise, foundNoise map[position]sample
	// settled holds, by the index of a recorded call, a partner that a pass found equal and left out of its run.
	settled []settledCall
	// unexplained holds the pairs that had differences while ids were learned, until paired is true.
	unexplained [][2]int32
	paired      bool
	// agreeing remembers whether a recorded call and its partner have no difference.
	agreeing map[int]bool
}

func newMatching(recording, replay *callstore.Run, s *settings, noise map[position]sample) *matching {
	recording.BuildIndex()
	replay.BuildIndex()
	m := &matching{
		settings: s, recorded: newSide(recording, replay), replayed: newSide(replay, recording),
		ids: newIDMapping(), unseenBodies: map[string]bool{}, noise: noise, agreeing: map[int]bool{},
	}
	for _, run := range []*callstore.Run{recording, replay} {
		for i := range run.Calls {
			if !run.Calls[i].RequestKnown {
				m.unseenBodies[run.Calls[i].Name] = true
			}
		}
	}
	alike := newQueues(recording.Len())
	for i, fingerprint := range slices.Backward(m.recorded.fingerprints) {
		alike.prepend(fingerprint, i)
	}
	m.nextAlike = alike.next
	m.pairByReference()
	m.pairPollsByTheirEnds(func() {
		m.pairByRequest(exact, loose)
		m.pairByRequest(bare)
		m.pairByRequest(verbatim)
	})
	m.learnKinds()
	return m
}

// pairByReference pairs the calls that name the recorded call which they replay.
func (m *matching) pairByReference() {
	replays := map[string]int{}
	for j := range slices.Backward(m.replayed.Calls) {
		if id := m.replayed.IDs[m.replayed.Calls[j].Number].RecordedID; id != "" {
			replays[id] = j
		}
	}
	for i, c := range m.recorded.Each() {
		if j, ok := replays[m.recorded.IDs[c.Number].ID]; ok && m.replayed.partners[j] == NoPartner {
			m.link(i, j)
		}
	}
}

func (m *matching) pairByRequest(levels ...strictness) {
	if !slices.Contains(m.recorded.partners, NoPartner) || !slices.Contains(m.replayed.partners, NoPartner) {
		return
	}
	indexes := m.indexes(levels)
	for i, c := range m.recorded.Each() {
		if m.recorded.partners[i] != NoPartner {
			continue
		}
		request := m.recorded.Unpack(c).RequestLeaves()
		for _, x := range indexes {
			if j := m.search(i, request, x); j != NoPartner {
				if x.level != exact {
					m.carryClientGenerated(c, request, &m.replayed.Calls[j])
				}
				m.link(i, j)
				break
			}
		}
	}
}

func (m *matching) link(i, j int) {
	m.recorded.partners[i], m.replayed.partners[j] = int32(j), int32(i)
	if ours, theirs := &m.recorded.Calls[i], &m.replayed.Calls[j]; ours.Status == theirs.Status || ours.Creates() && theirs.Creates() {
		d := m.newDiff(i, j, learning)
		d.learn()
		if d.failures > 0 {
			m.unexplained = append(m.unexplained, [2]int32{int32(i), int32(j)})
		}
	}
	m.carryCookies(&m.recorded.Calls[i], &m.replayed.Calls[j])
}

// carryClientGenerated remembers which made-up value stands for which, so that later calls pair exactly.
func (m *matching) carryClientGenerated(c *callstore.Call, request []payload.Leaf, partner *callstore.Call) {
	theirs := map[uint64]string{}
	for _, l := range m.replayed.Unpack(partner).RequestLeaves() {
		if l.Part != payload.InHeader && m.replayed.isClientGenerated(l, partner) {
			theirs[l.Slot] = l.Text
		}
	}
	for _, l := range request {
		if theirs[l.Slot] != "" && m.recorded.isClientGenerated(l, c) && !payload.IsInteger(l.Text) {
			m.ids.carry(l.Text, theirs[l.Slot])
		}
	}
}

// guess is that the integers at a location are those of a sequence with another name, as when
// POST /register makes the ids of /users/{id}.
type guess []binding

// named reports whether each key is called what its ids are, as in "cart": 3. The request as it
// stands may then be another caller's, however well its response agrees.
func (g guess) named() bool {
	return !slices.ContainsFunc(g, func(bound binding) bool {
		_, key, _ := strings.Cut(bound.location, ".")
		return payload.Stem(key) != bound.sequence.name || strings.HasSuffix(key, "s")
	})
}

// search returns the partner of recorded call i. A guess is kept if it leads to a response with no
// difference where the request as it stands does not, or to a request that nothing else explains.
func (m *matching) search(i int, request []payload.Leaf, x *index) int {
	best := m.lookUp(i, request, x)
	if best == NoPartner && x.level != verbatim {
		best = m.tryAlternatives(i, request, x)
	}
	if best != NoPartner && m.replayed.Calls[best].Succeeded() {
		m.ruleOut(request)
	}
	guesses := m.guesses(request)
	if len(guesses) == 0 || x.level == verbatim {
		return best
	}
	fewest := math.MaxInt
	if best != NoPartner {
		fewest = m.trial(i, best)
	}
	for _, g := range guesses {
		if fewest == 0 && !g.named() {
			continue
		}
		for _, bound := range g {
			m.ids.sequences[bound.location] = bound.sequence
		}
		if j := m.lookUp(i, request, x); j != NoPartner && j != best {
			if m.trial(i, j) == 0 || best == NoPartner && m.onlyInReplay(request, g) {
				m.keepAlternatives(request, g)
				return j
			}
		}
		for _, bound := range g {
			delete(m.ids.sequences, bound.location)
		}
	}
	return best
}

// keepAlternatives notes the other sequences that would have made the same request as a guess did.
func (m *matching) keepAlternatives(request []payload.Leaf, g guess) {
	for _, l := range request {
		for _, bound := range g {
			if counterpart := bound.sequence.forward[l.Text]; counterpart != "" && bound.location == l.At.Name() {
				m.ids.alternatives[bound.location] = slices.DeleteFunc(slices.Clone(m.ids.sequencesOf[l.Text]), func(s *sequence) bool { return !s.maps(l.Text, counterpart) })
			}
		}
	}
}

// tryAlternatives changes an earlier guess to one of its alternatives, if that leads to a response with no difference.
func (m *matching) tryAlternatives(i int, request []payload.Leaf, x *index) int {
	for _, l := range request {
		if len(m.ids.alternatives) == 0 || m.ids.sequencesOf[l.Text] == nil {
			continue
		}
		name := strings.Clone(l.At.Name())
		chosen := m.ids.sequences[name]
		for _, other := range m.ids.alternatives[name] {
			m.ids.sequences[name] = other
			if j := m.lookUp(i, request, x); j != NoPartner && m.trial(i, j) == 0 {
				m.ids.alternatives[name] = nil
				return j
			}
			m.ids.sequences[name] = chosen
		}
	}
	return NoPartner
}

// ruleOut takes a request that the replay made as it stands. An integer in it that the replay never
// generated shows that its location holds no such id, and a guess could then only hide a fault.
func (m *matching) ruleOut(request []payload.Leaf) {
	for _, l := range request {
		for _, s := range m.ids.sequencesOf[l.Text] {
			if _, generated := m.replayed.Origins[payload.Hash(0, s.name, l.Text)]; !generated && s.reason == Generated {
				m.ids.unrelated[binding{strings.Clone(l.At.Name()), s}] = true
			}
		}
	}
}

// guesses lists the likeliest and simplest guesses first.
func (m *matching) guesses(request []payload.Leaf) []guess {
	var single []binding
	for _, l := range request {
		sequences := m.ids.sequencesOf[l.Text]
		if sequences == nil || l.Part > payload.InBody || m.ids.sequences[l.At.Name()] != nil {
			continue
		}
		for _, s := range sequences {
			if one := (binding{strings.Clone(l.At.Name()), s}); len(single) < maxSequencesOfID && !m.ids.unrelated[one] && !slices.Contains(single, one) {
				single = append(single, one)
			}
		}
	}
	var all []guess
	for _, named := range []bool{true, false} {
		for _, one := range single {
			if g := (guess{one}); g.named() == named {
				all = append(all, g)
			}
		}
	}
	for a, first := range single {
		for _, second := range single[a+1:] {
			if first.location != second.location && len(all) < 2*maxSequencesOfID {
				all = append(all, guess{first, second})
			}
		}
	}
	return all
}

// onlyInReplay reports whether a guess turns the request's integers into ones that no recorded request has.
func (m *matching) onlyInReplay(request []payload.Leaf, g guess) bool {
	return !slices.ContainsFunc(request, func(l payload.Leaf) bool {
		return m.ids.sequencesOf[l.Text] != nil && m.recorded.Sent[payload.Hash(0, m.ids.translate(l.Text, l.At))] &&
			slices.ContainsFunc(g, func(bound binding) bool { return bound.location == l.At.Name() })
	})
}

// lookUp pairs equal requests in start order. Only among those that ran at the same time, and so
// have no order, does it look at the responses.
func (m *matching) lookUp(i int, request []payload.Leaf, x *index) int {
	c := &m.recorded.Calls[i]
	found := x.candidates(m.key(m.recorded, c, request, x.level), m.recorded.fingerprints[i], m.replayed.partners)
	if found == nil {
		return NoPartner
	}
	concurrent := 1
	for alike := m.nextAlike[i]; concurrent < len(found); concurrent++ {
		if alike != NoPartner && c.Overlaps(&m.recorded.Calls[alike]) {
			alike = m.nextAlike[alike]
		} else if !m.replayed.Calls[found[0]].Overlaps(&m.replayed.Calls[found[concurrent]]) {
			break
		}
	}
	if concurrent > 1 {
		if k := slices.IndexFunc(found[:concurrent], func(j int) bool { return m.trial(i, j) == 0 }); k >= 0 {
			return found[k]
		}
	}
	return found[0]
}

// trial counts the differences that two calls would have as partners, and learns nothing.
func (m *matching) trial(i, j int) int {
	d := m.newDiff(i, j, trying)
	d.calls()
	return d.failures
}

func (m *matching) result(i int) Result {
	result := m.judge(i)
	result.RecordedStatus, result.WasRefused = int(m.recorded.Calls[i].Status), m.recorded.Calls[i].Refused
	if j := m.recorded.partners[i]; j != NoPartner {
		result.ReplayedStatus, result.IsRefused = int(m.replayed.Calls[j].Status), m.replayed.Calls[j].Refused
	}
	return result
}

func (m *matching) judge(i int) Result {
	c, j := &m.recorded.Calls[i], int(m.recorded.partners[i])
	if m.excusedByPoll(i, j) {
		result := Result{Recorded: int(c.Number), Replayed: NoPartner, Endpoint: c.Name, Excused: []Excuse{{"$", Polling}}}
		if j != NoPartner {
			result.Replayed = int(m.replayed.Calls[j].Number)
		}
		return result
	}
	if j == NoPartner {
		missing := Difference{Check: CheckNoPartner, recorded: statusText(c), replayed: "no such call"}
		return Result{Recorded: int(c.Number), Replayed: NoPartner, Endpoint: c.Name, Differences: []Difference{missing}}
	}
	d := m.newDiff(i, j, judging)
	d.calls()
	return Result{
		Recorded: int(c.Number), Replayed: int(d.theirs.Number), Endpoint: c.Name, Trace: strings.Clone(d.theirs.Trace),
		Differences: d.differences, Excused: d.excused, BodyUnknown: c.Status > 0 && d.failures == 0 && !d.bodiesKnown(),
	}
}

// carryCookies remembers which cookie stands for which after two calls were paired.
func (m *matching) carryCookies(ours, theirs *callstore.Call) {
	if len(m.recorded.Cookies) == 0 {
		return
	}
	set := map[uint64]string{}
	for _, l := range m.replayed.Unpack(theirs).LongCookies() {
		set[l.Slot] = l.Text
	}
	for _, l := range m.recorded.Unpack(ours).LongCookies() {
		m.ids.carry(l.Text, set[l.Slot])
	}
}
