package evidence

import (
	"regexp"
	"strings"
	"time"
)

// FollowUp is how long after an inbound call's end a statement is still taken for its work.
const FollowUp = 100 * time.Millisecond

// StatementLog says that a file has all the statements of a database, even if no Statement follows.
type StatementLog struct {
	// Dependency names the port that a replayer gave the database. It is empty for the database's own log.
	Dependency string
}

// Statement is one SQL statement that the service sent. It is raw evidence and may hold secrets.
type Statement struct {
	SQL string
	// Error is what the database answered if the statement failed: its message, else its SQLSTATE.
	// The message comes first because every log has one, and two runs may be logged in different formats.
	// It is empty for the error with which a mock answers a miss, and for one that a chaos rule injected.
	Error string
	// TraceID is that of the inbound call that caused it, as Exchange.TraceID gives it. It is empty
	// if that is in doubt, and collectors then choose among the calls that were in flight at Start.
	TraceID string
	// Mock is how a database mock dealt with it; empty if it went to a real database.
	Mock MockOutcome

	// The rest is known only of a statement that passed a recorder's or a replayer's port.

	// Dependency is the name of that port, such as "db".
	Dependency string
	// Start is when it arrived, by the clock that timed the inbound calls.
	Start time.Time
	// Replay is the pass during which it arrived, with no Of; zero in a recording.
	Replay Replay
	// Nearest says why the mock missed it. Its Call is the shape of the nearest recorded statement.
	Nearest *Nearest
	// Fault is what a chaos rule did to it; nil if nothing.
	Fault *Fault
}

// ExplainMiss returns what to say about a statement that the mock missed.
func (s *Statement) ExplainMiss() string {
	const missed = "The database mock had no answer for it"
	var differences string
	if s.Nearest != nil && len(s.Nearest.Differences) > 0 {
		differences = " (" + strings.Join(s.Nearest.Differences, "; ") + ")"
	}
	if s.Nearest == nil || s.Nearest.Call == "" {
		return missed + differences + "."
	}
	return missed + ". The nearest recorded statement is " + s.Nearest.Call + differences + "."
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
