package logs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"shipgrade/grader/formats/internal/formattest"
)

func wantStatements(t *testing.T, log string, want ...string) {
	t.Helper()
	var got []string
	for _, s := range formattest.MustRead(t, log).Statements {
		got = append(got, strings.TrimSuffix(s.SQL+" ! "+s.Error, " ! "))
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("%s\n got %q\nwant %q", log, got, want)
	}
}

func TestAnyPrefixGivesTheSameStatements(t *testing.T) {
	for _, prefix := range []string{
		"", "2026-03-02 10:00:00.123 UTC [PID] ", "2026-03-02 10:00:00 UTC:10.0.0.1(5):app@shop:[PID]:", "[PID-LINE] ", "[LINE] ",
		"2026-03-02 10:00:00 UTC\tPID\t", "     PID app", "69a55e00.PID ", "user=app,pid=PID,app=a:  b ",
	} {
		var log strings.Builder
		for i, l := range [][2]string{
			{"1", "LOG:  execute <unnamed>: SELECT a\n\tFROM t"},
			{"1", "DETAIL:  parameters: $1 = 'x\n\tLOG:  statement: SELECT 0'"},
			{"2", "LOG:  statement: BEGIN"},
			{"1", "ERROR:  division by zero"},
			{"1", "STATEMENT:  SELECT a\n\tFROM t"},
			{"2", "ERROR:  syntax error at or near \"SELEC\" at character 1"},
			{"2", "STATEMENT:  SELEC"},
		} {
			log.WriteString(strings.NewReplacer("PID", l[0], "LINE", fmt.Sprint(i+1)).Replace(prefix) + l[1] + "\n")
		}
		want := []string{"BEGIN", `SELEC ! syntax error at or near "SELEC"`, "SELECT a\nFROM t ! division by zero"}
		if prefix == "[LINE] " {
			want = slices.Insert(want, 2, "SELECT a\nFROM t") // the log does not say whose error it is
		}
		wantStatements(t, log.String(), want...)
		wantStatements(t, strings.ReplaceAll(log.String(), "\n", "\r\n"), want...)
		wantStatements(t, "db-1  | "+strings.ReplaceAll(strings.TrimSuffix(log.String(), "\n"), "\n", "\ndb-1  | "), want...)
	}
}

func TestAnErrorBelongsToItsBackendsStatementOnlyIfThatWasRunning(t *testing.T) {
	const failure = "[1] ERROR:  e\n[1] STATEMENT:  A\n"
	wantStatements(t, "[1] LOG:  statement: A\n"+failure, "A ! e")
	wantStatements(t, "[1] LOG:  00000: statement: A\n[1] LOCATION:  f\n[1] ERROR:  22012: e\n[1] STATEMENT:  A\n", "A ! e")
	wantStatements(t, "[1] LOG:  statement: A\n[1] ERROR:  e\n[2] LOG:  statement: B\n[1] STATEMENT:  A\n", "A ! e", "B")
	wantStatements(t, "[1] LOG:  execute s: A\n[1] ERROR:  deferred\n", "A ! deferred")
	wantStatements(t, "[1] LOG:  statement: A\n[1] FATAL:  shutting down\n[2] ERROR:  autovacuum\n", "A")
	wantStatements(t, "[2] LOG:  statement: A\n"+failure, "A", "A ! e")
	wantStatements(t, "[1] LOG:  statement: A\n"+failure+failure, "A ! e", "A ! e")
	wantStatements(t, "[1] LOG:  statement: A\n[1] LOG:  duration: 1.0 ms\n"+failure, "A", "A ! e")
	wantStatements(t, "[1] LOG:  duration: 1.0 ms  statement: A\n"+failure, "A", "A ! e")
	wantStatements(t, "[1] LOG:  execute s: A\n[1] ERROR:  e\n[1] CONTEXT:  unnamed portal parameter $1 = '...'\n[1] STATEMENT:  A\n", "A", "A ! e")
}

func TestAStatementCountsOnceHoweverOftenItIsQuoted(t *testing.T) {
	wantStatements(t, `[1] LOG:  duration: 0.1 ms  parse <unnamed>: A
[1] LOG:  duration: 0.1 ms  bind <unnamed>: A
[1] LOG:  temporary file: path "f", size 1
[1] STATEMENT:  A
[1] LOG:  duration: 0.1 ms  execute S_1/C_2: A
[1] LOG:  execute fetch from S_1/C_2: A
[1] LOG:  duration: 0.1 ms  plan:
	Query Text: A
[1] NOTICE:  statement: A
`, "A")
}

func TestStatementsOfClosedConnectionsAreNotHeldForever(t *testing.T) {
	const maxWaiting = 20_000
	var log strings.Builder
	for pid := range maxWaiting + 1 {
		fmt.Fprintf(&log, "[%d] LOG:  statement: A\n", pid)
	}
	fmt.Fprintf(&log, "[%d] ERROR:  e\n[%[1]d] STATEMENT:  A\n", maxWaiting)
	if got := len(formattest.MustRead(t, log.String()).Statements); got != maxWaiting+1 {
		t.Errorf("got %d statements", got)
	}
}

