package compare

import (
	"slices"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
)

// shortestSecret keeps a cookie such as lang=en from masking every "en".
const shortestSecret = 6

func (d *diff) secretHere() bool {
	return slices.ContainsFunc(d.path, func(s step) bool { return s.labelled || hidesValue(s.key) })
}

// labelledSecret reports whether the member is a value whose sibling gives it a secret's name.
func labelledSecret(parent, member *value) bool {
	return strings.EqualFold(member.key, "value") && slices.ContainsFunc(parent.items, func(label value) bool {
		return labelsSecret(label.key, label.text)
	})
}

// withoutSecretsSent masks what a response repeats of its request's credentials, under any name.
func (d *diff) withoutSecretsSent(s string) string {
	if d.secretsSent == nil {
		var pairs []string
		for _, c := range []*fullCall{d.ours, d.theirs} {
			for _, l := range c.requestLeaves() {
				if len(l.text) >= shortestSecret && !l.at.unkeyed && hidesValue(l.at.key) {
					pairs = append(pairs, l.text, mask.Marker)
				}
			}
		}
		d.secretsSent = strings.NewReplacer(pairs...)
	}
	return d.secretsSent.Replace(s)
}

// withLiveSecrets puts in place of each placeholder in a text what stands there in the other. One
// that stands for nothing is left, and so differs.
func withLiveSecrets(concealed, other string) string {
	for moved, spans := 0, evidence.PlaceholderSpans(concealed); len(spans) > 0; spans = spans[1:] {
		start, end := spans[0][0]+moved, spans[0][1]+moved
		if live := findCorresponding(concealed, start, end, other); live != "" {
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

// concealed judges two texts of which one has a placeholder by what stands around that.
func (d *diff) concealed(l leaf, replayed string) verdict {
	l.text = withLiveSecrets(l.text, replayed)
	replayed = withLiveSecrets(replayed, l.text)
	if l.text != replayed && d.texts(l, replayed).fails {
		return changed
	}
	return verdict{reason: Concealed}
}
