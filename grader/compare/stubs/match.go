package stubs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/payload"
)

// Translates reports whether Translate may change anything.
func (f *Match) Translates() bool { return len(f.swaps) > 0 }

var keyedInteger = regexp.MustCompile(`"([^"\\]+)"\s*:\s*"?(?:[A-Za-z]+[-_ ])?(\d+)\b`)

// Translate puts this run's values where a text of the recorded response repeats those that the
// service sent. An integer is known by the key that it was sent under, or by one that names the same thing.
func (f *Match) Translate(text string) string {
	var pairs []string
	for _, swap := range f.swaps {
		if swap.kind != serialPart {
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
		at := payload.Location{Key: parts[1]}
		for _, swap := range f.swaps {
			if swap.kind == serialPart && swap.text == parts[2] && (swap.name == at.Name() || at.Key != "id" && at.Key == cmp.Or(swap.key, swap.name)) {
				return strings.TrimSuffix(member, swap.text) + swap.live
			}
		}
		return member
	})
}

// Match is the recorded call that answers a live one.
type Match struct {
	// Number is its place among the outbound calls.
	Number int

	stub  *stub
	fills []fill
	// swaps are the recorded values in its response that this run has others for.
	swaps []fill
}

func (s *Set) match(st *stub, fills []fill) Match {
	a := st.answers[min(st.used, len(st.answers)-1)]
	found := Match{Number: a.number, stub: st, fills: fills}
	for _, f := range fills {
		if f.live != f.text && f.kind != secretPart {
			found.swaps = append(found.swaps, f)
		}
	}
	for _, value := range a.mentions {
		if live := s.live[value]; live != "" && live != value && !slices.ContainsFunc(fills, func(f fill) bool { return f.text == value }) {
			found.swaps = append(found.swaps, fill{templatePart{kind: randomPart, text: value}, live})
		}
	}
	return found
}
