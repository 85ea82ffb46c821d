package compare

import (
	"strings"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
)

// The rules here know a generated value by what the runs did with it, where its look and the call
// that first showed it say too little.

// handedBack reports whether each run sent its own of two values and never the other's, and returns how.
func (d *diff) handedBack(recorded, replayed string) (ours, theirs callstore.Use, both bool) {
	if ours, both = d.recorded.UseOf(recorded); !both {
		return ours, theirs, false
	}
	theirs, both = d.replayed.UseOf(replayed)
	_, oursThere := d.replayed.UseOf(recorded)
	_, theirsHere := d.recorded.UseOf(replayed)
	known := d.ids.carried[recorded]
	return ours, theirs, both && !oursThere && !theirsHere && (known == "" || known == replayed)
}

// generatedPart judges a part of a recorded text against what stands in its place. The text before it is lead.
func (d *diff) generatedPart(l payload.Leaf, lead, recorded, replayed string) bool {
	switch {
	case d.ids.tokens.maps(recorded, replayed):
		return true
	case min(len(recorded), len(replayed)) < payload.MinOpaqueLength, d.ids.tokens.hasEither(recorded, replayed),
		payload.StartsWithDate(recorded), payload.ReadsAsTime(recorded, l.At, d.ours.Start):
		return false
	case d.ids.isEndOfToken(recorded, replayed):
		return true
	}
	at := l.At
	if len(recorded) < len(l.Text) {
		at = payload.Location{Unkeyed: true}
	}
	proven := d.provenByUse(at, recorded, replayed)
	if !proven && (!d.paired || !d.ofProvenKind(l, lead, at, recorded, replayed)) {
		return false
	}
	if proven && d.purpose == learning {
		d.ids.usedTokens[payload.Hash(0, recorded)] = true
		d.noteGenerator(l, lead, recorded)
	}
	return d.makeCounterparts(recorded, replayed)
}

// provenByUse reports whether the service took each value back. Amounts and words go back to it
// too, as when a client pays the total that it was told, so those prove nothing.
func (d *diff) provenByUse(at payload.Location, recorded, replayed string) bool {
	ours, theirs, both := d.handedBack(recorded, replayed)
	code := d.ours.Creates() && at.Key != "" && payload.IsCodePair(recorded, replayed)
	names := ours.Names && (payload.HasDigit(recorded) || payload.HasDigit(replayed) || code)
	if !both || payload.IsInteger(recorded) && payload.IsInteger(replayed) ||
		!names && !at.NamesIDOrToken() && !payload.IsOpaque(recorded) && !payload.IsOpaque(replayed) {
		return false
	}
	if ours.Accepted && !theirs.Accepted && d.purpose == learning {
		// It still leads to the call that was refused.
		d.ids.carry(recorded, replayed)
	}
	return ours.Accepted && theirs.Accepted
}

// generator is a place at which a value proved to be generated. What a write makes there says
// nothing about the stored values that a read shows.
type generator struct {
	place uint64
	read  bool
}

// noteGenerator marks the place of a value, if that is one which its use proved.
func (d *diff) noteGenerator(l payload.Leaf, lead, value string) {
	if d.purpose == learning && d.ids.usedTokens[payload.Hash(0, value)] {
		d.ids.generators[generator{placeOf(l, lead, value), d.ours.Reads()}] = true
	}
}

// placeOf hashes what a value is called, the text just before it, and its shape.
func placeOf(l payload.Leaf, lead, value string) uint64 {
	const longestLead = 24
	name := l.At.Name()
	switch {
	case l.Kind == payload.Document:
		name = ""
	case !l.At.IsID() && l.At.Key != "":
		name = l.At.Key
	}
	// A word with a digit in it may be another id.
	lead = lead[max(0, len(lead)-longestLead):]
	lead = lead[strings.LastIndexAny(lead, "0123456789"+anyValue)+1:]
	return payload.Hash(payload.ShapeOf(value), name, lead[payload.PrefixLength(lead, payload.IsAlphanumeric):])
}

// ownField is the generator of a field, other than an id, of the very thing that a write is about. A field that
// is generated when the thing is made, such as a revision, may be generated again when it is changed.
func (d *diff) ownField(l payload.Leaf) (generator, bool) {
	own := !d.ours.Reads() && l.Kind == payload.Text && l.At.Owner == d.ours.Resource && l.At.Key != "" && !l.At.IsID()
	return generator{place: payload.Hash(payload.ShapeOf(l.Text), l.At.Owner, l.At.Key, "own")}, own
}

