package readiness

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect/collecttest"
)

const (
	retried = `<testcase name="totals"/>`
	skipped = `<testcase name="later"><skipped/></testcase>`
)

func results(t *testing.T, content string, mergeRetries bool) grader.Evidence {
	t.Helper()
	req := collecttest.Request(collecttest.Tree("a.xml", content), "a.xml")
	req.Config.Collection.MergeRetries = mergeRetries
	return mustRun(t, req)
}

func summary(e grader.Evidence) string {
	text := rateOf(e)
	for _, f := range e.Measurements.Regression.Findings {
		text += fmt.Sprintf(", %d %s", f.Count, f.Check)
	}
	return text
}

func TestEachOutcomeHasItsPlaceInTheRate(t *testing.T) {
	got := results(t, suite(passing, failing, skipped, `<testcase name="slow"><flakyFailure/></testcase>`, `<error/>`), false)
	collecttest.Equal(t, summary(got), "2 of 4, 1 suite_error, 1 test_failed, 1 flaky")
	collecttest.Equal(t, got.Measurements.Regression.LeftOut, []grader.LeftOut{{Reason: "skipped tests", Count: 1}})
}

func TestEqualNamesAllCountUnlessRetriesAreMerged(t *testing.T) {
	for _, c := range []struct{ content, apart, merged string }{
		{suite(failing, failing, retried), "1 of 3, 2 test_failed", "1 of 1, 1 flaky"},
		{suite(retried, failing), "1 of 2, 1 test_failed", "1 of 2, 1 test_failed"},
		{suite(failing, failing), "0 of 2, 2 test_failed", "0 of 2, 2 test_failed"},
		{suite(failing, retried, failing), "1 of 3, 2 test_failed", "1 of 2, 1 test_failed, 1 flaky"},
		{suite(failing, `<testcase name="totals"><skipped/></testcase>`), "0 of 1, 1 test_failed", "0 of 1, 1 test_failed"},
		{suite(failing, `<testcase classname="Other" name="totals"/>`), "1 of 2, 1 test_failed", "1 of 2, 1 test_failed"},
		{suite(failing) + suite(retried), "1 of 2, 1 test_failed", "1 of 2, 1 test_failed"},
	} {
		collecttest.Equal(t, summary(results(t, c.content, false)), c.apart)
		collecttest.Equal(t, summary(results(t, c.content, true)), c.merged)
	}
}

func TestAPassInAnotherFileIsNoRetry(t *testing.T) {
	req := collecttest.Request(collecttest.Tree("a.xml", suite(failing), "b.xml", suite(retried)), ".")
	req.Config.Collection.MergeRetries = true
	collecttest.Equal(t, summary(mustRun(t, req)), "1 of 2, 1 test_failed")
}

func TestOnlyAFailureFollowedByAPassPointsToMergeRetries(t *testing.T) {
	for content, want := range map[string]bool{suite(failing, retried): true, suite(retried, failing): false} {
		detail := results(t, content, false).Measurements.Regression.Findings[0].Detail
		collecttest.Equal(t, strings.Contains(detail, "merge_retries"), want)
	}
}

func TestAFindingKeepsItsKeyFromRunToRun(t *testing.T) {
	finding := func(attributes, result string) grader.Finding {
		content := `<testsuite name="cart" ` + attributes + `><testcase classname="Totals" name="adds" ` + attributes + `>` + result + `</testcase></testsuite>`
		return results(t, content, false).Measurements.Regression.Findings[0]
	}
	first := finding(`time="1" line="10" hostname="a"`, `<failure message="got 3"/>`)
	collecttest.Equal(t, first, grader.Finding{
		Key:  finding(`time="2" line="12" hostname="b"`, `<error message="no database"/>`).Key,
		Part: grader.PartTests, Check: "test_failed", Endpoint: "cart › Totals", Field: "adds", Count: 1, Detail: "got 3",
	})
}

func TestNamesThatDifferOnlyInASecretKeepKeysOfTheirOwn(t *testing.T) {
	field := func(visa, mastercard string) string {
		content := suite(`<testcase name="pays[5555555555554444]">`+mastercard+`</testcase>`, `<testcase name="pays[4111111111111111]">`+visa+`</testcase>`)
		return results(t, content, false).Measurements.Regression.Findings[0].Field
	}
	collecttest.Equal(t, field("<failure/>", ""), "pays[[masked]] (1 of 2)")
	collecttest.Equal(t, field("", "<failure/>"), "pays[[masked]] (2 of 2)")
}

