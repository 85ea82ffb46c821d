package compare

import (
	"cmp"
	"net/url"
	"strings"

	"shipgrade/grader/compare/internal/payload"
)

// partByPart is the second look at two texts that differ word by word. It takes out the parts that
// a rule lets differ although they are short or span several words, and judges what is left.
func (d *diff) partByPart(l payload.Leaf, replayed string, wordByWord verdict) verdict {
	var reason Reason
	left := textPair{l.Text, replayed}
	without := func(rule Reason, cut func(string) []payload.Span, agree func(lead, ours, theirs string) bool) {
		if rest := left.without(cut, agree); rest != left {
			left, reason = rest, cmp.Or(reason, rule)
		}
	}
	without(Generated, payload.StarredSecrets, func(_, ours, theirs string) bool {
		return payload.StarredPair(ours, theirs) && d.makeCounterparts(ours, theirs)
	})
	generated := func(lead, ours, theirs string) bool { return d.generatedPart(l, lead, ours, theirs) }
	without(Generated, payload.QueryValues, func(lead, ours, theirs string) bool {
		return generated(lead, payload.Unescaped(ours, url.QueryUnescape), payload.Unescaped(theirs, url.QueryUnescape))
	})
	for _, cut := range payload.Cuts() {
		if d.purpose == learning {
			// A later request may have the whole or any part.
			textPair{l.Text, replayed}.without(cut, generated)
		}
		without(Generated, cut, generated)
	}
	if d.purpose != learning {
		without(Time, left.nearDifference(payload.Stamps), func(_, ours, theirs string) bool {
			return len(ours) == len(theirs) && d.sameWrittenTime(payload.StampAsWritten(ours), payload.StampAsWritten(theirs))
		})
		without(Time, left.nearDifference(payload.WrittenTimes), func(_, ours, theirs string) bool { return d.sameWrittenTime(ours, theirs) })
		without(Duration, left.nearDifference(payload.WrittenDurations), func(_, ours, theirs string) bool { return d.fitCalls(ours, theirs, l.At) })
	}
	if reason == "" {
		return wordByWord
	}
	l.Text = left.recorded
	if v := d.wordByWord(l, left.replayed); v.fails {
		return v
	}
	return verdict{reason: reason}
}

type textPair struct{ recorded, replayed string }

// nearDifference spares a slow cut the start and the end that both texts share, which may be most of them.
func (t textPair) nearDifference(cut func(string) []payload.Span) func(string) []payload.Span {
	const margin = len("Wednesday, 30th September 2026 at 10:00:00.000000 a.m.")
	a, b := t.recorded, t.replayed
	head, tail := payload.CommonLength(a, b), 0
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	head, tail = max(0, head-margin), max(0, tail-margin)
	return func(s string) []payload.Span {
		spans := cut(s[head : len(s)-tail])
		for i := range spans {
			spans[i].Start, spans[i].End = spans[i].Start+head, spans[i].End+head
		}
		return spans
	}
}

// without cuts both texts, and blanks each pair of parts that differ and yet agree.
func (t textPair) without(cut func(string) []payload.Span, agree func(lead, ours, theirs string) bool) textPair {
	if t.recorded == t.replayed {
		return t
	}
	ours, theirs := cut(t.recorded), cut(t.replayed)
	if len(ours) != len(theirs) {
		return t
	}
	var a, b strings.Builder
	var doneA, doneB int
	for i := range ours {
		if x, y := ours[i].In(t.recorded), theirs[i].In(t.replayed); x != y && agree(t.recorded[:ours[i].Start], x, y) {
			a.WriteString(t.recorded[doneA:ours[i].Start] + anyValue)
			b.WriteString(t.replayed[doneB:theirs[i].Start] + anyValue)
			doneA, doneB = ours[i].End, theirs[i].End
		}
	}
	return textPair{a.String() + t.recorded[doneA:], b.String() + t.replayed[doneB:]}
}
