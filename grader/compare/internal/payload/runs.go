package payload

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/endpoint"
)

// MinOpaqueLength is the fewest characters by which a generated value is known outside its own field.
const MinOpaqueLength = 4

// Span is where a part lies in a text.
type Span struct{ Start, End int }

// In returns the part of s.
func (p Span) In(s string) string { return s[p.Start:p.End] }

// Cuts lists the ways to cut a text into parts that may be values of their own, the coarsest first:
// not at all, into runs of base64, into runs that a URL leaves as they are, and into words.
func Cuts() []func(string) []Span {
	return []func(string) []Span{
		func(s string) []Span { return []Span{{0, len(s)}} },
		func(s string) []Span { return runs(s, IsBase64) },
		func(s string) []Span { return runs(s, IsURLSafe) },
		wordSpans,
	}
}

func runs(s string, fits func(byte) bool) (all []Span) {
	for start := 0; start < len(s); {
		end := start
		// An equals sign pads a value, unless a value follows it.
		for end < len(s) && fits(s[end]) && (s[end] != '=' || end+1 == len(s) || s[end+1] == '=' || !fits(s[end+1])) {
			end++
		}
		if end > start {
			all = append(all, Span{start, end})
		}
		start = end + 1
	}
	return all
}

func wordSpans(s string) (all []Span) {
	end := 0
	for p := range SplitWords(s, nil) {
		end += len(p.Gap) + len(p.Text)
		if p.Text != "" {
			all = append(all, Span{end - len(p.Text), end})
		}
	}
	return all
}

// IsWord reports whether s is one word of SplitWords.
func IsWord(s string) bool {
	n, _ := WordLength(s, nil)
	return n == len(s)
}

// HasDigit reports whether s has a digit in it.
func HasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// IsOpaque reports whether a text has a word that no person would write, however short. A name with a
// number after it, such as user1 or sha256, is none.
func IsOpaque(s string) bool {
	const longEnough = 6
	for p := range SplitWords(s, nil) {
		w := p.Text
		if len(w) < MinOpaqueLength || p.IsTime || IsInteger(w) || isFiller(w) {
			continue
		}
		switches := 0
		for i := 1; i < len(w); i++ {
			if isDigit(w[i]) != isDigit(w[i-1]) {
				switches++
			}
		}
		if switches > 1 || len(w) >= longEnough && (endpoint.IsGibberish(w) || switches > 0 && isHex(w)) {
			return true
		}
	}
	return false
}

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }

// MayBeShortID reports whether a value that is called an id could have been generated, unlike "pro" and "france".
func MayBeShortID(s string) bool {
	return s != "" && PrefixLength(s, IsURLSafe) == len(s) && (HasDigit(s) || isHex(s) || endpoint.IsGibberish(s))
}

// ShortIDPair is RandomPair for two such values, of which at least one is no integer.
func ShortIDPair(a, b string) bool {
	if IsInteger(a) || IsInteger(b) {
		return len(a) == len(b) && len(a) >= MinOpaqueLength && IsInteger(a) != IsInteger(b) && !isFiller(a) && !isFiller(b)
	}
	if a == "" || b == "" || max(len(a), len(b)) >= MinRandomLength {
		return false
	}
	first, second := wordPrefix.FindString(a), wordPrefix.FindString(b)
	if len(a) == len(b) && (first == "" || second == "") {
		return MayBeShortID(a) || MayBeShortID(b)
	}
	return first == second && MayBeShortID(a) && MayBeShortID(b)
}

// IsCodePair reports whether two texts are letters that one generator could have drawn. Unlike words, one has no
// vowel, or a capital after a small letter.
func IsCodePair(a, b string) bool {
	drawn := func(s string) bool {
		rest := strings.TrimLeft(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
		return !strings.ContainsAny(strings.ToLower(s), "aeiouy") || rest != strings.ToLower(rest)
	}
	return len(a) == len(b) && PrefixLength(a+b, IsAlphanumeric) == 2*len(a) && !strings.EqualFold(a, b) && (drawn(a) || drawn(b))
}

// SameShape reports whether one generator could have made both values, given that it made values at their place.
func SameShape(a, b string, at Location) bool {
	return ShapeOf(a) == ShapeOf(b) && !isFiller(a) && !isFiller(b) && (at.NamesIDOrToken() || IsOpaque(a) || IsOpaque(b))
}

// ShapeOf is what the values of one generator share: their length, unless they are long enough to hold data.
func ShapeOf(s string) uint64 {
	return uint64(min(len(s), len("00000000-0000-0000-0000-000000000000")+1))
}

var starredSecret = regexp.MustCompile(`[A-Za-z0-9+/]{4,}\*{8,}@?|\*{8,}[A-Za-z0-9+/]{4,}`)

// StarredSecrets finds the values of which the service itself shows only one end, beside a row of stars.
func StarredSecrets(s string) []Span {
	if !strings.Contains(s, "********") {
		return nil
	}
	return spansOf(starredSecret, s)
}

// StarredPair is RandomPair for such values. That of a card, an account, a name or an address is not random.
func StarredPair(a, b string) bool {
	random := func(s string) bool {
		s = strings.Trim(s, "*")
		return strings.ToUpper(s) != s && strings.Trim(s[1:], "abcdefghijklmnopqrstuvwxyz") != "" && !strings.HasSuffix(s, "@")
	}
	return len(a) == len(b) && strings.Count(a, "*") == strings.Count(b, "*") && (random(a) || random(b))
}

func spansOf(pattern *regexp.Regexp, s string) (all []Span) {
	for _, found := range pattern.FindAllStringIndex(s, -1) {
		all = append(all, Span{found[0], found[1]})
	}
	return all
}

var queryParameter = regexp.MustCompile(`[?&;][\w.-]+=[^&"'\s<>#;]+`)

// QueryValues finds the values of the parameters of the links in a text. They are escaped.
func QueryValues(s string) []Span {
	if !strings.Contains(s, "?") {
		return nil
	}
	all := spansOf(queryParameter, s)
	for i := range all {
		all[i].Start += strings.IndexByte(all[i].In(s), '=') + 1
	}
	return all
}

// WithQueryValues puts before each leaf the values in the queries of its links, as a request that follows one has them.
func WithQueryValues(leaves []Leaf) (all []Leaf) {
	if !slices.ContainsFunc(leaves, func(l Leaf) bool { return QueryValues(l.Text) != nil }) {
		return leaves
	}
	for _, l := range leaves {
		for _, value := range QueryValues(l.Text) {
			name := l.Text[strings.LastIndexAny(l.Text[:value.Start], "?&;")+1 : value.Start-1]
			at := Location{Owner: l.At.Owner, Key: name}
			all = append(all, Leaf{Unescaped(value.In(l.Text), url.QueryUnescape), at, Hash(l.Slot, "?", name), Text, l.Part})
		}
		all = append(all, l)
	}
	return all
}
