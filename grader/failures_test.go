package grader_test

import (
	"fmt"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/testkit"
	"shipgrade/grader/whatif"
)

// onePart writes Regression with one part, whose failures are one finding.
func onePart(name string, passed, total int64) string {
	findings := "[]"
	if passed < total {
		findings = fmt.Sprintf("[{part: %q, check: failed, count: %d}]", name, total-passed)
	}
	return fmt.Sprintf("regression: {passed: %d, total: %d, parts: [{name: %q, passed: %[1]d, total: %[2]d}], findings: %[4]s}\n", passed, total, name, findings)
}

func TestAnOpenFailureInAListedPartCapsAtC(t *testing.T) {
	for _, c := range []struct {
		measured, config string
		letter           grader.Letter
		threshold        string
	}{
		{onePart("tests", 1000, 1000), "", "A", "B: no failed test"},
		{onePart("tests", 999, 1000), "", "C", "B: no failed test"},
		{onePart("tests", 9, 10), "", "D", "B: no failed test"},
		{onePart("tests", 999, 1000), "families: {regression: {floor: C}}", "C", "C at >= 95%"},
		{onePart("tests", 999, 1000), "any_failure_blocks: []", "A", "B at >= 98%"},
		{onePart("tests", 999, 1000), "any_failure_blocks: null", "C", "B: no failed test"},
		{onePart("traffic", 999, 1000), "", "A", "B at >= 98%"},
		{onePart("traffic", 999, 1000), "any_failure_blocks: [traffic]", "C", "B: no failed assertion in traffic"},
		{onePart("contract", 999, 1000), "any_failure_blocks: [contract]", "C", "B: no failed assertion in contract"},
		{rate("regression", 999, 1000), "", "A", "B at >= 98%"},
		{rate("regression", 999, 1000), `any_failure_blocks: [""]`, "C", "B: no failed assertion"},
	} {
		row := ledgerRow(t, assess(t, c.measured, c.config), "regression")
		testkit.Same(t, c.measured+c.config, []string{string(row.Letter), row.Threshold}, []string{string(c.letter), c.threshold})
	}
}

func TestAnAcceptedTestLiftsTheCap(t *testing.T) {
	measured := onePart("tests", 999, 1000)
	row := ledgerRow(t, assess(t, measured, "", accepting(t, measured, "failed")), "regression")
	testkit.Same(t, "letters", []grader.Letter{row.Letter, row.LetterWithoutAcceptances}, []grader.Letter{"A", "C"})
}

func TestTheWayToReadySpeaksOfTests(t *testing.T) {
	const broken = "regression: {passed: 97, total: 100, parts: [{name: tests, passed: 97, total: 100}], findings: [%s]}"
	const mixed = `regression: {passed: 188, total: 200, parts: [{name: tests, passed: 98, total: 100}, {name: traffic, passed: 90, total: 100}],
  findings: [{part: tests, check: failed, count: 2}, {part: traffic, check: body, count: 10}]}`
	for _, c := range []struct{ measured, config, fix string }{
		{onePart("tests", 8, 11), "", "3 tests failed. Fix or accept them."},
		{fmt.Sprintf(broken, ""), "families: {regression: {boundaries: {a: 99, b: 99, c: 99}, floor: C}}", "3 tests failed. Fix or accept 2 of them."},
		{fmt.Sprintf(broken, "{part: tests, check: suite_error, count: 3}"), "", "The run has 3 suite errors. Fix or accept them."},
		{fmt.Sprintf(broken, "{part: tests, check: suite_error}"), "", "2 tests failed, and the run has 1 suite error. Fix or accept them."},
		{mixed, "", "2 tests failed. Fix or accept them. Fix 1 finding, 10 assertions, to reach 98%."},
	} {
		testkit.Same(t, c.measured, assess(t, c.measured, c.config).Card.PathToReady[0].Fix, c.fix)
	}
}

func TestANearMissOfAPartIsRefused(t *testing.T) {
	for _, name := range []string{"test", "Tests", "request"} {
		_, err := config.Parse([]byte("readiness: {any_failure_blocks: [traffic, " + name + "]}"))
		testkit.Refused(t, err, "readiness.any_failure_blocks.1", "did you mean")
	}
	own := readinessConfig(t, "any_failure_blocks: [tests, test]")
	testkit.Same(t, "a part of one's own", own.Readiness.AnyFailureParts(), []string{"test", "tests"})
}

func TestThePreviewAppliesTheListToAGradeOfRulesOne(t *testing.T) {
	in := input(t, "any_failure_blocks: []")
	in.Rules = 1
	stored, err := grader.Assess(in, measurements(t, onePart("tests", 999, 1000)), nil)
	testkit.Must(t, err)
	draft := whatif.NewPreviewer(input(t, "").Settings, map[string]*grader.Input{"grade": &stored.Input}).Grade("grade")
	testkit.Same(t, "saved and draft", []grader.Verdict{stored.Card.Verdict, draft.Verdict}, []grader.Verdict{"ready", "not_ready"})
}
