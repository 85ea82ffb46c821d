package tests_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/testkit"
)

const (
	passing     = `<testcase name="adds"/>`
	failing     = `<testcase name="totals"><failure message="got 3"/></testcase>`
	junitReport = `<?xml version="1.0" encoding="UTF-8"?>` + "\n<testsuites>\n" +
		`<testsuite name="cart">` + passing + failing + "</testsuite>\n</testsuites>"
)

func TestACaseTakesItsWorstOutcomeOnce(t *testing.T) {
	for inside, want := range map[string]string{
		`>`:                                         "P",
		`><failure/>`:                               "F",
		`><error/>`:                                 "F",
		`><skipped/>`:                               "S",
		`><skipped/><failure/><error/>`:             "F",
		`><failure/><skipped/>`:                     "F",
		`><flakyFailure/><flakyError/>`:             "K",
		`><failure/><flakyFailure/>`:                "F",
		`><failure/><rerunFailure/>`:                "F",
		`><rerunError/>`:                            "F",
		`><failures><failure/></failures>`:          "F",
		`><x:failure/>`:                             "F",
		`><system-out><error/></system-out>`:        "P",
		`><testcase name="b"><failure/></testcase>`: "FP",
		`><skipped type="todo"/><failure/>`:         "S",
		`><failure/><skipped type="todo"/>`:         "S",
		`><skipped type="skipped"/><failure/>`:      "F",
		`><skipped message="TEST_CASE tagged with !mayfail"/><error/>`: "S",
		`><ignored/>`:                        "S",
		`><properties><error/></properties>`: "P",
		`><Failure/>`:                        "F",
		`failure="got 3">`:                   "F",
		`failure="false">`:                   "P",
		`status="notrun"><skipped message="SKIP_RETURN_CODE=77"/>`:    "S",
		`status="notrun"><skipped message="Required Files Missing"/>`: "E",
		`status="odd">`:                              "F",
		`status="run" result="odd">`:                 "F",
		`status="odd"><skipped/>`:                    "S",
		`status="flaky">`:                            "K",
		`status="FAILED">`:                           "F",
		`status="failed"><skipped/>`:                 "F",
		`status="passed"><failure/>`:                 "F",
		`status="disabled">`:                         "S",
		`status="run" result="suppressed">`:          "S",
		`status="run" result="completed" time="-1">`: "P",
	} {
		if got := outcomes(formattest.MustRead(t, inSuite(`<testcase name="a" `+inside+`</testcase>`))); got != want {
			t.Errorf("%s: got %s, want %s", inside, got, want)
		}
	}
}

func TestASuiteThatDidNotRunIsOneSuiteError(t *testing.T) {
	for runner, cases := range map[string]string{
		"Ant":             `<error message="no class"/><error/>`,
		"gotestsum":       `<testcase classname="" name="TestMain"><failure message="Failed"/></testcase>`,
		"go-junit-report": `<testcase name="[build failed]"><error/></testcase>`,
		"pytest":          `<testcase name="tests.test_cart"><error message="collection failure"/></testcase>`,
		"Surefire":        `<testcase classname="cart" name=""><error/></testcase>`,
		"JUnit":           `<testcase name="initializationError"><failure/></testcase>`,
		"Vitest":          `<testcase classname="cart" name="cart"><failure/></testcase>`,
		"Mocha":           `<testcase name='cart "before all" hook'><failure/></testcase>`,
		"CTest":           `<testcase name="a" status="notrun"><skipped message="Unable to find executable"/></testcase>`,
		"Jest": `<testcase classname="Test suite failed to run" name="cart.test.js"><error/></testcase>` +
			`<testcase name=" Test execution failure: could be caused by test hooks"><failure/></testcase>`,
	} {
		if got := outcomes(formattest.MustRead(t, inSuite(cases))); got != "E" {
			t.Errorf("%s: got %s, want E", runner, got)
		}
	}
	if got := outcomes(formattest.MustRead(t, inSuite(`<testcase name="TestMain"/><testcase name="TestMainMenu"><failure/></testcase>`))); got != "PF" {
		t.Errorf("ordinary tests with such names: got %s, want PF", got)
	}
}

