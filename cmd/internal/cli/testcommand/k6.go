package testcommand

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	k6Word = regexp.MustCompile(`(?i)(?:^|[^a-z\d])k6(?:[^a-z\d]|$)`)
	// k6Exception matches the end of what k6 logs, as text or JSON, for an iteration that threw. Its keys are in order.
	k6Exception = regexp.MustCompile(` scenario=.* source=stacktrace\s*$|"scenario":.*"source":"stacktrace"`)
)

// NamesK6 reports whether any of a run's arguments or files is named for k6.
func NamesK6(words []string) bool { return slices.ContainsFunc(words, k6Word.MatchString) }

// k6LineEnd is how much of a line is kept. The keys that matter follow the message.
const k6LineEnd = 1024

// K6Log counts the iterations that threw, which k6 tells only in its log.
type K6Log struct {
	Thrown int64
	line   []byte
}

// Write takes the log in pieces of any size, and never fails.
func (l *K6Log) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		l.line = append(l.line, piece...)
		l.line = l.line[max(len(l.line)-k6LineEnd, 0):]
		if piece[len(piece)-1] != '\n' {
			continue
		}
		if k6Exception.Match(l.line) {
			l.Thrown++
		}
		l.line = l.line[:0]
	}
	return len(text), nil
}
