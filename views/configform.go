package views

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// A settingGroup is a box of the editor below the families.
type settingGroup struct {
	title, note string
	section     Section
	policy      bool
	settings    []setting
}

// editable is a config whose every setting has an address.
type editable struct {
	config.Config
	families map[grader.Family]*config.Family
	rules    []editableRule
}

func edit(c config.Config) *editable {
	e := &editable{Config: c, families: map[grader.Family]*config.Family{}}
	e.rules = editableRules(c.Replay.Chaos, len(c.Replay.Chaos)+1)
	for _, info := range grader.Families() {
		e.families[info.Family] = new(c.Readiness.Families[info.Family])
	}
	return e
}

func (e *editable) config() config.Config {
	c := e.Config
	c.Replay.Chaos = keptRules(e.rules)
	c.Readiness.Families = map[grader.Family]config.Family{}
	for family, set := range e.families {
		if *set != (config.Family{}) {
			c.Readiness.Families[family] = *set
		}
	}
	return c
}

// familyRow is a family's settings; rungs is empty on a fixed scale.
type familyRow struct {
	role, floor, weight, required setting
	rungs                         []setting
}

func (r familyRow) all() []setting {
	return append([]setting{r.role, r.floor, r.weight, r.required}, r.rungs...)
}

func (e *editable) family(info *grader.FamilyInfo) familyRow {
	set, path := e.families[info.Family], "readiness.families."+string(info.Family)+"."
	row := familyRow{
		role:     choiceSetting(control{name: path + "role", label: "Role"}, &set.Role, info.Role),
		floor:    choiceSetting(control{name: path + "floor", label: "Floor"}, &set.Floor, grader.B),
		weight:   weightSetting(control{name: path + "weight", label: "Weight", placeholder: "1"}, &set.Weight),
		required: switchSetting(control{name: path + "required", label: "Required"}, &set.Required),
	}
	limit := 100.0
	if info.Kind == grader.KindLatency {
		limit = math.MaxFloat64
	}
	for n, place := range set.Boundaries.Places() {
		if name := string(grader.Letters()[n]); !info.FixedScale() {
			c := control{name: path + "boundaries." + strings.ToLower(name), label: "Rung " + name, placeholder: wording.Number(info.Rungs[n])}
			row.rungs = append(row.rungs, numberSetting(c, "%", limit, place))
		}
	}
	return row
}

func (e *editable) groups() []settingGroup {
	r, defaults := &e.Readiness, new(config.Config).Settings()
	var goals []setting
	for _, percentile := range grader.Percentiles() {
		c := control{name: "readiness.latency_goal_ms." + percentile, label: percentile + " goal"}
		goals = append(goals, numberSetting(c, "ms", math.MaxFloat64, r.LatencyGoal.At(percentile)))
	}
	const policy = "readiness.acceptance_policy."
	return append([]settingGroup{
		{title: "Any failure blocks", note: "One open failure in a ticked part of Regression caps its letter at C. The other parts go by the rungs alone.", settings: e.anyFailureSettings()},
		{title: "Latency goals", note: "The highest percentile with a goal is the headline. With none, p99 is held to the recording's.", settings: goals},
		{title: "Windows", note: "These choose what a report is compared with when it is graded, so the preview cannot show them.", settings: []setting{
			wholeSetting(control{name: "readiness.trend_window_days", label: "Trend window"}, "days", defaults.TrendWindowDays, &r.TrendWindowDays),
			wholeSetting(control{name: "readiness.coverage_window_days", label: "Coverage window"}, "days", defaults.CoverageWindowDays, &r.CoverageWindowDays),
			switchSetting(control{name: "readiness.trend_across_builds", label: "Trend across builds", hint: "For teams that tag every commit."}, &r.TrendAcrossBuilds),
		}},
		{title: "Release gate", note: "What a build must have. A result that it has counts in any case. These change no report, so the preview does not show them.", settings: []setting{
			onByDefault(control{name: "gate.require_readiness", label: "Require Readiness"}, &e.Gate.RequireReadiness),
			switchSetting(control{name: "gate.require_quality", label: "Require Quality"}, &e.Gate.RequireQuality),
			switchSetting(control{name: "gate.require_rollout", label: "Require Rollout"}, &e.Gate.RequireRollout),
		}},
		{title: "Acceptance policy", note: "It limits new and extended acceptances, not those already made.", policy: true, settings: []setting{
			wholeSetting(control{name: policy + "max_days", label: "Longest acceptance"}, "days", defaults.Policy.MaxDays, &r.AcceptancePolicy.MaxDays),
			switchSetting(control{name: policy + "admins_only", label: "Only admins accept"}, &r.AcceptancePolicy.AdminsOnly),
			onByDefault(control{name: policy + "wildcards", label: "Wildcard acceptances", hint: "A field, a check or a path glob."}, &r.AcceptancePolicy.Wildcards),
			onByDefault(control{name: policy + "baselines", label: "Baseline acceptances", hint: "All that a report has now."}, &r.AcceptancePolicy.Baselines),
		}},
	}, slices.Concat(e.collectionGroups(), e.replayGroups(), e.qualityGroups(), e.rolloutGroups())...)
}

