package logs_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"shipgrade/grader/formats/internal/formattest"
)

// failedRun is a log of two backends, a line at a time.
var failedRun = []string{
	"UTC [7] LOG:  statement: SELECT a", "\tFROM t", "UTC [8] LOG:  statement: BEGIN",
	"UTC [7] ERROR:  division by zero", "UTC [7] STATEMENT:  SELECT a", "\tFROM t",
}

// wrapped puts each line of failedRun in a wrapper, as TEXT, as QUOTED or with its line break as ENDED.
func wrapped(wrapper string) (lines []string) {
	for i, text := range failedRun {
		lines = append(lines, strings.NewReplacer("TEXT", text, "QUOTED", strconv.Quote(text), "ENDED", strconv.Quote(text+"\n"),
			"TIME", fmt.Sprintf("2026-03-02T10:00:0%d.5Z", i)).Replace(wrapper))
	}
	return lines
}

func linesOf(lines ...string) string { return strings.Join(lines, "\n") + "\n" }

var logWrappers = []string{
	"TIME stderr F TEXT", "[pod/db-0/postgres] TIME TEXT", "db-1  | TIME TEXT", "\x1b[36mdb-1  |\x1b[0m TEXT",
	"Mar  2 10:00:00 host 1f2e[99]: TEXT", "TIME host postgres[99]: TEXT", "<134>1 TIME host postgres 99 - - TEXT",
	`{"log":ENDED,"stream":"stderr","time":"TIME"}`, `{"textPayload":QUOTED,"timestamp":"TIME"}`,
	`{"MESSAGE":QUOTED,"_PID":"99","SYSLOG_IDENTIFIER":"db"}`, `{"timestamp":1772445600000,"message":QUOTED}`,
	`{"time":"TIME","properties":{"message":QUOTED}}`, `{"line":QUOTED,"timestamp":"TIME"}`,
}

func TestEveryWrapperGivesTheSameStatements(t *testing.T) {
	cloud := wrapped("{\n \"textPayload\": QUOTED,\n \"timestamp\": \"TIME\"\n}")
	logs := []string{
		linesOf(cloud...),
		`{"events": [` + strings.Join(wrapped(`{"timestamp":1,"message":QUOTED}`), ",") + `], "nextToken": "t"}`,
		`{"timestamp":1,"message":` + strconv.Quote(linesOf(failedRun...)) + "}",
	}
	slices.Reverse(cloud)
	logs = append(logs, "[\n"+strings.Join(cloud, ",\n")+"\n]")
	for _, wrapper := range logWrappers {
		logs = append(logs, linesOf(wrapped(wrapper)...))
	}
	for _, log := range logs {
		wantStatements(t, log, "BEGIN", "SELECT a\nFROM t ! division by zero")
	}
}

func TestALineContinuesBehindAWrapperOfNoKnownKind(t *testing.T) {
	for _, wrapper := range []string{
		"[service:db] TIME TEXT", "db.1.x7@node    | TEXT", "TIME group/db/x7 TEXT", "db-0 postgres TEXT", "[TIME] TEXT",
		"TIME app[x7] ams [info]TEXT", "job\tstep\tTIME TEXT", `{"@timestamp":"TIME","message":QUOTED}`,
	} {
		wantStatements(t, linesOf(wrapped(wrapper)...), "BEGIN", "SELECT a\nFROM t ! division by zero")
	}
	wantStatements(t, linesOf("db-0 pg [1] LOG:  statement: A", "web-0 app failed", "web-0 app \tat main", "db-0 pg \tB"), "A\nB")
	wantStatements(t, linesOf("10:00:00 [1] LOG:  statement: A", "10:00:01\tINFO\tserved", "\tat main"), "A")
}

