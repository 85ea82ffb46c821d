package config

import (
	"fmt"

	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// Gate says what a build must have. Any result that it has counts, required or not.
type Gate struct {
	RequireReadiness *bool `json:"require_readiness,omitzero"` // true unless set
	RequireQuality   bool  `json:"require_quality,omitzero"`
	RequireRollout   bool  `json:"require_rollout,omitzero"`
	// RequiredJobs must each send a result, on any scorecard.
	RequiredJobs []string `json:"required_jobs,omitempty" validate:"max=500,dive,filled,max=200,line"`
	// RequiredFamilies must each have a letter in some job's report.
	RequiredFamilies []grader.Family `json:"required_families,omitempty" validate:"max=100"`
}

// NeedsReadiness reports whether a build must have a readiness report.
func (g *Gate) NeedsReadiness() bool { return orDefault(g.RequireReadiness, true) }

func (g *Gate) check(problems *fields.Errors) {
	for i, family := range g.RequiredFamilies {
		path := fmt.Sprintf("gate.required_families.%d", i)
		if info, known := family.Info(); !known {
			problems.Add(path, "unknown family; the families are "+grader.FamilyNames())
		} else if info.Kind == grader.KindComparison {
			problems.Add(path, "cannot be Trend: no first build could ever be Ready")
		}
	}
}
