package formats

import (
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

var (
	// pgMessageLabels begin a message, and pgPartLabels add to the one before.
	pgMessageLabels = []string{"LOG", "ERROR", "FATAL", "PANIC", "WARNING", "NOTICE", "INFO", "DEBUG"}
	pgPartLabels    = []string{"STATEMENT", "CONTEXT", "DETAIL", "HINT", "QUERY", "LOCATION", "BACKTRACE"}

	// containerPrefix is what Compose, kubectl or a container runtime puts before every line.
	containerPrefix = regexp.MustCompile(`^(?:[\w.-]+ +\| |\[pod/\S+\] )?(?:\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+) (?:std(?:out|err) [FP] )?)?`)
	pgBackend       = regexp.MustCompile(`\[(\d+)(?:-\d+)?\]|\b(?:pid|process)[=:] ?(\d+)|\b([0-9a-f]{8}\.[0-9a-f]+)\b`)
	pgVerboseCode   = regexp.MustCompile(`^[0-9A-Z]{5}: `)
	pgPosition      = regexp.MustCompile(` at character \d+$`)
)

// isPostgresLog asks for a label that clients do not repeat in their own logs. A request can hold
// any text, so a file that has an access log's line first is none.
func isPostgresLog(s *shape) bool {
	var access accessParser
	for text := range s.logLines() {
		if _, ok := access.parse(text); ok {
			return false
		}
		if l := cutPostgresLine(text); (l.label == "LOG" || l.label == "STATEMENT") && !strings.HasPrefix(text, "{") {
			return true
		}
	}
	return false
}

// pgLine is a line of the stderr format. One with no label either continues the line before, or
// is not PostgreSQL's.
type pgLine struct {
	prefix, label, text string
	continues           bool
}

func cutPostgresLine(text string) pgLine {
	if tab := strings.IndexByte(text, '\t'); tab == 0 || tab > 0 && len(containerPrefix.FindString(text[:tab])) == tab {
		return pgLine{text: text[tab+1:], continues: true}
	}
	for from := 0; ; {
		colon := strings.Index(text[from:], ":  ")
		if colon < 0 {
			return pgLine{text: text, continues: text == "" || text[0] == ' '}
		}
		before := text[:from+colon]
		from += colon + len(":  ")
		for _, labels := range [][]string{pgMessageLabels, pgPartLabels} {
			for _, label := range labels {
				if prefix, ok := strings.CutSuffix(before, label); ok {
					return pgLine{prefix: prefix, label: label, text: text[from:]}
				}
			}
		}
	}
}

func (l pgLine) backend() string {
	if found := pgBackend.FindStringSubmatch(l.prefix); found != nil {
		return found[1] + found[2] + found[3]
	}
	return ""
}

// pgStderr puts lines together as records.
type pgStderr struct {
	take  func(*pgRecord) error
	limit int64
	// entry is the latest line with a label, and text its text with the lines that continue it.
	entry pgLine
	text  strings.Builder
	// failures holds each backend's error until its statement or the backend's next message has come.
	failures []*pgRecord
	latest   *pgRecord
	ending   pgEnding
}

// maxOpenFailures bounds the errors that wait for their statement. A server writes both at once,
// so few lines can come between them.
const maxOpenFailures = 64

func readPostgresLog(f *File, sink *evidence.Sink) error {
	return readPostgres(sink, func(take func(*pgRecord) error) error {
		r := &pgStderr{take: take, limit: f.limits.tokenBytes}
		err := f.eachLine(r.line)
		if err == nil {
			err = r.closeEntry()
		}
		for err == nil && len(r.failures) > 0 {
			err = r.closeFailure(0)
		}
		if err == nil && r.ending.open {
			err = sink.Notices.Send("The last line has no line break, which PostgreSQL always writes, so the log may be cut short.")
		}
		return err
	})
}

func (r *pgStderr) line(l line) error {
	cut := cutPostgresLine(l.text)
	switch {
	case r.ending.isCut(l, cut):
		return errLineCutShort
	case cut.continues && int64(r.text.Len()+len(cut.text)) > r.limit:
		return tooLarge("a single message", r.limit)
	case cut.continues:
		r.text.WriteString("\n" + cut.text)
		return nil
	}
	err := r.closeEntry()
	r.entry = cut
	r.text.Reset()
	r.text.WriteString(cut.text)
	return err
}

func (r *pgStderr) closeEntry() error {
	switch label := r.entry.label; {
	case label == "STATEMENT" || label == "CONTEXT":
		return r.addPart(label, r.text.String())
	case slices.Contains(pgMessageLabels, label):
		text := r.text.String()
		return r.addMessage(&pgRecord{Backend: r.entry.backend(), Severity: label, Message: text[len(pgVerboseCode.FindString(text)):]})
	}
	return nil
}

func (r *pgStderr) addMessage(record *pgRecord) error {
	if open := r.failureOf(record.Backend); open >= 0 {
		if err := r.closeFailure(open); err != nil {
			return err
		}
	}
	if r.latest = record; !record.failed() {
		return r.take(record)
	}
	record.Message = pgPosition.ReplaceAllString(strings.TrimSpace(record.Message), "")
	if r.failures = append(r.failures, record); len(r.failures) > maxOpenFailures {
		return r.closeFailure(0)
	}
	return nil
}

// addPart passes over the statement that follows a message other than an error, such as a lock wait.
func (r *pgStderr) addPart(label, text string) error {
	open := r.failureOf(r.entry.backend())
	if open < 0 {
		// What looked like a process id may be a line number.
		open = slices.Index(r.failures, r.latest)
	}
	switch {
	case open < 0:
		return nil
	case label == "CONTEXT":
		r.failures[open].Context = text
		return nil
	}
	r.failures[open].Statement = text
	return r.closeFailure(open)
}

func (r *pgStderr) failureOf(backend string) int {
	return slices.IndexFunc(r.failures, func(f *pgRecord) bool { return f.Backend == backend })
}

func (r *pgStderr) closeFailure(index int) error {
	record := r.failures[index]
	r.failures = slices.Delete(r.failures, index, index+1)
	return r.take(record)
}