func TestSyslogPiecesAreJoinedForEachBackend(t *testing.T) {
	for _, header := range []string{"Mar  2 10:00:00 h postgres[PID]: ", "2026-03-02T10:00:00+00:00 app[postgres.PID]: [TEAL] ", "<134>1 2026-03-02T10:00:00Z h postgres PID - -  "} {
		one, two := strings.ReplaceAll(header, "PID", "1"), strings.ReplaceAll(header, "PID", "2")
		wantStatements(t, linesOf(
			one+"[5-1] LOG:  statement: SELECT a,", two+"[5-1] LOG:  statement: SELECT lo", "Mar  2 10:00:00 h cron[3]: woke",
			one+"[5-2]  b", two+"[5-2] ng", one+"[5-3] #011FROM t", two+"[6] ERROR:  e#012STATEMENT:  SELECT long",
		), "SELECT a, b\nFROM t", "SELECT long ! e")
	}
	const nameless = "Mar  2 10:00:00 h postgresql: "
	wantStatements(t, linesOf(nameless+"[5-1] LOG:  statement: A", nameless+"[9-1] LOG:  statement: B", nameless+"[5-2] \tC"), "A\nC", "B")
	wantStatements(t, linesOf("db | LOG:  statement: A", "web | \tat main", "db | \tB"), "A\nB")
	wantStatements(t, `{"MESSAGE":"LOG:  statement: A"}`+"\n"+`{"MESSAGE":[9,66]}`+"\n", "A\nB")
}

func TestAnotherContainersRequestsDoNotHideAPostgresLog(t *testing.T) {
	wantStatements(t, linesOf("web | "+combinedLine, "db | LOG:  statement: A"), "A")
	wantAccesses(t, linesOf("web | "+combinedLine, "web | LOG:  statement: A"), "2026-03-02 GET /carts/7 200", "0001-01-01   0")
}

func TestALineThatARuntimeStoredInPiecesIsOne(t *testing.T) {
	const stamp = "2026-03-02T10:00:00Z "
	wantStatements(t, linesOf(stamp+"stderr P LOG:  statement: SE", stamp+"stdout F ready", stamp+"stderr F LECT"), "SELECT")
	start := "LOG:  statement: "
	long := strings.Repeat("A", 16<<10-len(start))
	first := `{"log":"` + start + long + `","stream":"stderr"}`
	wantStatements(t, linesOf(first, `{"log":"B\n","stream":"stderr"}`), long+"B")
	formattest.Refused(t, linesOf(first), "the log ends in the middle of a line")
}

const operatorLog = `{"level":"info","msg":"starting"}
{"logger":"postgres","record":{"process_id":"7","error_severity":"LOG","message":"statement: A"}}
{"logger":"postgres","record":{"process_id":"7","error_severity":"ERROR","message":"e","query":"A"}}
`

func TestRecordsInJSONAreReadWithinAnotherLog(t *testing.T) {
	wantStatements(t, operatorLog, "A ! e")
	wantStatements(t, strings.ReplaceAll("\n"+operatorLog, "\n{", "\n2026-03-02T10:00:00Z {"), "A ! e")
	wantStatements(t, "initdb is done\n"+jsonLog, "SELECT \"a\",\nb ! e")
	formattest.Refused(t, operatorLog[:len(operatorLog)-9], "line 3: the file ends in the middle")
	formattest.Refused(t, operatorLog[:len(operatorLog)-9]+"\n", "line 3: the JSON is broken")
}

