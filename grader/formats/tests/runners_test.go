package tests_test

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/formats/tests"
	"shipgrade/grader/testkit"
)

// goRun makes events of the package p from lines such as "run TestA" and "output TestA text". A test of "-" is the package.
func goRun(lines ...string) string {
	var run strings.Builder
	for _, line := range lines {
		words := append(strings.SplitN(line, " ", 3), "")
		fmt.Fprintf(&run, `{"Time":"t","Action":%q,"Package":"p","Test":%q,"Output":%q,"Elapsed":0.5}`+"\n", words[0], strings.TrimPrefix(words[1], "-"), words[2]+"\n")
	}
	return run.String()
}

func trx(summary, results string) string {
	return `<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>` + results + `</Results><TestDefinitions><UnitTest id="1">
		<TestMethod codeBase="C:\out\Shop.dll" className="Shop.Cart, Shop, Version=1.0"/></UnitTest></TestDefinitions>` + summary + `</TestRun>`
}

func trxResult(outcome, inside string) string {
	return `<UnitTestResult testId="1" testName="Shop.Cart.Adds" duration="00:01:00.5" outcome="` + outcome + `">` + inside + `</UnitTestResult>`
}

func nunit(fixture, cases string) string {
	return `<test-run testcasecount="9"><test-suite type="Assembly" name="Shop.dll"><test-suite fullname="Shop.Cart" ` + fixture + `>` + cases + `</test-suite></test-suite></test-run>`
}

func nunitCase(result, inside string) string {
	return `<test-case name="Adds" fullname="Shop.Cart.Adds" duration="0.5" result="` + result + `">` + inside + `</test-case>`
}

func xunit(totals, inside string) string {
	return `<assemblies><assembly name="/out/Shop.dll" test-framework="x" ` + totals + `>` + inside + `</assembly></assemblies>`
}

func jest(head, file string, cases ...string) string {
	return `{"numTotalTestSuites": 1, ` + head + `"testResults": [{"assertionResults": [` + strings.Join(cases, ",") + `], ` + file + `"name": "/w/a.test.js"}]}`
}

func jestCase(status, more string) string {
	return `{"ancestorTitles": ["cart", "sum"], "title": "adds", "duration": 500, ` + more + `"status": "` + status + `"}`
}

const isJest = `"numRuntimeErrorTestSuites": 0, `

func playwright(tail string, projects ...string) string {
	return `{"config": {"rootDir": "/w"}, "suites": [{"suites": [{"specs": [{"title": "adds", "file": "a.spec.js", "line": 3, "tests": [` +
		strings.Join(projects, ",") + `]}], "title": "cart"}], "title": "a.spec.js"}]` + tail + `}`
}

func ctrf(tool, summary string, cases ...string) string {
	return `{"results": {"summary": {` + summary + `"pending": 0}, "tests": [` + strings.Join(cases, ",") + `], "tool": {"name": "` + tool + `"}}}`
}

const (
	dotnetFailure = `<failure><message>got 3</message><stack-trace>   at Shop.Cart.Adds() in /w/Cart.cs:line 7</stack-trace></failure>`
	jsFailure     = `"\u001b[31mError: got 3\u001b[39m\n    at /w/a.test.js:7:1"`
)

