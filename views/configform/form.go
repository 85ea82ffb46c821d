package configform

import (
	"cmp"
	"errors"
	"math"
	"net/url"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
	"shipgrade/views/configview"
	"shipgrade/views/ui"
)

// A settingGroup is a box of the editor below the families.
type settingGroup struct {
	title, note string
	section     configview.Section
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

// RoleField names the field that holds a family's role.
func RoleField(family grader.Family) string { return "readiness.families." + string(family) + ".role" }

func (e *editable) family(info *grader.FamilyInfo) familyRow {
	set, path := e.families[info.Family], "readiness.families."+string(info.Family)+"."
	row := familyRow{
		role:     choiceSetting(ui.Control{Name: RoleField(info.Family), Label: "Role"}, &set.Role, info.Role),
		floor:    choiceSetting(ui.Control{Name: path + "floor", Label: "Floor"}, &set.Floor, grader.B),
		weight:   weightSetting(ui.Control{Name: path + "weight", Label: "Weight", Placeholder: "1"}, &set.Weight),
		required: switchSetting(ui.Control{Name: path + "required", Label: "Required"}, &set.Required),
	}
	limit := 100.0
	if info.Kind == grader.KindLatency {
		limit = math.MaxFloat64
	}
	for n, place := range set.Boundaries.Places() {
		if name := string(grader.Letters()[n]); !info.FixedScale() {
			c := ui.Control{Name: path + "boundaries." + strings.ToLower(name), Label: "Rung " + name, Placeholder: wording.Number(info.Rungs[n])}
			row.rungs = append(row.rungs, numberSetting(c, "%", limit, place))
		}
	}
	return row
}

func (e *editable) groups() []settingGroup {
	r, defaults := &e.Readiness, new(config.Config).Settings()
	var goals []setting
	for _, percentile := range grader.Percentiles() {
		c := ui.Control{Name: "readiness.latency_goal_ms." + percentile, Label: percentile + " goal"}
		goals = append(goals, numberSetting(c, "ms", math.MaxFloat64, r.LatencyGoal.At(percentile)))
	}
	const policy = "readiness.acceptance_policy."
	return append([]settingGroup{
		{title: "Any failure blocks", note: "One open failure in a ticked part of Regression caps its letter at C. The other parts go by the rungs alone.", settings: e.anyFailureSettings()},
		{title: "Tests that vanish", note: "If more of the base's tests than this, and at least 5, were deleted or skipped, Regression is capped at C.", settings: []setting{
			numberSetting(ui.Control{
				Name: "readiness.max_missing_tests_pct", Label: "Most missing tests", Placeholder: wording.Number(*defaults.MaxMissingTestsPct),
				Hint: "100 switches it off, for teams that run only affected tests.",
			}, "%", 100, &r.MaxMissingTestsPct),
		}},
		{title: "Latency goals", note: "The highest percentile with a goal is the headline. With none, p99 is held to the recording's.", settings: goals},
		{title: "Windows", note: "These choose what a report is compared with when it is graded, so the preview cannot show them.", settings: []setting{
			intSetting(ui.Control{Name: "readiness.trend_window_days", Label: "Trend window"}, "days", defaults.TrendWindowDays, &r.TrendWindowDays),
			intSetting(ui.Control{Name: "readiness.coverage_window_days", Label: "Coverage window"}, "days", defaults.CoverageWindowDays, &r.CoverageWindowDays),
			switchSetting(ui.Control{Name: "readiness.trend_across_builds", Label: "Trend across builds", Hint: "For teams that tag every commit."}, &r.TrendAcrossBuilds),
		}},
		{title: "Release gate", note: "What a build must have. A result that it has counts in any case. These change no report, so the preview does not show them.", settings: []setting{
			onByDefaultSetting(ui.Control{Name: "gate.require_readiness", Label: "Require Readiness"}, &e.Gate.RequireReadiness),
			switchSetting(ui.Control{Name: "gate.require_quality", Label: "Require Quality"}, &e.Gate.RequireQuality),
			switchSetting(ui.Control{Name: "gate.require_rollout", Label: "Require Rollout"}, &e.Gate.RequireRollout),
			linesSetting(ui.Control{Name: "gate.required_jobs", Label: "Required jobs", Hint: "One name on each line."}, &e.Gate.RequiredJobs),
		}},
		{title: "Families that a build needs", note: "A build has no verdict until some job of it has graded each ticked family.", settings: e.requiredFamilySettings()},
		{title: "Acceptance policy", note: "It limits new and extended acceptances, not those already made.", policy: true, settings: []setting{
			intSetting(ui.Control{Name: policy + "max_days", Label: "Longest acceptance"}, "days", defaults.Policy.MaxDays, &r.AcceptancePolicy.MaxDays),
			switchSetting(ui.Control{Name: policy + "admins_only", Label: "Only admins accept"}, &r.AcceptancePolicy.AdminsOnly),
			onByDefaultSetting(ui.Control{Name: policy + "wildcards", Label: "Wildcard acceptances", Hint: "A field, a check or a path glob."}, &r.AcceptancePolicy.Wildcards),
			onByDefaultSetting(ui.Control{Name: policy + "baselines", Label: "Baseline acceptances", Hint: "All that a report has now."}, &r.AcceptancePolicy.Baselines),
		}},
	}, slices.Concat(e.collectionGroups(), e.replayGroups(), e.qualityGroups(), e.rolloutGroups())...)
}

// anyFailureSettings has a switch for each known part. Other names in the list are left as they are.
func (e *editable) anyFailureSettings() (list []setting) {
	labels := map[string]ui.Control{
		grader.PartTests:      {Label: "Tests", Hint: "Cases in test results."},
		grader.PartTraffic:    {Label: "Traffic", Hint: "Captured or replayed calls."},
		grader.PartLoad:       {Label: "Load", Hint: "A load test's checks and samples."},
		grader.PartRequests:   {Label: "Requests", Hint: "The HTTP requests of a k6 run."},
		grader.PartIterations: {Label: "Iterations", Hint: "The runs of a k6 script."},
		"":                    {Label: "No part", Hint: "Your own measurements without parts."},
	}
	r := &e.Readiness
	for _, part := range grader.RegressionParts() {
		c := labels[part]
		c.Name = "readiness.any_failure_blocks." + cmp.Or(part, "no_part")
		list = append(list, checkboxSetting(c, slices.Contains(r.AnyFailureParts(), part), func(on bool) { r.SetAnyFailureBlocks(part, on) }))
	}
	return list
}

// requiredFamilySettings has a switch for each family that evidence can feed.
func (e *editable) requiredFamilySettings() (list []setting) {
	required := &e.Gate.RequiredFamilies
	for _, info := range grader.Families() {
		if info.Kind == grader.KindComparison {
			continue
		}
		c := ui.Control{Name: "gate.required_families." + string(info.Family), Label: info.Name}
		list = append(list, checkboxSetting(c, slices.Contains(*required, info.Family), func(on bool) {
			*required = slices.DeleteFunc(slices.Clone(*required), func(f grader.Family) bool { return f == info.Family })
			if on {
				*required = append(*required, info.Family)
			} else if len(*required) == 0 {
				*required = nil
			}
		}))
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

// Values returns a config as the editor's fields show it.
func Values(c config.Config) url.Values {
	values := url.Values{}
	for _, s := range edit(c).settings() {
		values.Set(s.Name, s.value)
	}
	return values
}

// Read lays what was typed over the config that was being edited, and validates the
// result. What the form does not hold stays as it was.
func Read(base config.Config, typed url.Values) (config.Config, error) {
	e := edit(base)
	e.rules = editableRules(base.Replay.Chaos, ruleCount(typed, len(e.rules)))
	var problems fields.Errors
	for _, s := range e.settings() {
		if !typed.Has(s.Name) || typed.Get(s.Name) == s.value {
			continue
		}
		if err := s.set(strings.TrimSpace(typed.Get(s.Name))); err != nil {
			problems.Add(s.Name, err.Error())
		}
	}
	draft := e.config()
	invalid, _ := errors.AsType[fields.Errors](draft.Validate())
	return draft, append(problems, problemsAtLists(e.settings(), e.problemsAtRuleRows(invalid))...).Err()
}
