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
	ids                *ids
	// unseenBodies holds the endpoints of which a capture left out a request's body.
	unseenBodies map[string]bool
	// nextTwin leads from a recorded call to the next one with the same story.
	nextTwin []int32
	// noise holds the spots that may differ. Unsteady, if not nil, gathers those that do.
	noise, unsteady map[spot]bool
}

func newMatching(recording, replay *Run, s *settings, noise map[spot]bool) *matching {
	recording.takeSurvey()
	replay.takeSurvey()
	m := &matching{
		settings: s, recorded: newSide(recording, replay), replayed: newSide(replay, recording),
		ids: newIDs(), unseenBodies: map[string]bool{}, noise: noise,
	}
	for _, run := range []*Run{recording, replay} {
		for i := range run.calls {
			if !run.calls[i].requestKnown {
				m.unseenBodies[run.calls[i].name] = true
			}
		}
	}
	twins := newQueues(recording.Len())
	for i, story := range slices.Backward(m.recorded.stories) {
		twins.prepend(story, i)
	}
	m.nextTwin = twins.next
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
		request := m.recorded.headOf(c).requestLeaves()
		for _, x := range indexes {
			if j := m.search(i, request, x); j != NoPartner {
				if x.level != exact {
					m.carryMadeUp(c, request, &m.replayed.calls[j])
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

// carryMadeUp remembers which made-up value stands for which, so that later calls pair exactly.
func (m *matching) carryMadeUp(c *call, request []leaf, partner *call) {
	theirs := map[uint64]string{}
	for _, l := range m.replayed.headOf(partner).requestLeaves() {
		if l.part != inHeader && m.replayed.madeUp(l, partner) {
			theirs[l.slot] = l.text
		}
	}
	for _, l := range request {
		if theirs[l.slot] != "" && m.recorded.madeUp(l, c) && !isInteger(l.text) {
			m.ids.carry(l.text, theirs[l.slot])
		}
	}
}

// guess is that the integers at a place are those of a sequence with another name, as when
// POST /register makes the ids of /users/{id}.
type guess []placeAndSequence

// named reports whether each key is called what its ids are, as in "cart": 3. The request as it
// stands may then be another caller's, however well its response agrees.
func (g guess) named() bool {
	return !slices.ContainsFunc(g, func(bound placeAndSequence) bool {
		_, key, _ := strings.Cut(bound.place, ".")
		return noun(key) != bound.sequence.name || strings.HasSuffix(key, "s")
	})
}

// search returns the partner of recorded call i. A guess is kept if it leads to a response with no
// difference where the request as it stands does not, or to a request that nothing else explains.
func (m *matching) search(i int, request []leaf, x *index) int {
	best := m.lookUp(i, request, x)
	if best == NoPartner && x.level != verbatim {
		best = m.tryRivals(i, request, x)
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
			m.ids.sequences[bound.place] = bound.sequence
		}
		if j := m.lookUp(i, request, x); j != NoPartner && j != best {
			if m.trial(i, j) == 0 || best == NoPartner && m.onlyInReplay(request, g) {
				m.keepRivals(request, g)
				return j
			}
		}
		for _, bound := range g {
			delete(m.ids.sequences, bound.place)
		}
	}
	return best
}

// keepRivals notes the other sequences that would have made the same request as a guess did.
func (m *matching) keepRivals(request []leaf, g guess) {
	for _, l := range request {
		for _, bound := range g {
			if twin := bound.sequence.forward[l.text]; twin != "" && bound.place == l.at.name() {
				m.ids.rivals[bound.place] = slices.DeleteFunc(slices.Clone(m.ids.namesakes[l.text]), func(s *sequence) bool { return !s.holds(l.text, twin) })
			}
		}
	}
}

// tryRivals changes an earlier guess to one of its rivals, if that leads to a response with no difference.
func (m *matching) tryRivals(i int, request []leaf, x *index) int {
	for _, l := range request {
		if len(m.ids.rivals) == 0 || m.ids.namesakes[l.text] == nil {
			continue
		}
		name := strings.Clone(l.at.name())
		chosen := m.ids.sequences[name]
		for _, rival := range m.ids.rivals[name] {
			m.ids.sequences[name] = rival
			if j := m.lookUp(i, request, x); j != NoPartner && m.trial(i, j) == 0 {
				m.ids.rivals[name] = nil
				return j
			}
			m.ids.sequences[name] = chosen
		}
	}
	return NoPartner
}

// ruleOut takes a request that the replay made as it stands. An integer in it that the replay never
// generated shows that its place holds no such id, and a guess could then only hide a fault.
func (m *matching) ruleOut(request []leaf) {
	for _, l := range request {
		for _, s := range m.ids.namesakes[l.text] {
			if _, generated := m.replayed.origins[hash(0, s.name, l.text)]; !generated && s.reason == Generated {
				m.ids.unrelated[placeAndSequence{strings.Clone(l.at.name()), s}] = true
			}
		}
	}
}

// guesses lists the likeliest and simplest guesses first.
func (m *matching) guesses(request []leaf) []guess {
	var single []placeAndSequence
	for _, l := range request {
		namesakes := m.ids.namesakes[l.text]
		if namesakes == nil || l.part > inBody || m.ids.sequences[l.at.name()] != nil {
			continue
		}
		for _, s := range namesakes {
			if one := (placeAndSequence{strings.Clone(l.at.name()), s}); len(single) < maxNamesakes && !m.ids.unrelated[one] && !slices.Contains(single, one) {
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
			if first.place != second.place && len(all) < 2*maxNamesakes {
				all = append(all, guess{first, second})
			}
		}
	}
	return all
}

// onlyInReplay reports whether a guess turns the request's integers into ones that no recorded request has.
func (m *matching) onlyInReplay(request []leaf, g guess) bool {
	return !slices.ContainsFunc(request, func(l leaf) bool {
		return m.ids.namesakes[l.text] != nil && m.recorded.sent[hash(0, m.ids.translate(l.text, l.at))] &&
			slices.ContainsFunc(g, func(bound placeAndSequence) bool { return bound.place == l.at.name() })
	})
}

// lookUp pairs equal requests in start order. Only among those that ran at the same time, and so
// have no order, does it look at the responses.
func (m *matching) lookUp(i int, request []leaf, x *index) int {
	c := &m.recorded.calls[i]
	found := x.candidates(m.key(m.recorded, c, request, x.level), m.recorded.stories[i], m.replayed.partners)
	if found == nil {
		return NoPartner
	}
	rivals := 1
	for twin := m.nextTwin[i]; rivals < len(found); rivals++ {
		if twin != NoPartner && c.overlaps(&m.recorded.calls[twin]) {
			twin = m.nextTwin[twin]
		} else if !m.replayed.calls[found[0]].overlaps(&m.replayed.calls[found[rivals]]) {
			break
		}
	}
	if rivals > 1 {
		if k := slices.IndexFunc(found[:rivals], func(j int) bool { return m.trial(i, j) == 0 }); k >= 0 {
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
	for _, l := range m.replayed.headOf(theirs).longCookies() {
		set[l.slot] = l.text
	}
	for _, l := range m.recorded.headOf(ours).longCookies() {
		m.ids.carry(l.text, set[l.slot])
	}
}
