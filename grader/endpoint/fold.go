package endpoint

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"shipgrade/grader/mask"
)

const (
	placeholder = "{id}"
	// shortestRandom is the fewest letters by which a random run can be told from a word.
	shortestRandom = 12
	longestName    = 100
)

// Fold replaces the segments of an escaped path that are shaped like identifiers or secrets by
// {id}. It drops empty segments and ;parameters. Folding the result again changes nothing.
func Fold(escaped string) string {
	var buffer [128]byte
	folded := buffer[:0]
	previous := ""
	for segment, rest := nextSegment(escaped); segment != ""; segment, rest = nextSegment(rest) {
		if !isNumberedName(previous, segment) {
			segment = foldSegment(segment)
		}
		folded, previous = append(append(folded, '/'), segment...), segment
	}
	switch {
	case len(folded) == 0:
		return "/"
	case string(folded) == escaped:
		return escaped
	}
	return string(folded)
}

// nextSegment returns a path's first segment, unescaped, or "" if it has none.
func nextSegment(path string) (segment, rest string) {
	segment, rest = nextEscapedSegment(path)
	if strings.IndexByte(segment, '%') >= 0 {
		if plain, err := url.PathUnescape(segment); err == nil {
			segment = plain
		}
	}
	return segment, rest
}

func nextEscapedSegment(path string) (segment, rest string) {
	for segment == "" && path != "" {
		segment, path, _ = strings.Cut(path, "/")
		segment, _, _ = strings.Cut(segment, ";")
	}
	return segment, path
}

// isNumberedName tells the name in /api/tier10 from the id in /users/user42. They are spelled
// alike, so such a word is an id only after the collection that it belongs to.
func isNumberedName(previous, segment string) bool {
	word := strings.TrimRight(segment, "0123456789")
	if digits := len(segment) - len(word); digits == 0 || digits > 3 || len(word) < 3 || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
		return false
	}
	inCollection := strings.HasSuffix(previous, "s") || strings.HasPrefix(previous, word)
	return !inCollection && strings.Trim(word, "abcdef") != "" && englishScore(word) > -4 && !IsIdentifier(word)
}

func foldSegment(segment string) string {
	stem, suffix := cutSuffix(segment)
	switch {
	case isParameter(stem):
		return segment
	case IsIdentifier(stem):
		return placeholder + suffix
	case suffix != "" && isSecret(segment):
		return placeholder
	}
	return segment
}

// formatSuffixes are the endings that choose a representation of the thing named before them.
var formatSuffixes = []string{
	"json", "xml", "yaml", "csv", "txt", "html", "pdf", "zip", "js", "css", "map",
	"png", "jpg", "jpeg", "gif", "svg", "webp", "mp3", "mp4",
}

// cutSuffix splits off what belongs to the route and not to the id in 17.json and 17:cancel.
func cutSuffix(segment string) (stem, suffix string) {
	at := len(segment) - 1
	for at > 0 && segment[at] != '.' && segment[at] != ':' {
		at--
	}
	if at <= 0 {
		return segment, ""
	}
	word := segment[at+1:]
	verb := segment[at] == ':' && len(word) > 2 && !strings.ContainsAny(word, "0123456789") && englishScore(word) > 0 && !IsIdentifier(word)
	if verb || segment[at] == '.' && slices.Contains(formatSuffixes, word) {
		return segment[:at], segment[at:]
	}
	return segment, ""
}

func isParameter(segment string) bool {
	last := len(segment) - 1
	return last > 1 && segment[0] == '{' && segment[last] == '}' && !IsIdentifier(segment[1:last])
}

