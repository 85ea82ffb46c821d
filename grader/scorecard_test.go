package grader_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/grader/testkit"
)

// stored returns a value as it comes back from JSON.
func stored[T any](t *testing.T, value T) (back T) {
	t.Helper()
	text, err := json.Marshal(value)
	testkit.Must(t, err)
	testkit.Must(t, fields.DecodeJSON(bytes.NewReader(text), &back))
	return back
}

func TestAStoredGradeCanBeMadeAgain(t *testing.T) {
	const readiness = goal400 + "families: {performance: {boundaries: {c: 0, d: 0}}, security: {role: blocks, weight: 0.1}}"
	measured := rate("regression", 900, 1000, "check: body, count: 60", "check: suite_error") + timing(390, 2) + scan("high", "low") +
		pods() + rate("coverage", 6, 10, "check: gap, count: 2") + "resilience: {cause: no_rule_fired}"
	m := measurements(t, measured)
	first := assessAfter(t, assess(t, lettered("AAAAA")+timing(0, 0), goal400), measured, readiness, accepting(t, measured, "gap"))
	first.Input.History.Reruns = []map[grader.Family]grader.Letter{{"regression": "A"}, {}}
	a, err := first.Regrade(m, accepting(t, measured, "body"))
	testkit.Must(t, err)

	in := stored(t, a.Input)
	testkit.Same(t, "input", in, a.Input)
	testkit.Same(t, "card", stored(t, a.Card), a.Card)
	testkit.Same(t, "steps", stored(t, a.Steps), a.Steps)
	testkit.Same(t, "graded from tallies", grader.Grade(&in), grader.Grade(&a.Input))
	again, err := grader.Assess(in, stored(t, m), stored(t, a.Acceptances))
	testkit.Must(t, err)
	testkit.Same(t, "assessed again", again, a)
}

func TestAScorecardHasItsPublishedNames(t *testing.T) {
	text, err := json.Marshal(assess(t, rate("regression", 96, 100)+rate("coverage", 3, 4), "").Card)
	testkit.Must(t, err)
	for _, want := range []string{
		`{"verdict":"not_ready","summary":"Blocked by Regression at C (needs B). `,
		`"score":2,"score_without_acceptances":2,"confidence":{"value":0.75,"mock_fidelity":1,"coverage":0.75,"rerun_agreement":1,`,
		`"families":[{"family":"regression","letter":"C","letter_without_acceptances":"C","role":"blocks","floor":"B",`,
		`"measured":"96% pass","threshold":"B at >= 98%"`, `"held_for":1`, `{"family":"performance","letter":"n/a"`,
	} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %s in %s", want, text)
		}
	}
}

func TestAScoreOfNoFamilyIsNull(t *testing.T) {
	text, err := json.Marshal(assess(t, scan(), "").Card)
	testkit.Must(t, err)
	if !strings.Contains(string(text), `"score":null`) {
		t.Errorf("no null score in %s", text)
	}
}

func TestAScorecardWithoutAGradeHoldsVerdictAndSummaryOnly(t *testing.T) {
	text, err := json.Marshal(report.Ended("canceled", ""))
	testkit.Must(t, err)
	testkit.Same(t, "JSON", string(text), `{"verdict":"not_graded","summary":"The replay ended in Canceled."}`)
}

func TestAMistakeInMeasurementsIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ text, field, words string }{
		{`{"regresion": {}}`, "regresion", "unknown key; the keys here are regression, performance"},
		{`{"trend": {}}`, "trend", "unknown key"},
		{`{"regression": {"passed": 1.5}}`, "regression.passed", "must be a whole number"},
		{`{"security": {"findings": [{"check": "a", "level": "high"}]}}`, "security.findings.0.level", "the keys here are key, part, check"},
		{`{"security": {"findings": [{"count": "1"}]}}`, "security.findings.0.count", "must be a whole number"},
		{`{"security": {"findings": [7]}}`, "security.findings.0", "must be an object"},
	} {
		testkit.Refused(t, fields.DecodeJSON(strings.NewReader(c.text), new(grader.Measurements)), c.field, c.words)
	}
}
