package compare

import (
	"math"
	"slices"
	"strings"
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
	// noise holds the positions that may differ. FoundNoise, if not nil, gathers those that do.
	noise, foundNoise map[position]bool
}

func newMatching(recording, replay *Run, s *settings, noise map[position]bool) *matching {
	recording.buildIndex()
	replay.buildIndex()
	m := &matching{
		settings: s, recorded: newSide(recording, replay), replayed: newSide(replay, recording),
		ids: newIDMapping(), unseenBodies: map[string]bool{}, noise: noise,
	}
	for _, run := range []*Run{recording, replay} {
		for i := range run.calls {
			if !run.calls[i].requestKnown {
				m.unseenBodies[run.calls[i].name] = true
			}
		}
	}
	alike := newQueues(recording.Len())
	for i, fingerprint := range slices.Backward(m.recorded.fingerprints) {
		alike.prepend(fingerprint, i)
	}
	m.nextAlike = alike.next
	m.pairByReference()
	m.pairByRequest(exact, loose)
	m.pairByRequest(bare)
	m.pairByRequest(verbatim)
	return m
}

// pairByReference pairs the calls that name the recorded call which they replay.
func (m *matching) pairByReference() {
	replays := map[string]int{}
	for j := range slices.Backward(m.replayed.calls) {
		if id := m.replayed.calls[j].recordedID; id != "" {
			replays[id] = j
		}
	}
	for i, c := range m.recorded.each() {
		if j, ok := replays[c.id]; ok && m.replayed.partners[j] == NoPartner {
			m.link(i, j)
		}
	}
}

func (m *matching) pairByRequest(levels ...strictness) {
	if !slices.Contains(m.recorded.partners, NoPartner) || !slices.Contains(m.replayed.partners, NoPartner) {
		return
	}
	indexes := m.indexes(levels)
	for i, c := range m.recorded.each() {
		if m.recorded.partners[i] != NoPartner {
			continue
		}
		request := m.recorded.unpack(c).requestLeaves()
		for _, x := range indexes {
			if j := m.search(i, request, x); j != NoPartner {
				if x.level != exact {
					m.carryClientGenerated(c, request, &m.replayed.calls[j])
				}
				m.link(i, j)
				break
			}
		}
	}
}

func (m *matching) link(i, j int) {
	m.recorded.partners[i], m.replayed.partners[j] = int32(j), int32(i)
	if m.recorded.calls[i].creates() && m.replayed.calls[j].creates() {
		m.newDiff(i, j, learning).learn()
	}
	m.carryCookies(&m.recorded.calls[i], &m.replayed.calls[j])
}

// carryClientGenerated remembers which made-up value stands for which, so that later calls pair exactly.
func (m *matching) carryClientGenerated(c *call, request []leaf, partner *call) {
	theirs := map[uint64]string{}
	for _, l := range m.replayed.unpack(partner).requestLeaves() {
		if l.part != inHeader && m.replayed.isClientGenerated(l, partner) {
			theirs[l.slot] = l.text
		}
	}
	for _, l := range request {
		if theirs[l.slot] != "" && m.recorded.isClientGenerated(l, c) && !isInteger(l.text) {
			m.ids.carry(l.text, theirs[l.slot])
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
		return stem(key) != bound.sequence.name || strings.HasSuffix(key, "s")
	})
}

