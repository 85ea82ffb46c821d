package stubs

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
)

// statements is what a Set knows of SQL. Each recorded statement is a stub of its own.
type statements struct {
	// shapes holds the shape of each outline that was seen lately.
	shapes map[string]string
	// ofShape holds the stubs of each shape, and kinds those shapes in recorded order.
	ofShape map[statementKind][]*stub
	kinds   []statementKind
	// refused holds the shapes that the database would not even prepare.
	refused map[statementKind]bool
	// inTurn holds whether a shape writes, and was only recorded while exactly one call was under way.
	inTurn map[statementKind]bool
	// described holds a call that shows a statement's types and columns.
	described map[descriptionKey]*evidence.SQLCall
	// firstSent holds the first statement to send each volatile value.
	firstSent map[string]*stub
	last      splitStatement
}

type splitStatement struct {
	sql    string
	kind   statementKind
	values []sqlshape.Value
}

type statementKind struct{ dependency, shape string }

// descriptionKey has an outline, or a shape with its number of parameters.
type descriptionKey struct {
	statementKind
	parameters int
}

// Window is a stretch of the recording's time. The zero one is all of it.
type Window struct{ From, To time.Time }

// SQLMatch is the recorded statement that answers a live one.
type SQLMatch struct {
	stub  *stub
	fills []fill
	// due is whether it is unused and within a window. Any other only shows what the database held.
	due bool
	// doubts counts the times and secrets that belong to some other statement.
	doubts int
}

// Due reports whether the statement was recorded for this very turn.
func (m SQLMatch) Due() bool { return m.due }

// Failed reports whether the recorded statement raised an error.
func (m SQLMatch) Failed() bool { return m.stub.call.Failure != nil }

func (s *Set) kindOf(dependency, outline string) statementKind {
	const remembered, longest = 10_000, 16 << 10
	shape, known := s.sql.shapes[outline]
	if !known {
		if shape = sqlshape.Of(outline); len(s.sql.shapes) >= remembered {
			clear(s.sql.shapes)
		}
		if len(outline) <= longest {
			s.sql.shapes[outline] = shape
		}
	}
	return statementKind{dependency, shape}
}

// sqlLeaves returns a statement's values in order, whether they are literals or parameters. Those in JSON count one by one.
func sqlLeaves(values []sqlshape.Value, parameters []evidence.SQLValue) []payload.Leaf {
	leaves := make([]payload.Leaf, 0, len(values))
	for i, v := range values {
		leaf := payload.Leaf{Text: v.Text, Kind: payload.Text, Slot: uint64(i)}
		if v.Parameter > 0 && v.Parameter <= len(parameters) {
			if v.Null = parameters[v.Parameter-1] == nil; !v.Null {
				leaf.Text = *parameters[v.Parameter-1]
			}
		}
		if v.Null {
			leaf.Text, leaf.Kind = "NULL", payload.Empty
		}
		if !strings.HasPrefix(leaf.Text, "{") && !strings.HasPrefix(leaf.Text, "[") || !jsontext.Value(leaf.Text).IsValid() {
			leaves = append(leaves, leaf)
			continue
		}
		inner := (&payload.Request{Body: string(payload.TextOrDigest([]byte(leaf.Text)))}).Leaves("")
		inner = slices.DeleteFunc(inner, func(l payload.Leaf) bool { return l.Part != payload.InBody })
		slices.SortStableFunc(inner, compareLeaves)
		for _, l := range inner {
			l.Slot = l.Slot<<valueBits | leaf.Slot
			leaves = append(leaves, l)
		}
	}
	return leaves
}

// valueBits is how many of the low bits of a leaf's slot say which value of its statement it is from.
const valueBits = 32

func (s *Set) addStatement(c *evidence.SQLCall) {
	outline, values := sqlshape.Split(c.SQL)
	kind := s.kindOf(c.Dependency, outline)
	if prepared := c.Step == evidence.SQLPrepare; c.Step == evidence.SQLExecute || prepared && c.Failure == nil {
		for _, key := range descriptionKeys(kind, outline, values) {
			if before := s.sql.described[key]; before == nil || before.Step != evidence.SQLPrepare && (prepared || before.Failure != nil || before.Results == nil) {
				s.sql.described[key] = c
			}
		}
	}
	if c.Step != evidence.SQLExecute && c.Failure == nil {
		return
	}
	leaves := sqlLeaves(values, c.Parameters)
	st := s.newStub(leaves, c.Start)
	st.call, st.answers = c, make([]answer, 1)
	volatile := make([]bool, len(leaves))
	for i, l := range leaves {
		// The database gives out the same integers again, so they have to be equal.
		if slices.ContainsFunc(st.templates[i], func(h templatePart) bool { return h.kind == serialPart }) {
			st.templates[i] = (&origins{fromOutside: s.origins.fromOutside, ids: s.origins.ids}).templateOf(l, c.Start.UnixMicro())
		}
		volatile[i] = st.templates[i] != nil || s.origins.isSealed(l)
		for _, h := range append(template{{kind: randomPart, text: l.Text}}, st.templates[i]...) {
			if volatile[i] && h.kind != fixedText && s.sql.firstSent[h.text] == nil {
				s.sql.firstSent[h.text] = st
			}
		}
	}
	s.file(st, kind.structure(leaves), volatile)
	if s.sql.ofShape[kind] == nil {
		s.sql.kinds, s.sql.inTurn[kind] = append(s.sql.kinds, kind), sqlshape.Writes(kind.shape)
	}
	s.sql.inTurn[kind] = s.sql.inTurn[kind] && c.TraceID != ""
	s.sql.ofShape[kind], s.sql.refused[kind] = append(s.sql.ofShape[kind], st), s.sql.refused[kind] || c.Step == evidence.SQLPrepare
}

