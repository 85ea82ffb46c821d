package views

import (
	"shipgrade/grader"
	"shipgrade/grader/rollout"
	"shipgrade/grader/wording"
)

func (e *editable) rolloutGroups() []settingGroup {
	c, defaults := &e.Rollout, rollout.SettingsOf(grader.RolloutConfig{})
	return []settingGroup{
		{title: "Shadow runs", section: RolloutSection, note: "Traffic is compared with the collection settings of the Readiness tab.", settings: []setting{
			wholeSetting(control{
				name: "rollout.min_shadow_scenarios", label: "Minimum scenarios", hint: "With fewer the verdict is Inconclusive. One is rarely enough for a release.",
			}, "scenarios", defaults.MinShadowScenarios, &c.MinShadowScenarios),
			numberSetting(control{
				name: "rollout.min_match_ratio", label: "Minimum match ratio", placeholder: wording.Number(defaults.MinMatchRatio),
				hint: "From 0 to 1. A scenario below it has diverged.",
			}, "", 1, &c.MinMatchRatio),
		}},
		{title: "Benchmark gate", section: RolloutSection, note: "A gate that is not required is shown, and does not decide.", settings: []setting{
			numberSetting(control{
				name: "rollout.max_slowdown_pct", label: "Largest slowdown", placeholder: wording.Number(defaults.MaxSlowdownPct),
				hint: "A Go benchmark fails if it is significantly slower by more.",
			}, "%", 1e6, &c.MaxSlowdownPct),
			switchSetting(control{name: "rollout.require_benchmark_pass", label: "Go needs a gate that passes"}, &c.RequireBenchmarkPass),
		}},
	}
}

// PreviewRollouts makes the preview that of rollout results.
func (e *Editor) PreviewRollouts(rows []rollout.PreviewRow) {
	e.Preview = Preview{
		Headline: rollout.PreviewHeadline(rows), Warning: rollout.SettingsOf(e.Draft.Rollout).RatioWarning(), Rows: previewedRollouts(rows),
	}
}
