package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// Readiness is the section that decides the verdict.
type Readiness struct {
	Families map[grader.Family]Family `json:"families,omitempty" validate:"dive"`
	// AnyFailureBlocks is nil for the default; an empty list names no part.
	AnyFailureBlocks   []string       `json:"any_failure_blocks,omitzero" validate:"max=100,dive,max=100,line"`
	MaxMissingTestsPct *float64       `json:"max_missing_tests_pct,omitzero" validate:"omitnil,gte=0,lte=100"`
	LatencyGoal        grader.Latency `json:"latency_goal_ms,omitzero"`
	TrendWindowDays    *int           `json:"trend_window_days,omitzero" validate:"omitnil,gte=1,lte=3650"`
	TrendAcrossBuilds  bool           `json:"trend_across_builds,omitzero"`
	CoverageWindowDays *int           `json:"coverage_window_days,omitzero" validate:"omitnil,gte=1,lte=90"`
	AcceptancePolicy   Policy         `json:"acceptance_policy,omitzero"`
}

// Family overrides a family's defaults. A weight of 0 is the default weight.
type Family struct {
	Role       grader.Role   `json:"role,omitempty" validate:"omitempty,oneof=blocks advises off"`
	Floor      grader.Letter `json:"floor,omitempty" validate:"omitempty,oneof=A B C D F"`
	Weight     float64       `json:"weight,omitzero" validate:"gte=0,lte=1000000"`
	Required   bool          `json:"required,omitzero"`
	Boundaries Boundaries    `json:"boundaries,omitzero"`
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

// Policy overrides the default acceptance policy.
type Policy struct {
	MaxDays    *int  `json:"max_days,omitzero" validate:"omitnil,gte=1,lte=3650"`
	AdminsOnly bool  `json:"admins_only,omitzero"`
	Wildcards  *bool `json:"wildcards,omitzero"`
	Baselines  *bool `json:"baselines,omitzero"`
}

// AnyFailureParts returns the parts of Regression in which any failure blocks, sorted.
func (r *Readiness) AnyFailureParts() []string {
	if r.AnyFailureBlocks == nil {
		return []string{grader.PartTests}
	}
	return slices.Compact(slices.Sorted(slices.Values(r.AnyFailureBlocks)))
}

// SetAnyFailureBlocks lists a part or takes it off the list. A list that is the default is left out.
func (r *Readiness) SetAnyFailureBlocks(part string, on bool) {
	parts := slices.DeleteFunc(r.AnyFailureParts(), func(name string) bool { return name == part })
	if on {
		parts = append(parts, part)
	}
	r.AnyFailureBlocks = append([]string{}, parts...)
	r.omitDefaultParts()
}

func (r *Readiness) omitDefaultParts() {
	if slices.Equal(r.AnyFailureParts(), new(Readiness).AnyFailureParts()) {
		r.AnyFailureBlocks = nil
	}
}

// checkAnyFailureBlocks refuses a near miss of a known part, which would switch its blocking off.
// Any other name may be a part of a team's own measurements.
func (r *Readiness) checkAnyFailureBlocks(problems *fields.Errors) {
	stem := func(name string) string { return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "s") }
	for i, name := range r.AnyFailureBlocks {
		for _, known := range grader.RegressionParts() {
			if stem(name) == stem(known) && !slices.Contains(r.AnyFailureBlocks, known) {
				problems.Addf(fmt.Sprintf("readiness.any_failure_blocks.%d", i), "did you mean %q? If %q is a part of your own, list both", known, name)
			}
		}
	}
}

func checkRungs(i *grader.FamilyInfo, set Boundaries, path string, problems *fields.Errors) {
	if set == (Boundaries{}) {
		return
	}
	if i.FixedScale() {
		problems.Addf(path, "%s has fixed rungs that a config cannot move", i.Name)
		return
	}
	rungs, letters := set.over(i.Rungs), grader.Letters()
	field := func(n int) string { return path + "." + strings.ToLower(string(letters[n])) }
	for n, rung := range rungs {
		if i.Kind == grader.KindRate && rung > 100 {
			problems.Add(field(n), "must be at most 100")
		}
	}
	for n := 1; n < len(rungs); n++ {
		if better, worse := rungs[n-1], rungs[n]; i.Kind == grader.KindRate && better < worse || i.Kind == grader.KindLatency && better > worse {
			blamed := n
			if *set.Places()[n] == nil {
				blamed = n - 1
			}
			problems.Addf(field(blamed), "the rungs are out of order: %s at %s%% would be easier to earn than %s at %s%%",
				letters[n-1], wording.Number(better), letters[n], wording.Number(worse))
		}
	}
}

func (r *Readiness) check(problems *fields.Errors) {
	for _, family := range slices.Sorted(maps.Keys(r.Families)) {
		path := "readiness.families." + string(family)
		if info, known := family.Info(); known {
			if info.Kind == grader.KindComparison && r.Families[family].Required {
				problems.Add(path+".required", "cannot be set for Trend: no first report could ever be graded")
			}
			checkRungs(&info, r.Families[family].Boundaries, path+".boundaries", problems)
		} else {
			problems.Add(path, "unknown family; the families are "+grader.FamilyNames())
		}
	}
	for _, percentile := range grader.Percentiles() {
		if goal := *r.LatencyGoal.At(percentile); goal != nil && *goal == 0 {
			problems.Add("readiness.latency_goal_ms."+percentile, "must be more than 0; leave it out to set no goal")
		}
	}
	r.checkAnyFailureBlocks(problems)
}