// oneFailure holds a file of each format, and what its one case is.
var oneFailure = map[string][2]string{
	"go":     {goRun("run TestA", "output TestA     a_test.go:7: got 3", "fail TestA", "fail -"), "p|p|TestA|500ms|p/a_test.go:7|a_test.go:7: got 3"},
	"trx":    {trx("", trxResult("Failed", "<Output><StdOut>hunter2</StdOut><ErrorInfo><Message>got 3</Message><StackTrace>   at X() in /w/Cart.cs:line 7</StackTrace></ErrorInfo></Output>")), "Shop.dll|Shop.Cart|Adds|1m0.5s|/w/Cart.cs:7|got 3"},
	"nunit":  {nunit(`result="Failed" site="Child"`, nunitCase("Failed", dotnetFailure+"<output>hunter2</output>")), "Shop.dll|Shop.Cart|Adds|500ms|/w/Cart.cs:7|got 3"},
	"xunit":  {xunit(`total="1"`, `<test name="Shop.Cart.Adds" type="Shop.Cart" time="0.5" result="Fail">`+dotnetFailure+`</test>`), "Shop.dll|Shop.Cart|Adds|500ms|/w/Cart.cs:7|got 3"},
	"jest":   {jest(isJest, "", jestCase("failed", `"failureMessages": [`+jsFailure+`],`)), "/w/a.test.js||cart › sum › adds|500ms|/w/a.test.js:7|Error: got 3"},
	"vitest": {jest("", "", jestCase("failed", `"failureMessages": [`+jsFailure+`],`)), "/w/a.test.js||cart > sum > adds|500ms|/w/a.test.js:7|Error: got 3"},
	"playwright": {
		playwright("", `{"status": "unexpected", "results": [{"duration": 500, "stdout": [{"text": "hunter2"}], "error": {"stack": "Error: got 3\n    at /w/a.spec.js:7:1"}}]}`),
		"a.spec.js||cart › adds|500ms|a.spec.js:7|Error: got 3",
	},
	"ctrf": {
		ctrf("playwright", "", `{"name": "adds", "suite": "phone > a.test.js > cart", "filePath": "/w/a.test.js", "status": "failed", "duration": 500, "trace": `+jsFailure+`}`),
		"a.test.js||cart › adds|500ms|/w/a.test.js:7|Error: got 3",
	},
	"node": {
		"TAP version 13\n    not ok 1 - adds \\# TODO\n      ---\n      duration_ms: 500\n      location: '/w/a.js:3:1'\n      error: |-\n        got 3\n        ok 2\n" +
			"      stack: |-\n        f (/w/a.js:7:1)\n      ...\n    1..1\nnot ok 1 - cart\n1..1\n",
		"cart|test|adds # TODO|500ms|/w/a.js:7|got 3",
	},
	"perl": {"1..1\nnot ok 1\n#   got 3\n#   at t/a.t line 7.\n", "||test 1|0s|t/a.t:7|got 3"},
}

func TestAFailureHasItsNamesDurationPlaceAndReason(t *testing.T) {
	for format, run := range oneFailure {
		got := formattest.MustRead(t, run[0])
		if outcomes(got) != "F" {
			t.Fatalf("%s gave %+v", format, got.Cases)
		}
		c := got.Cases[0]
		reason, _, _ := strings.Cut(c.Detail, "\n")
		testkit.Same(t, format, fmt.Sprintf("%s|%s|%s|%s|%s:%d|%s", c.Suite, c.Class, c.Name, c.Duration, c.File, c.Line, reason), run[1])
		testkit.Same(t, format+" copies captured output", strings.Contains(c.Detail, "hunter2"), false)
	}
}

func wantOutcomes(t *testing.T, runs [][2]string) {
	t.Helper()
	for _, run := range runs {
		testkit.Same(t, run[0], outcomes(formattest.MustRead(t, run[0])), run[1])
	}
}

func TestAGoParentCountsOnlyIfItMayHaveFailedItself(t *testing.T) {
	wantOutcomes(t, [][2]string{
		{goRun("run TestA", "run TestA/x/y", "pass TestA/x/y", "pass TestA", "pass -"), "P"},
		{goRun("run TestA", "run TestA/x", "run TestA/x/y", "fail TestA/x/y", "fail TestA/x", "run TestA/z", "fail TestA/z", "fail TestA", "fail -"), "FF"},
		{goRun("run TestA", "run TestA/x", "fail TestA/x", "output TestA a_test.go:1: wrong", "fail TestA", "fail -"), "FF"},
		{goRun("run TestA", "run TestA/x", "pass TestA/x", "fail TestA", "fail -"), "PF"},
		{goRun("run TestA", "fail TestA", "run TestA", "pass TestA", "fail -"), "FP"},
		{goRun("run TestA", "output TestA --- FAIL: TestB (0.00s)", "skip TestA", "run BenchmarkA", "pass -"), "S"},
	})
}

