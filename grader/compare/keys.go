package compare

import (
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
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
	*callstore.Run
	other *callstore.Run
	// partners holds the index of each call's partner, or NoPartner.
	partners []int32
	// fingerprints holds a hash of each call's request, of the calls that its ids came from, and of
	// those that went on to use the ids it got. That is all that tells identical POSTs apart.
	fingerprints []uint64
}

func newSide(own, other *callstore.Run) *side {
	s := &side{Run: own, other: other, partners: make([]int32, own.Len()), fingerprints: make([]uint64, own.Len())}
	type use struct{ user, origin int32 }
	var uses []use
	for i, c := range own.Each() {
		s.partners[i] = NoPartner
		for _, l := range own.Unpack(c).RequestLeaves() {
			switch origin := s.sourceOf(l); {
			case origin != NoPartner && origin < i:
				s.fingerprints[i] += payload.Mix(l.Slot, s.fingerprints[origin])
				uses = append(uses, use{int32(i), int32(origin)})
			case l.Part == payload.InHeader:
			case s.isUniqueToRun(l, c):
				s.fingerprints[i] += l.Slot
			default:
				s.fingerprints[i] += payload.Hash(l.Slot, l.Text)
			}
		}
	}
	for _, u := range slices.Backward(uses) {
		s.fingerprints[u.origin] += payload.Mix(s.fingerprints[u.user], 0)
	}
	return s
}

// isUniqueToRun reports whether a request's value is one that may differ, and no request of the other run has it.
func (s *side) isUniqueToRun(l payload.Leaf, c *callstore.Call) bool {
	return !s.other.Sent[payload.Hash(0, l.Text)] && l.MayDiffer(c.Start)
}

// isClientGenerated is isUniqueToRun, for a value that the service did not hand out.
func (s *side) isClientGenerated(l payload.Leaf, c *callstore.Call) bool {
	return s.isUniqueToRun(l, c) && s.sourceOf(l) == NoPartner
}

// sourceOf returns the call that generated a value in the leaf or set its cookie, or NoPartner.
func (s *side) sourceOf(l payload.Leaf) int { return max(s.OriginOf(l), s.SetterOf(l)) }

// key hashes a request. Equal keys make partners.
func (m *matching) key(s *side, c *callstore.Call, request []payload.Leaf, level strictness) (key uint64) {
	for _, l := range request {
		switch {
		case level >= bare && (l.Part >= payload.InCredential || l.Part == payload.InBody && m.unseenBodies[c.Name]):
		case l.Part == payload.InHeader && s.sourceOf(l) == NoPartner && (level > exact || s.isUniqueToRun(l, c)):
		case level > exact && s.isClientGenerated(l, c):
			key += payload.Hash(l.Slot, anyValue)
		case s == m.recorded && level != verbatim:
			key += payload.Hash(l.Slot, withoutTimes(m.ids.translate(l.Text, l.At), l.At, c))
		default:
			key += payload.Hash(l.Slot, withoutTimes(l.Text, l.At, c))
		}
		if l.Kind != payload.Text && l.Kind != payload.Number && level < bare {
			key += payload.Mix(l.Slot, uint64(l.Kind))
		}
	}
	return key
}

const anyValue = "\x00"

func withoutTimes(s string, at payload.Location, c *callstore.Call) string {
	if payload.ReadsAsTime(s, at, c.Start) {
		return anyValue
	}
	if !strings.Contains(s, ":") {
		return s
	}
	var out strings.Builder
	for p := range payload.SplitWords(s, nil) {
		out.WriteString(p.Gap)
		if !p.IsTime {
			out.WriteString(p.Text)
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
	for i := s.Len() - 1; i >= 0 && !s.Cancelled(); i-- {
		if s.partners[i] != NoPartner {
			continue
		}
		c := &s.Calls[i]
		request := s.Unpack(c).RequestLeaves()
		for _, x := range made {
			key := m.key(s, c, request, x.level)
			x.all.prepend(key, i)
			if wanted[s.fingerprints[i]] > 0 {
				x.byFingerprint.prepend(payload.Mix(key, s.fingerprints[i]), i)
			} else {
				x.unclaimed.prepend(key, i)
			}
		}
	}
	return made
}

func (x *index) candidates(key, fingerprint uint64, partners []int32) []int {
	if found := x.byFingerprint.free(payload.Mix(key, fingerprint), partners, maxTrials); found != nil {
		return found
	}
	if found := x.unclaimed.free(key, partners, maxTrials); found != nil {
		return found
	}
	return x.all.free(key, partners, maxTrials)
}