func TestAHeaderCountsOnlyAsTheTraceOfACrash(t *testing.T) {
	const flaky = `<testcase name="a"><flakyFailure/><flakyFailure/></testcase>`
	for _, c := range []struct{ name, root, suite, cases, want, notice string }{
		{"honest", `failures="1"`, `tests="2" failures="1"`, passing + failing, "PF", ""},
		{"declares too few", ``, `tests="0" failures="0"`, failing, "F", ""},
		{"counts attempts", `failures="2"`, `tests="3" failures="2"`, flaky, "K", ""},
		{"calls a failure an error", ``, `errors="1"`, failing, "F", ""},
		{"holds no case", `errors="1"`, `tests="0" errors="1"`, "", "E", ""},
		{"crashed after a pass", ``, `errors="1"`, passing, "PE", ""},
		{"crashed after a failure", ``, `failures="1" errors="1"`, failing, "FE", ""},
		{"shows no failure", ``, `failures="99999999999999999999"`, passing, "PE", ""},
		{"only the root knows", `errors="1"`, ``, passing, "PE", ""},
		{"shows some failures", `failures="3"`, `failures="3"`, failing, "FE", ""},
		{"shows some tests", ``, `tests="2"`, passing, "PE", ""},
		{"shows some tests, as the root says", `tests="40"`, `tests="40"`, passing, "PE", ""},
		{"shows no test", ``, `tests="40"`, "", "E", ""},
		{"only the root counts", `tests="40"`, ``, passing, "PE", ""},
		{"the root counts a few more", `tests="10"`, `tests="1"`, passing, "P", "9 tests"},
		{"the root counts far more", `tests="11"`, `tests="1"`, passing, "PE", ""},
		{"Newman's requests", `tests="40"`, `tests="1" id="00000000-0000-4000-8000-000000000000"`, passing, "P", "39 tests"},
		{"counts far more than the root", `tests="1"`, `tests="40"`, passing, "PE", ""},
		{"Mocha's many filtered tests", `name="Mocha Tests" tests="1"`, `tests="40"`, passing, "P", ""},
		{"too many for subtests", `name="pytest tests"`, `tests="101"`, passing, "PE", ""},
		{"only its status knows", ``, `status="failed"`, passing, "PE", ""},
		{"its status repeats a failure", ``, `status="failed"`, failing, "F", ""},
		{"the root includes the skipped tests", `tests="40"`, `tests="40" skipped="39"`, passing, "P", "39 skipped tests"},
		{"leaves out skipped tests", ``, `tests="2" skipped="1"`, passing, "P", "1 skipped test"},
		{"shows its skipped tests but not all others", ``, `tests="3" skipped="1"`, passing + `<testcase name="b"><skipped/></testcase>`, "PSE", ""},
		{"Mocha's pending tests", `tests="3" skipped="2"`, `tests="3"`, passing, "P", "2 skipped tests"},
		{"Mocha's filtered tests", `tests="1"`, `tests="3"`, passing, "P", ""},
		{"pytest's subtests", `name="pytest tests"`, `tests="40"`, passing, "P", ""},
		{"renamed pytest", ``, `errors="0" failures="0" skipped="0" tests="9" time="1" timestamp="" hostname="a"`, passing, "P", ""},
		{"Catch2's assertions", ``, `tests="40" hostname="tbd"`, passing, "P", ""},
		{"doctest's assertions", ``, `tests="40" doctest_version="2.4"`, passing, "P", ""},
		{"counts a todo", ``, `failures="1"`, `<testcase name="a"><skipped type="todo"/><failure/></testcase>`, "S", ""},
		{"counts compiler errors", `failures="1" errors="4"`, ``, `<testcase name="TestMain"><failure/></testcase>`, "E", ""},
		{"hides failures beside a suite error", ``, `failures="3"`, `<testcase name="TestMain"><failure/></testcase>`, "EE", ""},
	} {
		got := formattest.MustRead(t, `<testsuites `+c.root+`><testsuite name="cart" `+c.suite+`>`+c.cases+`</testsuite></testsuites>`)
		notices := strings.Join(got.Notices, "\n")
		if outcomes(got) != c.want || !strings.Contains(notices, c.notice) || (c.notice == "") != (notices == "") {
			t.Errorf("%s: got %s and %q, want %s and %q", c.name, outcomes(got), notices, c.want, c.notice)
		}
	}
}

