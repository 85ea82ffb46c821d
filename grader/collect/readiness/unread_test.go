package readiness

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/config"
)

// runnerResults holds a green run in each format, and what to replace in it for a run with one failure.
var runnerResults = map[string][3]string{
	"NUnit 2 XML":         {`<test-results total="1"><test-case name="a" result="Success"/></test-results>`, "Success", "Failure"},
	"Allure JSON":         {`{"name":"a","status":"passed","steps":[{"status":"passed"}],"uuid":"1","historyId":"h"}`, "passed", "broken"},
	"Newman JSON":         {`{"collection":{},"run":{"stats":{"assertions":{"failed":0}},"failures":[],"error":null}}`, `0}},"failures":[`, `2}},"failures":[{"source":{"id":"a"}},{"source":{"id":"a"}}`},
	"TestNG XML":          {`<testng-results total="1" failed="0"></testng-results>`, "0", "1"},
	"Robot Framework XML": {`<robot generator="r"><stat pass="2" fail="0">All Tests</stat></robot>`, "0", "1"},
	"Failsafe's summary":  {`<failsafe-summary result="254" timeout="false"><errors>0</errors><failureMessage/></failsafe-summary>`, "false", "true"},
	"Mocha JSON":          {`{"stats":{"passes":2,"failures":0},"failures":[]}`, "0", "1"},
	"RSpec JSON":          {`{"version":"3","examples":[],"summary":{"failure_count":0}}`, "0", "1"},
	"pytest JSON":         {`{"created":1.5,"exitcode":0}`, "0", "2"},
	"Cucumber JSON":       {`[{"elements":[{"steps":[{"result":{"status":"passed"}}]}]}]`, "passed", "failed"},
}

func TestUnreadTestResultsAreSkippedOnlyIfTheyShowNoMoreFailuresThanThoseRead(t *testing.T) {
	for format, run := range runnerResults {
		t.Run(format, func(t *testing.T) {
			green, red := run[0], strings.ReplaceAll(run[0], run[1], run[2])
			beside := func(read, unread string) collect.Request {
				return collecttest.Request(collecttest.Tree("out/a", read, "out/b", unread), "out")
			}
			wantNoticeWith(t, mustRun(t, beside(suite(passing), green)), "Skipped 1 file of no known kind: out/b")
			collecttest.Equal(t, rateOf(mustRun(t, beside(suite(failing), red))), "0 of 1")
			wantError(t, beside(suite(passing), red), "out/b: test results in "+format+" are not read, and these show 1 failure")
			wantError(t, beside(vegetaCalls(200, 1), green), "out/b: test results in "+format+" are not read, and there are no others")
		})
	}
}

func TestAFileThatShowsAnUnfinishedRunIsNotSkipped(t *testing.T) {
	for _, c := range [][3]string{
		{".last-run.json", `{"status": "interrupted", "failedTests": []}`, "test results in Playwright's"},
		{"scan.sarif", `{"error": "no licence"}`, "line 1: it does not start"},
		{"scan.sarif.json", `[]`, "line 1: it does not start"},
		{"run.har", `<html></html>`, "line 1: it does not start"},
		{"api.trx", "", "it is empty"},
		{"api.tap", "", "it is empty"},
		{"k6.jsonl", "", "it is empty"},
		{"sum.json", `{"latencies": {"max": 1}, "bytes_in": {}}`, "vegeta's report is not read"},
		{"sum.txt", "Requests      [total, rate, throughput]  1, 1, 0\n", "vegeta's report is not read"},
	} {
		files := collecttest.Tree("out/a.xml", suite(passing), "out/"+c[0], c[1])
		wantError(t, collecttest.Request(files, "out"), "out/"+c[0]+": "+c[2])
	}
	mustRun(t, collecttest.Request(collecttest.Tree("out/a.json", vegetaCalls(200, 1), "out/b.txt", "Requests [total, rate]"), "out"))
}

func TestUnreadFailuresAddUpOverFilesOfAnySize(t *testing.T) {
	long := `<test-results total="1">` + strings.Repeat(`<test-case result="Success"/>`, 40_000) + `<test-case result="Failure"/></test-results>`
	files := collecttest.Tree("out/a.xml", suite(failing), "out/b.xml", long, "out/c.xml", long)
	wantError(t, collecttest.Request(files, "out"), "out/b.xml and out/c.xml: test results in NUnit 2 XML are not read, and these show 2 failures")
}

func TestOnlyATestsLastAttemptCountsInAllure(t *testing.T) {
	beside := func(failedAt, passedAt int) collect.Request {
		const attempt = `{"uuid": "u", "historyId": "h", "status": %q, "stop": %d}`
		return collecttest.Request(collecttest.Tree("out/a.xml", suite(passing),
			"out/b.json", fmt.Sprintf(attempt, "failed", failedAt), "out/c.json", fmt.Sprintf(attempt, "passed", passedAt)), "out")
	}
	mustRun(t, beside(1, 2))
	wantError(t, beside(2, 1), "out/b.json and out/c.json: test results in Allure JSON are not read, and these show 1 failure")
	wantError(t, beside(1, 1), "out/b.json and out/c.json: test results in Allure JSON are not read, and these show 1 failure")
}

