package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

func (s *Stubs) mentionsIn(response *evidence.Message) (values []string) {
	if len(s.byValue) == 0 {
		return nil
	}
	for p := range pieces(response.Header.Get("Location")+" "+string(textOrDigest(response.Body)), nil) {
		if p.isLong() && s.byValue[p.text] != nil {
			values = append(values, strings.Clone(p.text))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// Translates reports whether Translate may change anything.
func (f *Stubbed) Translates() bool { return len(f.swaps) > 0 }

var keyedInteger = regexp.MustCompile(`"([^"\\]+)"\s*:\s*"?(?:[A-Za-z]+[-_ ])?(\d+)\b`)

// Translate puts this run's values where a text of the recorded response repeats those that the
// service sent. An integer is known by the key that it was sent under, or by one that names the same thing.
func (f *Stubbed) Translate(text string) string {
	var pairs []string
	for _, swap := range f.swaps {
		if swap.kind != serialHole {
			pairs = append(pairs, swap.text, swap.live)
		}
	}
	if len(pairs) > 0 {
		text = strings.NewReplacer(pairs...).Replace(text)
	}
	if len(pairs) == 2*len(f.swaps) {
		return text
	}
	return keyedInteger.ReplaceAllStringFunc(text, func(member string) string {
		parts := keyedInteger.FindStringSubmatch(member)
		at := place{key: parts[1]}
		for _, swap := range f.swaps {
			if swap.kind == serialHole && swap.text == parts[2] && (swap.name == at.name() || at.key != "id" && at.key == cmp.Or(swap.key, swap.name)) {
				return strings.TrimSuffix(member, swap.text) + swap.live
			}
		}
		return member
	})
}
