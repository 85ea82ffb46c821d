package grader

import (
	"maps"
	"slices"
	"strings"

	"shipgrade/grader/fields"
)

// Config is a test config as its author wrote it. Every key is optional.
type Config struct {
	Readiness  ReadinessConfig  `json:"readiness"`
	Collection CollectionConfig `json:"collection,omitzero"`
	Replay     ReplayConfig     `json:"replay,omitzero"`
	Gate       GateConfig       `json:"gate,omitzero"`
	Quality    QualityConfig    `json:"quality,omitzero"`
	Rollout    RolloutConfig    `json:"rollout,omitzero"`
}

// ReadinessConfig is the section that decides the verdict.
type ReadinessConfig struct {
	Families map[Family]FamilyConfig `json:"families,omitempty" validate:"dive"`
	// AnyFailureBlocks is nil for the default; an empty list names no part.
	AnyFailureBlocks   []string     `json:"any_failure_blocks,omitzero" validate:"max=100,dive,max=100,line"`
	LatencyGoal        Latency      `json:"latency_goal_ms,omitzero"`
	TrendWindowDays    *int         `json:"trend_window_days,omitzero" validate:"omitnil,gte=1,lte=3650"`
	TrendAcrossBuilds  bool         `json:"trend_across_builds,omitzero"`
	CoverageWindowDays *int         `json:"coverage_window_days,omitzero" validate:"omitnil,gte=1,lte=90"`
	AcceptancePolicy   PolicyConfig `json:"acceptance_policy,omitzero"`
}

// FamilyConfig overrides a family's defaults. A weight of 0 is the default weight.
type FamilyConfig struct {
	Role       Role       `json:"role,omitempty" validate:"omitempty,oneof=blocks advises off"`
	Floor      Letter     `json:"floor,omitempty" validate:"omitempty,oneof=A B C D F"`
	Weight     float64    `json:"weight,omitzero" validate:"gte=0,lte=1000000"`
	Required   bool       `json:"required,omitzero"`
	Boundaries Boundaries `json:"boundaries,omitzero"`
}

// Boundaries override rungs. A nil rung keeps its default; 0 is a value.
type Boundaries struct {
	A *float64 `json:"a,omitzero" validate:"omitnil,gte=0,lte=1000000"`
	B *float64 `json:"b,omitzero" validate:"omitnil,gte=0,lte=1000000"`
	C *float64 `json:"c,omitzero" validate:"omitnil,gte=0,lte=1000000"`
	D *float64 `json:"d,omitzero" validate:"omitnil,gte=0,lte=1000000"`
}

// Places returns the four rungs' places, in the order of Rungs.
func (b *Boundaries) Places() [4]**float64 { return [4]**float64{&b.A, &b.B, &b.C, &b.D} }

// PolicyConfig overrides the default acceptance policy.
type PolicyConfig struct {
	MaxDays    *int  `json:"max_days,omitzero" validate:"omitnil,gte=1,lte=3650"`
	AdminsOnly bool  `json:"admins_only,omitzero"`
	Wildcards  *bool `json:"wildcards,omitzero"`
	Baselines  *bool `json:"baselines,omitzero"`
}

// RolloutConfig is the Rollout scorecard's section. It has no bearing on readiness.
type RolloutConfig struct {
	MinShadowScenarios   *int     `json:"min_shadow_scenarios,omitzero" validate:"omitnil,gte=0"`
	MinMatchRatio        *float64 `json:"min_match_ratio,omitzero" validate:"omitnil,gte=0,lte=1"`
	RequireBenchmarkPass bool     `json:"require_benchmark_pass,omitzero"`
	MaxSlowdownPct       *float64 `json:"max_slowdown_pct,omitzero" validate:"omitnil,gte=0,lte=1000000"`
}

// ParseConfig reads and validates a test config in JSON or YAML.
func ParseConfig(text []byte) (Config, error) {
	var c Config
	if err := fields.DecodeDocument(text, &c); err != nil {
		return Config{}, err
	}
	return c, c.Validate()
}

// Validate returns fields.Errors for everything that is wrong with the config.
func (c *Config) Validate() error {
	problems := fields.Check(c)
	for _, family := range slices.Sorted(maps.Keys(c.Readiness.Families)) {
		path := "readiness.families." + string(family)
		if info := family.info(); info != nil {
			if family == Trend && c.Readiness.Families[family].Required {
				problems.Add(path+".required", "cannot be set for Trend: no first report could ever be graded")
			}
			info.checkRungs(c.Readiness.Families[family].Boundaries, path+".boundaries", &problems)
		} else {
			problems.Add(path, "unknown family; the families are "+familyNames())
		}
	}
	for _, percentile := range Percentiles() {
		if goal := *c.Readiness.LatencyGoal.At(percentile); goal != nil && *goal == 0 {
			problems.Add("readiness.latency_goal_ms."+percentile, "must be more than 0; leave it out to set no goal")
		}
	}
	c.Readiness.checkAnyFailureBlocks(&problems)
	c.Collection.checkIgnoredPaths(&problems)
	c.Replay.check(&problems)
	c.Quality.check(&problems)
	return problems.Err()
}

func familyNames() string {
	names := make([]string, len(familyTable))
	for i, info := range familyTable {
		names[i] = string(info.Family)
	}
	return strings.Join(names, ", ")
}

func (i *FamilyInfo) checkRungs(set Boundaries, path string, problems *fields.Errors) {
	if set == (Boundaries{}) {
		return
	}
	if i.FixedScale() {
		problems.Addf(path, "%s has fixed rungs that a config cannot move", i.Name)
		return
	}
	rungs, letters := i.rungs(set), Letters()
	field := func(n int) string { return path + "." + strings.ToLower(string(letters[n])) }
	for n, rung := range rungs {
		if i.Kind == KindRate && rung > 100 {
			problems.Add(field(n), "must be at most 100")
		}
	}
	for n := 1; n < len(rungs); n++ {
		if better, worse := rungs[n-1], rungs[n]; i.Kind == KindRate && better < worse || i.Kind == KindLatency && better > worse {
			blamed := n
			if *set.Places()[n] == nil {
				blamed = n - 1
			}
			problems.Addf(field(blamed), "the rungs are out of order: %s at %s%% would be easier to earn than %s at %s%%",
				letters[n-1], Number(better), letters[n], Number(worse))
		}
	}
}
