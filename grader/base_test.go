package grader_test

import (
	"fmt"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

func passedTests(n int) string {
	return fmt.Sprintf("regression: {passed: %d, total: %[1]d, parts: [{name: tests, passed: %[1]d, total: %[1]d}]}\n", n)
}

func TestTestsThatVanishBlockPastBothLimits(t *testing.T) {
	for _, c := range []struct {
		before, after int
		readiness     string
		want          grader.Letter
	}{
		{100, 90, "", grader.A}, {100, 89, "", grader.C},
		{20, 16, "", grader.A}, {20, 15, "", grader.C},
		{100, 95, "max_missing_tests_pct: 0", grader.C}, {100, 1, "max_missing_tests_pct: 100", grader.A},
	} {
		a := assessAfter(t, assess(t, passedTests(c.before), c.readiness), passedTests(c.after), c.readiness)
		testkit.Same(t, fmt.Sprint(c), ledgerRow(t, a, grader.Regression).Letter, c.want)
	}
}

func TestAShortReportIsWhatLaterOnesAreHeldToOnlyOnceAccepted(t *testing.T) {
	short := assessAfter(t, assess(t, passedTests(100), ""), passedTests(60), "")
	again := assessAfter(t, short, passedTests(60), "")
	testkit.Same(t, "after the short report", again.Card.Verdict, grader.NotReady)

	testkit.Same(t, "what to do", again.Card.PathToReady[0].Fix, "40 tests went missing. Bring them back or accept the drop.")

	key := again.Card.PathToReady[0].Findings[0].Key
	acceptance := grader.Acceptance{ID: "a", Match: grader.Match{Kind: grader.AcceptFindings, Counts: map[string]int64{key: 40}}}
	accepted := assessAfter(t, again, passedTests(60), "", acceptance)
	testkit.Same(t, "with the acceptance", accepted.Card.Verdict, grader.Ready)
	testkit.Same(t, "after it, with none", assessAfter(t, accepted, passedTests(60), "").Card.Verdict, grader.Ready)
	testkit.Same(t, "a further drop", assessAfter(t, accepted, passedTests(30), "", acceptance).Card.Verdict, grader.NotReady)
}

func TestAReportWithNoTestMissesThemOnlyIfItHasTheBasesOtherEvidence(t *testing.T) {
	const blocks = "families: {security: {role: blocks}}"
	gone := assessAfter(t, assess(t, passedTests(100)+scan(), blocks), scan(), blocks)
	testkit.Same(t, "a scan that came with tests", gone.Card.Verdict, grader.NotReady)
	apart := assessAfter(t, assess(t, passedTests(100), blocks), scan(), blocks)
	testkit.Same(t, "a scan that comes apart from them", apart.Card.Verdict, grader.Ready)
}

func TestStoredTalliesFollowAnotherLimitOnMissingTests(t *testing.T) {
	for _, c := range []struct {
		after int
		draft string
		want  grader.Verdict
	}{{60, "max_missing_tests_pct: 50", grader.Ready}, {92, "max_missing_tests_pct: 5", grader.NotReady}} {
		a := assessAfter(t, assess(t, passedTests(100), ""), passedTests(c.after), "")
		draft := a.Input
		draft.Settings = input(t, c.draft).Settings
		draft.RecountMissingTests()
		testkit.Same(t, c.draft, grader.Grade(&draft).Verdict, c.want)
		testkit.Same(t, "the stored input", grader.Grade(&a.Input).Verdict, a.Card.Verdict)
	}
}