func TestAGoPackageThatDidNotFinishIsASuiteError(t *testing.T) {
	green := goRun("run TestA", "pass TestA")
	wantOutcomes(t, [][2]string{
		{green, "PE"},
		{green + `{"Time":"t","Act`, "PE"},
		{green + goRun("pass -") + `{"Ti`, "PE"},
		{green + goRun("fail -"), "PE"},
		{green + goRun("start -") + green + goRun("pass -"), "PEP"},
		{green + goRun("run TestB", "fail -"), "PFE"},
		{green + goRun("run TestB", "pass -"), "PFE"},
		{green + goRun("run TestB", "output - PASS", "pass -"), "PP"},
		{goRun("run TestA", "run TestA/x", "fail TestA/x", "output TestA panic: no", "fail TestA", "fail -"), "FE"},
		{goRun("run TestA", "output TestA panic: only a log", "fail TestA", "output - FAIL", "fail -"), "F"},
		{"# q\nq/a.go:1:2: no\nFAIL\tq [build failed]\n" + green + goRun("pass -"), "EP"},
		{`{"ImportPath":"q [q.test]","Action":"build-fail"}` + "\n" + green + goRun("pass -"), "PE"},
		{`{"ImportPath":"q","Action":"build-fail"}` + "\n" + `{"Action":"fail","Package":"p","FailedBuild":"q"}`, "E"},
		{goRun("start -", "skip -"), "N"},
	})
	formattest.Refused(t, green+`{"Time":"t","Act`+"\n"+green, "line 3: the event is broken")
	formattest.Refused(t, "{\n\"Action\": \"fail\",\n\"Package\": \"p\"\n}\n", "one to a line")
}

func TestTRXCountsInnermostResultsAndARunThatBroke(t *testing.T) {
	pass, fail := trxResult("Passed", ""), trxResult("Failed", "")
	failedWith := func(text string) string {
		return `<ResultSummary outcome="Failed"><RunInfos><RunInfo outcome="Error"><Text>` + text + `</Text></RunInfo></RunInfos></ResultSummary>`
	}
	wantOutcomes(t, [][2]string{
		{trx(`<ResultSummary outcome="Failed"><Counters total="3" failed="2"/></ResultSummary>`, trxResult("Failed", "<InnerResults>"+pass+fail+"</InnerResults>")), "PF"},
		{trx("", trxResult("Failed", "<InnerResults>"+pass+"</InnerResults>")), "PF"},
		{trx("", trxResult("NotExecuted", "")+trxResult("Timeout", "")+`<UnitTestResult testName="a"/>`), "SFF"},
		{trx(failedWith("[xUnit.net 00:00:01]  Adds [FAIL]"), fail), "F"},
		{trx(failedWith("Der Testhost ist abgestürzt."), fail), "FE"},
		{trx(`<ResultSummary outcome="Failed"/>`, pass), "PE"},
		{trx(`<ResultSummary outcome="Aborted"/>`, fail), "FE"},
		{trx(`<ResultSummary outcome="Completed"><Counters total="2"/></ResultSummary>`, pass), "PE"},
		{trx("", pass+trxResult("InProgress", "")), "PSE"},
	})
}

func TestAnNUnitSuiteThatFailedItselfIsASuiteError(t *testing.T) {
	pass, fail := nunitCase("Passed", ""), nunitCase("Failed", "")
	wantOutcomes(t, [][2]string{
		{nunit("", pass+nunitCase("Warning", "")+nunitCase("Inconclusive", "")+nunitCase("Skipped", "")+nunitCase("odd", "")), "PPSSF"},
		{nunit(`result="Failed" site="SetUp"`, fail), "FE"},
		{nunit(`result="Failed" site="TearDown"`, pass), "PE"},
		{nunit(`result="Failed" label="Invalid"`, ""), "E"},
		{nunit(`result="Failed" label="Cancelled"`, fail), "FE"},
		{`<test-run total="2">` + pass + `</test-run>`, "PE"},
	})
}

