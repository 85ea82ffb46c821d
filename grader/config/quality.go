package config

import (
	"fmt"
	"math"

	"shipgrade/grader/fields"
)

// Quality is the Quality scorecard's section. It has no bearing on readiness.
type Quality struct {
	Threshold *float64       `json:"threshold,omitzero" validate:"omitnil,gte=0,lte=100"`
	Weights   QualityWeights `json:"weights,omitzero"`
	// Scope is which issues count: all, unless it is ScopeChanged.
	Scope string `json:"scope,omitempty" validate:"omitempty,oneof=all changed"`
	// Mappings are tried in order, and the first that matches an issue applies.
	Mappings []QualityMapping `json:"mappings,omitzero" validate:"max=200,dive"`
}

// ScopeChanged is the scope under which, of the issues outside the change, only criticals count.
const ScopeChanged = "changed"

// QualityWeights override the dimensions' weights. A nil weight is 1; 0 leaves the dimension out.
type QualityWeights struct {
	Correctness   *float64 `json:"correctness,omitzero" validate:"omitnil,gte=0,lte=5"`
	Completeness  *float64 `json:"completeness,omitzero" validate:"omitnil,gte=0,lte=5"`
	Integrity     *float64 `json:"integrity,omitzero" validate:"omitnil,gte=0,lte=5"`
	Quality       *float64 `json:"quality,omitzero" validate:"omitnil,gte=0,lte=5"`
	Accessibility *float64 `json:"accessibility,omitzero" validate:"omitnil,gte=0,lte=5"`
}

// QualityDimensions names the dimensions in scorecard order.
func QualityDimensions() [5]string {
	return [5]string{"correctness", "completeness", "integrity", "quality", "accessibility"}
}

// Places returns the weights' places, in the order of QualityDimensions.
func (w *QualityWeights) Places() [5]**float64 {
	return [5]**float64{&w.Correctness, &w.Completeness, &w.Integrity, &w.Quality, &w.Accessibility}
}

// QualityMapping moves what a scanner found to another dimension, another severity, or both.
// Tool and Rule match whatever their case; * stands for any text, as does leaving one out.
type QualityMapping struct {
	Tool      string `json:"tool,omitempty" validate:"max=200,line"`
	Rule      string `json:"rule,omitempty" validate:"max=200,line"`
	Dimension string `json:"dimension,omitempty" validate:"omitempty,oneof=correctness completeness integrity quality accessibility"`
	Severity  string `json:"severity,omitempty" validate:"omitempty,oneof=critical major minor"`
}

func (c *Quality) check(problems *fields.Errors) {
	var sum float64
	for i, place := range c.Weights.Places() {
		weight := orDefault(*place, 1)
		sum += math.Abs(weight)
		if weight*4 != math.Trunc(weight*4) {
			problems.Add("quality.weights."+QualityDimensions()[i], "must be in quarter steps, such as 0.75 or 1.5")
		}
	}
	if sum == 0 {
		problems.Add("quality.weights", "at least one weight must be above 0")
	}
	for i, m := range c.Mappings {
		path := fmt.Sprintf("quality.mappings.%d", i)
		if m.Tool == "" && m.Rule == "" {
			problems.Add(path, "must name a tool, a rule or both")
		}
		if m.Dimension == "" && m.Severity == "" {
			problems.Add(path, "must give a dimension, a severity or both")
		}
	}
}
