package compare

import (
	"strings"

	"shipgrade/grader/evidence"
)

// withLiveSecrets puts in place of each placeholder in a text what stands there in the other. One
// that stands for nothing is left, and so differs.
func withLiveSecrets(concealed, other string) string {
	for moved, spans := 0, evidence.PlaceholderSpans(concealed); len(spans) > 0; spans = spans[1:] {
		start, end := spans[0][0]+moved, spans[0][1]+moved
		if live := counterpart(concealed, start, end, other); live != "" {
			concealed, moved = concealed[:start]+live+concealed[end:], moved+len(live)-(end-start)
		}
	}
	return concealed
}

// concealsNumber reports whether a placeholder, which is always a string, stands against a number.
func concealsNumber(a, b *value) bool {
	_, isPlaceholder := evidence.PlaceholderName(a.text)
	return isPlaceholder && b.kind == number
}

// counterpart finds in a live text what lies from start to end in the recorded one, by what stands
// around it. It returns "" if that is gone.
func counterpart(recorded string, start, end int, live string) string {
	before, after := recorded[:start], recorded[end:]
	if rest, ok := strings.CutPrefix(live, before); ok && strings.HasSuffix(rest, after) {
		return strings.TrimSuffix(rest, after)
	}
	// The text differs elsewhere too. The longest lead-in that both have is the surest.
	for length := min(len(before), 48); length >= min(len(before), 1); length = length * 2 / 3 {
		lead, rest, found := before[len(before)-length:], live, true
		for n := strings.Count(before, lead); n > 0 && found; n-- {
			_, rest, found = strings.Cut(rest, lead)
		}
		if !found {
			continue
		}
		if after == "" {
			return rest
		}
		// The character that ends the value may be in it too, as a dash is in a UUID.
		parts := strings.Count(recorded[start:end], after[:1]) + 1
		split := strings.SplitN(rest, after[:1], parts+1)
		return strings.Join(split[:min(parts, len(split))], after[:1])
	}
	return ""
}

// concealed judges two texts of which one has a placeholder by what stands around that.
func (d *diff) concealed(l leaf, replayed string) verdict {
	l.text = withLiveSecrets(l.text, replayed)
	replayed = withLiveSecrets(replayed, l.text)
	if l.text != replayed && d.texts(l, replayed).fails {
		return changed
	}
	return verdict{reason: Concealed}
}
