package logs

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"shipgrade/grader/evidence"
)

var commonMethods = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}

// looseRequest finds a request in a line of any layout: a method, and a path. Its status is the
// first number after both that could be one, or else the last before; 0 if there is none.
func looseRequest(text string) (access evidence.Access, found bool) {
	var method, target string
	status := 0
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(" \t\"',;|{}[]", c) }) {
		if _, value, paired := strings.Cut(word, "="); paired && !strings.ContainsAny(word[:len(word)-len(value)], "/?") {
			word = value
		}
		word = strings.TrimPrefix(word, ":")
		number, isNumber := parseStatus(word)
		switch {
		case method == "" && slices.Contains(commonMethods, word):
			method = word
			if _, after, _ := strings.Cut(text, word); strings.Contains(after, " /") {
				target = "" // a path before the method is more likely that of a source file
			}
		case target == "" && (strings.HasPrefix(word, "/") || method != "" && strings.HasPrefix(word, "http") && strings.Contains(word, "://")):
			target = word
		case isNumber && number >= 100 && number < 600:
			status = number
			if method != "" && target != "" {
				return newAccess(time.Time{}, method, target, status), true
			}
		}
	}
	return newAccess(time.Time{}, method, target, status), method != "" && target != ""
}

var (
	// leadingTime may follow a tag. It captures the day, the time of the clock and the zone.
	leadingTime = regexp.MustCompile(`^(?:\[\w+\] )?(\d{4}[-/]\d\d[-/]\d\d)(?:[T ]| - )(\d\d:\d\d:\d\d)(?:[.,]\d+)?(Z| ?[+-]\d\d:?\d\d)?[ \t]`)
	// markedStatus is a status that its place tells from other numbers: after a request line, or in the first column.
	markedStatus = regexp.MustCompile(`^\| *([1-5]\d\d) *\|| HTTP/[\d.]+" ([1-5]\d\d)(?: |$)`)
)

// timeFirst reads a line that starts with a time and marks its status, as an application server's logger writes it.
func (p *accessParser) timeFirst(text string) (evidence.Access, bool) {
	if !strings.Contains(text, " HTTP/") && !strings.Contains(text, " |") {
		return evidence.Access{}, false
	}
	stamp := leadingTime.FindStringSubmatch(text)
	if stamp == nil || cutPostgresLine(text).label != "" {
		return evidence.Access{}, false
	}
	rest := text[len(stamp[0]):]
	status := markedStatus.FindStringSubmatch(rest)
	access, named := looseRequest(rest)
	if status == nil || !named {
		return evidence.Access{}, false
	}
	access.Status, _ = parseStatus(status[1] + status[2])
	access.Time, _ = p.time(strings.ReplaceAll(stamp[1], "/", "-") + "T" + stamp[2] + strings.TrimSpace(stamp[3]))
	return access, !access.Time.IsZero()
}
