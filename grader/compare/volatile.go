package compare

import (
	"cmp"
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
)

// verdict is what the rules make of two scalars. The zero verdict is that they are equal.
type verdict struct {
	fails, wrongID bool
	reason         Reason
}

var (
	changed = verdict{fails: true}
	wrongID = verdict{fails: true, wrongID: true}
)

func passes(reason Reason, recorded, replayed string) verdict {
	if recorded == replayed {
		return verdict{}
	}
	return verdict{reason: reason}
}

// scalars judges a recorded scalar against a replayed one of the same type.
func (d *diff) scalars(l payload.Leaf, replayed string) verdict {
	equal := l.Text == replayed
	switch {
	case equal && d.purpose != learning && !d.ids.anyDiffers:
		return verdict{}
	case !equal && (evidence.HasPlaceholder(l.Text) || evidence.HasPlaceholder(replayed)):
		return d.concealed(l, replayed)
	case !equal && d.echoes(l.Text, replayed):
		return verdict{reason: Echo}
	case !equal && d.sameTime(l.Text, replayed, l.At):
		return verdict{reason: Time}
	case !equal && d.sameLength(l, replayed):
		return verdict{reason: Duration}
	case l.Kind == payload.Number && payload.IsInteger(l.Text) && payload.IsInteger(replayed):
		return d.integers(l, replayed)
	case l.Kind == payload.Text || l.Kind == payload.Document:
		return d.texts(l, replayed)
	case equal:
		return verdict{}
	}
	return changed
}

func (d *diff) texts(l payload.Leaf, replayed string) verdict {
	if l.Text == replayed && len(l.Text) < payload.MinRandomLength && !strings.ContainsAny(l.Text, "0123456789") {
		return verdict{}
	}
	if d.ids.tokens.maps(l.Text, replayed) {
		d.noteGenerator(l, "", l.Text)
		return passes(Generated, l.Text, replayed)
	}
	if l.At.NamesIDOrToken() && payload.Base64Pair(l.Text, replayed) && d.newToken(0, l.Text, replayed) {
		if d.purpose == learning && l.Text != replayed {
			// What follows a prefix may also turn up without it.
			d.wordByWord(l, replayed)
		}
		return passes(Generated, l.Text, replayed)
	}
	if l.MayBeNewID() && payload.ShortIDPair(l.Text, replayed) && d.newToken(payload.Hash(0, l.At.Name()), l.Text, replayed) {
		return passes(Generated, l.Text, replayed)
	}
	if l.At.IsID() && !payload.IsInteger(l.Text) && len(l.Text) < payload.MinRandomLength && d.ids.tokens.hasEither(l.Text, replayed) {
		return d.mismatch(l.Text, replayed)
	}
	v := d.wordByWord(l, replayed)
	if v.fails && l.Text != replayed {
		v = d.partByPart(l, replayed, v)
	}
	// An id that no rule excuses still leads to the calls that use it.
	short := l.MayBeNewID() && (!payload.IsInteger(l.Text) || !payload.IsInteger(replayed))
	if v.fails && d.purpose == learning && d.ours.Creates() && l.Kind == payload.Text && (short || d.recorded.OriginOf(l) != NoPartner && !payload.IsInteger(l.Text)) {
		d.ids.carry(l.Text, replayed)
	}
	return v
}

func (d *diff) wordByWord(l payload.Leaf, replayed string) (sum verdict) {
	recorded := l.Text
	if recorded != replayed {
		recorded, replayed = d.withoutEchoes(recorded, replayed)
		if recorded == replayed {
			sum.reason = Echo
		}
	}
	theirs := slices.Collect(payload.SplitWords(replayed, d.ids.tokens.backward))
	for ours := range payload.SplitWords(recorded, d.ids.tokens.forward) {
		if len(theirs) == 0 || ours.Gap != theirs[0].Gap {
			return d.unaligned(l, recorded, replayed)
		}
		v := d.words(l, ours, theirs[0])
		if v.fails {
			return v
		}
		sum.reason, theirs = cmp.Or(sum.reason, v.reason), theirs[1:]
	}
	if len(theirs) > 0 {
		return d.unaligned(l, recorded, replayed)
	}
	return sum
}

// unaligned judges texts that split differently, as they do around an id that starts with a dash.
func (d *diff) unaligned(l payload.Leaf, recorded, replayed string) verdict {
	const longest = 16 << 10
	if recorded == replayed {
		return wrongID
	}
	for word := range strings.FieldsFuncSeq(recorded, func(r rune) bool { return r > 'z' || !payload.IsURLSafe(byte(r)) }) {
		if counterpart := d.ids.tokens.forward[word]; counterpart != "" && len(l.Text) < longest {
			recorded = strings.Replace(recorded, word, counterpart, 1)
		}
	}
	if recorded == replayed {
		return verdict{reason: Generated}
	}
	return changed
}

func (d *diff) words(whole payload.Leaf, ours, theirs payload.Word) verdict {
	a, b := ours.Text, theirs.Text
	if a != b && d.sameTime(a, b, ours.Location(whole.At)) {
		return verdict{reason: Time}
	}
	v := changed
	if a == b {
		v = verdict{}
	}
	// An equal number in a sentence is just a number; in a link it is an id.
	if payload.IsInteger(a) && payload.IsInteger(b) && (a != b || a == whole.Text || strings.HasSuffix(ours.Gap, "/")) {
		v = d.integers(payload.Leaf{Text: a, At: ours.Location(whole.At), Kind: payload.Text, Part: whole.Part}, b)
	}
	if !ours.IsLong() || !theirs.IsLong() || v.reason != "" || v.wrongID {
		return v
	}
	switch {
	case d.ids.tokens.maps(a, b):
		return passes(Generated, a, b)
	case d.ids.tokens.hasEither(a, b):
		return d.mismatch(a, b)
	case payload.RandomPair(ours, theirs, whole.At) && !payload.ReadsAsTime(a, ours.Location(whole.At), d.ours.Start) && d.newToken(0, a, b):
		if field, own := d.ownField(whole); own && a != b && d.purpose == learning {
			d.ids.generators[field] = true
		}
		return passes(Generated, a, b)
	}
	return v
}

