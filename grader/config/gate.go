package config

// Gate says which scorecards a build must have. Any that it has counts, required or not.
type Gate struct {
	RequireReadiness *bool `json:"require_readiness,omitzero"` // true unless set
	RequireQuality   bool  `json:"require_quality,omitzero"`
	RequireRollout   bool  `json:"require_rollout,omitzero"`
}

// NeedsReadiness reports whether a build must have a readiness report.
func (g *Gate) NeedsReadiness() bool { return orDefault(g.RequireReadiness, true) }
