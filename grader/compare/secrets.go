package compare

import (
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
)

// shortestSecret keeps a cookie such as lang=en from masking every "en".
const shortestSecret = 6

func (d *diff) secretHere() bool {
	return !d.inHeader() && slices.ContainsFunc(d.path, func(s step) bool { return s.labelled || payload.HidesValue(s.key) })
}

// labelledSecret reports whether the member is a value whose sibling gives it a secret's name.
func labelledSecret(parent, member *payload.Value) bool {
	return strings.EqualFold(member.Key, "value") && slices.ContainsFunc(parent.Items, func(label payload.Value) bool {
		return payload.LabelsSecret(label.Key, label.Text)
	})
}

// withoutSecretsSent masks what a response repeats of its request's credentials, under any name.
func (d *diff) withoutSecretsSent(s string) string {
	if d.secretsSent == nil {
		var pairs []string
		for _, c := range []*callstore.FullCall{d.ours, d.theirs} {
			for _, l := range c.RequestLeaves() {
				if len(l.Text) >= shortestSecret && !l.At.Unkeyed && payload.HidesValue(l.At.Key) {
					pairs = append(pairs, l.Text, mask.Marker)
				}
			}
		}
		d.secretsSent = strings.NewReplacer(pairs...)
	}
	return d.secretsSent.Replace(s)
}

// withLiveSecrets puts in place of each placeholder in a text what stands there in the other. One
// that stands for nothing is left, and so differs.
func (d *diff) withLiveSecrets(concealed, other string) string {
	for moved, spans := 0, evidence.PlaceholderSpans(concealed); len(spans) > 0; spans = spans[1:] {
		start, end := spans[0][0]+moved, spans[0][1]+moved
		if live := payload.FindCorresponding(concealed, start, end, other); live != "" {
			concealed, moved = concealed[:start]+live+concealed[end:], moved+len(live)-(end-start)
			if d.purpose == learning && !evidence.HasPlaceholder(live) {
				d.ids.secretEnds.add("", strings.Clone(live))
			}
		}
	}
	return concealed
}

// concealsNumber reports whether a placeholder, which is always a string, stands against a number.
func concealsNumber(a, b *payload.Value) bool {
	_, isPlaceholder := evidence.PlaceholderName(a.Text)
	return isPlaceholder && b.Kind == payload.Number
}

// concealed judges two texts of which one has a placeholder by what stands around that.
func (d *diff) concealed(l payload.Leaf, replayed string) verdict {
	l.Text = d.withLiveSecrets(l.Text, replayed)
	replayed = d.withLiveSecrets(replayed, l.Text)
	if l.Text != replayed && d.texts(l, replayed).fails {
		return changed
	}
	return verdict{reason: Concealed}
}
