package logs

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"shipgrade/grader/formats/internal/scan"
)

// pgEntry is a line of a log with the lines that continue it, or a record that came as JSON.
type pgEntry struct {
	pgLine
	record *pgRecord
	// source is who wrote it, and pid the process that syslog names.
	source, pid string
	// numbered marks what the server itself sent to syslog, so that pid is its backend.
	numbered bool
	rest     []byte
}

func (e *pgEntry) whole() string { return e.text + string(e.rest) }

func (e *pgEntry) process() string {
	if e.numbered && e.pid != "" {
		return e.pid
	}
	return cmp.Or(e.backend(), e.pid)
}

// pgEntries puts lines together as entries. Where several programs or backends share a file, the
// lines of others can come between those of one entry.
type pgEntries struct {
	take  func(*pgEntry) error
	limit int64
	// open holds the entries that may still be continued, oldest first, and held counts their bytes.
	open   []pgEntry
	held   int64
	ending pgLastLine
	// wrapped is set once a line has been continued behind a wrapper of no known kind, which several servers may share.
	wrapped bool
}

const (
	maxOpenEntries = 256
	// maxCloudBytes bounds the entries of Cloud Logging, which are held to be put in order.
	maxCloudBytes = 256 << 20
)

// cloudEntry is a message of Cloud Logging.
type cloudEntry struct {
	at      time.Time
	message string
}

func (r *pgEntries) read(f *scan.Source) error {
	var cloud []cloudEntry
	cloudBytes := 0
	err := eachLogLine(f, func(l *logLine) error {
		if !l.cloud {
			return r.message(l)
		}
		const overhead = 64
		cloudBytes += len(l.message) + overhead
		if cloudBytes > maxCloudBytes {
			return scan.TooLarge("the text of a Cloud Logging export", maxCloudBytes)
		}
		at, _ := time.Parse(time.RFC3339, l.stamp) // one without a time keeps its place among its like
		cloud = append(cloud, cloudEntry{at, l.message})
		return nil
	})
	if err != nil {
		return err
	}
	// gcloud lists the newest first, also among entries of one time.
	if len(cloud) > 0 && cloud[0].at.After(cloud[len(cloud)-1].at) {
		slices.Reverse(cloud)
	}
	slices.SortStableFunc(cloud, func(a, b cloudEntry) int { return a.at.Compare(b.at) })
	for _, entry := range cloud {
		if err := r.message(&logLine{message: entry.message, cloud: true}); err != nil {
			return fmt.Errorf("the entry of %s: %w", entry.at.Format(time.RFC3339Nano), err)
		}
	}
	return r.close(0)
}

var (
	// syslogNumber is the server's count of its messages, and of the pieces of this one. Either may be turned off.
	syslogNumber = regexp.MustCompile(`^\[(\d+)(?:-(\d+))?\](?: |$)`)
	// syslogEscapes are how rsyslog writes control characters.
	syslogEscapes = strings.NewReplacer("#011", "\t", "#012", "\n", "#015", "")
)

func (r *pgEntries) message(l *logLine) error {
	text, from := l.message, pgEntry{source: l.source, pid: l.pid}
	if record, _ := pgRecordIn(text); record != nil {
		r.ending.open, from.record = false, record
		return r.begin(from)
	}
	if mayBePostgresJSON(text) || strings.HasPrefix(text, `{"`) && (l.Unterminated || hasEnvelopeKey(text)) {
		return r.otherJSON(l)
	}
	if l.syslog {
		text = syslogEscapes.Replace(text)
		if found := syslogNumber.FindStringSubmatch(text); found != nil && (found[2] != "" || l.pid != "") {
			text, from.numbered = text[len(found[0]):], true
			if l.pid == "" {
				from.source += found[1]
			}
		}
	}
	// A wrapper that holds the server's lines alone shows what continues, whether or not it kept the tab.
	for continues := l.cloud; ; continues = true {
		first, rest, more := strings.Cut(text, "\n")
		if err := r.line(l, from, strings.TrimSuffix(first, "\r"), continues); err != nil || !more {
			return err
		}
		text = rest
	}
}

