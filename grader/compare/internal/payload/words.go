package payload

import (
	"iter"
	"regexp"
	"strings"

	"shipgrade/grader/endpoint"
)

// MinRandomLength is the fewest letters and digits of a generated value.
const MinRandomLength = 12

// Word is a run of letters and digits, a number, a UUID, a JWT or a time within a text, with the gap before it.
// A prefix such as ord_ is a word of its own, so it has to agree like any other.
type Word struct {
	Gap, Text string
	// After is the word before it, "id" aside.
	After  string
	IsTime bool
}

// Location is what a number is called by the words around it.
func (p Word) Location(whole Location) Location {
	switch {
	case p.After == "" && p.Gap != "/":
		return whole
	case strings.HasSuffix(p.Gap, "/"):
		return IDAfter(p.After)
	case p.Gap == "=" || p.Gap == ">":
		return Location{Owner: whole.Owner, Key: p.After}
	}
	return Location{Owner: whole.Owner, Key: p.After, Unkeyed: true}
}

var (
	jwtStart = regexp.MustCompile(`^eyJ[\w-]+\.[\w-]{2,}\.[\w-]*`)
)

// SplitWords splits a text. The last word is empty if the text ends with a gap. Known holds ids that
// stay whole although they have a dash or an underscore in them.
func SplitWords(s string, known map[string]string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		for after := ""; s != ""; {
			start := gapLength(s)
			length, isTime := WordLength(s[start:], known)
			p := Word{s[:start], s[start : start+length], after, isTime}
			if !yield(p) {
				return
			}
			s = s[start+length:]
			if p.Text == "id" && (p.Gap == "_" || p.Gap == "(") {
				after += "_id"
			} else {
				after = p.Text
			}
		}
	}
}

func gapLength(s string) (n int) {
	for n < len(s) && !IsAlphanumeric(s[n]) {
		if s[n] == '%' && n+2 < len(s) && isDigit(s[n+1]) && IsAlphanumeric(s[n+2]) {
			n += 2
		}
		n++
	}
	return n
}

// WordLength measures the word that s starts with. Known is as for SplitWords.
func WordLength(s string, known map[string]string) (n int, isTime bool) {
	n = PrefixLength(s, IsAlphanumeric)
	if n == len(s) {
		return n, false
	}
	if n == 4 && s[n] == '-' && isDigit(s[0]) {
		if found := timeStart.FindString(s); found != "" {
			return len(found), true
		}
	}
	if n == 8 && s[n] == '-' && startsWithUUID(s) {
		return len(uuidShape), false
	}
	if strings.HasPrefix(s, "eyJ") {
		if found := jwtStart.FindString(s[:min(len(s), 16<<10)]); found != "" {
			return len(found), false
		}
	}
	if len(known) > 0 && IsURLSafe(s[n]) {
		if whole := s[:PrefixLength(s[:min(len(s), 100)], IsURLSafe)]; len(whole) > n && known[whole] != "" {
			return len(whole), false
		}
	}
	return n, false
}

const uuidShape = "00000000-0000-0000-0000-000000000000"

func startsWithUUID(s string) bool {
	if len(s) < len(uuidShape) {
		return false
	}
	for i, shape := range []byte(uuidShape) {
		if hex := isDigit(s[i]) || (s[i]|0x20)-'a' < 6; shape == '-' && s[i] != '-' || shape == '0' && !hex {
			return false
		}
	}
	return true
}

