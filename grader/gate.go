package grader

// GateConfig says which scorecards a build must have. Any that it has counts, required or not.
type GateConfig struct {
	RequireReadiness *bool `json:"require_readiness,omitzero"` // true unless set
	RequireQuality   bool  `json:"require_quality,omitzero"`
	RequireRollout   bool  `json:"require_rollout,omitzero"`
}

// NeedsReadiness reports whether a build must have a readiness report.
func (g *GateConfig) NeedsReadiness() bool { return orDefault(g.RequireReadiness, true) }
