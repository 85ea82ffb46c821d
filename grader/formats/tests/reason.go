package tests

import (
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

// These keep a reason and both ends of its trace within a finding's detail.
const (
	reasonLines, reasonBytes = 6, 500
	endLines, endBytes       = 10, 500
	traceLineBytes           = 200
)

const (
	linesLeftOut = "[lines left out]"
	// goMessage is all that gotestsum and go-junit-report say of a failure.
	goMessage = "Failed"
	noMessage = "The test failed without a message."
)

// A trace keeps the start and the end of a failure's text, since runners put the reason at either.
type trace struct {
	head, tail []byte
	gap        bool
}

func (t *trace) add(text []byte) {
	const window = scan.ExcerptWindowBytes
	room := min(len(text), window-len(t.head))
	t.head, text = append(t.head, text[:room]...), text[room:]
	if len(t.tail)+len(text) > 2*window {
		text = text[max(0, len(text)-window):]
		t.tail, t.gap = t.tail[len(t.tail)-min(len(t.tail), window-len(text)):], true
	}
	t.tail = append(t.tail, text...)
}

func (t *trace) lines() []string {
	if !t.gap {
		return maskedLines(string(t.head) + string(t.tail))
	}
	// A line that the gap cuts may hold half a secret, which masking would not know.
	head := string(t.head)
	if end := strings.LastIndexByte(head, '\n'); end > 0 {
		head = head[:end]
	}
	_, tail, _ := strings.Cut(string(t.tail), "\n")
	return slices.Concat(maskedLines(head), []string{linesLeftOut}, maskedLines(tail))
}

// maskedLines returns the lines that are not blank. It masks first, since a line that is cut or
// taken from its neighbours may no longer show that it holds a secret.
func maskedLines(text string) (lines []string) {
	for line := range strings.Lines(mask.Detail(scan.StripEscapes(text))) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// describe returns a failure's reason, then after a blank line the ends of its trace.
func describe(message, kind string, body *trace) string {
	said, lines := maskedLines(message[:min(len(message), scan.ExcerptWindowBytes)]), body.lines()
	isGo := message == goMessage || slices.ContainsFunc(lines, isGoFraming)
	lines = slices.DeleteFunc(lines, isGoFraming)
	var reason []string
	switch {
	case isGo && len(lines) == 0:
		return noMessage
	case isGo:
		reason = goReason(lines)
	case len(lines) == 0:
		reason, lines = reasonIn(said), said
	case isReason(said) && !strings.Contains(lines[0], strings.TrimSpace(said[0])):
		reason = said
	default:
		reason = reasonIn(lines)
	}
	if len(reason) == 0 {
		return scan.Excerpt(kind)
	}
	shown, count := brief(reason)
	if slices.Equal(lines[:min(len(lines), count)], reason[:count]) {
		lines = lines[count:]
	}
	return strings.TrimSpace(shown + "\n\n" + strings.Join(bothEnds(dedent(lines)), "\n"))
}

var (
	// emptyMessage matches what says only that a test failed, or, as Playwright does, where it is.
	emptyMessage = regexp.MustCompile(`^(?i:(?:test |collection )?(?:failed|failure|error)|build error|runtime error)\.?$|^\S+:\d+:\d+ |^self = <`)
	stackFrame   = regexp.MustCompile(`^\s+at \S|^goroutine \d|^stack backtrace:|^\s*(?:> )?\d+ \|(?: |$)|^ ❯ \S`)
	errorLine    = regexp.MustCompile(`^\s*[\w.$]*(?:Error|Exception)\b`)
	goTestName   = regexp.MustCompile(`^(?:Test|Fuzz|Benchmark)`)
	goFraming    = regexp.MustCompile(`^\s*(?:=== (?:RUN|PAUSE|CONT|NAME) |--- (?:FAIL|PASS|SKIP): )`)
	goEntry      = regexp.MustCompile(`^\s*[\w.-]+\.go:\d+:(?: |$)`)
	goComplaint  = regexp.MustCompile(`(?i)\b(?:want|got|expect|unexpected|error|fail|mismatch)`)
)

// isGoFraming spares most lines the pattern.
func isGoFraming(line string) bool {
	return (strings.Contains(line, "=== ") || strings.Contains(line, "--- ")) && goFraming.MatchString(line)
}

// isReason is false for the message of an old pytest, which is the whole trace.
func isReason(message []string) bool {
	return len(message) > 0 && !emptyMessage.MatchString(message[0]) && !slices.ContainsFunc(message, isPytestError)
}

func isPytestError(line string) bool {
	line = strings.TrimSpace(line)
	return line == "E" || strings.HasPrefix(line, "E ")
}

// reasonIn finds the reason in a trace: Python's is at the end, and others' before the first frame.
func reasonIn(lines []string) []string {
	if last := lastIndex(lines, isPytestError); last >= 0 {
		var marked []string
		for _, line := range lines[lastIndex(lines[:last], func(l string) bool { return !isPytestError(l) })+1 : last+1] {
			if line = strings.TrimSpace(line); line != "E" {
				marked = append(marked, line[1:])
			}
		}
		return marked
	}
	if frame := lastIndex(lines, func(l string) bool { return strings.HasPrefix(l, `  File "`) }); frame >= 0 {
		if at := slices.IndexFunc(lines[frame:], func(l string) bool { return l[0] != ' ' }); at >= 0 {
			return lines[frame+at:]
		}
	}
	if len(lines) > 1 && strings.Contains(lines[0], " › ") && errorLine.MatchString(lines[1]) { // under Playwright's heading
		lines = lines[1:]
	}
	return until(lines, stackFrame.MatchString)
}

// goReason picks a panic, or else the last entry that reads as a complaint, or else the last one:
// Go writes a log line and a failure alike.
func goReason(lines []string) []string {
	if at := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "panic: ") || strings.HasPrefix(l, "fatal error: ") }); at >= 0 {
		return lines[at : at+1]
	}
	var last []string
	for i, line := range slices.Backward(lines) {
		if !goEntry.MatchString(line) {
			continue
		}
		entry := until(lines[i:], goEntry.MatchString)
		if slices.ContainsFunc(entry, goComplaint.MatchString) {
			return testifyReason(entry)
		}
		if last == nil {
			last = entry
		}
	}
	if last == nil {
		return reasonIn(lines)
	}
	return last
}

