package compare

import (
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader/compare/internal/payload"
)

// position is an exact place in the response of one recorded call.
type position struct {
	call int
	path uint64
}

// sample is what the second reference run has at a position where it differs from the recording.
// The two together show what kind of value may stand there.
type sample struct {
	text string
	// start is that of its call.
	start int64
	// erratic says that the reference runs themselves keep to no kind.
	erratic bool
}

// noise finds the positions whose values differ between the two reference runs.
func (c *Comparison) noise() map[position]sample {
	if c.Noise.Len() == 0 {
		return nil
	}
	m := newMatching(c.Recording, c.Noise, &c.settings, nil)
	m.foundNoise = map[position]sample{}
	for i := range c.Recording.Each() {
		m.result(i)
	}
	return m.foundNoise
}

// withNoise amends the verdict on two values at the current path by what the reference runs show there.
func (d *diff) withNoise(v verdict, l payload.Leaf, replayed string) verdict {
	// The second reference run may have met the rule for times by luck.
	if d.foundNoise != nil && d.purpose == judging && (v.fails || v.reason == Time) {
		s := sample{text: strings.Clone(replayed), start: d.theirs.Start}
		s.erratic = v.fails && !d.ofKind(l, s, replayed)
		d.foundNoise[d.position()] = s
	}
	if !v.fails || len(d.noise) == 0 || d.purpose == learning {
		return v
	}
	if s, noisy := d.noise[d.position()]; noisy && (s.erratic || d.ofKind(l, s, replayed)) {
		return verdict{reason: Noise}
	}
	return v
}

// ofKind reports whether a value differs from the recorded one only as the sample does: a time keeps
// its offset, an id has one counterpart, a number stays one, and the words around them stay.
func (d *diff) ofKind(l payload.Leaf, s sample, replayed string) bool {
	switch {
	case l.Kind == payload.Digested:
		return true
	case replayed == "":
		return s.text == ""
	case payload.ReadsAsTime(l.Text, l.At, d.ours.Start), l.At.IsID(), l.At.NamesIDOrToken(), payload.Base64Pair(l.Text, s.text):
		return d.wordOfKind(l.At, l.Text, s, replayed)
	case isNumber(l.Text) && isNumber(s.text):
		return isNumber(replayed)
	}
	ours, sampled, theirs := wordsOf(l.Text), wordsOf(s.text), wordsOf(replayed)
	if !slices.EqualFunc(ours, sampled, func(a, b payload.Word) bool {
		return a.Gap == b.Gap && (a.Text == b.Text || isValue(a.Text) || isValue(b.Text))
	}) {
		return true // it is free text
	}
	if !slices.EqualFunc(ours, theirs, func(a, b payload.Word) bool { return a.Gap == b.Gap }) {
		return false
	}
	for i, a := range ours {
		at := a.Location(l.At)
		steady := a.Text == sampled[i].Text && (!isNumber(a.Text) || at.IsID())
		if steady && d.words(l, a, theirs[i]).fails || !steady && !d.wordOfKind(at, a.Text, sample{text: sampled[i].Text, start: s.start}, theirs[i].Text) {
			return false
		}
	}
	return true
}

// wordsOf keeps a number whole with its fraction, which it may have in one run and not in the next.
func wordsOf(s string) (all []payload.Word) {
	for p := range payload.SplitWords(s, nil) {
		if last := len(all) - 1; last >= 0 && p.Gap == "." && payload.IsInteger(all[last].Text) && payload.HasDigit(p.Text) {
			all[last].Text += "." + p.Text
		} else {
			all = append(all, p)
		}
	}
	return all
}

func isValue(word string) bool { return payload.HasDigit(word) || payload.IsOpaque(word) }

func isNumber(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return err == nil && payload.HasDigit(s) && !strings.Contains(s, "e")
}

func (d *diff) wordOfKind(at payload.Location, recorded string, s sample, replayed string) bool {
	a, isTime := payload.ParseTimestamp(recorded, at, d.ours.Start)
	if other, isTimeToo := payload.ParseTimestamp(s.text, at, s.start); isTime && isTimeToo {
		b, stillTime := payload.ParseTimestamp(replayed, at, d.theirs.Start)
		// Where the offsets agree and the rule for times still objects, it is another record's time.
		return stillTime && a.WrittenLike(b) && a.KeepsOffset(other, b) && (!a.Agrees(b) || !a.Agrees(other) || d.sameTime(recorded, replayed, at))
	}
	// A number may have its unit on it.
	number := func(s string) bool { return isNumber(strings.TrimRight(s, "abcdefghijklmnopqrstuvwxyzBKMG")) }
	isID := at.IsID() || at.NamesIDOrToken()
	if !isID && len(recorded) < payload.MinRandomLength && number(recorded) && number(s.text) {
		return isValue(replayed)
	}
	if !isID && !isValue(recorded) && !isValue(s.text) || !isID && isNumber(recorded) && isNumber(s.text) {
		return true
	}
	if !payload.IsInteger(recorded) || !payload.IsInteger(replayed) {
		shaped := len(recorded) != len(s.text) || payload.SameShape(recorded, replayed, payload.Location{Key: "id"})
		return shaped && d.makeCounterparts(recorded, replayed)
	}
	if own := d.ids.sequences[at.Name()]; own != nil && own.hasEither(recorded, replayed) {
		return own.maps(recorded, replayed)
	}
	if d.purpose != trying {
		d.ids.addInteger(at.Name(), Noise, recorded, replayed)
	}
	return true
}
