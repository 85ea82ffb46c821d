package logs

import (
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

var (
	// pgMessageLabels begin a message, and pgPartLabels add to the one before.
	pgMessageLabels = []string{"LOG", "ERROR", "FATAL", "PANIC", "WARNING", "NOTICE", "INFO", "DEBUG"}
	pgPartLabels    = []string{"STATEMENT", "CONTEXT", "DETAIL", "HINT", "QUERY", "LOCATION", "BACKTRACE"}

	pgBackend = regexp.MustCompile(`\[(\d+)(?:-\d+)?\]|\b(?:pid|process)[=:] ?(\d+)|\b([0-9a-f]{8}\.[0-9a-f]+)\b`)
	// pgVerboseCode is the SQLSTATE of a verbose log, or the place in the source that AlloyDB adds.
	pgVerboseCode = regexp.MustCompile(`^(?:[0-9A-Z]{5}: |\[\w+\.c+:\d+\] +)`)
	pgPosition    = regexp.MustCompile(` at character \d+$`)
)

func isPostgresLabel(word string) bool {
	return slices.Contains(pgMessageLabels, word) || slices.Contains(pgPartLabels, word)
}

// IsPostgresLog asks for a label that clients do not repeat in their own logs. A request can hold
// any text, so a program that has written an access log's line is not PostgreSQL.
func IsPostgresLog(head *scan.Head) bool {
	var access accessParser
	first, servesHTTP := true, map[string]bool{}
	for l := range logLines(head) {
		if _, ok := access.parse(l); ok || servesHTTP[l.source] {
			if l.source == "" {
				return false
			}
			servesHTTP[l.source] = true
			continue
		}
		if record, nested := pgRecordIn(l.message); record != nil {
			return nested || !first || l.message != l.Text // or else it is a plain jsonlog
		}
		if cut := cutPostgresLine(l.message); (cut.label == "LOG" || cut.label == "STATEMENT") && !strings.HasPrefix(l.message, "{") {
			return true
		}
		first = false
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
	if rest, tabbed := strings.CutPrefix(text, "\t"); tabbed {
		return pgLine{text: rest, continues: true}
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
		return found[1] + found[2] + sessionProcess(found[3])
	}
	return ""
}

// pgStderr puts entries together as records.
type pgStderr struct {
	take func(*pgRecord) error
	// failures holds each backend's error until its statement or the backend's next message has come.
	failures []*pgRecord
	latest   *pgRecord
}

// maxOpenFailures bounds the errors that wait for their statement. A server writes both at once,
// so few lines can come between them.
const maxOpenFailures = 64

// ReadPostgresLog sends each logged statement, with its error.
func ReadPostgresLog(f *scan.Source, sink *evidence.Sink) error {
	return readPostgres(sink, func(take func(*pgRecord) error) error {
		r := &pgStderr{take: take}
		entries := &pgEntries{take: r.entry, limit: f.Limits.TokenBytes}
		if err := entries.read(f); err != nil {
			return err
		}
		if err := r.closeFailures(); err != nil || !entries.ending.open {
			return err
		}
		return sink.Notices.Send("The last line has no line break, which PostgreSQL always writes, so the log may be cut short.")
	})
}

func (r *pgStderr) entry(e *pgEntry) error {
	switch {
	case e.record != nil:
		return r.take(e.record)
	case e.label == "STATEMENT" || e.label == "CONTEXT" || e.label == "DETAIL" && len(r.failures) > 0:
		return r.addPart(e)
	case slices.Contains(pgMessageLabels, e.label):
		text := e.whole()
		return r.addMessage(&pgRecord{Backend: e.process(), Severity: e.label, Message: text[len(pgVerboseCode.FindString(text)):]})
	}
	return nil
}

func (r *pgStderr) addMessage(record *pgRecord) error {
	var err error
	ended, isEnd := record.processEnd()
	if open := r.failureOf(record.Backend); isEnd {
		err = r.closeFailures() // the process that ended wrote its error first
	} else if open >= 0 {
		err = r.closeFailure(open)
	}
	if err != nil {
		return err
	}
	r.latest = record
	if !record.failed() && !ended.crashed {
		return r.take(record)
	}
	record.Message = pgPosition.ReplaceAllString(strings.TrimSpace(record.Message), "")
	r.failures = append(r.failures, record)
	if len(r.failures) > maxOpenFailures {
		return r.closeFailure(0)
	}
	return nil
}

// addPart passes over the statement that follows a message other than an error, such as a lock wait.
func (r *pgStderr) addPart(e *pgEntry) error {
	open := r.failureOf(e.process())
	if open < 0 {
		// What looked like a process id may be a line number.
		open = slices.Index(r.failures, r.latest)
	}
	switch {
	case open < 0:
	case e.label == "CONTEXT":
		r.failures[open].Context = e.whole()
	case e.label == "DETAIL":
		r.failures[open].Detail = e.whole()
	default:
		r.failures[open].Statement = e.whole()
		return r.closeFailure(open)
	}
	return nil
}

func (r *pgStderr) closeFailures() (err error) {
	for err == nil && len(r.failures) > 0 {
		err = r.closeFailure(0)
	}
	return err
}

func (r *pgStderr) failureOf(backend string) int {
	return slices.IndexFunc(r.failures, func(f *pgRecord) bool { return f.Backend == backend })
}

func (r *pgStderr) closeFailure(index int) error {
	record := r.failures[index]
	r.failures = slices.Delete(r.failures, index, index+1)
	return r.take(record)
}
