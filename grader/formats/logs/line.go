package logs

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"shipgrade/grader/formats/internal/scan"
)

var errLineCutShort = errors.New("the file ends in the middle of this line; if the line is whole, end it with a line break")

// logLine is a line of a log, and what its program wrote before a container runtime, a syslog
// daemon or a managed service wrapped it.
type logLine struct {
	scan.Line
	// message is the line without its wrapper. One from a JSON envelope may be several lines.
	message string
	// source tells apart the programs that share a file, and pid is the process that syslog names.
	source, pid string
	// stamp is the wrapper's time, as written.
	stamp string
	// syslog marks a message that came through syslog or journald.
	syslog bool
	// cloud marks an entry of Cloud Logging, which exports them in any order.
	cloud bool
	// partial marks a piece of a long line, whose rest comes next on the same stream.
	partial bool
	stream  string
}

// unwrap takes off a line's prefix, and then its JSON envelope.
func unwrap(l scan.Line) logLine {
	u := logLine{Line: l, message: l.Text}
	u.cutContainerName()
	u.cutTimeAndHeader()
	u.openEnvelope()
	return u
}

var containerName = regexp.MustCompile(`^(?:\x1b\[[\d;]*m)*(?:([\w.-]+) +\|(?:\x1b\[0m)?(?: |$)(?:\x1b\[0m)?|\[(pod/\S+)\] )`)

// cutContainerName takes off what Compose or kubectl puts before every line.
func (l *logLine) cutContainerName() {
	_, rest, _ := strings.Cut(l.message, " ")
	if !strings.HasPrefix(strings.TrimLeft(rest, " "), "|") && !strings.HasPrefix(l.message, "[pod/") {
		return
	}
	if found := containerName.FindStringSubmatch(l.message); found != nil {
		l.source, l.message = found[1]+found[2], l.message[len(found[0]):]
	}
}

var (
	// syslogTime is that of RFC 3164, which journalctl shares.
	syslogTime = regexp.MustCompile(`^(?:<\d+>)?[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d(?:\.\d+)? `)
	// syslogTag follows the time: a host, BusyBox's level, the program, and its process. Heroku adds a database's name.
	syslogTag = regexp.MustCompile(`^(?:[\w.:-]*\w )?(?:\w+\.\w+ )?([\w./@-]+)(?:\[(?:[\w-]+\.)?(\w+)\])?:(?: \[[A-Z_]+\])?(?: |$)`)
	// rfc5424 takes a second space, which rsyslog keeps from the message that it was sent.
	rfc5424 = regexp.MustCompile(`^(?:\d+ )?<\d+>1 (\S+) \S+ (\S+) (?:[\w-]+\.)?(\S+) \S+ (?:-|(?:\[[^\]]*\])+)(?: \[[A-Z_]+\])?(?:  ?|$)`)
)

// cutTimeAndHeader takes off a time, and the header of syslog or of a container runtime after it.
// The plain lines of a large log meet no pattern.
func (l *logLine) cutTimeAndHeader() {
	word, rest, _ := strings.Cut(l.message, " ")
	switch {
	case len(word) >= len("2006-01-02T15:04:05Z") && word[4] == '-' && word[10] == 'T' && word[13] == ':' && !strings.Contains(word, "\t"):
		l.stamp, l.message = word, rest
		if !l.cutStream() {
			l.cutSyslogTag()
		}
	case strings.HasPrefix(word, "<") || strings.HasPrefix(rest, "<") || len(word) == len("Jan"):
		if found := rfc5424.FindStringSubmatch(l.message); found != nil {
			l.stamp, l.message = found[1], l.message[len(found[0]):]
			l.setProcess(found[2], strings.Trim(found[3], "-"))
		} else if stamp := syslogTime.FindString(l.message); stamp != "" {
			l.message = l.message[len(stamp):]
			l.cutSyslogTag()
		}
	}
}

// cutStream takes off the stream and the flag of a line that containerd or CRI-O wrote.
func (l *logLine) cutStream() bool {
	stream, rest, _ := strings.Cut(l.message, " ")
	flag, rest, _ := strings.Cut(rest, " ")
	if stream != "stdout" && stream != "stderr" || flag != "F" && flag != "P" {
		return false
	}
	l.stream, l.partial, l.message = stream, flag == "P", rest
	return true
}

func (l *logLine) cutSyslogTag() {
	found := syslogTag.FindStringSubmatch(l.message)
	// A label of PostgreSQL's, such as "LOG:", looks like a tag.
	if found == nil || isPostgresLabel(found[1]) {
		return
	}
	l.message = l.message[len(found[0]):]
	l.setProcess(found[1], found[2])
}

func (l *logLine) setProcess(program, pid string) {
	l.source, l.pid, l.syslog = l.source+program+"["+pid+"]", pid, true
}

// lineJoiner puts together the pieces in which a container runtime stores a long line.
type lineJoiner struct {
	pieces map[string]*strings.Builder
	held   int64
	limit  int64
}

// join reports whether the line is whole.
func (j *lineJoiner) join(l *logLine) (bool, error) {
	if !l.partial && len(j.pieces) == 0 {
		return true, nil
	}
	key := l.source + " " + l.stream
	if !l.partial && j.pieces[key] == nil {
		return true, nil
	}
	text := cmp.Or(j.pieces[key], &strings.Builder{})
	text.WriteString(l.message)
	j.held += int64(len(l.message))
	if j.held > j.limit {
		return false, scan.TooLarge("a single message", j.limit)
	}
	if l.partial {
		j.pieces[key] = text
		return false, nil
	}
	delete(j.pieces, key)
	j.held -= int64(text.Len())
	l.Text, l.message = text.String(), text.String()
	return true, nil
}
