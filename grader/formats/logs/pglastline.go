package logs

import (
	"slices"
	"strings"

	"shipgrade/grader/formats/internal/scan"
)

// pgLastLine judges a last line that has no line break. People drop that from whole logs too, so
// the line is cut only if it also stops where no message does.
type pgLastLine struct {
	// recent holds the latest short lines without their prefix. A service repeats its statements.
	recent [1024]pgLine
	lines  int
	open   bool
}

// isCut must see every line.
func (e *pgLastLine) isCut(l scan.Line, parts pgLine) bool {
	const longest = 4 << 10
	text := parts.text
	parts.prefix = ""
	e.open = l.Unterminated
	if !l.Unterminated {
		if len(l.Text) <= longest {
			e.recent[e.lines%len(e.recent)] = parts
			e.lines++
		}
		return false
	}
	switch {
	case parts.continues && strings.TrimSpace(text) == "":
		e.open = false
		return false
	case parts.label == "" && !parts.continues, text == "":
		return true
	case slices.Contains(e.recent[:], parts):
		return false
	case parts.label == "STATEMENT":
		return false // one that failed may well be unfinished
	}
	return !parts.continues && isUnfinished(text) ||
		slices.ContainsFunc(e.recent[:], func(earlier pgLine) bool {
			return earlier.label == parts.label && strings.HasPrefix(earlier.text, text)
		})
}

func isUnfinished(text string) bool {
	count := func(sign string) int { return strings.Count(text, sign) }
	return count("'")%2 == 1 || count(`"`)%2 == 1 || count("(") > count(")") || count("/*") > count("*/") ||
		strings.ContainsAny(text[len(text)-1:], " ,=$:")
}
