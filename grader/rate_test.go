package grader_test

import (
	"fmt"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

func TestEachDefaultRungHoldsOnBothSides(t *testing.T) {
	const total = 1_000_000
	for family, rungs := range map[grader.Family][4]int64{
		"regression":     {995_000, 980_000, 950_000, 800_000},
		"mock_fidelity":  {990_000, 970_000, 900_000, 800_000},
		"data_layer":     {990_000, 970_000, 900_000, 800_000},
		"spec_adherence": {990_000, 970_000, 900_000, 800_000},
		"coverage":       {950_000, 850_000, 700_000, 500_000},
		"resilience":     {950_000, 850_000, 700_000, 500_000},
	} {
		for passed, want := range map[int64]grader.Letter{
			total: "A", rungs[0]: "A", rungs[0] - 1: "B", rungs[1]: "B", rungs[1] - 1: "C",
			rungs[2]: "C", rungs[2] - 1: "D", rungs[3]: "D", rungs[3] - 1: "F", 0: "F",
		} {
			row := ledgerRow(t, assess(t, rate(string(family), passed, total), ""), family)
			testkit.Same(t, fmt.Sprint(family, " at ", passed), row.Letter, want)
		}
	}
}

func TestOverriddenRungsAreExact(t *testing.T) {
	for _, c := range []struct {
		rungs         string
		passed, total int64
		want          grader.Letter
	}{
		{"d: 57", 57, 100, "D"},
		{"d: 57", 56, 100, "F"},
		{"d: 57.7", 577, 1000, "D"},
		{"d: 57.7", 576_999_999_999, 1_000_000_000_000, "F"},
		{"b: 96", 96, 100, "B"},
		{"b: 96", 95, 100, "C"},
		{"b: 96", 994, 1000, "B"},
		{"d: 0", 0, 100, "D"},
		{"a: 100, b: 100", 100, 100, "A"},
		{"a: 100, b: 100", 999_999_999_999, 1_000_000_000_000, "C"},
	} {
		a := assess(t, rate("regression", c.passed, c.total), "families: {regression: {boundaries: {"+c.rungs+"}}}")
		testkit.Same(t, fmt.Sprint(c), ledgerRow(t, a, "regression").Letter, c.want)
	}
}

func TestTheLowestPartDecides(t *testing.T) {
	a := assess(t, `regression: {passed: 100029, total: 100035, parts: [
  {name: load, passed: 100000, total: 100000}, {name: traffic}, {name: tests, passed: 29, total: 35}]}`, "")
	row := ledgerRow(t, a, "regression")
	testkit.Same(t, "letter", row.Letter, "D")
	testkit.Same(t, "measured", row.Measured, "82.85% pass, 6 failed tests")
}

func TestAnOpenCappingFindingHoldsARateAtD(t *testing.T) {
	for _, c := range []struct {
		family   grader.Family
		measured string
		letter   grader.Letter
		words    string
	}{
		{"regression", rate("regression", 700, 701, "check: suite_error"), "D", "99.85% pass, 1 suite error"},
		{"regression", rate("regression", 700, 701, `check: " suite_error "`), "D", "99.85% pass, 1 suite error"},
		{"regression", rate("regression", 1, 2, "check: suite_error"), "F", "50% pass, 1 suite error"},
		{"regression", rate("regression", 700, 701, "check: failure"), "A", "99.85% pass"},
		{"regression", rate("regression", 9, 9, "check: flaky, count: 3", "check: field_added"), "A", "100% pass"},
		{"resilience", rate("resilience", 20, 20, "check: no_recovery, count: 7"), "D", "100% handled, 1 failure to recover"},
		{"resilience", rate("resilience", 1, 20, "check: no_recovery"), "F", "5% handled, 1 failure to recover"},
	} {
		row := ledgerRow(t, assess(t, c.measured, ""), c.family)
		testkit.Same(t, c.measured, row.Letter, c.letter)
		testkit.Same(t, c.measured, row.Measured, c.words)
	}
}

func TestADisplayedRateIsCutNotRounded(t *testing.T) {
	for _, c := range []struct {
		family        grader.Family
		passed, total int64
		want          string
	}{
		{"regression", 97_999, 100_000, "97.99% pass"},
		{"regression", 997, 1000, "99.7% pass"},
		{"regression", 999_999, 1_000_000, "99.99% pass"},
		{"regression", 57, 100, "57% pass"},
		{"regression", 0, 3, "0% pass"},
		{"mock_fidelity", 724, 1000, "72.4% matched"},
		{"data_layer", 2, 3, "66.66% matched"},
		{"spec_adherence", 1, 1, "100% conform"},
		{"coverage", 3, 4, "75% covered"},
		{"resilience", 1, 8, "12.5% handled"},
	} {
		testkit.Same(t, "measured", ledgerRow(t, assess(t, rate(string(c.family), c.passed, c.total), ""), c.family).Measured, c.want)
	}
}

func TestAThresholdNamesTheFloorOfABlockerAndElseTheLetterEarned(t *testing.T) {
	for _, c := range []struct {
		family                 grader.Family
		measured, config, want string
	}{
		{"regression", rate("regression", 997, 1000), "", "B at >= 98%"},
		{"regression", rate("regression", 1, 1000), "", "B at >= 98%"},
		{"regression", passing, "families: {regression: {floor: A}}", "A at >= 99.5%"},
		{"regression", passing, "families: {regression: {floor: F}}", "Any letter passes"},
		{"regression", passing, "families: {regression: {boundaries: {b: 96.25}}}", "B at >= 96.25%"},
		{"data_layer", rate("data_layer", 1, 1), "", "A at >= 99%"},
		{"data_layer", rate("data_layer", 9, 10), "", "C at >= 90%"},
		{"coverage", rate("coverage", 1, 10), "", "F at < 50%"},
		{"performance", timing(440, 0), goal400, "C at <= 10% over the goal"},
		{"performance", timing(501, 0), goal400, "F at > 25% over the goal"},
		{"security", scan("high"), "", "D: nothing above high"},
		{"security", scan("high"), "families: {security: {role: blocks}}", "B: low findings only"},
		{"runtime_health", pods("restart"), "", "C: a restart, no OOM kill"},
		{"data_layer", passing, "", ""},
	} {
		testkit.Same(t, c.measured+c.config, ledgerRow(t, assess(t, c.measured, c.config), c.family).Threshold, c.want)
	}
}

func TestTheWorstOpenFindingDecidesAFixedScale(t *testing.T) {
	for _, c := range []struct {
		family   grader.Family
		measured string
		letter   grader.Letter
		words    string
	}{
		{"security", scan(), "A", "No open findings"},
		{"security", scan("low", "low"), "B", "2 low findings"},
		{"security", scan("low", "medium"), "C", "1 medium finding, 1 low finding"},
		{"security", scan("medium", "high"), "D", "1 high finding, 1 medium finding"},
		{"security", scan("high", "critical"), "F", "1 critical finding, 1 high finding"},
		{"security", "security: {findings: [{check: flaky, severity: critical}]}", "F", "1 critical finding"},
		{"runtime_health", pods(), "A", "Nothing happened"},
		{"runtime_health", pods("readiness_wait"), "B", "1 readiness wait"},
		{"runtime_health", pods("readiness_wait", "restart, count: 3"), "C", "3 restarts, 1 readiness wait"},
		{"runtime_health", pods("restart", "oom_kill"), "D", "1 OOM kill, 1 restart"},
		{"runtime_health", pods("crash_loop"), "D", "1 crash loop"},
		{"runtime_health", pods("oom_kill", "never_ready"), "F", "1 failure to become ready, 1 OOM kill"},
	} {
		row := ledgerRow(t, assess(t, c.measured, ""), c.family)
		testkit.Same(t, c.measured, row.Letter, c.letter)
		testkit.Same(t, c.measured, row.Measured, c.words)
	}
}