// otherJSON passes over a line of another program, such as an operator, unless it is a broken record or envelope.
func (r *pgEntries) otherJSON(l *logLine) error {
	_, valid := decodeLogJSON[scan.Ignored](l.message)
	switch {
	case !valid && l.Unterminated:
		return errLineCutShort
	case !valid && (mayBePostgresJSON(l.message) || strings.Contains(l.message, ":  ")):
		return errors.New("the JSON is broken")
	}
	return nil
}

func (r *pgEntries) line(l *logLine, from pgEntry, text string, continues bool) error {
	from.pgLine = cutPostgresLine(text)
	unlabeled, joint := from.label == "", "\n"
	if from.numbered && unlabeled && !continues && !strings.HasPrefix(text, "\t") {
		// The server cuts a long line into pieces, before a space or else within a word.
		from.continues, joint = true, ""
	}
	from.continues = from.continues || continues && unlabeled
	continued := -1
	if from.continues {
		continued = r.latestFrom(from.source)
	} else if unlabeled {
		continued = r.unwrapContinuation(&from)
	}
	if r.ending.isCut(l.Line, from.pgLine) {
		return errLineCutShort
	}
	if !from.continues {
		return r.begin(from)
	}
	if continued >= 0 {
		e := &r.open[continued]
		e.rest = append(append(e.rest, joint...), from.text...)
		r.held += int64(len(joint) + len(from.text))
		if int64(len(e.text)+len(e.rest)) > r.limit {
			return scan.TooLarge("a single message", r.limit)
		}
	}
	return r.close(maxOpenEntries)
}

// latestFrom returns the index of the newest open entry of a source, or -1. An empty source is any.
func (r *pgEntries) latestFrom(source string) int {
	for i := len(r.open) - 1; i >= 0; i-- {
		if r.open[i].source == cmp.Or(source, r.open[i].source) {
			return i
		}
	}
	return -1
}

// unwrapContinuation finds the open entry that a line continues behind a wrapper of no known kind: the
// two start alike, and then the line is indented. It takes the wrapper off and returns the index, or -1.
func (r *pgEntries) unwrapContinuation(line *pgEntry) int {
	const expandedTab = "    "
	if !strings.Contains(line.text, "\t") && !strings.Contains(line.text, expandedTab) {
		return -1
	}
	for i := len(r.open) - 1; i >= 0; i-- {
		end := sharedStart(line.text, r.open[i].prefix)
		// A wrapper ends in a separator. Another program's line may share a bare time.
		if end == 0 || !strings.ContainsAny(line.text[end-1:end], " \t]|:>)") {
			continue
		}
		if rest, tabbed := strings.CutPrefix(line.text[end:], "\t"); tabbed || strings.HasPrefix(rest, expandedTab) {
			line.text, line.continues, r.wrapped = rest, true, true
			return i
		}
	}
	return -1
}

// sharedStart returns how much of a text is like the start of another, where any number is like any other.
func sharedStart(text, other string) int {
	const number = "0123456789."
	rest := text
	for rest != "" && other != "" {
		a, b := strings.TrimLeft(rest, number), strings.TrimLeft(other, number)
		switch {
		case len(a) < len(rest) && len(b) < len(other):
			rest, other = a, b
		case rest[0] == other[0]:
			rest, other = rest[1:], other[1:]
		default:
			return len(text) - len(rest)
		}
	}
	return len(text) - len(rest)
}

func (r *pgEntries) begin(e pgEntry) error {
	keep := maxOpenEntries - 1
	if e.source == "" && e.label != "" && !r.wrapped || e.record != nil {
		keep = 0
	}
	err := r.close(keep)
	r.open, r.held = append(r.open, e), r.held+int64(len(e.text))
	return err
}

// close hands on all but the newest entries, and more while they take too much memory.
func (r *pgEntries) close(keep int) error {
	for len(r.open) > keep || len(r.open) > 1 && r.held > r.limit {
		e := &r.open[0]
		r.held -= int64(len(e.text) + len(e.rest))
		if err := r.take(e); err != nil {
			return err
		}
		if len(r.open) == 1 {
			r.open = r.open[:0] // a plain log uses this one place for every entry
		} else {
			r.open = r.open[1:]
		}
	}
	return nil
}