// search returns the partner of recorded call i. A guess is kept if it leads to a response with no
// difference where the request as it stands does not, or to a request that nothing else explains.
func (m *matching) search(i int, request []leaf, x *index) int {
	best := m.lookUp(i, request, x)
	if best == NoPartner && x.level != verbatim {
		best = m.tryAlternatives(i, request, x)
	}
	if best != NoPartner && m.replayed.calls[best].succeeded() {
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
func (m *matching) keepAlternatives(request []leaf, g guess) {
	for _, l := range request {
		for _, bound := range g {
			if counterpart := bound.sequence.forward[l.text]; counterpart != "" && bound.location == l.at.name() {
				m.ids.alternatives[bound.location] = slices.DeleteFunc(slices.Clone(m.ids.sequencesOf[l.text]), func(s *sequence) bool { return !s.maps(l.text, counterpart) })
			}
		}
	}
}

// tryAlternatives changes an earlier guess to one of its alternatives, if that leads to a response with no difference.
func (m *matching) tryAlternatives(i int, request []leaf, x *index) int {
	for _, l := range request {
		if len(m.ids.alternatives) == 0 || m.ids.sequencesOf[l.text] == nil {
			continue
		}
		name := strings.Clone(l.at.name())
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
func (m *matching) ruleOut(request []leaf) {
	for _, l := range request {
		for _, s := range m.ids.sequencesOf[l.text] {
			if _, generated := m.replayed.origins[hash(0, s.name, l.text)]; !generated && s.reason == Generated {
				m.ids.unrelated[binding{strings.Clone(l.at.name()), s}] = true
			}
		}
	}
}

// guesses lists the likeliest and simplest guesses first.
func (m *matching) guesses(request []leaf) []guess {
	var single []binding
	for _, l := range request {
		sequences := m.ids.sequencesOf[l.text]
		if sequences == nil || l.part > inBody || m.ids.sequences[l.at.name()] != nil {
			continue
		}
		for _, s := range sequences {
			if one := (binding{strings.Clone(l.at.name()), s}); len(single) < maxSequencesOfID && !m.ids.unrelated[one] && !slices.Contains(single, one) {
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
func (m *matching) onlyInReplay(request []leaf, g guess) bool {
	return !slices.ContainsFunc(request, func(l leaf) bool {
		return m.ids.sequencesOf[l.text] != nil && m.recorded.sent[hash(0, m.ids.translate(l.text, l.at))] &&
			slices.ContainsFunc(g, func(bound binding) bool { return bound.location == l.at.name() })
	})
}

// lookUp pairs equal requests in start order. Only among those that ran at the same time, and so
// have no order, does it look at the responses.
func (m *matching) lookUp(i int, request []leaf, x *index) int {
	c := &m.recorded.calls[i]
	found := x.candidates(m.key(m.recorded, c, request, x.level), m.recorded.fingerprints[i], m.replayed.partners)
	if found == nil {
		return NoPartner
	}
	concurrent := 1
	for alike := m.nextAlike[i]; concurrent < len(found); concurrent++ {
		if alike != NoPartner && c.overlaps(&m.recorded.calls[alike]) {
			alike = m.nextAlike[alike]
		} else if !m.replayed.calls[found[0]].overlaps(&m.replayed.calls[found[concurrent]]) {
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
	c, j := &m.recorded.calls[i], int(m.recorded.partners[i])
	if j == NoPartner {
		missing := Difference{Check: CheckNoPartner, recorded: statusText(c), replayed: "no such call"}
		return Result{Recorded: int(c.number), Replayed: NoPartner, Endpoint: c.name, Differences: []Difference{missing}}
	}
	d := m.newDiff(i, j, judging)
	d.calls()
	return Result{
		Recorded: int(c.number), Replayed: int(d.theirs.number), Endpoint: c.name, Trace: strings.Clone(d.theirs.trace),
		Differences: d.differences, Excused: d.excused, BodyUnknown: c.status > 0 && d.failures == 0 && !d.bodiesKnown(),
	}
}

// carryCookies remembers which cookie stands for which after two calls were paired.
func (m *matching) carryCookies(ours, theirs *call) {
	if len(m.recorded.cookies) == 0 {
		return
	}
	set := map[uint64]string{}
	for _, l := range m.replayed.unpack(theirs).longCookies() {
		set[l.slot] = l.text
	}
	for _, l := range m.recorded.unpack(ours).longCookies() {
		m.ids.carry(l.text, set[l.slot])
	}
}