func TestAnXUnitErrorOutsideTheTestsIsASuiteError(t *testing.T) {
	const pass = `<test name="a" result="Pass"/>`
	wantOutcomes(t, [][2]string{
		{xunit("", pass+`<test name="b" result="Skip"/><test name="c" result="NotRun"/>`), "PSS"},
		{xunit(`errors="1"`, `<errors><error type="test-class-cleanup">`+dotnetFailure+`</error></errors>`+pass), "EP"},
		{xunit(`errors="1"`, pass), "PE"},
		{xunit(`total="2"`, pass), "PE"},
	})
}

func TestJestAndVitestShowRetriesAndFilesThatFailed(t *testing.T) {
	pass, fail := jestCase("passed", ""), jestCase("failed", "")
	wantOutcomes(t, [][2]string{
		{jest(isJest, "", jestCase("passed", `"invocations": 2,`), jestCase("pending", ""), jestCase("todo", "")), "KSS"},
		{jest("", "", jestCase("passed", `"failureMessages": ["no"],`), jestCase("skipped", "")), "KS"},
		{jest("", "", pass, jestCase("pending", "")), "PSE"},
		{jest(isJest, `"status": "failed", "message": "● adds",`, fail), "F"},
		{jest(isJest, `"status": "failed", "message": "● adds ● Test suite failed to run",`, fail), "FE"},
		{jest("", `"status": "failed",`, pass), "PE"},
		{jest(`"numFailedTestSuites": 3,`, `"status": "failed",`, fail, fail), "FF"},
		{jest(`"numFailedTestSuites": 4,`, `"status": "failed",`, fail, fail), "FFE"},
		{jest(isJest+`"wasInterrupted": true,`, "", pass), "PE"},
		{jest(isJest+`"numTotalTestSuites": 2,`, "", fail), "FE"},
		{jest(isJest+`"success": false,`, "", pass), "PE"},
	})
}

func TestPlaywrightGoesByEachProjectsStatus(t *testing.T) {
	const unrun = `{"status": "skipped", "expectedStatus": "passed"}`
	wantOutcomes(t, [][2]string{
		{playwright("", `{"status": "expected", "results": [{"status": "failed"}]}`, `{"status": "flaky"}`, `{"status": "skipped", "expectedStatus": "skipped"}`), "PKS"},
		{playwright("", `{"status": "unexpected", "expectedStatus": "failed", "results": [{"status": "passed"}]}`), "F"},
		{playwright("", unrun), "SE"},
		{playwright(`, "errors": [{"message": "Timed out"}]`, unrun), "SE"},
		{playwright(`, "stats": {"expected": 2}`, `{"status": "expected"}`), "PE"},
	})
}

func TestCTRFGoesByItsListUnlessTheSummaryShowsMore(t *testing.T) {
	wantOutcomes(t, [][2]string{
		{ctrf("x", "", `{"status": "passed", "retries": 1}`, `{"status": "failed", "retries": 1}`, `{"status": "other", "suite": ["a"]}`, `{"status": "odd"}`), "KFSF"},
		{ctrf("x", `"failed": 1,`, `{"status": "passed", "rawStatus": "failed"}`), "P"},
		{ctrf("x", `"failed": 1,`, `{"status": "passed"}`), "PE"},
		{ctrf("x", `"tests": 2,`, `{"status": "passed"}`), "PE"},
	})
}