func (k statementKind) structure(leaves []payload.Leaf) uint64 {
	return withSlots(payload.Hash(1, k.dependency, k.shape), leaves)
}

func descriptionKeys(kind statementKind, outline string, values []sqlshape.Value) []descriptionKey {
	parameters := 0
	for _, v := range values {
		parameters = max(parameters, v.Parameter)
	}
	return []descriptionKey{{statementKind{kind.dependency, outline}, -1}, {kind, parameters}}
}

// Describe returns a recorded call that shows the types of a statement's parameters and its columns, or nil.
func (s *Set) Describe(dependency, sql string) *evidence.SQLCall {
	outline, values := sqlshape.Split(sql)
	for _, key := range descriptionKeys(s.kindOf(dependency, outline), outline, values) {
		if c := s.sql.described[key]; c != nil {
			return c
		}
	}
	return nil
}

// FindSQL returns the recorded statement that a live one repeats: the first unused one within the windows,
// which are those of the calls under way, or else the one that shows the database as it was then.
func (s *Set) FindSQL(c *evidence.SQLCall, windows []Window) (found SQLMatch, ok bool) {
	// A prepared statement comes again and again.
	if last := &s.sql.last; last.sql != c.SQL || last.kind.dependency != c.Dependency {
		outline, values := sqlshape.Split(c.SQL)
		*last = splitStatement{c.SQL, s.kindOf(c.Dependency, outline), values}
	}
	kind, values := s.sql.last.kind, s.sql.last.values
	leaves := sqlLeaves(values, c.Parameters)
	if found = s.findLeaves(kind, leaves, c.Start, windows); found.due {
		return found, true
	}
	if ordered := s.inRecordedOrder(kind, values, leaves, windows); ordered != nil {
		if other := s.findLeaves(kind, ordered, c.Start, windows); other.due || found.stub == nil {
			found = other
		}
	}
	if s.sql.refused[kind] && !found.due {
		if refusal := s.findLeaves(kind, sqlLeaves(values, nil), c.Start, windows); refusal.due || found.stub == nil {
			found = refusal
		}
	}
	return found, found.stub != nil && !s.isAnothersWrite(kind, found.stub, windows)
}

// isAnothersWrite reports whether a write was recorded for some other call, while the calls under way have yet to
// make their own of that shape. It then changes the wrong row, which no later answer would show.
func (s *Set) isAnothersWrite(kind statementKind, write *stub, windows []Window) (ownIsLeft bool) {
	if !s.sql.inTurn[kind] {
		return false
	}
	alike := siblings{stubs: s.sql.ofShape[kind]}
	for _, w := range windows {
		if at := write.call.Start; !at.Before(w.From) && (w.To.IsZero() || !at.After(w.To)) {
			return false
		}
		from := alike.firstAfter(w.From.Add(-time.Nanosecond))
		own := alike.stubs[from:max(from, alike.firstAfter(w.To))]
		ownIsLeft = ownIsLeft || slices.ContainsFunc(own, func(st *stub) bool { return st.used == 0 })
	}
	return ownIsLeft
}

