package logs

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// IsAccessLog recognizes an access log in any known layout.
func IsAccessLog(head *scan.Head) bool {
	var parser accessParser
	for l := range logLines(head) {
		if _, ok := parser.parse(l); ok || strings.HasPrefix(l.message, w3cFieldsDirective) && strings.Contains(l.message, "cs-uri") {
			return true
		}
	}
	return false
}

// accessReader sends the lines of an access log.
type accessReader struct {
	sink         *evidence.Sink
	parser       accessParser
	entries      int64
	fewestQuotes int
	// loose counts the lines in no layout that name a request, and foreign the other lines in none.
	loose, foreign lineCount
	// latest is the time of the last entry, which loose requests take. Those before any wait in early.
	latest time.Time
	early  []evidence.Access
}

type lineCount struct{ count, first int64 }

func (c *lineCount) add(l *logLine) {
	c.count++
	if c.count == 1 {
		c.first = l.Number
	}
}

// notice takes a format that is given the count and the first line's number.
func (c lineCount) notice(sink *evidence.Sink, format string) error {
	if c.count == 0 {
		return nil
	}
	return sink.Notices.Send(fmt.Sprintf(format, wording.Plural(c.count, "line"), c.first))
}

// ReadAccessLog sends an access for each line that is not blank or a directive.
func ReadAccessLog(f *scan.Source, sink *evidence.Sink) error {
	r := &accessReader{sink: sink}
	if err := eachLogLine(f, r.line); err != nil {
		return err
	}
	if r.entries == 0 && r.foreign.count+r.loose.count > 0 {
		return errors.New("no line has the fields that #Fields names")
	}
	return cmp.Or(
		r.loose.notice(sink, "Counted the request that is named in %s in no known layout of an access log, the first on line %d."),
		r.foreign.notice(sink, "Left out %s in no known layout of an access log, the first on line %d."))
}

func (r *accessReader) line(l *logLine) error {
	if strings.TrimSpace(l.message) == "" {
		return nil
	}
	if isDirective, err := r.parser.w3c.directive(l.message); isDirective {
		return err
	}
	access, ok := r.parser.parse(l)
	// An application's log, with a request here and there, may end in any way.
	if l.Unterminated && r.foreign.count < max(r.entries, 1) && isCutAccess(l.Text, ok, r.fewestQuotes) {
		return errLineCutShort
	}
	if !ok {
		return r.unparsedLine(l)
	}
	quotes := strings.Count(l.Text, `"`)
	r.entries++
	if r.entries == 1 || quotes < r.fewestQuotes {
		r.fewestQuotes = quotes
	}
	access.Text, r.latest = l.Text, cmp.Or(access.Time, r.latest)
	err := r.sink.Accesses.Send(access)
	for ; err == nil && len(r.early) > 0; r.early = r.early[1:] {
		r.early[0].Time = r.latest
		err = r.sink.Accesses.Send(r.early[0])
	}
	return err
}

// unparsedLine takes a line in no layout. A request in it counts, since leaving it out could raise Coverage.
func (r *accessReader) unparsedLine(l *logLine) error {
	access, named := looseRequest(l.message)
	if !named || access.Status == 0 {
		r.foreign.add(l)
		return r.sink.Accesses.Send(evidence.Access{Text: l.Text})
	}
	r.loose.add(l)
	access.Time, access.Text = r.latest, l.Text
	if r.entries == 0 && len(r.early) < maxEarlyRequests {
		r.early = append(r.early, access)
		return nil
	}
	return r.sink.Accesses.Send(access)
}

// maxEarlyRequests is more than fit before the entry by which a log is recognized.
const maxEarlyRequests = scan.HeadBytes / len("GET / 200")

// isCutAccess judges a last line that has no ending, given the fewest quotes of an entry before it.
func isCutAccess(text string, isEntry bool, fewestQuotes int) bool {
	if strings.HasSuffix(text, "}") && (isEntry || jsontext.Value(text).IsValid()) {
		return false
	}
	return !isEntry || inQuotes(text) || strings.HasSuffix(text, " ") || strings.Count(text, `"`) < fewestQuotes
}