func TestTAPMustMeetItsPlan(t *testing.T) {
	wantOutcomes(t, [][2]string{
		{"1..4\nok 1\nnot ok 2 # TODO soon\nok 3 # skip\nnot ok 4 - issue #12\nokay\n", "PSSF"},
		{"> npm test\nok 1\r\n1..1\r\n", "P"},
		{"1..2\nok 1\n", "PE"},
		{"1..1\nok 1\nok 2\n", "PPE"},
		{"TAP version 13\nok 1\n", "PE"},
		{"1..2\nok 1\nBail out! no database\n", "PE"},
		{"1..0 # SKIP no database\n", "N"},
		{"TAP version 13\nok 1\nTAP version 13\nok 1\n1..1\n", "PEP"},
		{"1..1\n    1..2\n    ok 1\nok 1\n", "PE"},
		{"1..1\n    1..1\n    ok 1\nnot ok 1\n", "PF"},
		{"1..1\n    1..1\n    not ok 1\nok 1\n", "F"},
		{"1..1\n    1..1\n    not ok 1\nnot ok 1 # TODO\n", "S"},
		{"1..1\n    1..1\n    ok 1\nnot ok 1\n  ---\n  type: 'suite'\n  ...\n", "PE"},
		{"1..2\nok 1\n  ---\n  a: cut\nnot ok 2\n", "PF"},
	})
	formattest.Refused(t, "1..1\n"+strings.Repeat(" ", 4000)+"ok 1\n", "nest deeper than the limit")
}

func TestLookalikesOfTestResultsAreOfNoKnownKind(t *testing.T) {
	for _, content := range []string{
		"ok\n", "ok 200 served\n", `{"Type":"container","Action":"start"}`, `<assembly><id>dist</id></assembly>`,
		`{"results": {"summary": "fine"}}`, `{"suites": []}`,
	} {
		if got, err := formattest.Read(content); !formattest.MayBeSkipped(err) {
			t.Errorf("%s is %s: %v", content, got.Kind, err)
		}
	}
}

func TestAReaderHoldsOnlySoManyTests(t *testing.T) {
	for content, read := range map[string]func(*scan.Source, *evidence.Sink) error{
		goRun("run TestA", "run TestB"):                                 tests.ReadGoTest,
		trx("", strings.Repeat(trxResult("Passed", ""), 3)):             tests.ReadTRX,
		jest("", "", "{}", "{}", "{}"):                                  tests.ReadJest,
		playwright("", "{}", "{}", "{}"):                                tests.ReadPlaywright,
		"TAP version 14\n" + strings.Repeat("    ok\n", 4) + "ok\n1..1": tests.ReadTAP,
	} {
		source := scan.NewSource(formattest.Open(content))
		source.Limits.ListLength = 2
		formattest.WantError(t, read(source, &evidence.Sink{}), "more than the limit of 2 tests")
	}
}

// fuzzReader checks that any text is refused, or gives cases that are fit to store.
func fuzzReader(f *testing.F, read func(*scan.Source, *evidence.Sink) error, seeds ...string) {
	for _, seed := range seeds {
		f.Add(oneFailure[seed][0])
	}
	f.Fuzz(func(t *testing.T, content string) {
		var sink evidence.Sink
		sink.TestCases.Listen(func(c evidence.TestCase) error {
			if c.Duration < 0 || strings.Contains(c.Detail, "\x1b") || c.Outcome == evidence.Failed && c.Detail == "" {
				t.Fatalf("unfit case %+v", c)
			}
			return nil
		})
		_ = read(scan.NewSource(formattest.Open(content)), &sink)
	})
}

func FuzzGoTest(f *testing.F)     { fuzzReader(f, tests.ReadGoTest, "go") }
func FuzzTRX(f *testing.F)        { fuzzReader(f, tests.ReadTRX, "trx") }
func FuzzNUnit(f *testing.F)      { fuzzReader(f, tests.ReadNUnit, "nunit") }
func FuzzXUnit(f *testing.F)      { fuzzReader(f, tests.ReadXUnit, "xunit") }
func FuzzJest(f *testing.F)       { fuzzReader(f, tests.ReadJest, "jest", "vitest") }
func FuzzPlaywright(f *testing.F) { fuzzReader(f, tests.ReadPlaywright, "playwright") }
func FuzzCTRF(f *testing.F)       { fuzzReader(f, tests.ReadCTRF, "ctrf") }
func FuzzTAP(f *testing.F)        { fuzzReader(f, tests.ReadTAP, "node", "perl") }
