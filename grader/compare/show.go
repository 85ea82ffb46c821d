package compare

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

const (
	shownBytes    = 200
	shownOfSecret = 4
)

// longWord is long enough to be a credential under any name. Of a random one only the start is shown.
var longWord = regexp.MustCompile(`[\w+-]{12,}`)

// describe never gives the members of an object or a list, whose names it could not vouch for.
func describe(v *value, quoted bool) string {
	switch {
	case v == nil:
		return "absent"
	case v.kind == list:
		return "a list of " + wording.Commas(int64(len(v.items)))
	case v.kind == object || v.kind == empty:
		return v.kind.String()
	case v.kind == text && quoted:
		return `"` + v.text + `"`
	}
	return v.text
}

// Values returns the recorded and the replayed value, masked and cut to where they differ.
func (d *Difference) Values() (recorded, replayed string) {
	recorded, replayed = d.masked(d.recorded), d.masked(d.replayed)
	common := 0
	for common < min(len(recorded), len(replayed)) && recorded[common] == replayed[common] {
		common++
	}
	if max(len(recorded), len(replayed)) <= shownBytes {
		common = 0
	}
	return around(recorded, common), around(replayed, common)
}

func (d *Difference) masked(s string) string {
	if d.secret && s != describe(nil, false) && s != null.String() {
		return mask.Marker
	}
	return longWord.ReplaceAllStringFunc(mask.Text(s), func(word string) string {
		if looksRandom(word) {
			return word[:shownOfSecret] + "…"
		}
		return word
	})
}

func around(s string, at int) string {
	if from := at - shownBytes/4; from > 0 {
		for !utf8.RuneStart(s[from]) {
			from--
		}
		s = "…" + s[from:]
	}
	return strings.Clone(wording.Clip(s, shownBytes))
}

// Excerpts returns two texts as a Difference shows its values: masked, and cut to where they differ.
func Excerpts(recorded, replayed string) (string, string) {
	return (&Difference{recorded: recorded, replayed: replayed}).Values()
}
