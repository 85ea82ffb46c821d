package grader_test

import (
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

const mocked = "mock_fidelity: {passed: 100, total: 100}\n"

func caveatLines(a *grader.Assessment) (lines []string) {
	for _, c := range a.Card.Caveats {
		lines = append(lines, string(c.Kind)+": "+c.Text)
	}
	return lines
}

func TestABlockingNAFamilyIsListedAsNotChecked(t *testing.T) {
	want := []grader.Caveat{{
		Kind: "not_checked", Family: "mock_fidelity",
		Text: "Mock fidelity was not checked, so it could not block. Nothing was mocked in this replay.",
	}}
	testkit.Same(t, "ready", assess(t, passing, "").Card.Caveats, want)
	testkit.Same(t, "not ready", assess(t, lettered("F----"), "").Card.Caveats, want)
	testkit.Same(t, "checked", assess(t, passing+mocked, "").Card.Caveats, nil)
}

func TestOnlyARunThatCalledTheServiceIsWarnedOfNoMocks(t *testing.T) {
	for measured, want := range map[string]int{passing: 0, passing + "performance: {transactions: 10, latency_ms: {p99: 5}}": 1} {
		testkit.Same(t, measured, len(assess(t, measured, "").Card.Warnings()), want)
	}
	testkit.Same(t, "another family", len(assess(t, passing, "families: {security: {role: blocks}}").Card.Warnings()), 1)
	testkit.Same(t, "mocks that the base had", len(assessAfter(t, assess(t, passing+mocked, ""), passing, "").Card.Warnings()), 1)
}

func TestLostEvidenceIsNamed(t *testing.T) {
	split := func(tests, load string) string {
		return mocked + "regression: {passed: 1100, total: 1100, parts: [{name: tests, passed: " + tests + ", total: " + tests +
			"}, {name: load, passed: " + load + ", total: " + load + "}]}"
	}
	for _, c := range []struct {
		name, before, now string
		want              []string
	}{
		{"a blocking family", lettered("AB---"), passing, []string{
			"lost_evidence: Mock fidelity was not checked, though its base graded it B. Nothing was mocked in this replay.",
		}},
		{"an advisory family", lettered("AAC--"), passing + mocked, []string{
			"lost_evidence: Data layer was not checked, though its base graded it C. The replay touched no database.",
		}},
		{"an Off family", lettered("AA--A"), passing + mocked, nil},
		{"exactly half", rate("regression", 200, 200), passing + mocked, nil},
		{"less than half", rate("regression", 201, 201), passing + mocked, []string{
			"lost_evidence: Regression counted 100 assertions, less than half of its base's 201.",
		}},
		{"one part", split("100", "1000"), split("1", "1099"), []string{
			"lost_evidence: Regression counted 1 assertion in tests, less than half of its base's 100.",
		}},
	} {
		testkit.Same(t, c.name, caveatLines(assessAfter(t, assess(t, c.before, ""), c.now, "")), c.want)
	}
}

func TestLostEvidenceIsNoticedAcrossBuilds(t *testing.T) {
	earlier, in := assess(t, rate("regression", 900, 900), ""), input(t, "")
	in.History.Base = grader.AsBase(&grader.Labels{}, &earlier.Input, &earlier.Card)
	a, err := grader.Assess(in, measurements(t, passing+mocked), nil)
	testkit.Must(t, err)
	testkit.Same(t, "lines", caveatLines(a), []string{"lost_evidence: Regression counted 100 assertions, less than half of its base's 900."})
}

func TestAnOffFamilyAtDOrFIsMarkedNotCounted(t *testing.T) {
	for severity, want := range map[string][]string{
		"medium":   nil,
		"high":     {"not_counted: Security is at D (1 high finding) but is not counted: its role is Off."},
		"critical": {"not_counted: Security is at F (1 critical finding) but is not counted: its role is Off."},
	} {
		testkit.Same(t, severity, caveatLines(assess(t, passing+mocked+scan(severity), "")), want)
	}
}

func TestAReadyNamesItsOpenFailures(t *testing.T) {
	for _, c := range []struct{ measured, config, want string }{
		{mocked + rate("regression", 980, 1000), "", "20 tests failed; floor B allows 2%."},
		{mocked + rate("regression", 999, 1000), "families: {regression: {floor: A, boundaries: {a: 99.9}}}", "1 test failed; floor A allows 0.1%."},
		{mocked + rate("regression", 0, 3), "families: {regression: {floor: F}}", "3 tests failed; floor F allows any number."},
		{mocked + rate("regression", 0, 3), "families: {regression: {role: advises}}", "3 tests failed; Regression does not block in this config."},
		{mocked + "regression: {passed: 99, total: 100, parts: [{name: load, passed: 99, total: 100}]}", "", "1 assertion in load failed; floor B allows 2%."},
		{passing + rate("mock_fidelity", 97, 100), "", "3 outbound calls matched no mock; floor B allows 3%."},
		{passing + mocked + scan("low"), "families: {security: {role: blocks}}", "Security has 1 low finding open; floor B allows that."},
	} {
		testkit.Same(t, c.want, caveatLines(assess(t, c.measured, c.config)), []string{"open_failures: " + c.want})
	}
	testkit.Same(t, "a Not ready has its path instead", caveatLines(assess(t, mocked+rate("regression", 9, 10), "")), nil)
}

func TestAReadyThatRestsOnAnAcceptanceSaysSo(t *testing.T) {
	acceptance := accepting(t, rate("regression", 96, 100, "check: body, count: 4"), "body")
	const rests = "accepted: Regression reaches its floor with 1 accepted finding; as recorded it is D."
	testkit.Same(t, "short of doubled", caveatLines(assess(t, mocked+rate("regression", 93, 100, "check: body, count: 7"), "", acceptance)), []string{rests})
	testkit.Same(t, "doubled", caveatLines(assess(t, mocked+rate("regression", 92, 100, "check: body, count: 8"), "", acceptance)),
		[]string{rests, "accepted: Regression has 1 accepted finding whose count has doubled since."})
}
