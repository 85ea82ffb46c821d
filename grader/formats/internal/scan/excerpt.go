package scan

import (
	"regexp"
	"strings"

	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

const (
	// ExcerptWindowBytes is as much of a message or trace as is looked at.
	ExcerptWindowBytes = 16 << 10
	// ExcerptBytes is the most that an excerpt holds.
	ExcerptBytes = 900
	excerptLines = 12
)

// terminalEscape also knows the ways in which runners spell an ESC that XML would not take.
var terminalEscape = regexp.MustCompile(`(?:␛|\x{fffd}|#x1B|&amp#27;|\\u001[bB]|\\x1[bB])\[[0-9;?]*[A-Za-z]|␛\][^␛\x{fffd}\n]*(?:␛\\|\x{fffd})|␛(?:\(B)?`)

// StripEscapes takes out colors and other instructions to a terminal.
func StripEscapes(s string) string {
	if !strings.Contains(s, escapeSign) && !hasSpelledEscape(s) {
		return s
	}
	return terminalEscape.ReplaceAllString(s, "")
}

// MarkEscapes prepares text that did not come from XML for StripEscapes, and drops its NULs.
func MarkEscapes(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\x1b", escapeSign), "\x00", "")
}

// hasSpelledEscape spares most names the pattern, which would double the time of a JUnit file.
func hasSpelledEscape(s string) bool {
	return strings.Contains(s, "[") &&
		(strings.Contains(s, replacement+"[") || strings.Contains(s, "1B[") || strings.Contains(s, "1b[") || strings.Contains(s, "27;["))
}

// Excerpt returns the first lines of a message or trace, in memory of its own.
func Excerpt(s string) string {
	s = strings.TrimSpace(StripEscapes(s[:min(len(s), ExcerptWindowBytes)]))
	end, lines := 0, 0
	for line := range strings.Lines(s) {
		lines++
		if lines > excerptLines {
			break
		}
		end += len(line)
	}
	s = strings.TrimSpace(s[:end])
	if len(s) > ExcerptBytes {
		// Half a secret would no longer be recognized, so masking comes before the cut.
		return strings.Clone(wording.Clip(mask.Text(s), ExcerptBytes))
	}
	return strings.Clone(s)
}