func (s *Set) findLeaves(kind statementKind, leaves []payload.Leaf, start time.Time, windows []Window) (best SQLMatch) {
	structure := kind.structure(leaves)
	groups := make([]*siblings, 0, 4)
	for _, layout := range s.layouts[structure] {
		if len(layout.volatile) != len(leaves) {
			continue
		}
		if group := layout.byKey[keyOf(structure, leaves, layout.volatile)]; group != nil {
			groups = append(groups, group)
		}
	}
	var now time.Time
	// scan tries stubs until one leaves no doubt, and keeps it if it is better than the best.
	scan := func(stubs func(func(int, *stub) bool), due bool) {
		const mostDoubtful = 256
		doubtful := 0
		for _, st := range stubs {
			if due && st.used > 0 {
				continue
			}
			next, fits := s.trySQL(st, leaves, start.UnixMicro())
			next.due = due
			if fits && next.before(best, now) {
				best = next
			}
			if fits && (next.doubts == 0 || doubtful == mostDoubtful) {
				return
			} else if fits {
				doubtful++
			}
		}
	}
	for _, w := range windows {
		if w.To.After(now) {
			now = w.To
		}
		for _, group := range groups {
			group.skipUsed()
			from := group.usedUp
			if !w.From.IsZero() {
				from = max(from, group.firstAfter(w.From.Add(-time.Nanosecond)))
			}
			scan(slices.All(group.stubs[from:max(from, group.firstAfter(w.To))]), true)
		}
	}
	if best.stub != nil && best.doubts == 0 {
		return best
	}
	for _, group := range groups {
		split := group.firstAfter(now)
		scan(slices.Backward(group.stubs[:split]), false)
		scan(slices.All(group.stubs[split:]), false)
	}
	return best
}

// firstAfter returns the place of the first statement that began after a time. The zero time stands for the end.
func (g *siblings) firstAfter(at time.Time) int {
	if at.IsZero() {
		return len(g.stubs)
	}
	return sort.Search(len(g.stubs), func(i int) bool { return g.stubs[i].call.Start.After(at) })
}

// before reports whether m is the better match at a time of the recording, which is zero for its end.
func (m SQLMatch) before(other SQLMatch, now time.Time) bool {
	if other.stub == nil {
		return true
	}
	ours, theirs := m.stub.call.Start, other.stub.call.Start
	switch {
	// A replay may give another secret or time than was recorded, so within a call its own statement goes first.
	case m.due != other.due && !now.IsZero():
		return m.due
	case m.doubts != other.doubts:
		return m.doubts < other.doubts
	case m.due != other.due:
		return m.due
	case m.due || !now.IsZero() && (ours.After(now) || theirs.After(now)):
		return ours.Before(theirs)
	}
	return ours.After(theirs)
}

// trySQL is stricter than try: a generated value may be new only in the statement that first sent it, since
// a look-up under another id finds another row.
func (s *Set) trySQL(st *stub, leaves []payload.Leaf, start int64) (found SQLMatch, fits bool) {
	found.stub = st
	for i, l := range leaves {
		recorded := st.leaves[i]
		if st.templates[i] == nil && l.Text == recorded.Text {
			continue
		}
		fills, fits := s.origins.fit(st.templates[i], l, start, found.fills)
		switch {
		case fits && st.templates[i] != nil:
			found.fills = fills
		case s.origins.isSealed(recorded) && s.origins.isSealed(l) && schemeOf(recorded.Text) == schemeOf(l.Text):
			found.fills = append(found.fills, fill{templatePart{kind: randomPart, text: recorded.Text}, l.Text})
		default:
			return found, false
		}
	}
	for _, f := range found.fills {
		if f.live == f.text || s.live[f.text] == f.live || f.kind == secretPart && respells(f.live, s.live[f.text]) {
			continue
		}
		if f.kind == timePart && !timesAgree(f, st.call.Start.UnixMicro(), start) {
			return found, false
		}
		anothers := s.recorded[f.live] != "" || s.sql.firstSent[f.live] != nil
		replaces := s.live[f.text] != "" && s.sql.firstSent[f.text] != st
		if f.kind == randomPart && (anothers || replaces) {
			return found, false
		}
		if anothers || replaces && f.kind == secretPart {
			found.doubts++
		}
	}
	return found, true
}

// TakeSQL uses a statement up, pairs its volatile values with the live ones, and returns its answer with
// this run's values in place of the recorded ones. Secret gives a column's value for a placeholder; live is empty if no statement has shown one.
func (s *Set) TakeSQL(found SQLMatch, secret func(name, live string, in evidence.SQLColumn) (string, bool)) evidence.SQLDetail {
	if found.due {
		found.stub.used++
	}
	for _, f := range found.fills {
		switch {
		case f.live == f.text && s.origins.shownLater[f.text]:
		case f.kind == randomPart:
			s.pair(f.text, f.live)
		case f.kind == timePart:
			s.pairTimes(f, found.stub)
		case respells(f.live, s.live[f.text]):
			s.recorded[f.live] = f.text
		case f.live != f.text:
			s.live[f.text], s.recorded[f.live] = f.live, f.text
		}
	}
	answer := found.stub.call.SQLDetail
	answer.Parameters = nil
	return answer.MapTexts(func(text string, in evidence.SQLColumn, row []evidence.SQLValue) string {
		return evidence.FillPlaceholders(s.translate(text, row), func(name string) (string, bool) {
			value, known := secret(name, s.live[evidence.Placeholder(name)], in)
			if evidence.IsSQLContainer(text) {
				value = inQuotes(value)
			}
			return value, known
		})
	})
}
