package grader_test

import (
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

func TestAnAcceptanceCoversNothingWorseThanItDid(t *testing.T) {
	const blocks = "families: {security: {role: blocks}}"
	found := func(severity string) string {
		return "security: {scanned: 1, findings: [{check: rule, endpoint: /src/a.go, field: f, severity: " + severity + ", aliases: [{severity: medium, count: 1}]}]}"
	}
	for _, kind := range []grader.AcceptanceKind{grader.AcceptFindings, grader.AcceptBaseline, grader.AcceptField, grader.AcceptCheck, grader.AcceptGlob} {
		choose := func(m *grader.Measurements) grader.Match {
			choice := map[grader.AcceptanceKind]grader.Choice{grader.AcceptBaseline: {}, grader.AcceptGlob: {Family: grader.Security, Glob: "/src/**"}}[kind]
			choice.Kind = kind
			if kind != grader.AcceptBaseline && kind != grader.AcceptGlob {
				choice.Finding = m.Security.Findings[0].Key
			}
			match, err := choice.Match(m)
			testkit.Must(t, err)
			return match
		}
		accepted := grader.Acceptance{ID: "a", Match: choose(measurements(t, found("medium")))}
		testkit.Same(t, string(kind)+", as it was", assess(t, found("medium"), blocks, accepted).Card.Verdict, grader.Ready)
		testkit.Same(t, string(kind)+", once critical", assess(t, found("critical"), blocks, accepted).Card.Verdict, grader.NotReady)

		worse := measurements(t, found("critical"))
		_, already := choose(worse).WithoutCovered([]grader.Acceptance{accepted}, worse)
		testkit.Same(t, string(kind)+" can be accepted again", already == nil, true)

		accepted.Severity = ""
		testkit.Same(t, string(kind)+" of rules 1", assess(t, found("critical"), blocks, accepted).Card.Verdict, grader.Ready)
	}
}