// anyFailureSettings has a switch for each known part. Other names in the list are left as they are.
func (e *editable) anyFailureSettings() (list []setting) {
	labels := map[string]control{
		grader.PartTests:    {label: "Tests", hint: "Cases in test results."},
		grader.PartTraffic:  {label: "Traffic", hint: "Captured or replayed calls."},
		grader.PartLoad:     {label: "Load", hint: "A load test's checks and samples."},
		grader.PartRequests: {label: "Requests", hint: "The HTTP requests of a k6 run."},
		"":                  {label: "No part", hint: "Your own measurements without parts."},
	}
	r := &e.Readiness
	for _, part := range grader.RegressionParts() {
		c := labels[part]
		c.name = "readiness.any_failure_blocks." + cmp.Or(part, "no_part")
		s := switchSetting(c, new(slices.Contains(r.AnyFailureParts(), part)))
		s.set = func(typed string) error {
			r.SetAnyFailureBlocks(part, typed == "true")
			return nil
		}
		list = append(list, s)
	}
	return list
}

func (e *editable) settings() (all []setting) {
	for _, info := range grader.Families() {
		all = append(all, e.family(&info).all()...)
	}
	for _, group := range e.groups() {
		all = append(all, group.settings...)
	}
	return append(all, e.ruleSettings()...)
}

// ConfigValues returns a config as the editor's fields show it.
func ConfigValues(c config.Config) url.Values {
	values := url.Values{}
	for _, s := range edit(c).settings() {
		values.Set(s.name, s.value)
	}
	return values
}

// ReadConfigForm lays what was typed over the config that was being edited, and validates the
// result. What the form does not hold stays as it was.
func ReadConfigForm(base config.Config, typed url.Values) (config.Config, error) {
	e := edit(base)
	e.rules = editableRules(base.Replay.Chaos, ruleCount(typed, len(e.rules)))
	var problems fields.Errors
	for _, s := range e.settings() {
		if !typed.Has(s.name) || typed.Get(s.name) == s.value {
			continue
		}
		if err := s.set(strings.TrimSpace(typed.Get(s.name))); err != nil {
			problems.Add(s.name, err.Error())
		}
	}
	draft := e.config()
	invalid, _ := errors.AsType[fields.Errors](draft.Validate())
	return draft, append(problems, ofLines(e.settings(), e.ofRuleRows(invalid))...).Err()
}

// RebaseConfigForm returns the fields of current, with those that draft changed from base on top.
func RebaseConfigForm(base, draft, current config.Config) url.Values {
	before, mine, merged := ConfigValues(base), ConfigValues(draft), ConfigValues(current)
	maps.DeleteFunc(mine, func(name string, value []string) bool { return slices.Equal(value, before[name]) })
	maps.Copy(merged, mine)
	rebaseRules(merged, &base, &draft, &current)
	return merged
}