func inQuotes(text string) bool {
	return strings.Count(strings.NewReplacer(`\\`, "", `\"`, "").Replace(text), `"`)%2 == 1
}

// accessParser reads a line in any of the layouts, so that one file may mix them.
type accessParser struct {
	// stamp is the last time that was parsed, and at its meaning. Most lines repeat it, and parsing
	// each takes a large log over half as long again.
	stamp string
	at    time.Time
	json  jsonLine
	w3c   w3cLayout
}

// parse reports whether the line is an entry of an access log, which need not be of a request.
// The line comes before its message, since an entry can look like a wrapper.
func (p *accessParser) parse(l *logLine) (evidence.Access, bool) {
	if access, ok := p.parseW3C(l.message); ok {
		return access, true
	}
	access, ok := p.parseBare(l.Text)
	if !ok && l.message != l.Text {
		access, ok = p.parseBare(strings.TrimSpace(l.message))
	}
	paired := false
	if !ok {
		access, paired = p.parseLogfmt(l.message)
	}
	if access.Time.IsZero() {
		access.Time = p.jsonTime(l.stamp)
	}
	// An application's own lines have such pairs too, and often no time that is known here.
	return access, ok || paired && !access.Time.IsZero()
}

func (p *accessParser) parseBare(text string) (evidence.Access, bool) {
	if strings.HasPrefix(text, "{") {
		return p.parseJSON(text)
	}
	if access, ok := p.bracketed(text); ok {
		return access, true
	}
	if access, ok := p.loadBalancer(text); ok {
		return access, true
	}
	if access, ok := p.parseLTSV(text); ok {
		return access, true
	}
	if access, ok := p.timeFirst(text); ok {
		return access, true
	}
	if start := strings.Index(text, ` {"`); start >= 0 {
		return p.parseJSON(text[start+1:])
	}
	return evidence.Access{}, false
}

// bracketed reads `… [time] … "request" status …`, which the common and combined layouts share with Envoy's,
// and HAProxy's layout, which has the status first.
func (p *accessParser) bracketed(text string) (evidence.Access, bool) {
	const longestStamp = 40
	for {
		start := strings.IndexByte(text, '[')
		if start < 0 {
			return evidence.Access{}, false
		}
		text = text[start+1:]
		end := strings.IndexByte(text[:min(len(text), longestStamp)], ']')
		if end < 0 {
			continue
		}
		if at, ok := p.time(text[:end]); ok {
			if access, ok := haproxyAccess(at, text[end+1:]); ok {
				return access, true
			}
			request, rest, quoted := cutRequest(text[end:])
			field, _, _ := strings.Cut(strings.TrimLeft(rest, " \t"), " ")
			status, ok := parseStatus(field)
			return requestAccess(at, request, status), quoted && ok
		}
	}
}

// loadBalancer reads the layout of an AWS load balancer. It counts fields back from the request,
// since a classic one leaves out the first.
func (p *accessParser) loadBalancer(text string) (evidence.Access, bool) {
	const timeField, statusField, longestStart = 11, 4, 4096
	request, _, quoted := cutRequest(text)
	if !quoted {
		return evidence.Access{}, false
	}
	fields := strings.Fields(text[:min(strings.Index(text, ` "`), longestStart)])
	if len(fields) < timeField {
		return evidence.Access{}, false
	}
	at, dated := p.time(fields[len(fields)-timeField])
	status, ok := parseStatus(fields[len(fields)-statusField])
	return requestAccess(at, request, status), dated && ok
}

