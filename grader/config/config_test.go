package config_test

import (
	"math"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/testkit"
)

const fullConfig = `{"readiness": {
   "families": {"regression": {"role": "blocks", "floor": "C", "weight": 2, "required": true, "boundaries": {"a": 99.9, "d": 0}},
                "security": {"role": "advises"}, "trend": {"role": "off"}},
   "latency_goal_ms": {"p99": 400}, "trend_window_days": 7, "trend_across_builds": true, "coverage_window_days": 30,
   "acceptance_policy": {"max_days": 10, "admins_only": true, "wildcards": false, "baselines": false}},
 "collection": {"merge_retries": true},
 "quality": {"threshold": 85, "weights": {"correctness": 2, "quality": 0}},
 "rollout": {"min_shadow_scenarios": 5, "min_match_ratio": 1, "require_benchmark_pass": true}}`

func parsed(t *testing.T, text string) config.Config {
	t.Helper()
	c, err := config.Parse([]byte(text))
	testkit.Must(t, err)
	return c
}

func TestAnEmptyConfigHasTheDefaults(t *testing.T) {
	c := parsed(t, "{}")
	got := c.Settings()
	testkit.Same(t, "performance", got.Families["performance"], grader.FamilySettings{Role: "advises", Floor: "B", Weight: 1, Rungs: grader.Rungs{0, 0, 10, 25}})
	got.Families = nil
	testkit.Same(t, "settings", got, grader.Settings{
		TrendWindowDays: 14, CoverageWindowDays: 14, MaxMissingTestsPct: new(10.0), Policy: grader.Policy{MaxDays: 90, Wildcards: true, Baselines: true},
	})
}

func TestEachKeyOverridesItsDefault(t *testing.T) {
	c := parsed(t, fullConfig)
	got := c.Settings()
	testkit.Same(t, "regression", got.Families["regression"], grader.FamilySettings{
		Role: "blocks", Floor: "C", Weight: 2, Required: true, Rungs: grader.Rungs{99.9, 98, 95, 0}, AnyFailureBlocks: []string{"tests"},
	})
	got.Families = nil
	testkit.Same(t, "settings", got, grader.Settings{
		LatencyGoal: grader.Latency{P99: new(400.0)}, TrendWindowDays: 7, TrendAcrossBuilds: true, CoverageWindowDays: 30, MaxMissingTestsPct: new(10.0),
		Policy: grader.Policy{MaxDays: 10, AdminsOnly: true},
	})
}

func TestAConfigReadsTheSameInEveryEncoding(t *testing.T) {
	want := config.Config{Readiness: config.Readiness{Families: map[grader.Family]config.Family{"regression": {Role: "off"}}}}
	for _, text := range []string{
		` {"readiness": {"families": {"regression": {"role": "off"}}}}`,
		"# ours\r\n---\r\nreadiness:\r\n  families:\r\n    regression:\r\n      role: off\r\n",
	} {
		little, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		testkit.Must(t, err)
		big, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		testkit.Must(t, err)
		for _, encoded := range []string{text, "\ufeff" + text, little, big} {
			testkit.Same(t, text, parsed(t, encoded), want)
		}
	}
}

func TestAnEmptyRungKeepsItsDefault(t *testing.T) {
	for _, text := range []string{
		`{"readiness": {"families": {"regression": {"boundaries": {"a": "", "b": null, "d": 0}}}}}`,
		"readiness:\n families:\n  regression:\n   boundaries:\n    a:\n    b: ''\n    c: ~\n    d: 0",
	} {
		c := parsed(t, text)
		testkit.Same(t, text, c.Settings().Families["regression"].Rungs, grader.Rungs{99.5, 98, 95, 0})
	}
}

func TestAConfigSurvivesBeingWrittenOut(t *testing.T) {
	want := parsed(t, fullConfig)
	for _, encode := range []func(config.Config) (string, error){fields.EncodeJSON[config.Config], fields.EncodeYAML[config.Config]} {
		text, err := encode(want)
		testkit.Must(t, err)
		testkit.Same(t, text, parsed(t, text), want)
	}
}

func TestABadFamilySettingIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ families, field, words string }{
		{"regresion: {}", "regresion", "unknown family; the families are regression, performance"},
		{"regression: {flor: A}", "regression.flor", "unknown key; the keys here are role, floor, weight, required, boundaries"},
		{"regression: {floor: A, floor: F}", "regression.floor", "is given twice"},
		{"regression: {floor: E}", "regression.floor", "must be one of A, B, C, D, F"},
		{"regression: {role: block}", "regression.role", "must be one of blocks, advises, off"},
		{"regression: {role: false}", "regression.role", "must be text"},
		{"regression: {required: yes}", "regression.required", "must be true or false"},
		{"regression: {weight: -1}", "regression.weight", "must be at least 0"},
		{"regression: {weight: .inf}", "regression.weight", "must be a finite number"},
		{"regression: {boundaries: {b: .nan}}", "regression.boundaries.b", "must be a finite number"},
		{"regression: {boundaries: {b: '98'}}", "regression.boundaries.b", "must be a number"},
		{"regression: {boundaries: {f: 1}}", "regression.boundaries.f", "unknown key"},
		{"regression: {boundaries: {a: 100.01}}", "regression.boundaries.a", "must be at most 100"},
		{"regression: {boundaries: {d: -0.01}}", "regression.boundaries.d", "must be at least 0"},
		{"regression: {boundaries: {a: 90}}", "regression.boundaries.a", "A at 90% would be easier to earn than B at 98%"},
		{"regression: {boundaries: {d: 95.01}}", "regression.boundaries.d", "out of order"},
		{"performance: {boundaries: {a: 1}}", "performance.boundaries.a", "A at 1% would be easier to earn than B at 0%"},
		{"performance: {boundaries: {d: 9}}", "performance.boundaries.d", "out of order"},
		{"security: {boundaries: {a: 1}}", "security.boundaries", "Security has fixed rungs"},
		{"runtime_health: {boundaries: {a: 0}}", "runtime_health.boundaries", "fixed rungs"},
		{"trend: {boundaries: {d: 1}}", "trend.boundaries", "fixed rungs"},
	} {
		_, err := config.Parse([]byte("readiness: {families: {" + c.families + "}}"))
		testkit.Refused(t, err, "readiness.families."+c.field, c.words)
	}
}

func TestABadSettingIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ text, field, words string }{
		{"families: {}", "families", "unknown key"},
		{`{"readiness": {}, "readiness": {}}`, "readiness", "is given twice"},
		{`{"readiness": {"latency_goal_ms": {"p99": 1e999}}}`, "readiness.latency_goal_ms.p99", "must be a number"},
		{"readiness: {latency_goal_ms: {p99: 0}}", "readiness.latency_goal_ms.p99", "must be more than 0"},
		{"readiness: {latency_goal_ms: {p95: -1}}", "readiness.latency_goal_ms.p95", "must be at least 0"},
		{"readiness: {latency_goal_ms: {p90: 1}}", "readiness.latency_goal_ms.p90", "the keys here are p50, p95, p99"},
		{"readiness: {latency_goal_ms: 400}", "readiness.latency_goal_ms", "must be an object"},
		{"readiness: {trend_window_days: 0}", "readiness.trend_window_days", "must be at least 1"},
		{"readiness: {trend_window_days: 1.5}", "readiness.trend_window_days", "must be a whole number"},
		{"readiness: {coverage_window_days: 91}", "readiness.coverage_window_days", "must be at most 90"},
		{"readiness: {acceptance_policy: {max_days: 0}}", "readiness.acceptance_policy.max_days", "must be at least 1"},
		{"quality: {threshold: 101}", "quality.threshold", "must be at most 100"},
		{"quality: {weights: {speed: 1}}", "quality.weights.speed", "unknown key"},
		{"rollout: {min_match_ratio: 1.1}", "rollout.min_match_ratio", "must be at most 1"},
		{"", "", "it is empty"},
	} {
		_, err := config.Parse([]byte(c.text))
		testkit.Refused(t, err, c.field, c.words)
	}
}

func TestAConfigFromAFormCannotHoldNaN(t *testing.T) {
	for _, v := range []float64{math.NaN(), math.Inf(1)} {
		c := config.Config{Readiness: config.Readiness{
			Families:    map[grader.Family]config.Family{"performance": {Weight: v, Boundaries: config.Boundaries{D: &v}}},
			LatencyGoal: grader.Latency{P50: &v},
		}}
		for _, field := range []string{"families.performance.weight", "families.performance.boundaries.d", "latency_goal_ms.p50"} {
			testkit.Refused(t, c.Validate(), "readiness."+field, "must be")
		}
	}
}