func TestACaseThatIsNoTestIsASuiteError(t *testing.T) {
	const (
		failure = `<failure/></testcase>`
		grouped = `<testcase name="cart page &gt; totals &gt; adds"><skipped/></testcase>`
	)
	node := func(name, kind, message string) string {
		return `<testcase classname="test" name="` + name + `"><failure type="` + kind + `" message="` + message + `"/></testcase>`
	}
	for cases, want := range map[string]string{
		passing + `<testcase time="0.000"/>`:                          "PE",
		`<testcase classname="cart"/>`:                                "P",
		grouped + `<testcase name="cart page">` + failure:             "SE",
		grouped + `<testcase name="totals">` + failure:                "SE",
		grouped + `<testcase name="cart page &gt; totals">` + failure: "SE",
		grouped + `<testcase name="adds">` + failure:                  "SF",
		grouped + `<testcase name="totals"/>`:                         "SP",
		node("my tests/a.test.mjs", "testCodeFailure", "test failed"): "E",
		node("/my app/a.test.ts", "testTimeoutFailure", "timed out"):  "E",
		node("index.js", "testCodeFailure", "got 3"):                  "F",
		node("loads index.js", "testTimeoutFailure", "timed out"):     "F",
		`<testsuite name="vitest unhandled errors"><testcase name="Unhandled Rejection: late"><error/></testcase></testsuite>`: "E",
	} {
		if got := outcomes(formattest.MustRead(t, inSuite(cases))); got != want {
			t.Errorf("%s: got %s, want %s", cases, got, want)
		}
	}
}

func TestAGoTestThatEndsItsProcessAddsOneSuiteError(t *testing.T) {
	const started, ended = "=== RUN   TestA\n", "--- FAIL: TestA (0.00s)\n"
	for output, want := range map[string]string{
		started + ended: "FF",
		started + "    a_test.go:3: panic: expected\n" + ended:                             "FF",
		"fatal error: cart.h is missing":                                                   "FF",
		started + ended + "panic: nil map":                                                 "EFF",
		started + strings.Repeat("log\n", scan.ExcerptWindowBytes) + ended + "panic: late": "EFF",
		"fatal error: concurrent map writes\n\ngoroutine 7 [running]:":                     "EFF",
		started + "signal: killed":                                                         "EFF",
	} {
		one := `<testcase name="TestA"><failure>` + output + `</failure></testcase>`
		if got := outcomes(formattest.MustRead(t, inSuite(one+one))); got != want {
			t.Errorf("%.80q: got %s, want %s", output, got, want)
		}
	}
}

func TestNodesTotalsShowATestThatFailedAfterItsSubtestsPassed(t *testing.T) {
	for content, want := range map[string]string{
		inSuite(passing) + "<!-- fail 0 --><!-- cancelled 0 -->": "P",
		inSuite(passing) + "<!-- fail 1 -->":                     "PE",
		inSuite(passing) + "<!-- cancelled 1 -->":                "PE",
		inSuite(failing) + "<!-- fail 2 -->":                     "F",
		inSuite(failing) + inSuite(passing) + "<!-- fail 3 -->":  "FPE",
	} {
		if got := outcomes(formattest.MustRead(t, "<testsuites>"+content+"</testsuites>")); got != want {
			t.Errorf("%s: got %s, want %s", content, got, want)
		}
	}
}

