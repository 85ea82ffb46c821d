package collect

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
)

const (
	retried = `<testcase name="totals"/>`
	skipped = `<testcase name="later"><skipped/></testcase>`
)

func results(t *testing.T, content string, mergeRetries bool) grader.Evidence {
	t.Helper()
	req := request(tree("a.xml", content), "a.xml")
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
	wantEqual(t, summary(got), "2 of 4, 1 suite_error, 1 test_failed, 1 flaky")
	wantEqual(t, got.Measurements.Regression.LeftOut, []grader.LeftOut{{Reason: "skipped tests", Count: 1}})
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
		wantEqual(t, summary(results(t, c.content, false)), c.apart)
		wantEqual(t, summary(results(t, c.content, true)), c.merged)
	}
}

func TestAPassInAnotherFileIsNoRetry(t *testing.T) {
	req := request(tree("a.xml", suite(failing), "b.xml", suite(retried)), ".")
	req.Config.Collection.MergeRetries = true
	wantEqual(t, summary(mustRun(t, req)), "1 of 2, 1 test_failed")
}

func TestOnlyAFailureFollowedByAPassPointsToMergeRetries(t *testing.T) {
	for content, want := range map[string]bool{suite(failing, retried): true, suite(retried, failing): false} {
		detail := results(t, content, false).Measurements.Regression.Findings[0].Detail
		wantEqual(t, strings.Contains(detail, "merge_retries"), want)
	}
}

func TestAFindingKeepsItsKeyFromRunToRun(t *testing.T) {
	finding := func(attributes, result string) grader.Finding {
		content := `<testsuite name="cart" ` + attributes + `><testcase classname="Totals" name="adds" ` + attributes + `>` + result + `</testcase></testsuite>`
		return results(t, content, false).Measurements.Regression.Findings[0]
	}
	first := finding(`time="1" line="10" hostname="a"`, `<failure message="got 3"/>`)
	wantEqual(t, first, grader.Finding{
		Key:  finding(`time="2" line="12" hostname="b"`, `<error message="no database"/>`).Key,
		Part: grader.PartTests, Check: "test_failed", Endpoint: "cart › Totals", Field: "adds", Count: 1, Detail: "got 3",
	})
}

func TestNamesThatDifferOnlyInASecretKeepKeysOfTheirOwn(t *testing.T) {
	field := func(visa, mastercard string) string {
		content := suite(`<testcase name="pays[5555555555554444]">`+mastercard+`</testcase>`, `<testcase name="pays[4111111111111111]">`+visa+`</testcase>`)
		return results(t, content, false).Measurements.Regression.Findings[0].Field
	}
	wantEqual(t, field("<failure/>", ""), "pays[[masked]] (1 of 2)")
	wantEqual(t, field("", "<failure/>"), "pays[[masked]] (2 of 2)")
}

func TestResultsInWhichNoTestRanAreAnErrorEvenBesideOtherEvidence(t *testing.T) {
	files := tree("empty.xml", "<testsuites/>", "skipped.xml", suite(skipped), "team.json", measured, "real.xml", suite(passing))
	wantError(t, request(files, "empty.xml", "team.json"), "empty.xml: no test ran")
	wantError(t, request(files, "empty.xml", "skipped.xml"), "empty.xml and skipped.xml: no test ran: the results hold only 1 skipped test")
	wantEqual(t, mustRun(t, request(files, "empty.xml", "real.xml")).Notices, []string{"No test ran in 1 file: empty.xml."})
}