// cutRequest returns the first quoted field and what follows it. Envoy does not escape a quote
// in a path, so only one that ends a word ends the field.
func cutRequest(text string) (request, rest string, ok bool) {
	_, text, ok = strings.Cut(text, ` "`)
	for end := 0; ok; end++ {
		next := strings.IndexByte(text[end:], '"')
		if next < 0 {
			break
		}
		end += next
		escaped := (end-len(strings.TrimRight(text[:end], `\`)))%2 == 1
		rest = text[end+1:]
		if !escaped && (rest == "" || rest[0] == ' ' && !strings.HasPrefix(rest, " HTTP/")) {
			return text[:end], rest, true
		}
	}
	return "", "", false
}

func parseStatus(field string) (status int, ok bool) {
	if field == "-" {
		return 0, true
	}
	for _, c := range []byte(field) {
		if c < '0' || c > '9' {
			return 0, false
		}
		status = status*10 + int(c-'0')
	}
	return status, len(field) == 3 || field == "0"
}

var accessTimeLayouts = [...]string{
	"02/Jan/2006:15:04:05 -0700", time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -0700",
	// Without a zone, a time is taken as UTC.
	"2006-01-02T15:04:05", time.DateTime, "2006/01/02 15:04:05", "02/Jan/2006 15:04:05", "02/Jan/2006:15:04:05",
}

func (p *accessParser) time(stamp string) (time.Time, bool) {
	if len(stamp) < len(time.DateTime) {
		return time.Time{}, false
	}
	if stamp == p.stamp {
		return p.at, true
	}
	for _, layout := range accessTimeLayouts {
		if (layout[2] == '/') != (stamp[2] == '/') {
			continue
		}
		if at, err := time.Parse(layout, stamp); err == nil && isPlausibleTime(at) {
			p.stamp, p.at = stamp, at
			return at, true
		}
	}
	return time.Time{}, false
}

func isPlausibleTime(at time.Time) bool { return at.Year() >= 1970 && at.Year() < 9999 }

// requestAccess reads a request line. One from HTTP/0.9 has no protocol.
func requestAccess(at time.Time, request string, status int) evidence.Access {
	method, target, _ := strings.Cut(request, " ")
	if last := strings.LastIndexByte(target, ' '); last >= 0 && strings.HasPrefix(target[last:], " HTTP/") {
		target = target[:last]
	} else if last >= 0 || !strings.HasPrefix(target, "/") {
		return evidence.Access{Time: at}
	}
	return newAccess(at, method, target, status)
}

func newAccess(at time.Time, method, target string, status int) evidence.Access {
	if !isMethod(method) || target == "" || target == "-" {
		return evidence.Access{Time: at}
	}
	return evidence.Access{Time: at, Method: method, Path: targetPath(target), Status: status}
}

func isMethod(word string) bool {
	for i, c := range []byte(word) {
		if (c < 'A' || c > 'Z') && (i == 0 || c != '-' && c != '_') {
			return false
		}
	}
	return word != "" && len(word) <= 20
}

func targetPath(target string) string {
	plain := true
	for i, c := range []byte(target) {
		if c == '?' || c == '#' {
			target = target[:i]
			break
		}
		plain = plain && !needsEscape(c)
	}
	if !strings.HasPrefix(target, "/") {
		_, address, absolute := strings.Cut(target, "://")
		if !absolute {
			return "*"
		}
		_, path, _ := strings.Cut(address, "/")
		target = "/" + path
	}
	if plain {
		return target
	}
	return escapePath(target)
}

func needsEscape(c byte) bool { return c <= ' ' || c >= utf8.RuneSelf-1 || c == '\\' || c == '"' }

// escapePath writes as %HH what a server logged raw, or behind a backslash.
func escapePath(logged string) string {
	var path strings.Builder
	for i := 0; i < len(logged); i++ {
		switch rest := logged[i:]; {
		case strings.HasPrefix(rest, `\x`):
			path.WriteByte('%')
			i++
		case strings.HasPrefix(rest, `\"`), strings.HasPrefix(rest, `\\`):
			fmt.Fprintf(&path, "%%%02X", rest[1])
			i++
		case needsEscape(rest[0]):
			fmt.Fprintf(&path, "%%%02X", rest[0])
		default:
			path.WriteByte(rest[0])
		}
	}
	return path.String()
}
