package grader_test

import (
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

// lettered writes a report whose Regression and Mock fidelity (which block), Data layer and
// Runtime health (which advise) and Coverage (which is off) earn the letters given; - is n/a.
func lettered(letters string) string {
	text := ""
	for i, family := range []string{"regression", "mock_fidelity", "data_layer", "runtime_health", "coverage"} {
		switch letter := letters[i]; {
		case letter == '-':
		case family == "runtime_health":
			text += map[byte]string{'A': pods(), 'B': pods("readiness_wait"), 'F': pods("never_ready")}[letter]
		default:
			text += rate(family, map[byte]int64{'A': 100, 'B': 98, 'C': 95, 'D': 80, 'F': 0}[letter], 100)
		}
	}
	return text
}

func TestEachTrendRow(t *testing.T) {
	for _, c := range []struct {
		name, before, now, config string
		want                      grader.Letter
	}{
		{"none fell", "ABCBA", "ABCBA", "", "A"},
		{"all rose", "FFFFF", "AAAAA", "", "A"},
		{"one advisory fell one", "AAAAA", "AABAA", "", "B"},
		{"one advisory fell four", "AAAAA", "AAFAA", "", "B"},
		{"one blocker fell one", "AAAAA", "BAAAA", "", "C"},
		{"D to F is one letter", "DAAAA", "FAAAA", "", "C"},
		{"one blocker fell two", "AAAAA", "CAAAA", "", "D"},
		{"two advisories fell", "AAAAA", "AABBA", "", "D"},
		{"two blockers fell two", "AAAAA", "CCAAA", "", "D"},
		{"one blocker fell three", "AAAAA", "DAAAA", "", "F"},
		{"B to F is three letters", "ABAAA", "AFAAA", "", "F"},
		{"three fell", "AAAAA", "BABBA", "", "F"},
		{"an Off family does not count", "AAAAA", "AAAAF", "", "A"},
		{"nor one that was n/a", "A-AAA", "AFAAA", "", "A"},
		{"nor one that is n/a", "AAAAA", "A-AAA", "", "A"},
		{"this report's roles count", "AAAAA", "AAAAF", "families: {coverage: {role: blocks}}", "F"},
	} {
		a := assessAfter(t, assess(t, lettered(c.before), ""), lettered(c.now), c.config)
		testkit.Same(t, c.name, ledgerRow(t, a, "trend").Letter, c.want)
	}
}

func TestTrendNamesWhatFellButNeverItself(t *testing.T) {
	second := assessAfter(t, assess(t, lettered("AAAAA"), ""), lettered("AAAAA"), "")
	testkit.Same(t, "no fall", ledgerRow(t, second, "trend").Measured, "No family fell")
	third := assessAfter(t, second, lettered("CABAA"), "")
	testkit.Same(t, "two falls", ledgerRow(t, third, "trend").Measured, "Regression fell from A to C and Data layer fell from A to B")
}

func TestTrendComparesWithThePreviousReportsLiftedLetter(t *testing.T) {
	measured := rate("regression", 96, 100, "check: body, count: 4")
	lifted := assess(t, measured, "", accepting(t, measured, "body"))
	testkit.Same(t, "once the acceptance is gone", ledgerRow(t, assessAfter(t, lifted, measured, ""), "trend").Letter, "D")
}

func TestALetterIsHeldSinceItLastChanged(t *testing.T) {
	first := assess(t, lettered("BA-A-"), "")
	second := assessAfter(t, first, lettered("BBAA-"), "")
	third := assessAfter(t, second, lettered("BBA--"), "")
	fourth := assessAfter(t, third, lettered("BAAA-"), "")
	for family, want := range map[grader.Family]grader.Streak{
		"regression":     {Letter: "B", For: 4, Since: first.Input.Report},
		"data_layer":     {Letter: "A", For: 3, Since: second.Input.Report},
		"mock_fidelity":  {Letter: "A", For: 1, Since: fourth.Input.Report},
		"runtime_health": {Letter: "A", For: 1, Since: fourth.Input.Report},
		"trend":          {Letter: "A", For: 2, Since: third.Input.Report},
		"coverage":       {Letter: "n/a"},
	} {
		row := ledgerRow(t, fourth, family)
		testkit.Same(t, string(family), grader.Streak{Letter: row.Letter, For: row.HeldFor, Since: row.HeldSince}, want)
	}
}

func TestWithoutAPreviousReportTheSummaryNamesTheBase(t *testing.T) {
	before, in := assess(t, passing, ""), input(t, "")
	in.History.Base = grader.AsBase(&grader.Labels{Build: "1.4.1", Branch: "main"}, &before.Input, &before.Card)
	a, err := grader.Assess(in, measurements(t, passing), nil)
	testkit.Must(t, err)
	testkit.Same(t, "summary", a.Card.Summary, "Every blocking family that was graded is at or above its floor. "+
		"Its base is report 8f3c... of Oct 24, 2026 14:02 UTC (build 1.4.1 on main).")
}
