package evidence

import (
	"regexp"
	"strings"
)

// StatementLog says that a file is a database's log, even if no Statement follows.
type StatementLog struct{}

// Statement is one SQL statement that the service sent. It is raw evidence and may hold secrets.
type Statement struct {
	SQL string
	// Error is what the database answered if the statement failed: its message, else its SQLSTATE.
	// The message comes first because every log has one, and two runs may be logged in different formats.
	Error   string
	TraceID string // as Exchange.TraceID gives it
	// Mock is how a database mock dealt with it; empty if it went to a real database.
	Mock MockOutcome
}

var traceComment = regexp.MustCompile(`^\s*[=:]\s*['"]?[0-9a-f]{2}-([0-9a-fA-F]{32})-`)

// TraceIDInSQL returns the trace id of a statement's traceparent comment, or "".
func TraceIDInSQL(sql string) string {
	_, rest, _ := strings.Cut(sql, "traceparent")
	if found := traceComment.FindStringSubmatch(rest); found != nil {
		return strings.Clone(traceID(found[1]))
	}
	return ""
}