// ofProvenKind is the rule for the token of a form that nobody sent, beside those that were.
func (d *diff) ofProvenKind(l payload.Leaf, lead string, at payload.Location, recorded, replayed string) bool {
	place, known := placeOf(l, lead, recorded), d.ids.generators
	field, own := d.ownField(l)
	// Of such a field only a random word may change, so a prefix has to stay.
	ownWord := own && known[field] && len(recorded) >= payload.MinRandomLength && payload.IsWord(recorded)
	proven := known[generator{place, true}] || known[generator{place, d.ours.Reads()}] || ownWord
	if !proven || !payload.SameShape(recorded, replayed, at) {
		return false
	}
	_, oursThere := d.replayed.UseOf(recorded)
	_, theirsHere := d.recorded.UseOf(replayed)
	return !oursThere && !theirsHere
}

// learnKinds ends the pairing. Only now are all generators known, so the calls with values that nothing
// explained are read again: a value may be shown elsewhere before it stands at a generator's place.
func (m *matching) learnKinds() {
	m.paired = true
	for _, pair := range m.unexplained {
		if len(m.ids.generators) > 0 && !m.recorded.Cancelled() {
			m.newDiff(int(pair[0]), int(pair[1]), learning).learn()
		}
	}
	m.unexplained = nil
}

// integerProvenByUse is provenByUse for integers, which must have named something. One that a read
// shows may be the wrong record's, so there the call that used it must get its recorded answer in full.
func (d *diff) integerProvenByUse(recorded, replayed string) bool {
	pair := payload.Hash(0, recorded, replayed)
	if d.ids.usedIntegers[pair] {
		return true
	}
	if recorded == replayed || d.ids.explains(recorded, replayed) {
		return false
	}
	ours, theirs, both := d.handedBack(recorded, replayed)
	switch {
	case !both || !ours.Names || !theirs.Names:
		return false
	case d.purpose == trying:
		return true
	case d.ours.Reads() && d.purpose == learning:
		d.ids.carry(recorded, replayed)
		return false
	case d.ours.Reads() && !d.gotRecordedAnswer(int(ours.Call)):
		return false
	}
	d.ids.usedIntegers[pair] = true
	return true
}

func (m *matching) gotRecordedAnswer(i int) bool {
	agrees, known := m.agreeing[i]
	if !known {
		j := int(m.recorded.partners[i])
		agrees = j != NoPartner && m.trial(i, j) == 0 || m.settled != nil && m.settled[i].is
		m.agreeing[i] = agrees
	}
	return agrees
}

// tokenEnds finds a token by the characters with which it and its counterpart start or end.
type tokenEnds map[uint64][2]string

func endsOf(recorded, replayed string) [2]uint64 {
	const n = payload.MinOpaqueLength
	if recorded == "" {
		return [2]uint64{payload.Hash(1, replayed[:n]), payload.Hash(2, replayed[len(replayed)-n:])}
	}
	return [2]uint64{payload.Hash(1, recorded[:n], replayed[:n]), payload.Hash(2, recorded[len(recorded)-n:], replayed[len(replayed)-n:])}
}

// add takes "" for a recorded token that the capture replaced.
func (t tokenEnds) add(recorded, replayed string) {
	if recorded != replayed && len(replayed) >= payload.MinRandomLength && (recorded == "" || len(recorded) >= payload.MinRandomLength) {
		for _, end := range endsOf(recorded, replayed) {
			t[end] = [2]string{recorded, replayed}
		}
	}
}

// isEndOfToken reports whether two values are the same head or tail of a token and its counterpart,
// as a short commit hash is, or the last characters of a key.
func (k *idMapping) isEndOfToken(recorded, replayed string) bool {
	if len(recorded) != len(replayed) {
		return false
	}
	if k.ends == nil {
		k.ends = tokenEnds{}
		for ours, theirs := range k.tokens.forward {
			k.ends.add(ours, theirs)
		}
	}
	ofToken, ofSecret := endsOf(recorded, replayed), endsOf("", replayed)
	for i, has := range []func(s, end string) bool{strings.HasPrefix, strings.HasSuffix} {
		token, secret := k.ends[ofToken[i]], k.secretEnds[ofSecret[i]][1]
		if has(token[0], recorded) && has(token[1], replayed) || has(secret, replayed) && len(replayed) < len(secret) {
			return true
		}
	}
	return false
}