// PrefixLength counts the bytes at the start of s that fit.
func PrefixLength(s string, fits func(byte) bool) (n int) {
	for n < len(s) && fits(s[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return c-'0' < 10 }
func isUpper(c byte) bool { return c-'A' < 26 }

// IsAlphanumeric reports whether c is an ASCII letter or digit.
func IsAlphanumeric(c byte) bool { return isDigit(c) || (c|0x20)-'a' < 26 }

// IsURLSafe reports whether c is in the alphabet of base64url.
func IsURLSafe(c byte) bool { return IsAlphanumeric(c) || c == '-' || c == '_' }

// IsBase64 reports whether c is in either alphabet of base64.
func IsBase64(c byte) bool { return IsURLSafe(c) || c == '+' || c == '/' || c == '=' }

// IsInteger reports whether s is digits alone.
func IsInteger(s string) bool { return s != "" && PrefixLength(s, isDigit) == len(s) }

func isJWT(s string) bool { return strings.HasPrefix(s, "eyJ") && strings.Count(s, ".") == 2 }

// IsLong reports whether the word could be a generated value, by its length alone.
func (p Word) IsLong() bool { return len(p.Text) >= MinRandomLength && !p.IsTime }

// isRandomWord reports whether a long word was made by a machine. "acknowledged" and "unauthorized"
// have twelve letters each, and an amount may have twelve digits.
func isRandomWord(s string) bool {
	var letters, vowels, rare, consonants, mostConsonants, switches int
	for i := range len(s) {
		switch c := s[i] | 0x20; {
		case !IsAlphanumeric(s[i]):
			return true
		case i > 0 && isDigit(s[i]) != isDigit(s[i-1]):
			switches++
		case strings.IndexByte("jqxz", c) >= 0:
			rare++
		}
		if isDigit(s[i]) {
			continue
		}
		letters, consonants = letters+1, consonants+1
		if strings.IndexByte("aeiouy", s[i]|0x20) >= 0 {
			vowels, consonants = vowels+1, 0
		}
		mostConsonants = max(mostConsonants, consonants)
	}
	return letters > 0 && (switches > 1 || letters < 6 || 5*vowels < letters || mostConsonants > 5 || rare > 2)
}

// RandomPair reports whether two long words look like the work of one generator.
func RandomPair(ours, theirs Word, at Location) bool {
	a, b := ours.Text, theirs.Text
	if isJWT(a) || isJWT(b) {
		return isJWT(a) && isJWT(b)
	}
	if len(a) != len(b) || strings.Contains(a, "-") != strings.Contains(b, "-") || isFiller(a) || isFiller(b) {
		return false
	}
	return at.NamesIDOrToken() || isRandomWord(a) || isRandomWord(b) || ours.isOpaque() && theirs.isOpaque() ||
		ours.Gap == "_" && !IsInteger(a) && !IsInteger(b) && (ours.isOpaque() || theirs.isOpaque())
}

// isOpaque reports whether a long word is neither English nor an amount, which is padded, round,
// or has a decimal point.
func (p Word) isOpaque() bool {
	if IsInteger(p.Text) {
		return p.Gap == "_" || p.Gap != "." && !strings.HasPrefix(p.Text, "0000") && !strings.Contains(p.Text, "000000")
	}
	// The prefix asks for the test that suits a text which is likely to be an id.
	return PrefixLength(p.Text, func(c byte) bool { return !isDigit(c) }) == len(p.Text) && endpoint.IsIdentifier("id_"+p.Text)
}

// isFiller knows the nil UUID and its like, which stand where an id was never set.
func isFiller(s string) bool { return strings.Trim(s, s[:1]+"-") == "" }

// IsBase64Token reports whether a whole value is random base64, which SplitWords would cut at
// different places in each run.
func IsBase64Token(s string) bool {
	return len(s) >= 20 && PrefixLength(s, IsBase64) == len(s) && strings.ToLower(s) != s && strings.ToUpper(s) != s
}

var wordPrefix = regexp.MustCompile(`^(?:(?:[a-z]{2,}|[A-Z]{2,})[_-])+`)

// Base64Pair is RandomPair for such values.
func Base64Pair(a, b string) bool {
	if len(a) != len(b) || !IsBase64Token(a) || !IsBase64Token(b) || startsWithUUID(a[max(0, len(a)-36):]) {
		return false
	}
	first, second := wordPrefix.FindString(a), wordPrefix.FindString(b)
	return first == second || first == "" || second == ""
}

// LooksRandom reports whether a text holds something made by a machine.
func LooksRandom(s string) bool {
	if len(s) < MinRandomLength {
		return false
	}
	for p := range SplitWords(s, nil) {
		if p.IsLong() && isRandomWord(p.Text) {
			return true
		}
	}
	return IsBase64Token(s) && strings.ContainsAny(s, "0123456789")
}

// IsDataKey reports whether an object's key is an id, a date or a token, and not the name of a field.
func IsDataKey(key string) bool {
	if !strings.ContainsAny(key, "0123456789") {
		return strings.Contains(key, "_") && LooksRandom(key)
	}
	return isDigit(key[0]) && isDigit(key[len(key)-1]) || len(key) >= 16 && LooksRandom(key)
}

// FindCorresponding finds in a live text what lies from start to end in the recorded one, by what stands
// around it. It returns "" if that is gone.
func FindCorresponding(recorded string, start, end int, live string) string {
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
