package grader_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
	"shipgrade/grader/wording"
)

func TestNormalizeNamesTheFieldItRefuses(t *testing.T) {
	const halves = "passed: 8, total: 10, parts: [{name: a, passed: 3, total: 5}, {name: b, passed: 5, total: 5}]"
	for _, c := range []struct{ measured, field, words string }{
		{rate("regression", 11, 10), "regression.passed", "11 passed is more than the total of 10"},
		{rate("regression", -1, 10), "regression.passed", "must be at least 0"},
		{rate("coverage", 0, 1_000_000_000_001), "coverage.total", "must be at most 1000000000000"},
		{rate("regression", 9, 10, "check: a", "check: b"), "regression.findings", "the findings count 2, but only 1 of 10 did not pass"},
		{rate("regression", 0, 0, "check: suite_error"), "regression.findings", "only 0 of 0"},
		{rate("regression", 9, 10, "count: 1"), "regression.findings.0.check", "is required"},
		{rate("regression", 9, 10, "check: a", "check: b, count: 0"), "regression.findings.1.count", "must be from 1"},
		{rate("regression", 9, 10, "check: a, count: -1"), "regression.findings.0.count", "must be from 1"},
		{rate("regression", 9, 10, "check: a, severity: low"), "regression.findings.0.severity", "only Security"},
		{rate("regression", 9, 10, "check: a, part: tests"), "regression.findings.0.part", "one of the rate's parts"},
		{"regression: {" + halves + ", findings: [{check: x}]}", "regression.findings.0.part", "one of the rate's parts"},
		{"regression: {" + halves + ", findings: [{check: x, part: b}]}", "regression.findings", "the findings in b count 1"},
		{"regression: {passed: 5, total: 5, parts: [{name: a, passed: 4, total: 5}]}", "regression.parts", "add up to 4 passed of 5"},
		{"regression: {parts: [{name: a}, {name: a}]}", "regression.parts.1.name", "is given twice"},
		{`regression: {parts: [{name: "a\nb"}]}`, "regression.parts.0.name", "one line"},
		{`regression: {parts: [{name: "https://ci:hunter2secret@db"}]}`, "regression.parts.0.name", "no secret"},
		{"regression: {passed: 2, total: 2, parts: [{name: a, passed: 2, total: 1}, {name: b, total: 1}]}", "regression.parts.0.passed", "more than"},
		{`regression: {left_out: [{reason: "\x01", count: 1}]}`, "regression.left_out.0.reason", "is required"},
		{"regression: {cause: no_spec}", "regression.cause", "this family's causes"},
		{"spec_adherence: {total: 1, cause: no_spec}", "spec_adherence.cause", "a total of 0"},
		{timing(1, 1001), "performance.no_response", "1001 is more than the 1000 transactions"},
		{timing(-1, 0), "performance.latency_ms.p99", "must be at least 0"},
		{scan("High"), "security.findings.0.severity", "must be one of critical, high, medium, low"},
		{"security: {findings: [{check: a}]}", "security.findings.0.severity", "must be one of"},
		{"security: {findings: [{check: a, severity: low, part: x}]}", "security.findings.0.part", "only the findings of a rate"},
		{pods("oom"), "runtime_health.findings.0.check", "must be one of never_ready, oom_kill, crash_loop, evicted, restart, readiness_wait"},
	} {
		testkit.Refused(t, rawMeasurements(t, c.measured).Normalize(), "measurements."+c.field, c.words)
	}
}

func TestTooManyFindingsAreRefused(t *testing.T) {
	m := grader.Measurements{Security: &grader.Scan{Findings: make([]grader.Finding, 500_001)}}
	testkit.Refused(t, m.Normalize(), "measurements.security.findings", "at most 500,000 findings")
}

func TestFiveChecksStandOutsideTheRate(t *testing.T) {
	for _, check := range []string{"no_recovery", "status_class_not_exercised", "endpoint_not_in_production", "field_added", "flaky"} {
		measured := rate("coverage", 9, 10, "check: gap", "check: "+check+", count: 50")
		testkit.Same(t, check, ledgerRow(t, assess(t, measured, "", accepting(t, measured, check)), "coverage").Measured, "90% covered")
	}
}

