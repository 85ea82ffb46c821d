package grader_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/testkit"
)

// Tests write measurements and configs in YAML, one family or setting a line.

// passing gives a report something to grade when the family under test is n/a.
const passing = "regression: {passed: 100, total: 100}\n"

const goal400 = "latency_goal_ms: {p99: 400}\n"

var firstReport = grader.Ref{ID: "8f3c0001", StartedAt: time.Date(2026, 10, 24, 14, 2, 0, 0, time.UTC)}

// rate writes a rate family. Each finding is the inside of a YAML mapping.
func rate(family string, passed, total int64, findings ...string) string {
	return fmt.Sprintf("%s: {passed: %d, total: %d, findings: %s}\n", family, passed, total, yamlList(findings))
}

// scan writes Security with one finding of each severity given.
func scan(severities ...string) string {
	findings := make([]string, len(severities))
	for i, severity := range severities {
		findings[i] = fmt.Sprintf("check: rule%d, severity: %s", i, severity)
	}
	return "security: {scanned: 9, findings: " + yamlList(findings) + "}\n"
}

// pods writes Runtime health with one finding of each check given.
func pods(checks ...string) string {
	findings := make([]string, len(checks))
	for i, check := range checks {
		findings[i] = "check: " + check
	}
	return "runtime_health: {findings: " + yamlList(findings) + "}\n"
}

// timing writes Performance over 1,000 transactions.
func timing(p99 float64, unanswered int) string {
	return fmt.Sprintf("performance: {transactions: 1000, no_response: %d, latency_ms: {p99: %v}}\n", unanswered, p99)
}

func yamlList(mappings []string) string {
	if len(mappings) == 0 {
		return "[]"
	}
	return "[{" + strings.Join(mappings, "}, {") + "}]"
}

// rawMeasurements reads measurements and leaves them as they came.
func rawMeasurements(t *testing.T, text string) *grader.Measurements {
	t.Helper()
	var m grader.Measurements
	testkit.Must(t, fields.DecodeDocument([]byte(text), &m))
	return &m
}

// measurements reads and normalizes measurements.
func measurements(t *testing.T, text string) *grader.Measurements {
	t.Helper()
	m := rawMeasurements(t, text)
	testkit.Must(t, m.Normalize())
	return m
}

// readinessConfig reads a config from the lines of its readiness section; "" is the defaults.
func readinessConfig(t *testing.T, readiness string) config.Config {
	t.Helper()
	c, err := config.Parse([]byte("readiness:\n  " + strings.ReplaceAll(readiness, "\n", "\n  ")))
	testkit.Must(t, err)
	return c
}

// input is the Input of a report with no history.
func input(t *testing.T, readiness string) grader.Input {
	t.Helper()
	c := readinessConfig(t, readiness)
	return grader.Input{Report: firstReport, Settings: c.Settings()}
}

// assess grades a report with no history.
func assess(t *testing.T, measured, readiness string, acceptances ...grader.Acceptance) *grader.Assessment {
	t.Helper()
	a, err := grader.Assess(input(t, readiness), measurements(t, measured), acceptances)
	testkit.Must(t, err)
	return a
}

// assessAfter grades a report that starts an hour after the previous one, of the same build.
func assessAfter(t *testing.T, previous *grader.Assessment, measured, readiness string, acceptances ...grader.Acceptance) *grader.Assessment {
	t.Helper()
	in, before := input(t, readiness), previous.Input.Report
	in.Report = grader.Ref{ID: before.ID + "+", StartedAt: before.StartedAt.Add(time.Hour)}
	in.History = grader.History{
		Previous: grader.AsPrevious("grade", &previous.Input, &previous.Card),
		Base:     grader.AsBase(&grader.Labels{}, &previous.Input, &previous.Card),
	}
	a, err := grader.Assess(in, measurements(t, measured), acceptances)
	testkit.Must(t, err)
	return a
}

// accepting makes an acceptance of the findings in measured that have one of the checks.
func accepting(t *testing.T, measured string, checks ...string) grader.Acceptance {
	t.Helper()
	m, counts := measurements(t, measured), map[string]int64{}
	for _, check := range checks {
		before := len(counts)
		for _, info := range grader.Families() {
			for _, f := range m.Findings(info.Family) {
				if f.Check == check {
					counts[f.Key] = f.Count
				}
			}
		}
		if len(counts) == before {
			t.Fatalf("no finding has the check %q", check)
		}
	}
	return grader.Acceptance{ID: strings.Join(checks, "+"), Match: grader.Match{Kind: grader.AcceptFindings, Counts: counts}}
}

// ledgerRow returns a family's row of a report that must have a grade.
func ledgerRow(t *testing.T, a *grader.Assessment, family grader.Family) *grader.FamilyGrade {
	t.Helper()
	row := a.Card.Row(family)
	if row == nil {
		t.Fatalf("no row for %s: %s", family, a.Card.Summary)
	}
	return row
}
