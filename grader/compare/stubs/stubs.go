package stubs

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
)

// Set finds the recorded outbound call that a live one repeats, by its dependency, method, path,
// query and body. It is not safe for concurrent use.
type Set struct {
	all []*stub
	// verbatim finds the stub of a request that is the same to the byte, which goes before any other that fits.
	verbatim map[verbatimKey]*stub
	// layouts holds, for each structure of request, the ways in which its leaves may be volatile.
	layouts map[uint64][]*volatileLayout
	// byValue holds the stubs that sent a generated value.
	byValue map[string][]*stub
	origins *origins
	// live and recorded map the generated values of the two runs onto each other.
	live, recorded map[string]string
	// times holds the live counterparts of the times that statements sent.
	times map[timeKey][]sentTime
	sql   statements
}

type verbatimKey struct{ dependency, method, path, query, body string }

func verbatimKeyOf(e *evidence.Exchange) verbatimKey {
	return verbatimKey{e.Dependency, e.Method, e.URL.Path, e.URL.RawQuery, string(payload.TextOrDigest(e.Request.Body))}
}

// stub is one request, and the recorded calls that made it.
type stub struct {
	// Exchange is nil for a statement, and call for any other.
	*evidence.Exchange
	call   *evidence.SQLCall
	leaves []payload.Leaf
	// templates has one for each leaf, which is nil unless that is volatile.
	templates []template
	siblings  *siblings
	answers   []answer
	used      int
}

type answer struct {
	number int
	// mentions holds the generated values that the response repeats.
	mentions []string
}

// volatileLayout is the stubs of one structure whose volatile leaves are the same ones.
type volatileLayout struct {
	volatile []bool
	byKey    map[uint64]*siblings
}

// siblings differ in volatile leaves alone. They are in recorded order.
type siblings struct {
	stubs []*stub
	// usedUp counts the first ones that have no answer left.
	usedUp int
}

func (g *siblings) skipUsed() {
	for g.usedUp < len(g.stubs) && g.stubs[g.usedUp].used >= len(g.stubs[g.usedUp].answers) {
		g.usedUp++
	}
}

// New takes a recording. Its outbound calls and its SQL, both in start order, become stubs. The inbound calls tell
// which values the service generated, and are not kept.
func New(outbound []*evidence.Exchange, inbound iter.Seq[*evidence.Exchange], sql ...*evidence.SQLCall) *Set {
	s := &Set{
		verbatim: map[verbatimKey]*stub{}, layouts: map[uint64][]*volatileLayout{},
		byValue: map[string][]*stub{}, live: map[string]string{}, recorded: map[string]string{}, origins: findOrigins(outbound, inbound, sql),
		times: map[timeKey][]sentTime{}, sql: statements{
			shapes: map[string]string{}, ofShape: map[statementKind][]*stub{}, refused: map[statementKind]bool{}, inTurn: map[statementKind]bool{},
			described: map[descriptionKey]*evidence.SQLCall{}, firstSent: map[string]*stub{},
		},
	}
	for _, c := range sql {
		s.addStatement(c)
	}
	same := map[uint64]*stub{}
	for number, e := range outbound {
		leaves := leavesOf(e, e.Request.BodyKnown)
		key := keyOf(structureOf(e, leaves), leaves, nil)
		if same[key] == nil {
			same[key] = s.add(e, leaves)
		}
		same[key].answers = append(same[key].answers, answer{number: number})
		if e.Request.BodyKnown {
			s.verbatim[verbatimKeyOf(e)] = same[key]
		}
	}
	for _, st := range s.all {
		for i := range st.answers {
			st.answers[i].mentions = s.mentionsIn(&outbound[st.answers[i].number].Response)
		}
	}
	return s
}

// leavesOf returns a request's leaves in an order that requests of one structure share.
func leavesOf(e *evidence.Exchange, withBody bool) []payload.Leaf {
	leaves := new(payload.RequestOf(e)).Leaves(resourceAt(e))
	if !withBody {
		leaves = slices.DeleteFunc(leaves, func(l payload.Leaf) bool { return l.Part == payload.InBody })
	}
	slices.SortFunc(leaves, compareLeaves)
	return leaves
}

func compareLeaves(a, b payload.Leaf) int {
	return cmp.Or(cmp.Compare(a.Slot, b.Slot), strings.Compare(a.Text, b.Text))
}

func resourceAt(e *evidence.Exchange) string {
	return payload.ResourceOf(endpoint.Fold(e.URL.EscapedPath()))
}

func structureOf(e *evidence.Exchange, leaves []payload.Leaf) uint64 {
	return withSlots(payload.Hash(0, e.Dependency), leaves)
}

func withSlots(key uint64, leaves []payload.Leaf) uint64 {
	for _, l := range leaves {
		key = payload.Mix(key, l.Slot)
	}
	return key
}

// keyOf hashes a request but for the texts of its volatile leaves.
func keyOf(structure uint64, leaves []payload.Leaf, volatile []bool) uint64 {
	key := structure
	for i, l := range leaves {
		key = payload.Mix(key, uint64(l.Kind))
		if volatile == nil || !volatile[i] {
			key = payload.Hash(key, l.Text)
		}
	}
	return key
}

func (s *Set) add(e *evidence.Exchange, leaves []payload.Leaf) *stub {
	st, volatile := s.newStub(leaves, e.Start), make([]bool, len(leaves))
	for i, t := range st.templates {
		volatile[i] = t != nil
	}
	s.file(st, structureOf(e, leaves), volatile)
	st.Exchange, s.all = e, append(s.all, st)
	return st
}

