package readiness

import (
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
)

func TestOneRunInTwoFormatsCountsOnce(t *testing.T) {
	const (
		adds   = `<testcase name="adds"/>`
		totals = `<testcase name="totals"><failure message="got 3"/></testcase>`
		tap    = "1..2\nok 1 - adds\nnot ok 2 - totals\n# got 3\n"
	)
	flaky := `{"reportFormat": "CTRF", "results": {"tests": [{"name": "adds", "status": "passed", "flaky": true}, {"name": "totals", "status": "passed"}]}}`
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"the same run":                  {[]string{tap, suite(adds, totals)}, "1 of 2, 1 test_failed"},
		"a failure that JUnit lacks":    {[]string{tap, suite(adds, `<testcase name="totals"/>`)}, "1 of 2, 1 test_failed"},
		"a failure that JUnit skips":    {[]string{tap, suite(adds, `<testcase name="totals"><skipped/></testcase>`)}, "1 of 2, 1 test_failed"},
		"a failure that only JUnit has": {[]string{"1..2\nok 1 - adds\nok 2 - totals\n", suite(adds, totals)}, "1 of 2, 1 test_failed"},
		"a run that only one shows cut": {[]string{"1..3\nok 1 - adds\n", suite(adds)}, "1 of 2, 1 suite_error"},
		"a retry that only one shows":   {[]string{flaky, tap, suite(adds, totals)}, "1 of 2, 1 test_failed, 1 flaky"},
		"two runs in both":              {[]string{tap, tap + "\n", suite(adds, totals), suite(totals, adds)}, "2 of 4, 2 test_failed"},
		"two runs in one format":        {[]string{tap, tap + "\n"}, "2 of 4, 2 test_failed"},
		"other tests, one title alike":  {[]string{tap, suite(adds)}, "2 of 3, 1 test_failed"},
		"another failure of one title":  {[]string{"1..1\nnot ok 1 - totals\n# no disk\n", suite(totals)}, "0 of 2, 1 test_failed, 1 test_failed"},
	} {
		t.Run(name, func(t *testing.T) {
			collecttest.Equal(t, summary(mustRun(t, collect.Request{Evidence: collecttest.NamedInputs("run", c.files...)})), c.want)
		})
	}
}

func TestAVitestFailureKeepsItsJUnitKey(t *testing.T) {
	keyOf := func(content string) string {
		req := collect.Request{Evidence: collecttest.NamedInputs("run", content), Checkout: &collect.Checkout{FS: collecttest.Tree("web/src/a.test.ts", ""), WorkDir: "web"}}
		return mustRun(t, req).Measurements.Regression.Findings[0].Key
	}
	collecttest.Equal(t,
		keyOf(`{"numTotalTests": 1, "testResults": [{"name": "/ci/7/web/src/a.test.ts", "assertionResults": [{"ancestorTitles": ["cart"], "title": "adds", "status": "failed"}]}]}`),
		keyOf(`<testsuite name="src/a.test.ts"><testcase classname="src/a.test.ts" name="cart &gt; adds"><failure/></testcase></testsuite>`))
}

func TestASuiteErrorWithoutAReasonIsTheOneThatTheSameRunsJUnitExplains(t *testing.T) {
	const (
		vitest = `{"numTotalTests": 1, "numFailedTestSuites": 1, "testResults": [{"name": "a.test.js", "assertionResults": [{"title": "adds", "status": "passed"}]}]}`
		adds   = `<testcase name="adds"/>`
		hook   = `<testcase name=""><failure message="no database"/></testcase>`
	)
	for want, files := range map[string][]string{
		"1 of 2, 1 suite_error":                {vitest, suite(adds, hook)},
		"1 of 3, 1 suite_error, 1 suite_error": {vitest, suite(adds), suite(hook)},
	} {
		collecttest.Equal(t, summary(mustRun(t, collect.Request{Evidence: collecttest.NamedInputs("run", files...)})), want)
	}
}

func TestAJestTestIsNamedByItsFileUnlessItsJUnitIsGiven(t *testing.T) {
	jest := func(status string) string {
		file := `", "assertionResults": [{"title": "adds", "invocations": 2, "status": "` + status + `"}]}`
		return `{"numTotalTests": 2, "testResults": [{"name": "a.test.js` + file + `, {"name": "b.test.js` + file + `]}`
	}
	findings := func(files ...string) []grader.Finding {
		return mustRun(t, collect.Request{Evidence: collecttest.NamedInputs("run", files...)}).Measurements.Regression.Findings
	}
	alone := findings(jest("failed"))
	collecttest.Equal(t, []string{alone[0].Title(), alone[1].Title()}, []string{"a.test.js · adds", "b.test.js · adds"})
	both := findings(jest("passed"), `<testsuite name="undefined"><testcase classname=" adds" name=" adds"/><testcase classname=" adds" name=" adds"/></testsuite>`)
	collecttest.Equal(t, alone[0].Aliases, []grader.Alias{{Endpoint: both[0].Endpoint, Field: both[0].Field, Count: 1}})
}

func TestAParentThatPassedIsListedButNotCounted(t *testing.T) {
	for _, content := range []string{
		"1..1\n    1..1\n    ok 1 - TestA/x\nok 1 - TestA\n",
		strings.NewReplacer("(", `{"Package":"p","Action":"`, " ", `","Test":"`, ")", "\"}\n").Replace("(run TestA)(run TestA/x)(pass TestA/x)(pass TestA)(pass )"),
	} {
		e := mustRun(t, collect.Request{Evidence: collecttest.NamedInputs("run", content), ListTests: true})
		var listed []string
		for _, s := range e.Tests {
			listed = append(listed, s.Tests...)
		}
		collecttest.Equal(t, summary(e), "1 of 1")
		collecttest.Equal(t, listed, []string{"TestA", "TestA/x"})
	}
}
