package grader

// Settings are a readiness config with every default filled in.
type Settings struct {
	Families           map[Family]FamilySettings `json:"families"`
	LatencyGoal        Latency                   `json:"latency_goal_ms"`
	TrendWindowDays    int                       `json:"trend_window_days"`
	TrendAcrossBuilds  bool                      `json:"trend_across_builds"`
	CoverageWindowDays int                       `json:"coverage_window_days"`
	// MaxMissingTestsPct is nil in settings that were stored without it, where no test is missed.
	MaxMissingTestsPct *float64 `json:"max_missing_tests_pct,omitzero"`
	Policy             Policy   `json:"acceptance_policy"`
}

// FamilySettings are the rules in effect for one family.
type FamilySettings struct {
	Role     Role    `json:"role"`
	Floor    Letter  `json:"floor"`
	Weight   float64 `json:"weight"`
	Required bool    `json:"required,omitzero"`
	Rungs    Rungs   `json:"rungs,omitzero"`
	// AnyFailureBlocks names the parts of a rate in which one open failure caps the letter.
	AnyFailureBlocks []string `json:"any_failure_blocks,omitempty"`
}

// Of returns a family's rules. Settings hold those of an optional family only if their config names it.
func (s *Settings) Of(family Family) FamilySettings {
	if set, named := s.Families[family]; named {
		return set
	}
	return family.info().Defaults()
}

// CountRoles counts the families in each role and adds up the weights of those that count in the score.
func (s Settings) CountRoles() (roles map[Role]int64, weights float64) {
	roles = map[Role]int64{}
	counted := map[float64]int64{}
	for _, family := range s.Families {
		roles[family.Role]++
		if family.Role != Off {
			counted[family.Weight]++
		}
	}
	return roles, weighted(counted).Float()
}

// RolloutConfig is the Rollout scorecard's section. It has no bearing on readiness.
// It is declared here, not in package config, because package rollout's API names it.
type RolloutConfig struct {
	MinShadowScenarios   *int     `json:"min_shadow_scenarios,omitzero" validate:"omitnil,gte=0"`
	MinMatchRatio        *float64 `json:"min_match_ratio,omitzero" validate:"omitnil,gte=0,lte=1"`
	RequireBenchmarkPass bool     `json:"require_benchmark_pass,omitzero"`
	MaxSlowdownPct       *float64 `json:"max_slowdown_pct,omitzero" validate:"omitnil,gte=0,lte=1000000"`
}
