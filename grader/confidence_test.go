package grader_test

import (
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

func TestConfidenceMultipliesRoundedFactors(t *testing.T) {
	for _, c := range []struct {
		measured string
		value    float64
		factors  string
	}{
		{passing, 1, "mock fidelity 1 x coverage 1 x rerun agreement 1"},
		{passing + rate("mock_fidelity", 0, 0) + rate("coverage", 0, 0), 1, "mock fidelity 1 x coverage 1 x rerun agreement 1"},
		{rate("mock_fidelity", 724, 1000) + rate("coverage", 75, 100), 0.54, "mock fidelity 0.72 x coverage 0.75 x rerun agreement 1"},
		{rate("mock_fidelity", 99, 100) + rate("coverage", 75, 100), 0.74, "mock fidelity 0.99 x coverage 0.75 x rerun agreement 1"},
		{rate("mock_fidelity", 285, 1000), 0.29, "mock fidelity 0.29 x coverage 1 x rerun agreement 1"},
		// 0.745 x 0.495 is 0.37; the printed factors give 0.375, which rounds up.
		{rate("mock_fidelity", 745, 1000) + rate("coverage", 495, 1000), 0.38, "mock fidelity 0.75 x coverage 0.5 x rerun agreement 1"},
		{rate("coverage", 0, 10), 0, "mock fidelity 1 x coverage 0 x rerun agreement 1"},
	} {
		confidence := assess(t, c.measured, "").Card.Confidence
		testkit.Same(t, c.measured, confidence.Value, c.value)
		testkit.Same(t, c.measured, confidence.Factors(), c.factors)
	}
}

func TestAnAcceptanceRaisesTheCoverageFactorButNotTheMockFactor(t *testing.T) {
	measured := rate("mock_fidelity", 50, 100, "check: no_match, count: 50") + rate("coverage", 60, 100, "check: endpoint_not_exercised, count: 20")
	confidence := assess(t, measured, "", accepting(t, measured, "no_match", "endpoint_not_exercised")).Card.Confidence
	testkit.Same(t, "factors", confidence.Factors(), "mock fidelity 0.5 x coverage 0.75 x rerun agreement 1")
	testkit.Same(t, "notes", confidence.Notes(), []string{"Coverage lowers confidence: this run did not exercise all of production's traffic."})
}

func TestRerunAgreementIsTheShareOfFamiliesWithOneLetter(t *testing.T) {
	type run = map[grader.Family]grader.Letter
	measured := rate("regression", 96, 100, "check: body, count: 4") + rate("data_layer", 1, 1) + pods()
	agreeing := run{"regression": "C", "data_layer": "A", "runtime_health": "A", "security": "n/a", "trend": "F"}
	for _, c := range []struct {
		name   string
		reruns []run
		want   float64
		notes  []string
	}{
		{"letters without acceptances, Trend aside", []run{agreeing}, 1, nil},
		{"one differs in one run", []run{agreeing, {"regression": "A", "data_layer": "A", "runtime_health": "A"}}, 0.67,
			[]string{"The 3 runs disagreed on Regression."}},
		{"graded in one run only", []run{{"regression": "C", "data_layer": "A", "security": "A"}}, 0.5,
			[]string{"The 2 runs disagreed on Security and Runtime health."}},
	} {
		in := input(t, "")
		in.History.Reruns = c.reruns
		a, err := grader.Assess(in, measurements(t, measured), []grader.Acceptance{accepting(t, measured, "body")})
		testkit.Must(t, err)
		testkit.Same(t, c.name, a.Card.Confidence.RerunAgreement, c.want)
		testkit.Same(t, c.name, a.Card.Confidence.Value, c.want)
		testkit.Same(t, c.name, a.Card.Confidence.Notes(), c.notes)
		testkit.Same(t, c.name, a.Card.Verdict, "ready")
	}
}