func TestACrashFailsTheStatementThatWasRunningOnce(t *testing.T) {
	const (
		running = "[7] LOG:  statement: SELECT a\n[8] LOG:  statement: B\n"
		killed  = "[1] LOG:  server process (PID 7) was terminated by signal 9: Killed\n"
		detail  = "[1] DETAIL:  Failed process was running: SELECT\n"
		crash   = " ! the server crashed with signal 9"
	)
	wantStatements(t, running+killed+detail, "B", "SELECT a"+crash)
	wantStatements(t, strings.NewReplacer("[7] ", "", "[8] ", "", "[1] ", "").Replace(running+killed+detail), "B", "SELECT a"+crash)
	wantStatements(t, "[7] LOG:  duration: 1 ms  statement: B\n"+killed+detail, "B", "SELECT"+crash)
	wantStatements(t, running+"[1] LOG:  checkpointer process (PID 3) exited with exit code 2\n", "(no statement) ! the server crashed", "B", "SELECT a")
	wantStatements(t, running+"[7] PANIC:  disk\n"+killed+detail, "B", "SELECT a ! disk")
	wantStatements(t, running+"[3] PANIC:  disk\n", "(no statement) ! disk", "B", "SELECT a")
	wantStatements(t, running+"[1] LOG:  background worker \"launcher\" (PID 7) exited with exit code 1\n", "B", "SELECT a")
	wantStatements(t, "[7] LOG:  statement: -- (PID 7) exited with exit code 2\n", "-- (PID 7) exited with exit code 2")
	wantStatements(t, `{"session_id":"69a55e00.1f","error_severity":"LOG","message":"statement: A"}
{"error_severity":"LOG","message":"client backend (PID 31) was terminated by signal 9: Killed"}`, "A"+crash)
}

func TestAParallelQueryFailsOnce(t *testing.T) {
	const (
		began   = "[7] LOG:  statement: A\n"
		worker  = "[8] ERROR:  e\n[8] STATEMENT:  A\n"
		own     = "[7] ERROR:  e\n[7] STATEMENT:  A\n"
		relayed = "[7] ERROR:  e\n[7] CONTEXT:  parallel worker\n[7] STATEMENT:  A\n"
		exit    = "[1] LOG:  background worker \"parallel worker\" (PID 8) exited with exit code 1\n"
		stopped = "[9] FATAL:  terminating background worker \"parallel worker\" due to administrator command\n[9] STATEMENT:  A\n"
	)
	for _, log := range []string{
		began + worker + relayed + exit + stopped, began + worker + relayed, began + own + worker + exit, worker + exit + relayed,
		strings.NewReplacer("[7] ", "", "[8] ", "").Replace(began + worker + worker + relayed),
		`{"pid":8,"error_severity":"ERROR","message":"e","statement":"A","backend_type":"parallel worker"}
{"pid":7,"error_severity":"ERROR","message":"e","statement":"A"}`,
	} {
		wantStatements(t, log, "A ! e")
	}
	wantStatements(t, began+own+worker, "A ! e", "A ! e")
	wantStatements(t, worker+began+relayed, "A ! e", "A ! e")
}

func TestMarkdownThatQuotesALogIsNoLog(t *testing.T) {
	const quoted = "[7] LOG:  statement: A"
	for _, c := range [][2]string{
		{"notes.md", "It logged\n" + quoted}, {"notes", "~~~\n" + quoted}, {"notes", "1. Look:\n   ```\n   " + quoted},
		{"notes", "# Notes\n\n    " + quoted}, {"notes", "# Notes\nSee `" + quoted + "`."}, {"notes", "# Notes\n> " + combinedLine},
		{"notes.txt", "# Notes\n```\n" + quoted},
	} {
		_, err := formattest.ReadNamed(c[0], c[1]+"\n")
		formattest.WantError(t, err, "no known kind")
	}
	wantStatements(t, "# saved by CI\n"+quoted+"\n", "A")
}

func FuzzWrappedLogs(f *testing.F) {
	for _, wrapper := range logWrappers {
		f.Add(linesOf(wrapped(wrapper)...))
	}
	f.Add(operatorLog)
	f.Add(w3cLog)
	f.Add("[" + strings.Join(wrapped(`{"textPayload":QUOTED,"timestamp":"TIME"}`), ",") + "]")
	f.Fuzz(func(t *testing.T, log string) {
		if got, _ := formattest.Read(log); len(got.Statements)+len(got.Accesses) > len(log) {
			t.Errorf("%d statements and %d accesses", len(got.Statements), len(got.Accesses))
		}
	})
}