const (
	csvLog = `2026-03-02 10:00:00.123 UTC,"app","shop",7,"[local]",69a55e00.7,1,"idle",2026-03-02 10:00:00 UTC,3/1,0,LOG,00000,"statement: SELECT ""a"",
b",,,,,,,,,"psql"
2026-03-02 10:00:00.124 UTC,"app","shop",7,"[local]",69a55e00.7,2,"SELECT",2026-03-02 10:00:00 UTC,3/1,0,ERROR,22012,"e",,,,,,"SELECT ""a"",
b",,,"psql"
`
	jsonLog = `{"timestamp":"2026-03-02 10:00:00.123 UTC","pid":7,"session_id":"69a55e00.7","error_severity":"LOG","message":"statement: SELECT \"a\",\nb"}
{"pid":7,"session_id":"69a55e00.7","error_severity":"ERROR","state_code":"22012","message":"e","statement":"SELECT \"a\",\nb"}
`
)

func TestStructuredLogsReadLikeStderr(t *testing.T) {
	for _, log := range []string{csvLog, strings.ReplaceAll(csvLog, "\n", "\r\n"), jsonLog} {
		wantStatements(t, log, "SELECT \"a\",\nb ! e")
	}
}

func TestAPostgresLogThatIsCutShortIsAnError(t *testing.T) {
	for log, want := range map[string]string{
		csvLog[:len(csvLog)-3]:                             "line 3: the CSV is cut short",
		csvLog + "2026-03-02 10:00:00.125 UTC,":            "line 5: the record has 2 columns",
		"[1] LOG:  statement: A\r[1] LOG:  statement: B\r": "CR alone",
		jsonLog[:len(jsonLog)-9]:                           "the JSON is cut short",
		jsonLog + "{}":                                     "no error_severity",
		"[1] LOG:  statement: A\n[1] LO":                   "line 2: the file ends",
	} {
		formattest.Refused(t, log, want)
	}
}

func TestALogWithoutStatementsSaysHowToGetThem(t *testing.T) {
	if got := formattest.MustRead(t, "[1] LOG:  database system is ready\n").Notices; len(got) != 1 || !strings.Contains(got[0], "log_statement") {
		t.Errorf("got %q", got)
	}
}

func TestATraceparentCommentGivesTheTraceID(t *testing.T) {
	const id = "0af7651916cd43dd8448eb211c80319c"
	if got := formattest.MustRead(t, "LOG:  statement: A /*traceparent='00-"+id+"-b7ad6b7169203331-01'*/\n").Statements[0].TraceID; got != id {
		t.Errorf("got %q", got)
	}
}

func TestARequestCannotMakeAnAccessLogAPostgresLog(t *testing.T) {
	if got := formattest.MustRead(t, combinedLine+` "LOG:  statement: A"`+"\n").Kind; got != "access log" {
		t.Errorf("got %s", got)
	}
}

func FuzzPostgresLogs(f *testing.F) {
	for _, seed := range []string{csvLog, jsonLog, "[1] LOG:  execute s: A\n\tB\n[1] ERROR:  e\n[1] STATEMENT:  A\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, log string) {
		if got, _ := formattest.Read(log); len(got.Statements) > len(log) {
			t.Errorf("%d statements", len(got.Statements))
		}
	})
}

func TestALastLineWithNoBreakIsCutOnlyIfItShowsSo(t *testing.T) {
	const start = "[1] LOG:  statement: "
	const before = start + "SELECT a FROM t WHERE b = 1\n" + start + "SELECT a\n"
	for _, log := range []string{
		before + start + "SELECT a FROM t", before + start + "DELETE FROM t WHERE a = 'x", before + start + "BEGIN /*trace", before + "[1] LOG:  ",
		csvLog[:len(csvLog)-len(`,"psql"`)-1],
		combinedLine + "\n" + strings.TrimSuffix(combinedLine, ` "agent [1]"`), combinedLine + "\n1",
	} {
		formattest.Refused(t, log, "line ")
	}
	for _, log := range []string{before + start + "SELECT a", before + start + "COMMIT", "starting\nlistening\n" + combinedLine + "\nbye"} {
		if got := formattest.MustRead(t, log); len(got.Notices) != 1 {
			t.Errorf("%q: got the notices %q", log, got.Notices)
		}
	}
}

func TestATableIsFoundUnderATitleAndWithAnyDelimiter(t *testing.T) {
	for _, above := range []string{"sep=,\n", "\"sep=,\"\r\n", "Load test of cart\n\n", "# build: 7\n# host: \"a\n,,,\n"} {
		wantStatements(t, above+csvLog, "SELECT \"a\",\nb ! e")
	}
	for _, delimiter := range []string{";", "\t"} {
		wantStatements(t, strings.ReplaceAll(csvLog, ",", delimiter), "SELECT \"a\""+delimiter+"\nb ! e")
	}
}