func TestResultsInWhichNoTestRanAreAnErrorEvenBesideOtherEvidence(t *testing.T) {
	files := collecttest.Tree("empty.xml", "<testsuites/>", "skipped.xml", suite(skipped), "team.json", measured, "real.xml", suite(passing))
	wantError(t, collecttest.Request(files, "empty.xml", "team.json"), "empty.xml: no test ran")
	wantError(t, collecttest.Request(files, "empty.xml", "skipped.xml"), "empty.xml and skipped.xml: no test ran: the results hold only 1 skipped test")
	collecttest.Equal(t, mustRun(t, collecttest.Request(files, "skipped.xml", "real.xml")).Notices, []string{"No test ran in 1 file: skipped.xml."})
}

const goProperties = `<properties><property name="go.version" value="go1"/></properties>`

func TestAnEmptyFileBesideAGoodOneBlocksUnlessItIsExplained(t *testing.T) {
	for _, c := range []struct {
		empty     string
		succeeded bool
		want      string
	}{
		{"<testsuites/>", false, "1 of 2, 1 suite_error"},
		{suite(), false, "1 of 2, 1 suite_error"},
		{"<testsuites/>", true, "1 of 1"},
		{suite(goProperties), false, "1 of 1"},
		{`<testsuite xsi:noNamespaceSchemaLocation="surefire-test-report.xsd" tests="0"/>`, false, "1 of 1"},
		{suite() + suite(retried), false, "2 of 2"},
	} {
		req := collecttest.Request(collecttest.Tree("a.xml", suite(passing), "b.xml", c.empty), ".")
		req.CommandSucceeded = c.succeeded
		collecttest.Equal(t, summary(mustRun(t, req)), c.want)
	}
}

func TestAVitestFileWithoutATimeDidNotFinish(t *testing.T) {
	for _, c := range []struct {
		root, header, cases string
		succeeded           bool
		want                string
	}{
		{"vitest tests", `name="a.test.ts" time="0"`, passing, false, "2 of 3, 1 suite_error"},
		{"vitest tests", `name="a.test.ts" time="0"`, passing, true, "2 of 2"},
		{"vitest tests", `name="a.test.ts" time="0.0004"`, passing, false, "2 of 2"},
		{"vitest tests", `name="a.test.ts" time="0"`, skipped, false, "1 of 1"},
		{"vitest tests", `name="a.test-d.ts" time="0"`, passing, false, "2 of 2"},
		{"jest tests", `name="a.test.ts" time="0"`, passing, false, "2 of 2"},
	} {
		content := fmt.Sprintf(`<testsuites name=%q>%s<testsuite %s>%s</testsuite></testsuites>`, c.root, suite(passing), c.header, c.cases)
		req := collecttest.Request(collecttest.Tree("a.xml", content), ".")
		req.CommandSucceeded = c.succeeded
		collecttest.Equal(t, summary(mustRun(t, req)), c.want)
	}
}

func TestPytestsCasesOfOneNameAreOneTest(t *testing.T) {
	const teardown = `<testcase name="totals"><error message="failed on teardown"/></testcase>`
	for cases, want := range map[string]string{
		retried + passing + retried + failing: "1 of 2, 1 test_failed",
		retried + retried + retried:           "1 of 1",
		failing + teardown + passing:          "1 of 2, 1 test_failed",
		teardown + retried:                    "0 of 1, 1 test_failed",
		passing + retried + `<testcase name="totals"><skipped/></testcase>`: "1 of 1",
		retried + `<testcase classname="Other" name="totals"/>`:             "2 of 2",
	} {
		collecttest.Equal(t, summary(results(t, `<testsuite name="pytest">`+cases+`</testsuite>`, false)), want)
	}
	collecttest.Equal(t, summary(results(t, `<testsuite name="pytest">`+teardown+retried+retried+`</testsuite>`, true)), "1 of 1, 1 flaky")
}

