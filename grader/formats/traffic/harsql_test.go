package traffic_test

import (
	"strings"
	"testing"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/testkit"
)

const harSQL = `{"startedDateTime": "2026-03-01T12:00:00Z", "time": 1, "_direction": "outbound", "_dependency": "db",
	"request": {"method": "QUERY", "url": "postgres://db/", "postData": {"text": "SELECT 1 / n FROM t"}},
	"_postgres": {"cause": "abc", "parameters": [null], "results": [{"columns": [{"name": "n"}], "rows": [["1"]]}], "error": {"message": "division by zero"}}}`

func TestAnEntryOfPostgreSQLIsAStatementUnlessItIsChatter(t *testing.T) {
	got := formattest.MustRead(t, harOf(harSQL, strings.Replace(harSQL, `"cause"`, `"chatter": true, "cause"`, 1)))
	testkit.Same(t, "exchanges", len(got.Exchanges), 0)
	testkit.Same(t, "statements", got.Statements, []evidence.Statement{{
		SQL: "SELECT 1 / n FROM t", Error: "division by zero", TraceID: "abc", Dependency: "db", Start: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC),
	}})
}

func TestAnEntryOfPostgreSQLThatAMockCouldNotServeIsRefused(t *testing.T) {
	for words, change := range map[string][2]string{
		"must have a _dependency": {`"db",`, `"",`}, "a value for each column": {`["1"]`, `["1", "2"]`}, "_postgres.step": {`"cause"`, `"step"`},
	} {
		formattest.Refused(t, harOf(strings.Replace(harSQL, change[0], change[1], 1)), words)
	}
}
