package sqlshape

import (
	"cmp"
	"regexp"
	"strings"
)

// Failure is the kind of an error. Two errors of one kind give equal Failures.
type Failure struct {
	// Text holds no data, and may be stored.
	Text string
	// rest tells apart the errors whose text cannot be shown.
	rest string
}

const unknownFailure = "an error whose text may hold data; see the database log"

// A function can raise any text, so only the server's own wording is shown, with the names of
// schema objects and never a value. A match of five characters is a SQLSTATE.
var knownFailure = regexp.MustCompile(strings.ReplaceAll(`^(?:`+strings.Join([]string{
	`(?:\d[0-9A-Z]|F0|HV|P0|XX)[0-9A-Z]{3}$`,
	`(?:duplicate key value violates unique|conflicting key value violates exclusion) constraint NAME`,
	`(?:insert or update|update or delete) on table NAME violates foreign key constraint NAME`,
	`new row for relation NAME violates check constraint NAME`,
	`new row violates row-level security policy`,
	`null value in column NAME(?: of relation NAME)? violates not-null constraint`,
	`(?:relation|column|schema|type|index|table|constraint) (?:NAME|\w+\.\w+)(?: of relation NAME)? (?:does not exist|already exists)`,
	`column reference NAME is ambiguous`,
	`function [\w.]+\([\w ,\[\]]*\) does not exist`,
	`permission denied for \w+ \w+`,
	`invalid input syntax for type [a-z ]+`,
	`invalid input value for enum [\w.]+`,
	`value too long for type [a-z ]+\(\d+\)`,
	`(?:smallint|integer|bigint|date/time field value) out of range`,
	`canceling statement due to (?:statement timeout|lock timeout|user request|conflict with recovery)`,
	`could not serialize access due to (?:concurrent update|concurrent delete|read/write dependencies)`,
	`cannot execute [A-Z ]+ in a read-only transaction`,
	`division by zero|numeric field overflow|deadlock detected|syntax error|operator does not exist`,
	`current transaction is aborted|could not obtain lock|out of memory|terminating connection|invalid byte sequence`,
	`the server crashed(?: with signal \d+)?`,
	`malformed array literal|more than one row returned by a subquery|there is no unique or exclusion constraint`,
}, "|")+`)`, "NAME", `"[\w.$]+"`))

// varying is what differs between two errors of one kind: quoted text, and words with a digit.
var varying = regexp.MustCompile(`(?s)".*"|'.*'|\S*\d\S*`)

// FailureOf returns the kind of a database's error message or SQLSTATE.
func FailureOf(message string) Failure {
	const comparedBytes = 1000
	if known := knownFailure.FindString(message[:min(len(message), comparedBytes)]); known != "" {
		return Failure{Text: strings.Clone(known)}
	}
	rest := varying.ReplaceAllString(message, placeholder)
	return Failure{unknownFailure, strings.Clone(rest[:min(len(rest), comparedBytes)])}
}

// Compare orders failures by their text.
func (f Failure) Compare(other Failure) int {
	return cmp.Or(strings.Compare(f.Text, other.Text), strings.Compare(f.rest, other.rest))
}
