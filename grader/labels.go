package grader

import (
	"strconv"
	"time"
)

// Labels say what a report is about.
type Labels struct {
	Service string `json:"service" validate:"required,max=100,name"`
	Build   string `json:"build" validate:"max=200,text"`
	Branch  string `json:"branch" validate:"max=200,text"`
	Commit  string `json:"commit" validate:"max=200,text"`
	Job     string `json:"job" validate:"max=200,text"`
	// JobURL is the page of the CI run that sent the result.
	JobURL string `json:"job_url,omitempty" validate:"omitempty,max=2000,link"`
}

// ConfigRef names a version of a test config.
type ConfigRef struct {
	Name    string `json:"name"`
	Version int64  `json:"version"`
}

// Withdrawal records that an admin took a mistaken report out of every comparison.
type Withdrawal struct {
	At     time.Time `json:"at"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
}

func (r ConfigRef) String() string { return r.Name + " version " + strconv.FormatInt(r.Version, 10) }

// RolloutConfig is the Rollout scorecard's section. It has no bearing on readiness.
// It is declared here, not in package config, because package rollout's API names it.
type RolloutConfig struct {
	MinShadowScenarios   *int     `json:"min_shadow_scenarios,omitzero" validate:"omitnil,gte=0"`
	MinMatchRatio        *float64 `json:"min_match_ratio,omitzero" validate:"omitnil,gte=0,lte=1"`
	RequireBenchmarkPass bool     `json:"require_benchmark_pass,omitzero"`
	MaxSlowdownPct       *float64 `json:"max_slowdown_pct,omitzero" validate:"omitnil,gte=0,lte=1000000"`
}
