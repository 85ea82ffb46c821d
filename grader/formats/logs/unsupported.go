package logs

import (
	"bytes"
	"regexp"
	"strings"

	"shipgrade/grader/formats/internal/scan"
)

var (
	logName = regexp.MustCompile(`access|\.log\b`)
	// errorLogLine is a line of nginx's or Apache's error log, whose requests are in the access log too.
	errorLogLine    = regexp.MustCompile(`^(?:[\d/]{10} [\d:]{8}|\[[^\]]+\]) \[(?:\w+:)?(?:debug|info|notice|warn|error|crit|alert|emerg)\]`)
	loggedStatement = regexp.MustCompile(`(?:\p{Lu}{3} ?:  [^:\n]{1,40}|["',]statement|\bexecute <unnamed>): +(?i:select|insert|update|delete|begin|with)\b`)
)

// IsLogName reports whether a file's name, in lower case, is that of a log.
func IsLogName(name string) bool { return logName.MatchString(name) }

// MayHoldStatements reports whether a text of no known kind looks like a database's log.
func MayHoldStatements(head *scan.Head) bool {
	return head.XMLRoot == "" && loggedStatement.Match(head.Text)
}

// MayHoldRequests is true of any data that is not text, and of any log but an error log.
func MayHoldRequests(head *scan.Head, name string) bool {
	if bytes.IndexByte(head.Text, 0) >= 0 {
		return true
	}
	if errorLogLine.Match(head.Text) && !strings.Contains(name, "access") {
		return false
	}
	for text := range strings.Lines(string(head.Text)) {
		if _, found := looseRequest(strings.TrimSpace(text)); found {
			return true
		}
	}
	return logName.MatchString(name) && !strings.Contains(name, "error")
}
