package compare

import (
	"cmp"
	"slices"
	"strings"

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
func (d *diff) scalars(l leaf, replayed string) verdict {
	equal := l.text == replayed
	switch {
	case equal && d.purpose != learning && !d.ids.anyDiffers:
		return verdict{}
	case !equal && (evidence.HasPlaceholder(l.text) || evidence.HasPlaceholder(replayed)):
		return d.concealed(l, replayed)
	case !equal && d.echoes(l.text, replayed):
		return verdict{reason: Echo}
	case !equal && d.sameTime(l.text, replayed, l.at):
		return verdict{reason: Time}
	case l.kind == number && isInteger(l.text) && isInteger(replayed):
		return d.integers(l, replayed)
	case l.kind == text || l.kind == document:
		return d.texts(l, replayed)
	case equal:
		return verdict{}
	}
	return changed
}

func (d *diff) texts(l leaf, replayed string) verdict {
	if l.text == replayed && len(l.text) < minRandomLength && !strings.ContainsAny(l.text, "0123456789") {
		return verdict{}
	}
	if l.text != "" && replayed != "" && d.ids.tokens.maps(l.text, replayed) {
		return passes(Generated, l.text, replayed)
	}
	if l.at.namesIDOrToken() && base64Pair(l.text, replayed) && d.newToken(l.text, replayed) {
		if d.purpose == learning && l.text != replayed {
			// What follows a prefix may also turn up without it.
			d.wordByWord(l, replayed)
		}
		return passes(Generated, l.text, replayed)
	}
	v := d.wordByWord(l, replayed)
	// An id that is too short for any rule still leads to the calls that use it.
	short := l.mayBeNewID() && (!isInteger(l.text) || !isInteger(replayed))
	if v.fails && d.purpose == learning && l.kind == text && (short || d.recorded.originOf(l) != NoPartner && !isInteger(l.text)) {
		d.ids.carry(l.text, replayed)
	}
	return v
}

func (d *diff) wordByWord(l leaf, replayed string) (sum verdict) {
	recorded := l.text
	if recorded != replayed {
		recorded, replayed = d.withoutEchoes(recorded, replayed)
		if recorded == replayed {
			sum.reason = Echo
		}
	}
	theirs := slices.Collect(splitWords(replayed, d.ids.tokens.backward))
	for ours := range splitWords(recorded, d.ids.tokens.forward) {
		if len(theirs) == 0 || ours.gap != theirs[0].gap {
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
func (d *diff) unaligned(l leaf, recorded, replayed string) verdict {
	const longest = 16 << 10
	if recorded == replayed {
		return wrongID
	}
	for word := range strings.FieldsFuncSeq(recorded, func(r rune) bool { return r > 'z' || !isURLSafe(byte(r)) }) {
		if counterpart := d.ids.tokens.forward[word]; counterpart != "" && len(l.text) < longest {
			recorded = strings.Replace(recorded, word, counterpart, 1)
		}
	}
	if recorded == replayed {
		return verdict{reason: Generated}
	}
	return changed
}

func (d *diff) words(whole leaf, ours, theirs word) verdict {
	a, b := ours.text, theirs.text
	if a != b && d.sameTime(a, b, ours.location(whole.at)) {
		return verdict{reason: Time}
	}
	v := changed
	if a == b {
		v = verdict{}
	}
	// An equal number in a sentence is just a number; in a link it is an id.
	if isInteger(a) && isInteger(b) && (a != b || a == whole.text || strings.HasSuffix(ours.gap, "/")) {
		v = d.integers(leaf{text: a, at: ours.location(whole.at), kind: text, part: whole.part}, b)
	}
	if !ours.isLong() || !theirs.isLong() || v.reason != "" || v.wrongID {
		return v
	}
	switch {
	case d.ids.tokens.maps(a, b):
		return passes(Generated, a, b)
	case d.ids.tokens.hasEither(a, b):
		return d.mismatch(a, b)
	case randomPair(ours, theirs, whole.at) && !readsAsTime(a, ours.location(whole.at), d.ours.start) && d.newToken(a, b):
		return passes(Generated, a, b)
	}
	return v
}

// newToken reports whether both values are first seen here, and makes them counterparts.
func (d *diff) newToken(recorded, replayed string) bool {
	if d.ids.tokens.hasEither(recorded, replayed) || !d.firstSeen(0, recorded, replayed) {
		return false
	}
	if d.purpose != trying {
		d.ids.addToken(recorded, replayed)
	}
	return true
}

func (d *diff) firstSeen(name uint64, recorded, replayed string) bool {
	return d.recorded.generatedBy(d.ours.call, hash(name, recorded)) && d.replayed.generatedBy(d.theirs.call, hash(name, replayed))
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
		for _, l := range d.theirs.requestLeaves() {
			theirs[l.slot] = l.text
		}
		for _, l := range d.ours.requestLeaves() {
			if theirs[l.slot] == l.text && d.ids.translate(l.text, l.at) != l.text {
				for p := range splitWords(l.text, d.ids.tokens.forward) {
					d.sentByBoth[p.text] = true
				}
			}
		}
	}
	if d.sentByBoth[recorded] {
		return verdict{}
	}
	return wrongID
}

func (d *diff) integers(l leaf, replayed string) verdict {
	recorded, name := l.text, l.at.name()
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
	s := d.ids.adopt(l.at, recorded, replayed)
	if s == nil || own != nil && own.name == name && l.at.isID() {
		return changed
	}
	// From here on the location is held to that sequence.
	if own == nil && d.purpose == judging && l.at.isID() {
		d.ids.alternatives[strings.Clone(name)] = d.ids.sequencesOf[recorded]
		d.ids.narrow(name, recorded, replayed)
	}
	return verdict{reason: s.reason}
}

// newInteger returns the rule, if any, by which this response generates two integers.
func (d *diff) newInteger(l leaf, name, replayed string) Reason {
	switch {
	case !d.ours.creates():
	case l.mayBeNewID() && replayed == "0" && d.recorded.originOf(leaf{text: "0", at: l.at}) == NoPartner:
		// Unless the recording counts from 0 too, this is an id that was never set.
	case l.mayBeNewID() && d.firstSeen(hash(0, name), l.text, replayed):
		return Generated
	case l.kind == number && d.recorded.serials[l.slot] && d.replayed.serials[l.slot]:
		return Serial
	}
	return ""
}

// echoes reports whether each value is its own call's id, from the same header.
func (d *diff) echoes(recorded, replayed string) bool {
	return slices.ContainsFunc(d.ours.ownIDs, func(id header) bool {
		return id.value == recorded && slices.Contains(d.theirs.ownIDs, header{id.name, replayed})
	})
}

// withoutEchoes takes each call's own ids out of a longer text.
func (d *diff) withoutEchoes(recorded, replayed string) (string, string) {
	const shortest = 8
	for _, ours := range d.ours.ownIDs {
		for _, theirs := range d.theirs.ownIDs {
			if ours.name == theirs.name && min(len(ours.value), len(theirs.value)) >= shortest &&
				strings.Contains(recorded, ours.value) && strings.Contains(replayed, theirs.value) {
				recorded, replayed = strings.ReplaceAll(recorded, ours.value, anyValue), strings.ReplaceAll(replayed, theirs.value, anyValue)
			}
		}
	}
	return recorded, replayed
}

// sameTime is the rule for times.
func (d *diff) sameTime(recorded, replayed string, at location) bool {
	a, isTime := parseTimestamp(recorded, at, d.ours.start)
	if !isTime || !d.ours.hasStart || !d.theirs.hasStart {
		return false
	}
	ours, theirs := hash(1, recorded), hash(2, replayed)
	if d.ids.times[mix(ours, theirs)] {
		return true
	}
	b, isTime := parseTimestamp(replayed, at, d.theirs.start)
	if !isTime || !a.agrees(b) {
		return false
	}
	// Where one side repeats a stored time and the other reads the clock, it is no first sight.
	if seenOurs, seenTheirs := d.ids.times[ours], d.ids.times[theirs]; seenOurs && a.beforeCall() && !seenTheirs && b.duringCall() ||
		seenTheirs && b.beforeCall() && !seenOurs && a.duringCall() {
		return false
	}
	oursHere, theirsHere := hash(ours, at.name()), hash(theirs, at.name())
	oursOld, theirsOld := d.repeatsStamp(oursHere, d.ours.call), d.repeatsStamp(theirsHere, d.theirs.call)
	if oursOld && (d.ids.stamps[theirsHere] != 0 || b.duringCall()) || theirsOld && (d.ids.stamps[oursHere] != 0 || a.duringCall()) {
		return false
	}
	if d.purpose != trying {
		d.ids.times[ours], d.ids.times[theirs], d.ids.times[mix(ours, theirs)] = true, true, true
		if a.precise && b.precise && !a.beforeCall() && !b.beforeCall() && !d.ours.reads && !oursOld && !theirsOld {
			d.ids.stamps[oursHere], d.ids.stamps[theirsHere] = d.ours.end, d.theirs.end
		}
	}
	return true
}

// repeatsStamp reports whether an earlier call wrote this very time to this location. It has a counterpart
// then. Whole seconds prove nothing, since two things made in one second may be made in two next time.
func (d *diff) repeatsStamp(timeAtPlace uint64, c *call) bool {
	written, ok := d.ids.stamps[timeAtPlace]
	return ok && c.start-written > clockTick.Microseconds()
}