func TestNULsInOutputAreText(t *testing.T) {
	nuls := strings.Repeat("\x00", 9000)
	got := formattest.MustRead(t, inSuite(`<testcase name="a"><failure message="got `+"\x00"+`">`+nuls+`</failure>
		<system-out><![CDATA[`+nuls+`]]></system-out><system-err>`+nuls+`</system-err></testcase>`+passing))
	if outcomes(got) != "FP" || !strings.HasPrefix(got.Cases[0].Detail, "got ␀") {
		t.Errorf("got %s and %.40q", outcomes(got), got.Cases[0].Detail)
	}
}

func TestACaseCarriesItsSuitesAndItsTraceButNoOutput(t *testing.T) {
	got := formattest.MustRead(t, `<testsuites name="run 7"><testsuite name="shop"><testsuite name="cart">
		<properties><property name="key" value="private"/></properties>
		<testcase classname="Totals" name="adds"><failure message="got 3">`+strings.Repeat("frame\n", 13)+`</failure></testcase>
		<testcase name="b"><flakyError message="late">Error: late<system-out>private</system-out></flakyError></testcase>
		</testsuite></testsuite></testsuites>`)
	want := []evidence.TestCase{
		{Suite: "shop › cart", Class: "Totals", Name: "adds", SuiteID: 3, Outcome: evidence.Failed, Detail: "got 3\n" + strings.Repeat("\nframe", 13)},
		{Suite: "shop › cart", Name: "b", SuiteID: 3, Outcome: evidence.Flaky, Detail: "Error: late"},
	}
	testkit.Same(t, "the facts", got.Cases, want)
}

func TestCuttingALongMessageLeavesNoHalfOfASecret(t *testing.T) {
	for padding := range scan.ExcerptBytes {
		message := strings.Repeat("x", padding) + " 4111111111111111 was refused"
		got := formattest.MustRead(t, inSuite(`<testcase name="a"><failure message="`+message+`">trace
		`+message+`</failure></testcase>`))
		if detail := got.Cases[0].Detail; strings.Contains(detail, "41") || len(detail) > scan.ExcerptBytes {
			t.Fatalf("got %q", detail)
		}
	}
}

func TestTerminalEscapesNeitherBreakAFileNorShow(t *testing.T) {
	for _, esc := range []string{"\x1b", "&#27;", "&#x1B;", "&#x001b;", "#x1B", "&amp;amp#27;"} {
		// The padding moves the escape across the edge of every buffer on the way.
		for padding := 4000; padding < 4110; padding++ {
			red := esc + "[1;31mred" + esc + "[0m"
			got := formattest.MustRead(t, inSuite(strings.Repeat(" ", padding)+`<testcase name="`+red+`"><failure>`+red+
				"</failure><system-out><![CDATA[\x1b[2K\x07\xff\uffff]]>&#0;</system-out></testcase>"))
			if c := got.Cases[0]; c.Name != "red" || c.Detail != "red" {
				t.Fatalf("%q: got %q and %q", esc, c.Name, c.Detail)
			}
		}
	}
}

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	declared := func(label, name string) string {
		return `<?xml version="1.0" encoding="` + label + `"?>` + inSuite(`<testcase name="`+name+`"/>`)
	}
	wide := func(order unicode.Endianness, content string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(content)
		testkit.Must(t, err)
		return encoded
	}
	for name, content := range map[string]string{
		"UTF-8 with a mark":       "\ufeff" + declared("utf-8", "café"),
		"Latin-1":                 declared("ISO-8859-1", "caf\xe9"),
		"UTF-16":                  wide(unicode.BigEndian, declared("UTF-16", "café")),
		"redirected Latin-1":      wide(unicode.LittleEndian, declared("ISO-8859-1", "café")),
		"UTF-8 that claims to be": declared("utf-16", "café"),
		"gzip":                    formattest.Gzip(t, wide(unicode.LittleEndian, declared("UTF-8", "café"))),
		"XML 1.1 after a blank":   "\r\n" + strings.Replace(declared("UTF-8", "café"), "1.0", "1.1", 1),
	} {
		if got := formattest.MustRead(t, content).Cases[0].Name; got != "café" {
			t.Errorf("%s: got %q", name, got)
		}
	}
	formattest.Refused(t, declared("runes", "a"), `encoding "runes"`)
}