func TestGoRerunsAreRetriesOnlyIfTheCommandSucceeded(t *testing.T) {
	for _, c := range []struct {
		content   string
		succeeded bool
		want      string
	}{
		{suite(goProperties, failing, retried), true, "1 of 1, 1 flaky"},
		{suite(goProperties, failing, retried), false, "1 of 2, 1 test_failed"},
		{suite(goProperties, failing), true, "0 of 1, 1 test_failed"},
		{suite(failing, retried), true, "1 of 2, 1 test_failed"},
	} {
		req := collecttest.Request(collecttest.Tree("a.xml", c.content), ".")
		req.CommandSucceeded = c.succeeded
		collecttest.Equal(t, summary(mustRun(t, req)), c.want)
	}
}

func TestAnAcceptedFailureCoversTheSameFaultButNotAPanic(t *testing.T) {
	covered := func(before, after string) map[string]bool {
		key := results(t, before, false).Measurements.Regression.Findings[0].Key
		accepted := grader.Match{Counts: map[string]int64{key: 1}}
		checks := map[string]bool{}
		for _, f := range results(t, after, false).Measurements.Regression.Findings {
			checks[f.Check] = accepted.Covers(grader.Regression, &f)
		}
		return checks
	}
	hook := suite(`<testcase name="totals > adds"><skipped/></testcase>`, failing)
	collecttest.Equal(t, covered(suite(failing), hook), map[string]bool{"suite_error": true})
	panicked := suite("<testcase name='totals'><failure>panic: x\ngoroutine 1</failure></testcase>")
	collecttest.Equal(t, covered(suite(failing), panicked), map[string]bool{"test_failed": true, "suite_error": false})
}

func TestACommandThatSucceededVouchesForAnyNumberOfSubtests(t *testing.T) {
	req := collecttest.Request(collecttest.Tree("a.xml", `<testsuite name="pytest" tests="900">`+passing+`</testsuite>`), ".")
	collecttest.Equal(t, summary(mustRun(t, req)), "1 of 2, 1 suite_error")
	req.CommandSucceeded = true
	collecttest.Equal(t, summary(mustRun(t, req)), "1 of 1")
}

func TestEveryFailureOfOneNameKeepsItsReason(t *testing.T) {
	one := func(why string) string {
		return `<testcase name="a"><failure message="` + why + `">trace</failure></testcase>`
	}
	for _, content := range []string{
		suite(one("got 3"), one("got 3"), one("no rows")),
		suite(one("got 3")) + suite(one("no rows")),
		`<testsuite name="pytest">` + one("got 3") + one("no rows") + `</testsuite>`,
		suite(`<testcase name="a"><failure message="got 3">trace</failure><error message="no rows"/></testcase>`),
	} {
		collecttest.Equal(t, results(t, content, false).Measurements.Regression.Findings[0].Detail, "got 3\nAlso: no rows\n\ntrace")
	}
}

func goFailure(name, output string) string {
	return `<testcase name="` + name + `"><failure message="Failed">=== RUN   ` + name + "\n" + output + "--- FAIL: " + name + " (0.00s)\n</failure></testcase>"
}

func TestAGoParentCountsWithItsSubtestUnlessItSpoke(t *testing.T) {
	const complaint = "    a_test.go:9: got 3\n"
	got := results(t, suite(passing, goFailure("TestA/x/one", complaint), goFailure("TestA/x/two", complaint), goFailure("TestA/x", ""), goFailure("TestA", ""),
		goFailure("TestB/y", complaint), goFailure("TestB", "    a_test.go:20: 2 rows left\n"), goFailure("TestAlone", "")), false)
	var found []string
	for _, f := range got.Measurements.Regression.Findings {
		found = append(found, fmt.Sprint(f.Field, " ", f.Count, " ", f.Times()))
	}
	collecttest.Equal(t, rateOf(got), "1 of 8")
	collecttest.Equal(t, found, []string{"TestA/x/two 3 1", "TestA/x/one 1 1", "TestAlone 1 1", "TestB 1 1", "TestB/y 1 1"})
}

func TestOnlyTheSubtestsAcceptanceCoversItWithItsParents(t *testing.T) {
	child, parent := goFailure("TestA/x", "    a_test.go:9: got 3\n"), goFailure("TestA", "")
	folded := results(t, suite(child, parent), false).Measurements.Regression.Findings[0]
	for alone, want := range map[string]bool{child: true, parent: false} {
		accepted := grader.Match{Counts: map[string]int64{results(t, suite(alone), false).Measurements.Regression.Findings[0].Key: 1}}
		collecttest.Equal(t, accepted.Covers(grader.Regression, &folded), want)
	}
}
