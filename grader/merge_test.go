package grader_test

import (
	"testing"

	"shipgrade/grader/testkit"
)

func TestAddSumsCountsAndKeepsTheWorseLatency(t *testing.T) {
	const tests = "regression: {passed: 9, total: 10, parts: [{name: tests, passed: 9, total: 10}]}"
	for _, c := range []struct{ name, one, other, want string }{
		{"other families", passing, scan("low"), passing + scan("low")},
		{"counts and findings", rate("coverage", 1, 2, "check: a"), rate("coverage", 3, 5, "check: a, count: 2"), rate("coverage", 4, 7, "check: a, count: 3")},
		{"the same part", tests, tests, "regression: {passed: 18, total: 20, parts: [{name: tests, passed: 18, total: 20}]}"},
		{"a whole rate becomes a part", tests, passing,
			"regression: {passed: 109, total: 110, parts: [{name: tests, passed: 9, total: 10}, {passed: 100, total: 100}]}"},
		{"an empty rate adds no part", "regression: {}", tests, tests},
		{"a cause goes once there is a total", "coverage: {cause: no_inbound_calls}", rate("coverage", 1, 2), rate("coverage", 1, 2)},
		{"a cause stays without one", "coverage: {}", "coverage: {cause: no_inbound_calls}", "coverage: {cause: no_inbound_calls}"},
		{"left out", "regression: {left_out: [{reason: a, count: 1}]}", "regression: {left_out: [{reason: a, count: 2}, {reason: b, count: 5}]}",
			"regression: {left_out: [{reason: a, count: 3}, {reason: b, count: 5}]}"},
		{"scans and pods", scan("low") + pods("restart"), scan("high") + pods("restart"),
			"security: {scanned: 18, findings: [{check: rule0, severity: low}, {check: rule0, severity: high}]}\n" + pods("restart, count: 2")},
		{"latencies", "performance: {transactions: 5, no_response: 1, latency_ms: {p50: 9, p95: 10, p99: 20}, recorded_p99_ms: 30}",
			"performance: {transactions: 7, no_response: 2, latency_ms: {p50: 1, p99: 50}, recorded_p99_ms: 25}",
			"performance: {transactions: 12, no_response: 3, latency_ms: {p50: 9, p95: 10, p99: 50}, recorded_p99_ms: 25}"},
		{"a lower percentile stands in for a missing one", "performance: {transactions: 1, latency_ms: {p95: 90}, recorded_p99_ms: 0}",
			"performance: {transactions: 1, latency_ms: {p99: 50}, recorded_p99_ms: 25}",
			"performance: {transactions: 2, latency_ms: {p95: 90, p99: 90}, recorded_p99_ms: 25}"},
		{"a silent source first", timing(0, 1000), timing(7, 0), "performance: {transactions: 2000, no_response: 1000, latency_ms: {p99: 7}}"},
		{"a silent source last", timing(7, 0), "performance: {transactions: 3, no_response: 3}", "performance: {transactions: 1003, no_response: 3, latency_ms: {p99: 7}}"},
	} {
		m := measurements(t, c.one)
		m.Add(measurements(t, c.other))
		testkit.Must(t, m.Normalize())
		testkit.Same(t, c.name, m, measurements(t, c.want))
	}
}