func TestJoinedDocumentsAreAllRead(t *testing.T) {
	if got := outcomes(formattest.MustRead(t, inSuite(passing)+"\n\ufeff"+junitReport+"<!-- end -->\n")); got != "PPF" {
		t.Errorf("got %s, want PPF", got)
	}
}

func TestBrokenXMLIsAnErrorWithItsPosition(t *testing.T) {
	for content, want := range map[string]string{
		junitReport + "\nKilled":                                         "line 5, column 7: broken XML: there is text outside",
		junitReport + "<html/>":                                          "<html> follows",
		junitReport + "</testsuites>":                                    "closes no open element",
		junitReport + "<testsuite":                                       "line 4, column 24: the XML is cut short",
		inSuite(`<testcase name="a">`):                                   "</testsuite> closes no open element",
		inSuite(passing + "\x00\x00"):                                    "NUL bytes between elements",
		inSuite("\x00\x00me='a'/>" + passing):                            "NUL bytes between elements",
		inSuite(`<testcase name="a&hunter"/>`):                           "an & starts no known entity",
		`<!DOCTYPE t [<!ENTITY e SYSTEM "other.xml">]>` + inSuite("&e;"): "no known entity",
	} {
		formattest.Refused(t, content, want)
	}
}

func FuzzJUnitGivesFitTextAndNoticesAnOpenElement(f *testing.F) {
	f.Add(junitReport)
	f.Add(`<testsuites tests="9"><testcase name="a > b"/><testcase name="a"><failure>=== RUN a</failure></testcase><!-- fail 3 --></testsuites>`)
	f.Add(`<?xml version="1.1" encoding="latin1"?><testsuite errors="2"><error>&#27;[0m</error><testcase status="x"/></testsuite>`)
	f.Add(inSuite(`<testcase name="a"><flakyError><system-out><![CDATA[x]]></system-out></flakyError></testcase>`))
	f.Fuzz(func(t *testing.T, content string) {
		whole, err := formattest.Read(content)
		if err != nil || len(whole.Cases) == 0 {
			return
		}
		for _, c := range whole.Cases {
			if strings.ContainsAny(c.Name+c.Detail, "\x1b\x00") || len(c.Detail) > 2*scan.ExcerptBytes+1 {
				t.Fatalf("unfit text in %+v", c)
			}
		}
		if _, err := formattest.Read(content + "<testsuite>"); err == nil && content[0] == '<' {
			t.Fatal("an open element was not noticed")
		}
	})
}

// outcomes writes one letter a case: Passed, flaKy, Skipped, Failed, suite Error.
func outcomes(f formattest.Facts) string {
	var letters []byte
	for _, c := range f.Cases {
		letters = append(letters, "PKSFEN"[c.Outcome])
	}
	return string(letters)
}

func inSuite(cases string) string { return `<testsuite name="cart">` + cases + `</testsuite>` }

func TestASuiteNameHasALimit(t *testing.T) {
	const maxSuiteNameBytes = 4 << 10
	named := func(length int) string { return `<testsuite name="` + strings.Repeat("x", length) + `"/>` }
	formattest.MustRead(t, named(maxSuiteNameBytes))
	formattest.Refused(t, named(maxSuiteNameBytes+1), "a suite's name is larger")
}
