package formats

import (
	"regexp"
	"strings"

	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

const (
	// windowBytes is as much of a message or trace as is looked at.
	windowBytes  = 16 << 10
	excerptBytes = 900
	excerptLines = 12
)

// terminalEscape also knows the ways in which runners spell an ESC that XML would not take.
var terminalEscape = regexp.MustCompile(`(?:␛|\x{fffd}|#x1B|&amp#27;|\\u001[bB]|\\x1[bB])\[[0-9;?]*[A-Za-z]|␛\][^␛\x{fffd}\n]*(?:␛\\|\x{fffd})|␛(?:\(B)?`)

// plainText takes out colors and other instructions to a terminal.
func plainText(s string) string {
	if !strings.Contains(s, escapeSign) && !hasSpelledEscape(s) {
		return s
	}
	return terminalEscape.ReplaceAllString(s, "")
}

func hasSpelledEscape(s string) bool {
	return strings.Contains(s, "[") &&
		(strings.Contains(s, replacement+"[") || strings.Contains(s, "1B[") || strings.Contains(s, "1b[") || strings.Contains(s, "27;["))
}

// excerpt returns the first lines of a message or trace, in memory of its own.
func excerpt(s string) string {
	s = strings.TrimSpace(plainText(s[:min(len(s), windowBytes)]))
	end, lines := 0, 0
	for line := range strings.Lines(s) {
		lines++
		if lines > excerptLines {
			break
		}
		end += len(line)
	}
	s = strings.TrimSpace(s[:end])
	if len(s) > excerptBytes {
		// Half a secret would no longer be recognized, so masking comes before the cut.
		return strings.Clone(wording.Clip(mask.Text(s), excerptBytes))
	}
	return strings.Clone(s)
}