func TestUnencodedVegetaResultsAreSkippedOnlyBesideEncodedOnes(t *testing.T) {
	const unencoded = "1700000000000000000,500,1,2,3,\n"
	wantError(t, collecttest.Request(collecttest.Tree("out/a.xml", suite(passing), "out/load.csv", unencoded), "out"), "out/load.csv: vegeta results are read as JSON")
	files := collecttest.Tree("out/load.json", vegetaCalls(200, 1), "out/load.csv", unencoded)
	wantNoticeWith(t, mustRun(t, collecttest.Request(files, "out")), "out/load.csv: Skipped, since vegeta")
	files["out/soak.csv"] = files["out/load.csv"]
	wantError(t, collecttest.Request(files, "out"), "out/load.csv and out/soak.csv: vegeta")
}

func TestAProductionFolderMayHoldNoUnreadLog(t *testing.T) {
	with := func(name, content string) collect.Request {
		req := collecttest.Exercising([]string{"GET /carts 200"})
		req.Production = []collect.Input{{FS: collecttest.Tree("logs/a.log", collecttest.AccessLog("GET /carts 200"), "logs/"+name, content), Path: "logs", Name: "logs"}}
		return req
	}
	for name, content := range map[string]string{
		"edge": "10:00 POST /pay took 3ms\n", "b.log": "17|pay|ok\n", "b.log.2.zst": "\x28\xb5\x2f\xfd", "part-0.parquet": "PAR1\x00",
	} {
		wantError(t, with(name, content), "logs/"+name+": it may be an access log")
	}
	for name, content := range map[string]string{
		"b.log": "", ".DS_Store": "\x00\x01", "README": "Holds GET /carts.", "notes.txt": "from the edge",
		"error.log": `2026/03/02 10:00:00 [error] 7#7: *1 open() failed, request: "GET /x HTTP/1.1"` + "\n",
	} {
		collecttest.WantRateOf(t, mustRun(t, with(name, content)).Measurements.Coverage, 1, 1)
	}
}

func TestAnUnreadDatabaseLogIsAnErrorWhereStatementsAreCompared(t *testing.T) {
	const unread = "[2] JOURNAL:  instruction : SELECT 1\n"
	folder := func(name, content string) []collect.Input {
		return []collect.Input{{FS: collecttest.Tree("d/a.xml", suite(passing), "d/"+name, content), Path: "d", Name: "d"}}
	}
	plain := folder("app.log", "ran SELECT 1 in 2ms\n")
	mustRun(t, collect.Request{Evidence: folder("db.log", unread), Recording: plain})
	wantError(t, collect.Request{Evidence: plain, Recording: folder("db.log", unread)}, "d/db.log: it holds SQL statements")
	wantError(t, collect.Request{Evidence: folder("db.log", unread), Recording: collecttest.NamedInputs("recorded", postgresLog("BEGIN"))}, "d/db.log: it holds SQL")
	wantError(t, collect.Request{Evidence: plain, Recording: folder("db.log.xz", "\xfd7zXZ")}, "d/db.log.xz: it is packed")
	wantError(t, collect.Request{Evidence: folder("b.xml.bz2", "BZh")}, "d/b.xml.bz2: it is packed")
	mustRun(t, collect.Request{Evidence: folder("trace.zip", "PK\x03\x04"), Recording: folder("trace.zip", "PK\x03\x04")})
}

func TestStatementsAreNewAgainstARecordedLogWithoutAny(t *testing.T) {
	got := mustRun(t, comparingSQL(postgresLog(), postgresLog("BEGIN")))
	collecttest.WantRateOf(t, got.Measurements.DataLayer, 0, 1, "1 new_statement: BEGIN")
	wantNoticeWith(t, got, "counts all of this run's as new")
	collecttest.Equal(t, mustRun(t, comparingSQL(postgresLog(), postgresLog())).Measurements.DataLayer, nil)
}

func TestACrashIsANewErrorThatSaysSo(t *testing.T) {
	log := postgresLog("SELECT f()")
	got := mustRun(t, comparingSQL(log, log+"[1] LOG:  server process (PID 2) was terminated by signal 9: Killed\n")).Measurements.DataLayer
	collecttest.WantRateOf(t, got, 0, 1, "1 new_error: SELECT f()")
	if detail := fmt.Sprint(got.Findings); !strings.Contains(detail, "the server crashed with signal 9") {
		t.Error(detail)
	}
}

func TestAnAccessLogInTheWrongRoleIsAnErrorIfCoverageBlocksAndHasNoOther(t *testing.T) {
	req := collecttest.Request(collecttest.Tree("a.xml", suite(passing), "a.log", collecttest.AccessLog("GET /carts 200")), "a.xml", "a.log")
	req.Config.Readiness.Families = map[grader.Family]config.Family{grader.Coverage: {Role: grader.Blocks}}
	wantError(t, req, "a.log: an access log counts only as production traffic")
	req.Production = collecttest.NamedInputs("access", collecttest.AccessLog("GET /carts 200"))
	wantNoticeWith(t, mustRun(t, req), "give it with --production")
}

func FuzzAnyFileInAFolder(f *testing.F) {
	for _, run := range runnerResults {
		f.Add(run[0])
	}
	f.Fuzz(func(t *testing.T, content string) {
		gradedOrRefused(t, collecttest.Request(collecttest.Tree("out/a.xml", suite(passing), "out/b", content), "out"))
	})
}
