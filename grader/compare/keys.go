package compare

import (
	"slices"
	"strings"
)

// strictness is how much of two requests must agree for them to pair.
type strictness int

const (
	// exact takes the whole request, after translation.
	exact strictness = iota
	// loose drops ordinary headers, and the random values that only one run has: those that the
	// client made up, or took from a GET.
	loose
	// bare drops credentials too, and the bodies of an endpoint where a capture left one out.
	bare
	// verbatim is bare without translation, for a replay that sends recorded ids as they are.
	verbatim
)

// side is one run of a matching.
type side struct {
	*Run
	other *Run
	// partners holds the index of each call's partner, or NoPartner.
	partners []int32
	// fingerprints holds a hash of each call's request, of the calls that its ids came from, and of
	// those that went on to use the ids it got. That is all that tells identical POSTs apart.
	fingerprints []uint64
}

func newSide(own, other *Run) *side {
	s := &side{Run: own, other: other, partners: make([]int32, own.Len()), fingerprints: make([]uint64, own.Len())}
	type use struct{ user, origin int32 }
	var uses []use
	for i, c := range own.each() {
		s.partners[i] = NoPartner
		for _, l := range own.unpack(c).requestLeaves() {
			switch origin := s.sourceOf(l); {
			case origin != NoPartner && origin < i:
				s.fingerprints[i] += mix(l.slot, s.fingerprints[origin])
				uses = append(uses, use{int32(i), int32(origin)})
			case l.part == inHeader:
			case s.isUniqueToRun(l, c):
				s.fingerprints[i] += l.slot
			default:
				s.fingerprints[i] += hash(l.slot, l.text)
			}
		}
	}
	for _, u := range slices.Backward(uses) {
		s.fingerprints[u.origin] += mix(s.fingerprints[u.user], 0)
	}
	return s
}

// isUniqueToRun reports whether a request's value is one that may differ, and no request of the other run has it.
func (s *side) isUniqueToRun(l leaf, c *call) bool {
	return !s.other.sent[hash(0, l.text)] && l.mayDiffer(c.start)
}

// isClientGenerated is isUniqueToRun, for a value that the service did not hand out.
func (s *side) isClientGenerated(l leaf, c *call) bool {
	return s.isUniqueToRun(l, c) && s.sourceOf(l) == NoPartner
}

// sourceOf returns the call that generated a value in the leaf or set its cookie, or NoPartner.
func (s *side) sourceOf(l leaf) int { return max(s.originOf(l), s.setterOf(l)) }

// key hashes a request. Equal keys make partners.
func (m *matching) key(s *side, c *call, request []leaf, level strictness) (key uint64) {
	for _, l := range request {
		switch {
		case level >= bare && (l.part >= inCredential || l.part == inBody && m.unseenBodies[c.name]):
		case l.part == inHeader && s.sourceOf(l) == NoPartner && (level > exact || s.isUniqueToRun(l, c)):
		case level > exact && s.isClientGenerated(l, c):
			key += hash(l.slot, anyValue)
		case s == m.recorded && level != verbatim:
			key += hash(l.slot, withoutTimes(m.ids.translate(l.text, l.at), l.at, c))
		default:
			key += hash(l.slot, withoutTimes(l.text, l.at, c))
		}
		if l.kind != text && l.kind != number && level < bare {
			key += mix(l.slot, uint64(l.kind))
		}
	}
	return key
}

const anyValue = "\x00"

func withoutTimes(s string, at location, c *call) string {
	if readsAsTime(s, at, c.start) {
		return anyValue
	}
	if !strings.Contains(s, ":") {
		return s
	}
	var out strings.Builder
	for p := range splitWords(s, nil) {
		out.WriteString(p.gap)
		if !p.isTime {
			out.WriteString(p.text)
		}
	}
	return out.String()
}

// queues holds replayed calls by key, each key's in start order.
type queues struct {
	first map[uint64]int32
	next  []int32
}

func newQueues(calls int) *queues { return &queues{map[uint64]int32{}, make([]int32, calls)} }

// prepend must be given the calls last first.
func (q *queues) prepend(key uint64, i int) {
	q.next[i] = NoPartner
	if first, ok := q.first[key]; ok {
		q.next[i] = first
	}
	q.first[key] = int32(i)
}

// free returns the first few of a key's calls that have no partner, and unlinks those that have.
func (q *queues) free(key uint64, partners []int32, most int) (found []int) {
	i, ok := q.first[key]
	for ; ok && i != NoPartner && len(found) < most; i = q.next[i] {
		switch {
		case partners[i] == NoPartner:
			found = append(found, int(i))
		case len(found) == 0:
			q.first[key] = q.next[i]
		default:
			q.next[found[len(found)-1]] = q.next[i]
		}
	}
	return found
}

// index finds replayed calls at one strictness.
type index struct {
	level strictness
	// byFingerprint holds the calls whose fingerprint a recorded call shares, unclaimed the others, and all both.
	byFingerprint, unclaimed, all *queues
}

// indexes returns an index of the replayed calls that have no partner for each strictness.
func (m *matching) indexes(levels []strictness) []*index {
	wanted := map[uint64]int32{}
	for i, fingerprint := range m.recorded.fingerprints {
		if m.recorded.partners[i] == NoPartner {
			wanted[fingerprint]++
		}
	}
	s := m.replayed
	var made []*index
	for _, level := range levels {
		made = append(made, &index{level, newQueues(s.Len()), newQueues(s.Len()), newQueues(s.Len())})
	}
	for i := s.Len() - 1; i >= 0 && !s.cancelled(); i-- {
		if s.partners[i] != NoPartner {
			continue
		}
		c := &s.calls[i]
		request := s.unpack(c).requestLeaves()
		for _, x := range made {
			key := m.key(s, c, request, x.level)
			x.all.prepend(key, i)
			if wanted[s.fingerprints[i]] > 0 {
				x.byFingerprint.prepend(mix(key, s.fingerprints[i]), i)
			} else {
				x.unclaimed.prepend(key, i)
			}
		}
	}
	return made
}

func (x *index) candidates(key, fingerprint uint64, partners []int32) []int {
	if found := x.byFingerprint.free(mix(key, fingerprint), partners, maxTrials); found != nil {
		return found
	}
	if found := x.unclaimed.free(key, partners, maxTrials); found != nil {
		return found
	}
	return x.all.free(key, partners, maxTrials)
}