// newToken reports whether both values are first seen here, and makes them counterparts. A short
// one is known by the hash of its location's name, and any other by 0.
func (d *diff) newToken(name uint64, recorded, replayed string) bool {
	return !d.ids.tokens.hasEither(recorded, replayed) && d.firstSeen(name, recorded, replayed) && d.makeCounterparts(recorded, replayed)
}

// makeCounterparts reports whether two values are counterparts or, having none, can be made so.
func (d *diff) makeCounterparts(recorded, replayed string) bool {
	if d.ids.tokens.hasEither(recorded, replayed) {
		return d.ids.tokens.maps(recorded, replayed)
	}
	if d.purpose != trying {
		d.ids.addToken(recorded, replayed)
	}
	return true
}

func (d *diff) firstSeen(name uint64, recorded, replayed string) bool {
	return d.recorded.GeneratedBy(d.ours.Call, payload.Hash(name, recorded)) && d.replayed.GeneratedBy(d.theirs.Call, payload.Hash(name, replayed))
}

// mismatch judges two values that are not each other's counterparts although one has a counterpart. Even equal
// ones fail, unless both requests asked for that very value.
func (d *diff) mismatch(recorded, replayed string) verdict {
	if recorded != replayed {
		return wrongID
	}
	if d.sentByBoth == nil {
		d.sentByBoth = map[string]bool{}
		theirs := map[uint64]string{}
		for _, l := range d.theirs.RequestLeaves() {
			theirs[l.Slot] = l.Text
		}
		for _, l := range d.ours.RequestLeaves() {
			if theirs[l.Slot] == l.Text && d.ids.translate(l.Text, l.At) != l.Text {
				for p := range payload.SplitWords(l.Text, d.ids.tokens.forward) {
					d.sentByBoth[p.Text] = true
				}
			}
		}
	}
	if d.sentByBoth[recorded] {
		return verdict{}
	}
	return wrongID
}

func (d *diff) integers(l payload.Leaf, replayed string) verdict {
	recorded, name := l.Text, l.At.Name()
	if d.purpose == judging {
		d.ids.narrow(name, recorded, replayed)
	}
	own := d.ids.sequences[name]
	switch {
	case own != nil && own.maps(recorded, replayed):
		return passes(own.reason, recorded, replayed)
	case own != nil && own.hasEither(recorded, replayed):
		return d.mismatch(recorded, replayed)
	}
	if reason := d.newInteger(l, name, replayed); reason != "" {
		if d.purpose != trying {
			d.ids.addInteger(name, reason, recorded, replayed)
		}
		return passes(reason, recorded, replayed)
	}
	if recorded == replayed {
		for _, s := range d.ids.sequencesOf[recorded] {
			if own == nil && d.purpose == judging {
				d.ids.unrelated[binding{strings.Clone(name), s}] = true
			}
		}
		return verdict{}
	}
	s := d.ids.adopt(l.At, recorded, replayed)
	if s == nil && d.integerProvenByUse(recorded, replayed) {
		if d.purpose != trying {
			d.ids.addInteger(name, Generated, recorded, replayed)
		}
		return verdict{reason: Generated}
	}
	if s == nil || own != nil && own.name == name && l.At.IsID() {
		return changed
	}
	// From here on the location is held to that sequence.
	if own == nil && d.purpose == judging && l.At.IsID() {
		d.ids.alternatives[strings.Clone(name)] = d.ids.sequencesOf[recorded]
		d.ids.narrow(name, recorded, replayed)
	}
	return verdict{reason: s.reason}
}

// newInteger returns the rule, if any, by which this response generates two integers.
func (d *diff) newInteger(l payload.Leaf, name, replayed string) Reason {
	switch {
	case !d.ours.Generates():
	case l.MayBeNewID() && replayed == "0" && d.recorded.OriginOf(payload.Leaf{Text: "0", At: l.At}) == NoPartner:
		// Unless the recording counts from 0 too, this is an id that was never set.
	case l.MayBeNewID() && d.firstSeen(payload.Hash(0, name), l.Text, replayed):
		return Generated
	case l.Kind == payload.Number && d.recorded.Serials[l.Slot] && d.replayed.Serials[l.Slot]:
		return Serial
	}
	return ""
}

// echoes reports whether each value is its own call's id, from the same header.
func (d *diff) echoes(recorded, replayed string) bool {
	return slices.ContainsFunc(d.ours.OwnIDs, func(id payload.Header) bool {
		return id.Value == recorded && slices.Contains(d.theirs.OwnIDs, payload.Header{Name: id.Name, Value: replayed})
	})
}

// withoutEchoes takes each call's own ids out of a longer text.
func (d *diff) withoutEchoes(recorded, replayed string) (string, string) {
	const shortest = 8
	for _, ours := range d.ours.OwnIDs {
		for _, theirs := range d.theirs.OwnIDs {
			if ours.Name == theirs.Name && min(len(ours.Value), len(theirs.Value)) >= shortest &&
				strings.Contains(recorded, ours.Value) && strings.Contains(replayed, theirs.Value) {
				recorded, replayed = strings.ReplaceAll(recorded, ours.Value, anyValue), strings.ReplaceAll(replayed, theirs.Value, anyValue)
			}
		}
	}
	return recorded, replayed
}