func (s *Set) newStub(leaves []payload.Leaf, start time.Time) *stub {
	st := &stub{leaves: slices.Clone(leaves), templates: make([]template, len(leaves))}
	for i, l := range leaves {
		st.templates[i] = s.origins.templateOf(l, start.UnixMicro())
		for _, h := range st.templates[i] {
			if h.generated() {
				s.byValue[h.identity(h.text)] = append(s.byValue[h.identity(h.text)], st)
			}
		}
	}
	return st
}

// file puts a stub among its siblings.
func (s *Set) file(st *stub, structure uint64, volatile []bool) {
	at := slices.IndexFunc(s.layouts[structure], func(f *volatileLayout) bool { return slices.Equal(f.volatile, volatile) })
	if at < 0 {
		at, s.layouts[structure] = len(s.layouts[structure]), append(s.layouts[structure], &volatileLayout{volatile, map[uint64]*siblings{}})
	}
	byKey, key := s.layouts[structure][at].byKey, keyOf(structure, st.leaves, volatile)
	if byKey[key] == nil {
		byKey[key] = &siblings{}
	}
	st.siblings = byKey[key]
	st.siblings.stubs = append(st.siblings.stubs, st)
}

// Reset makes every recorded answer unused again.
func (s *Set) Reset() {
	for _, stubs := range append(slices.Collect(maps.Values(s.sql.ofShape)), s.all) {
		for _, st := range stubs {
			st.used, st.siblings.usedUp = 0, 0
		}
	}
	clear(s.times)
	clear(s.live)
	clear(s.recorded)
}

// Find returns the first unused call that a live one repeats, or the last if all are used.
func (s *Set) Find(e *evidence.Exchange) (found Match, ok bool) {
	if st := s.verbatim[verbatimKeyOf(e)]; st != nil {
		return s.match(st, st.ownFills()), true
	}
	var best candidate
	for _, withBody := range []bool{true, false} {
		leaves := leavesOf(e, withBody)
		structure := structureOf(e, leaves)
		for _, f := range s.layouts[structure] {
			if len(f.volatile) != len(leaves) {
				continue
			}
			if group := f.byKey[keyOf(structure, leaves, f.volatile)]; group != nil {
				if c := s.choose(group, leaves, e.Start.UnixMicro()); c.rank > best.rank {
					best = c
				}
			}
		}
		if best.stub != nil {
			return s.match(best.stub, best.fills), true
		}
	}
	return Match{}, false
}

// Take uses a call up, and pairs its generated values with the live ones.
func (s *Set) Take(found Match) {
	found.stub.used++
	for _, f := range found.fills {
		if f.generated() {
			s.pair(f.identity(f.text), f.identity(f.live))
		}
	}
}

func (s *Set) pair(recorded, live string) {
	delete(s.recorded, s.live[recorded])
	delete(s.live, s.recorded[live])
	s.live[recorded], s.recorded[live] = live, recorded
}

// candidate is a stub that fits a live request. The highest rank is the best, and 0 is none.
type candidate struct {
	stub  *stub
	fills []fill
	rank  int
}

const (
	rankFits = 1 << iota
	rankUnused
	// rankConsistent is for a stub none of whose generated values is paired with another.
	rankConsistent
	// rankPaired counts once for each of its generated values that is the live one's counterpart.
	rankPaired
)

func (s *Set) try(st *stub, leaves []payload.Leaf, start int64) candidate {
	found := candidate{stub: st, rank: rankFits | rankConsistent}
	for i, t := range st.templates {
		if t == nil {
			continue
		}
		var fits bool
		found.fills, fits = s.origins.fit(t, leaves[i], start, found.fills)
		if !fits {
			return candidate{}
		}
	}
	if st.used < len(st.answers) {
		found.rank |= rankUnused
	}
	for _, f := range found.fills {
		switch counterpart := s.live[f.identity(f.text)]; {
		case !f.generated():
		case counterpart == f.identity(f.live), counterpart == "" && f.live == f.text:
			found.rank += rankPaired
		case counterpart != "":
			found.rank &^= rankConsistent
		}
	}
	return found
}

// choose prefers the sibling that sent the counterparts of the live values, so that each order gets the
// answers about itself, and otherwise goes by recorded order.
func (s *Set) choose(group *siblings, leaves []payload.Leaf, start int64) (best candidate) {
	consider := func(st *stub) {
		next := s.try(st, leaves, start)
		// Of those that are used up, the last goes on answering.
		if next.rank > best.rank || next.rank == best.rank && next.rank&rankUnused == 0 {
			best = next
		}
	}
	group.skipUsed()
	for _, st := range group.stubs[group.usedUp:] {
		consider(st)
		if best.rank&rankConsistent != 0 && best.rank&rankUnused != 0 {
			break
		}
	}
	for i := group.usedUp - 1; i >= 0 && best.stub == nil; i-- {
		consider(group.stubs[i])
	}
	for _, f := range best.fills {
		if !f.generated() {
			continue
		}
		// A value that many calls share, such as an account's id, tells none of them apart.
		const maxHolders = 256
		if holders := s.byValue[cmp.Or(s.recorded[f.identity(f.live)], f.identity(f.live))]; len(holders) <= maxHolders {
			for _, st := range holders {
				if st.siblings == group {
					consider(st)
				}
			}
		}
	}
	return best
}

func (s *Set) mentionsIn(response *evidence.Message) (values []string) {
	if len(s.byValue) == 0 {
		return nil
	}
	for p := range payload.SplitWords(response.Header.Get("Location")+" "+string(payload.TextOrDigest(response.Body)), nil) {
		if p.IsLong() && s.byValue[p.Text] != nil {
			values = append(values, strings.Clone(p.Text))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
