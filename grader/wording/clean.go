package wording

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"

	"shipgrade/grader/mask"
)

// Longer text is cut, not refused: a long test name or stack trace is no reason to lose a report.
const (
	MaxNameBytes   = 1000
	MaxDetailBytes = 2000
)

// Digest returns 20 hexadecimal digits that stand for the text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

// CleanName masks and bounds one line of text. It keeps two long names apart when they differ only past the cut.
func CleanName(name string) string { return Shorten(mask.Text(Printable(name, false)), MaxNameBytes) }

// Shorten cuts a name to at most limit bytes, and ends one that it cut with a digest of the whole.
func Shorten(name string, limit int) string {
	if len(name) > limit {
		return Clip(name, limit-30) + " #" + Digest(name)
	}
	return name
}

// CleanText masks text of several lines, and cuts it to at most limit bytes.
func CleanText(text string, limit int) string {
	return Clip(mask.Detail(Printable(text, true)), limit)
}

var terminalSequence = regexp.MustCompile(`\x1b(?:\[[0-9;:?]*[A-Za-z]|\][^\a\x1b\n]*(?:\a|\x1b\\)|\(B)`)

// isPlainASCII is true of most text, and is many times cheaper to ask than Unicode's tables.
func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Printable drops what a terminal would obey or a database refuse.
func Printable(text string, multiline bool) string {
	if isPlainASCII(text) {
		return strings.TrimSpace(text)
	}
	if strings.Contains(text, "\x1b") {
		text = terminalSequence.ReplaceAllString(text, "")
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case (r == '\n' || r == '\t') && multiline:
			return r
		case r == '\n' || r == '\t':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text))
}