// testifyReason keeps the Error and Messages of an entry that is testify's table, and all of any other.
func testifyReason(entry []string) (reason []string) {
	label := ""
	for _, line := range entry[1:] {
		_, row, _ := strings.Cut(line, "\t")
		name, value, _ := strings.Cut(row, "\t")
		if name = strings.TrimSpace(name); name != "" {
			label = name
		}
		if value != "" && (label == "Error:" || label == "Messages:") {
			reason = append(reason, value)
		}
	}
	if reason == nil {
		return entry
	}
	reason[0] = strings.TrimSpace(entry[0]) + " " + reason[0]
	return reason
}

// until returns the first line, and those after it up to one that ends them.
func until(lines []string, ends func(string) bool) []string {
	for i := 1; i < len(lines); i++ {
		if ends(lines[i]) {
			return lines[:i]
		}
	}
	return lines
}

func lastIndex(lines []string, is func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if is(line) {
			return i
		}
	}
	return -1
}

// brief joins the start of a reason, marks a cut, and returns how many lines it shows.
func brief(reason []string) (text string, count int) {
	count = max(1, fitting(reason, reasonLines, reasonBytes))
	text = strings.TrimSpace(strings.Join(dedent(reason[:count]), "\n"))
	if count < len(reason) {
		text += " …"
	}
	return wording.Clip(text, reasonBytes), count
}

// bothEnds keeps the first and the last lines, and marks what it leaves out.
func bothEnds(lines []string) []string {
	for i := range lines {
		lines[i] = wording.Clip(lines[i], traceLineBytes)
	}
	first := fitting(lines, endLines, endBytes)
	rest := slices.Clone(lines[first:])
	slices.Reverse(rest)
	if last := fitting(rest, endLines, endBytes); last < len(rest) {
		return slices.Concat(lines[:first], []string{linesLeftOut}, lines[len(lines)-last:])
	}
	return lines
}

// fitting counts the first lines that are within both limits.
func fitting(lines []string, most, bytes int) int {
	for i, line := range lines {
		bytes -= len(line) + 1
		if i == most || bytes < 0 {
			return i
		}
	}
	return len(lines)
}

// dedent returns a copy of the lines without the indentation that they share.
func dedent(lines []string) []string {
	shared := scan.ExcerptWindowBytes
	for _, line := range lines {
		shared = min(shared, len(line)-len(strings.TrimLeft(line, " \t")))
	}
	plain := make([]string, len(lines))
	for i, line := range lines {
		plain[i] = line[shared:]
	}
	return plain
}
