package config

import (
	"cmp"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// Settings resolves a valid config against the defaults.
func (c *Config) Settings() grader.Settings {
	r := &c.Readiness
	s := grader.Settings{
		Families:           map[grader.Family]grader.FamilySettings{},
		LatencyGoal:        r.LatencyGoal,
		TrendWindowDays:    orDefault(r.TrendWindowDays, 14),
		TrendAcrossBuilds:  r.TrendAcrossBuilds,
		CoverageWindowDays: orDefault(r.CoverageWindowDays, 14),
		MaxMissingTestsPct: new(orDefault(r.MaxMissingTestsPct, 10)),
		Policy: grader.Policy{
			MaxDays:    orDefault(r.AcceptancePolicy.MaxDays, 90),
			AdminsOnly: r.AcceptancePolicy.AdminsOnly,
			Wildcards:  orDefault(r.AcceptancePolicy.Wildcards, true),
			Baselines:  orDefault(r.AcceptancePolicy.Baselines, true),
		},
	}
	for _, info := range grader.Families() {
		set, named := r.Families[info.Family]
		if info.Optional && !named && !slices.Contains(c.Gate.RequiredFamilies, info.Family) {
			continue
		}
		usual := info.Defaults()
		s.Families[info.Family] = grader.FamilySettings{
			Role: cmp.Or(set.Role, usual.Role), Floor: cmp.Or(set.Floor, usual.Floor), Weight: cmp.Or(set.Weight, usual.Weight),
			Required: set.Required, Rungs: set.Boundaries.over(info.Rungs),
		}
	}
	regression := s.Families[grader.Regression]
	regression.AnyFailureBlocks = r.AnyFailureParts()
	s.Families[grader.Regression] = regression
	return s
}

// over returns default rungs with the boundaries in their place.
func (b *Boundaries) over(rungs grader.Rungs) grader.Rungs {
	for n, override := range b.Places() {
		rungs[n] = orDefault(*override, rungs[n])
	}
	return rungs
}

func orDefault[T any](set *T, fallback T) T {
	if set == nil {
		return fallback
	}
	return *set
}

// CheckSettings refuses, with fields.Errors, settings that no config resolved to under a version of the
// rules. Settings that come from outside must pass it before they are graded with.
func CheckSettings(s *grader.Settings, rules int) error {
	c := Config{Readiness: Readiness{Families: map[grader.Family]Family{}, LatencyGoal: s.LatencyGoal, MaxMissingTestsPct: s.MaxMissingTestsPct}}
	for _, info := range grader.Families() {
		f, known := s.Families[info.Family]
		if !known && (info.Optional || info.Since > rules) {
			continue
		}
		if f.Role == "" || f.Floor == "" || f.Weight == 0 {
			return fields.Invalid("readiness.families."+string(info.Family), "must have a role, a floor and a weight")
		}
		set := Family{Role: f.Role, Floor: f.Floor, Weight: f.Weight, Required: f.Required}
		for n, place := range set.Boundaries.Places() {
			if !info.FixedScale() {
				*place = &f.Rungs[n]
			}
		}
		c.Readiness.Families[info.Family] = set
	}
	return c.Validate()
}
