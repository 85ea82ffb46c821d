package configform

import (
	"shipgrade/grader"
	"shipgrade/grader/rollout"
	"shipgrade/grader/wording"
	"shipgrade/views/configview"
	"shipgrade/views/rolloutview"
	"shipgrade/views/ui"
)

func (e *editable) rolloutGroups() []settingGroup {
	c, defaults := &e.Rollout, rollout.SettingsOf(grader.RolloutConfig{})
	return []settingGroup{
		{title: "Shadow runs", section: configview.RolloutSection, note: "Traffic is compared with the collection settings of the Readiness tab.", settings: []setting{
			intSetting(ui.Control{
				Name: "rollout.min_shadow_scenarios", Label: "Minimum scenarios", Hint: "With fewer the verdict is Inconclusive. One is rarely enough for a release.",
			}, "scenarios", defaults.MinShadowScenarios, &c.MinShadowScenarios),
			numberSetting(ui.Control{
				Name: "rollout.min_match_ratio", Label: "Minimum match ratio", Placeholder: wording.Number(defaults.MinMatchRatio),
				Hint: "From 0 to 1. A scenario below it has diverged.",
			}, "", 1, &c.MinMatchRatio),
		}},
		{title: "Benchmark gate", section: configview.RolloutSection, note: "A gate that is not required is shown, and does not decide.", settings: []setting{
			numberSetting(ui.Control{
				Name: "rollout.max_slowdown_pct", Label: "Largest slowdown", Placeholder: wording.Number(defaults.MaxSlowdownPct),
				Hint: "A Go benchmark fails if it is significantly slower by more.",
			}, "%", 1e6, &c.MaxSlowdownPct),
			switchSetting(ui.Control{Name: "rollout.require_benchmark_pass", Label: "Go needs a gate that passes"}, &c.RequireBenchmarkPass),
		}},
	}
}

// PreviewRollouts makes the preview that of rollout results.
func (e *Editor) PreviewRollouts(rows []rollout.PreviewRow) {
	e.Preview = Preview{
		Headline: rollout.PreviewHeadline(rows), Warning: rollout.SettingsOf(e.Draft.Rollout).RatioWarning(), Rows: rolloutview.PreviewRows(rows),
	}
}
