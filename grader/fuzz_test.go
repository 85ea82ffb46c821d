package grader_test

import (
	"bytes"
	"errors"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/testkit"
)

const everyKind = `{"regression": {"passed": 960, "total": 1001, "left_out": [{"reason": "skipped", "count": 1}],
  "parts": [{"name": "tests", "passed": 960, "total": 1000}, {"name": "load", "passed": 0, "total": 1}],
  "findings": [{"part": "tests", "check": "body", "endpoint": "GET /a", "field": "$.total", "count": 39, "detail": "password=x"},
               {"part": "load", "check": "suite_error"}]},
 "performance": {"transactions": 1204, "no_response": 2, "latency_ms": {"p50": 80, "p95": 300, "p99": 412}, "recorded_p99_ms": 398},
 "coverage": {"passed": 0, "total": 5, "findings": [{"check": "gap", "endpoint": "GET /a", "count": 5}]},
 "resilience": {"cause": "no_rule_fired"},
 "security": {"scanned": 1204, "findings": [{"check": "cookie_flags", "severity": "medium"}]},
 "runtime_health": {"findings": [{"check": "restart", "count": 2}]}}`

// wellRefused reports whether there is an error, which must then be one that names fields.
func wellRefused(t *testing.T, err error) bool {
	t.Helper()
	if _, named := errors.AsType[fields.Errors](err); err != nil && !named {
		t.Fatalf("want fields.Errors, got %T: %v", err, err)
	}
	return err != nil
}

// gradeFully grades a report, then its successor, then regrades that, and stores each card.
func gradeFully(t *testing.T, settings grader.Settings, m *grader.Measurements) {
	t.Helper()
	in := grader.Input{Report: firstReport, Settings: settings}
	first, err := grader.Assess(in, m, nil)
	if wellRefused(t, err) || !first.Card.Verdict.Graded() {
		return
	}
	in.History = grader.History{Previous: grader.AsPrevious("grade", &first.Input, &first.Card), Base: grader.AsBase(&grader.Labels{}, &first.Input, &first.Card)}
	second, err := grader.Assess(in, m, nil)
	testkit.Must(t, err)
	regraded, err := second.Regrade(m, grader.Acceptance{Match: grader.Match{Kind: "glob", Glob: "/**"}})
	testkit.Must(t, err)
	for _, a := range []*grader.Assessment{first, second, regraded} {
		testkit.Same(t, "verdict", stored(t, a.Card).Verdict, first.Card.Verdict)
		for i := range a.Card.Families {
			if row := &a.Card.Families[i]; len(a.Input.Explain(row)) < 2 {
				t.Errorf("%s is not explained", row.Family)
			}
		}
	}
}

func FuzzParseConfig(f *testing.F) {
	f.Add([]byte(`{"readiness": {"latency_goal_ms": {"p99": 400}, "any_failure_blocks": ["load"]}, "quality": {"weights": {"quality": 0}}}`))
	f.Add([]byte("readiness:\n  families:\n    regression: &r {role: off, floor: F, boundaries: {a: 100, b: ''}}\n    coverage: {<<: *r, weight: 1e-3}\n"))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if c, err := config.Parse(text); !wellRefused(t, err) {
			gradeFully(t, c.Settings(), measurements(t, everyKind))
		}
	})
}

func FuzzAssess(f *testing.F) {
	f.Add([]byte(everyKind))
	f.Add([]byte(`{"mock_fidelity": {"passed": 99, "total": 100}, "security": {}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var m grader.Measurements
		if wellRefused(t, fields.DecodeJSON(bytes.NewReader(text), &m)) || wellRefused(t, m.Normalize()) {
			return
		}
		again := stored(t, m)
		testkit.Must(t, again.Normalize())
		testkit.Same(t, "normalized again", again, m)
		gradeFully(t, new(config.Config).Settings(), &m)
	})
}
