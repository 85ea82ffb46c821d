package grader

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
	maxNameBytes   = 1000
	maxDetailBytes = 2000
)

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

// CleanName masks and bounds one line of text. It keeps two long names apart when they differ only past the cut.
func CleanName(name string) string { return Shorten(mask.Text(printable(name, false)), maxNameBytes) }

// Shorten cuts a name to at most limit bytes, and ends one that it cut with a digest of the whole.
func Shorten(name string, limit int) string {
	if len(name) > limit {
		return Clip(name, limit-30) + " #" + digest(name)
	}
	return name
}

func cleanText(text string, limit int) string {
	return Clip(mask.Text(printable(text, true)), limit)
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

// printable drops what a terminal would obey or a database refuse.
func printable(text string, multiline bool) string {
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
