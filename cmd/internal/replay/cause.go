package replay

import (
	"slices"

	"shipgrade/grader/evidence"
)

// CauseOf returns the trace id of the inbound call that caused a statement, given those of the calls
// under way: the one that the statement names in a comment, or the only one. It is "" if that is in doubt.
func CauseOf(sql string, underWay []string) string {
	if len(underWay) == 1 {
		return underWay[0]
	}
	if named := evidence.TraceIDInSQL(sql); len(underWay) == 0 || slices.Contains(underWay, named) {
		return named
	}
	return ""
}
