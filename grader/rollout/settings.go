package rollout

import (
	"math"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// Settings are the rules of a scorecard, with every default filled in.
type Settings struct {
	MinShadowScenarios int     `json:"min_shadow_scenarios" validate:"gte=0"`
	MinMatchRatio      float64 `json:"min_match_ratio" validate:"gte=0,lte=1"`
	BenchmarkRequired  bool    `json:"benchmark_required"`
	// MaxSlowdownPct is the most by which a Go benchmark may be significantly slower.
	MaxSlowdownPct float64 `json:"max_slowdown_pct" validate:"gte=0,lte=1000000"`
}

// An Option changes one of the defaults: one scenario, every frame matching, no gate required, 5%.
type Option func(*Settings)

// MinShadowScenarios sets how many scenarios with at least one frame Go needs.
func MinShadowScenarios(n int) Option {
	return func(s *Settings) { s.MinShadowScenarios = max(n, 0) }
}

// MinMatchRatio sets the share of each scenario's frames that must match. It is clamped to 0-1,
// and NaN is 1.
func MinMatchRatio(ratio float64) Option {
	return func(s *Settings) { s.MinMatchRatio = clamp(ratio, 1, 1) }
}

// RequireBenchmarkPass sets whether Go needs a benchmark gate that passes.
func RequireBenchmarkPass(required bool) Option {
	return func(s *Settings) { s.BenchmarkRequired = required }
}

// MaxSlowdownPct sets by how many percent a Go benchmark may be significantly slower. Below 0, and NaN, is 0.
func MaxSlowdownPct(percent float64) Option {
	return func(s *Settings) { s.MaxSlowdownPct = clamp(percent, math.MaxFloat64, 0) }
}

func clamp(v, limit, strictest float64) float64 {
	if math.IsNaN(v) {
		return strictest
	}
	return min(max(v, 0), limit)
}

func resolve(options []Option) Settings {
	s := Settings{MinShadowScenarios: 1, MinMatchRatio: 1, MaxSlowdownPct: 5}
	for _, apply := range options {
		apply(&s)
	}
	return s
}

// SettingsOf resolves a test config's section against the defaults.
func SettingsOf(c grader.RolloutConfig) Settings {
	options := []Option{RequireBenchmarkPass(c.RequireBenchmarkPass)}
	if c.MinShadowScenarios != nil {
		options = append(options, MinShadowScenarios(*c.MinShadowScenarios))
	}
	if c.MinMatchRatio != nil {
		options = append(options, MinMatchRatio(*c.MinMatchRatio))
	}
	if c.MaxSlowdownPct != nil {
		options = append(options, MaxSlowdownPct(*c.MaxSlowdownPct))
	}
	return resolve(options)
}

// RatioWarning says what a ratio below 1 lets through. It is empty at 1.
func (s Settings) RatioWarning() string {
	if s.MinMatchRatio >= 1 {
		return ""
	}
	return "min_match_ratio is " + wording.Number(s.MinMatchRatio) +
		", so divergence can slip through. Keep it below 1 only when you know why frames differ."
}