func TestAKeyIsMadeOfWhatNamesTheFault(t *testing.T) {
	key := func(family grader.Family, measured string) string {
		return measurements(t, measured).Findings(family)[0].Key
	}
	const fault = "check: body, endpoint: GET /a, field: x"
	// Stored acceptances hold keys, so no release may change one. This is the first 20 digits of:
	// printf 'regression\0\0body\0GET /a\0x\0' | sha256sum
	const want = "8cfb830300903c9916b7"
	testkit.Same(t, "key", key("regression", rate("regression", 0, 9, fault)), want)
	testkit.Same(t, "count, detail and a given key aside", key("regression", rate("regression", 1, 99, fault+", count: 7, detail: d, key: mine")), want)

	seen := map[string]bool{want: true}
	for i, other := range []string{
		key("data_layer", rate("data_layer", 0, 9, fault)),
		key("regression", "regression: {total: 1, parts: [{name: p, total: 1}], findings: [{part: p, "+fault+"}]}"),
		key("regression", rate("regression", 0, 9, "check: status, endpoint: GET /a, field: x")),
		key("regression", rate("regression", 0, 9, "check: body, endpoint: GET /b, field: x")),
		key("regression", rate("regression", 0, 9, "check: body, endpoint: GET /a, field: z")),
		key("regression", rate("regression", 0, 9, "check: body, endpoint: GET /ax")),
		key("security", scan("low")),
		key("security", scan("high")),
	} {
		if seen[other] {
			t.Errorf("fault %d shares its key with another", i)
		}
		seen[other] = true
	}
}

func TestEqualFindingsMergeAndTheWeightiestComeFirst(t *testing.T) {
	m := measurements(t, rate("regression", 0, 20, "check: flaky, count: 50", "check: a, count: 2", "check: b, count: 3", "check: a, count: 2", "check: suite_error"))
	var got []string
	for _, f := range m.Regression.Findings {
		got = append(got, f.Title()+" "+wording.Commas(f.Count))
	}
	testkit.Same(t, "findings", got, []string{"suite_error 1", "a 4", "b 3", "flaky 50"})
}

func TestFindingTextIsMaskedAndSafeToPrint(t *testing.T) {
	f := measurements(t, rate("regression", 0, 1,
		`check: a, field: " x\e[2J\0\u202e\ny ", detail: "dial https://ci:hunter2secret@db\n\tfailed\r"`)).Regression.Findings[0]
	testkit.Same(t, "field", f.Field, "x y")
	testkit.Same(t, "detail", f.Detail, "dial https://ci:[masked]@db\n\tfailed")
}

func TestLongNamesAreCutButKeptApart(t *testing.T) {
	long := strings.Repeat("é", 3000)
	findings := measurements(t, rate("regression", 0, 2, "check: a, field: "+long+"1, detail: "+long, "check: a, field: "+long+"2")).Regression.Findings
	testkit.Same(t, "findings", len(findings), 2)
	for _, f := range findings {
		if len(f.Field) > 1000 || len(f.Detail) > 2000 || !utf8.ValidString(f.Field+f.Detail) {
			t.Errorf("a field of %d bytes and a detail of %d are too long or broken", len(f.Field), len(f.Detail))
		}
	}
}

func TestNormalizingTwiceChangesNothing(t *testing.T) {
	texts := []string{"plain", strings.Repeat("é", 3000), strings.Repeat("password=x ", 300)}
	// Each puts the cut of a name or a detail at another place in the secret.
	for _, around := range []int{930, 1960} {
		for n := around; n < around+45; n++ {
			texts = append(texts, strings.Repeat("x", n)+" https://ci:hunter2secret@db password=hunter2secret "+strings.Repeat("y", 80))
		}
	}
	for _, text := range texts {
		m := measurements(t, rate("regression", 0, 1, "check: a, endpoint: '"+text+"', field: '"+text+"', detail: '"+text+"'")+
			"security: {findings: [{check: a, severity: low, count: 1000000000000}, {check: a, severity: low}]}")
		once, err := json.Marshal(m)
		testkit.Must(t, err)
		testkit.Same(t, "normalized again", measurements(t, string(once)), m)
	}
}

func TestEvidenceIsCleanedAndChecked(t *testing.T) {
	e := grader.Evidence{Sources: []grader.Source{{Name: "https://ci:hunter2secret@host/a.xml", Kind: "JUnit XML"}}, Notices: []string{"a\nb"}}
	testkit.Must(t, e.Normalize())
	testkit.Same(t, "text", []string{e.Sources[0].Name, e.Notices[0]}, []string{"https://ci:[masked]@host/a.xml", "a b"})

	e.Sources = append(e.Sources, grader.Source{Name: "\x01", Kind: "k", Families: []grader.Family{"speed"}})
	testkit.Refused(t, e.Normalize(), "sources.1.name", "is required")
	testkit.Refused(t, e.Normalize(), "sources.1.families", "names of families")

	e = grader.Evidence{Measurements: rawMeasurements(t, rate("regression", 2, 1))}
	testkit.Refused(t, e.Normalize(), "measurements.regression.passed", "more than")
}

func TestWithoutFindingsLeavesTheOriginalWhole(t *testing.T) {
	measured := rate("regression", 9, 10, "check: a") + scan("low") + pods("restart") + timing(5, 0)
	m := measurements(t, measured)
	testkit.Same(t, "copy", m.WithoutFindings(), *measurements(t, rate("regression", 9, 10)+scan()+pods()+timing(5, 0)))
	testkit.Same(t, "original", m, measurements(t, measured))
}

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