// IsIdentifier reports whether a path segment or a key, unescaped, is data and not a name.
func IsIdentifier(segment string) bool {
	var digits, lowers, uppers, marks int
	for i := range len(segment) {
		switch c := segment[i]; {
		case isLower(c):
			lowers++
		case isDigit(c):
			digits++
		case isLetter(c):
			uppers++
		case c >= utf8.RuneSelf, c == '@' && i == 0, strings.IndexByte("-_.:~$*()", c) >= 0:
			marks++
		default:
			return true // an address, a phrase or a list is data, not the name of a route
		}
	}
	switch {
	case lowers == len(segment) && lowers < shortestRandom:
		return false
	case digits > 0 && lowers+uppers == 0, len(segment) > longestName, !utf8.ValidString(segment):
		return true
	case isVersion(segment):
		return false
	case lowers > 0 && uppers > 2 && lowers+uppers+digits >= 8 && englishScore(segment) < -8:
		return true
	}
	return hasGeneratedWord(segment) || marks+uppers > 0 && isSecret(segment)
}

func isSecret(segment string) bool { return mask.Text(segment) != segment }

func hasGeneratedWord(segment string) bool {
	previous := ""
	for start, end := 0, 0; start < len(segment); start = end + 1 {
		for end = start; end < len(segment) && (isLetter(segment[end]) || isDigit(segment[end])); {
			end++
		}
		word := segment[start:end]
		// A short prefix and an underscore is how services mark the kind of an id.
		prefixed := previous != "" && len(previous) <= 5 && segment[start-1] == '_' && end == len(segment)
		if isNumbered(previous, word) || isRandom(word, prefixed) {
			return true
		}
		previous = word
	}
	return false
}

func isRandom(word string, prefixed bool) bool {
	switch {
	case len(word) < shortestRandom:
		return false
	case strings.Trim(word, "0123456789abcdefABCDEF") == "":
		return true
	case prefixed || strings.ContainsAny(word, "0123456789"):
		return englishScore(word) < 3
	}
	return englishScore(word) < -10
}

// isNumbered reports whether a word's digits count or name a thing, unlike those of s3 and i18n.
func isNumbered(previous, word string) bool {
	digits, runs := 0, 0
	for i := range len(word) {
		if isDigit(word[i]) {
			digits++
			if i == 0 || !isDigit(word[i-1]) {
				runs++
			}
		}
	}
	switch {
	case digits == 0, isVersion(word), isTerm(word):
		return false
	case digits == len(word):
		return !isVersion(previous) && !isTerm(previous+word) || digits > 4
	case digits > 2, digits == 2 && runs == 1 && isDigit(word[len(word)-1]):
		return true
	}
	return len(word) >= 6 && (englishScore(word) < -4 || runs > 1 && englishScore(word) < 2 || strings.Trim(word, "0123456789abcdef") == "")
}

// isVersion accepts v1, v2.1 and v1beta2.
func isVersion(word string) bool {
	if len(word) < 2 || word[0]|0x20 != 'v' || !isDigit(word[1]) {
		return false
	}
	for rest := word[1:]; rest != ""; {
		after := strings.TrimLeft(rest, "0123456789")
		if digits := len(rest) - len(after); digits > 2 || digits == 0 {
			return false
		}
		rest = after
		for _, joint := range [...]string{".", "_", "-", "alpha", "beta", "rc", "p"} {
			rest = strings.TrimPrefix(rest, joint)
		}
	}
	return true
}

// terms are names that end in a number.
var terms = []string{
	"sha1", "sha224", "sha256", "sha384", "sha512", "crc32", "aes128", "aes256", "ed25519", "x509", "pkcs7", "pkcs8",
	"pkcs11", "pkcs12", "base32", "base58", "base64", "utf8", "utf16", "int32", "int64", "amd64", "arm64", "x86",
	"x64", "win32", "h264", "h265", "iso8601", "iso3166", "iso4217", "iso20022", "rfc3339", "oauth2", "oauth20",
	"saml2", "http2", "route53", "office365", "o365", "m365", "covid19", "top5", "top10", "top100",
	"p50", "p90", "p95", "p99",
}

func isTerm(word string) bool {
	return slices.ContainsFunc(terms, func(term string) bool { return len(term) == len(word) && strings.EqualFold(term, word) })
}
