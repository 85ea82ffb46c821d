package grader

import (
	"cmp"

	"shipgrade/grader/fields"
)

// Settings are a readiness config with every default filled in.
type Settings struct {
	Families           map[Family]FamilySettings `json:"families"`
	LatencyGoal        Latency                   `json:"latency_goal_ms"`
	TrendWindowDays    int                       `json:"trend_window_days"`
	TrendAcrossBuilds  bool                      `json:"trend_across_builds"`
	CoverageWindowDays int                       `json:"coverage_window_days"`
	Policy             Policy                    `json:"acceptance_policy"`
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

// Settings resolves a valid config against the defaults.
func (c *Config) Settings() Settings {
	r := &c.Readiness
	s := Settings{
		Families:           make(map[Family]FamilySettings, len(familyTable)),
		LatencyGoal:        r.LatencyGoal,
		TrendWindowDays:    orDefault(r.TrendWindowDays, 14),
		TrendAcrossBuilds:  r.TrendAcrossBuilds,
		CoverageWindowDays: orDefault(r.CoverageWindowDays, 14),
		Policy: Policy{
			MaxDays:    orDefault(r.AcceptancePolicy.MaxDays, 90),
			AdminsOnly: r.AcceptancePolicy.AdminsOnly,
			Wildcards:  orDefault(r.AcceptancePolicy.Wildcards, true),
			Baselines:  orDefault(r.AcceptancePolicy.Baselines, true),
		},
	}
	for i := range familyTable {
		info := &familyTable[i]
		set := r.Families[info.Family]
		s.Families[info.Family] = FamilySettings{
			Role: cmp.Or(set.Role, info.Role), Floor: cmp.Or(set.Floor, B), Weight: cmp.Or(set.Weight, 1),
			Required: set.Required, Rungs: info.rungs(set.Boundaries),
		}
	}
	regression := s.Families[Regression]
	regression.AnyFailureBlocks = r.AnyFailureParts()
	s.Families[Regression] = regression
	return s
}

func (i *FamilyInfo) rungs(set Boundaries) Rungs {
	rungs := i.Rungs
	for n, override := range set.Places() {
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

// Census counts the families in each role and adds up the weights of those that count in the score.
func (s Settings) Census() (roles map[Role]int64, weights float64) {
	roles = map[Role]int64{}
	counted := map[float64]int64{}
	for _, family := range s.Families {
		if roles[family.Role]++; family.Role != Off {
			counted[family.Weight]++
		}
	}
	return roles, weighted(counted).float()
}

// Check refuses, with fields.Errors, settings that no config resolved to under a version of the
// rules. Settings that come from outside must pass it before they are graded with.
func (s *Settings) Check(rules int) error {
	c := Config{Readiness: ReadinessConfig{Families: map[Family]FamilyConfig{}, LatencyGoal: s.LatencyGoal}}
	for i := range familyTable {
		info := &familyTable[i]
		f, known := s.Families[info.Family]
		if !known && info.since > rules {
			continue
		}
		if f.Role == "" || f.Floor == "" || f.Weight == 0 {
			return fields.Invalid("readiness.families."+string(info.Family), "must have a role, a floor and a weight")
		}
		set := FamilyConfig{Role: f.Role, Floor: f.Floor, Weight: f.Weight, Required: f.Required}
		for n, place := range set.Boundaries.Places() {
			if !info.FixedScale() {
				*place = &f.Rungs[n]
			}
		}
		c.Readiness.Families[info.Family] = set
	}
	return c.Validate()
}
