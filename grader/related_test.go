package grader_test

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

func traced(check string, traces ...string) grader.Finding {
	return grader.Finding{Check: check, Count: 1, Traces: traces}
}

func related(m *grader.Measurements, family grader.Family) (links []string) {
	for _, f := range m.Findings(family) {
		for _, r := range f.Related {
			links = append(links, fmt.Sprintf("%s > %s %s x%d", f.Check, r.Family, r.Title, r.Requests))
		}
	}
	return links
}

func TestFindingsOnTheSameRequestsPointToEachOtherAcrossFamiliesOnly(t *testing.T) {
	header := traced("header", "t1", "t2", "t3")
	header.Severity = grader.Low
	m := &grader.Measurements{
		Regression:    &grader.Rate{Total: 9, Findings: []grader.Finding{traced("body", "t1", "t2", "t2"), traced("status", "t2", "t9")}},
		SpecAdherence: &grader.Rate{Total: 9, Findings: []grader.Finding{traced("type", "t1"), traced("type", "t3")}},
		Security:      &grader.Scan{Findings: []grader.Finding{header}},
	}
	for range 2 { // the server normalizes what a runner already has
		if err := m.Normalize(); err != nil {
			t.Fatal(err)
		}
		testkit.Same(t, "regression", related(m, grader.Regression), []string{"body > spec_adherence type x1"})
		testkit.Same(t, "spec adherence", related(m, grader.SpecAdherence), []string{"type > regression body x1"})
		testkit.Same(t, "trace ids kept", len(m.Regression.Findings[0].Traces), 0)
	}
}

func TestALinkThatLeadsNowhereIsDropped(t *testing.T) {
	f := traced("body")
	f.Related = []grader.Related{{Family: grader.Security, Key: "unknown", Title: "made up", Requests: 1}}
	m := &grader.Measurements{Regression: &grader.Rate{Total: 1, Findings: []grader.Finding{f}}}
	if err := m.Normalize(); err != nil {
		t.Fatal(err)
	}
	testkit.Same(t, "links", related(m, grader.Regression), nil)
}

func TestAParametersNameIsNoPartOfAKey(t *testing.T) {
	key := func(endpoint string) string {
		return measurements(t, rate("regression", 0, 1, fmt.Sprintf("check: body, endpoint: %q", endpoint))).Regression.Findings[0].Key
	}
	testkit.Same(t, "renamed", key("GET /orders/{orderId}/items"), key("GET /orders/{id}/items"))
	for _, pair := range []string{"GET /orders/{id}|GET /orders/id", "Templates {a}|Templates {b}"} {
		if one, other, _ := strings.Cut(pair, "|"); key(one) == key(other) {
			t.Errorf("%s and %s share a key", one, other)
		}
	}
}
