package configform

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/whatif"
	"shipgrade/grader/wording"
	"shipgrade/views/chart"
	"shipgrade/views/configview"
	"shipgrade/views/reportview"
	"shipgrade/views/ui"
)

// Preview is what a draft would have done to a scorecard's recent results.
type Preview struct {
	Headline string
	// Warning, unless empty, is about the draft itself.
	Warning string
	// Rows renders an li for each result.
	Rows templ.Component
}

// Editor is one tab of a config, with a draft and its preview.
type Editor struct {
	Section configview.Section
	Head    configview.Head
	Form    ui.Form
	// Draft is what the form holds; nil while the form has problems, and then there is no preview.
	Draft   *config.Config
	Changes []config.Change // from the saved version to the draft
	Preview Preview
	// reports are the Readiness preview's, which the family rows draw too.
	reports []whatif.PreviewRow
	// PolicyLocked is whether only an admin may change the acceptance policy.
	PolicyLocked bool
	Saved        bool
	Conflict     *configview.Conflict
}

// PreviewReports makes the preview that of readiness reports.
func (e *Editor) PreviewReports(rows []whatif.PreviewRow) {
	e.reports, e.Preview = rows, Preview{Headline: whatif.PreviewHeadline(rows), Rows: reportview.PreviewRows(rows)}
}

// groups returns the boxes of this tab.
func (e *Editor) groups() []settingGroup {
	return slices.DeleteFunc(edit(config.Config{}).groups(), func(g settingGroup) bool { return g.section != e.Section })
}

// fieldNames returns the names of this tab's fields.
func (e *Editor) fieldNames() []string {
	var shown []setting
	blank := edit(config.Config{})
	if e.Section == configview.ReplaySection {
		blank.rules = editableRules(nil, ruleCount(e.Form.Values, 1))
		shown = blank.ruleSettings()
	}
	for _, info := range grader.Families() {
		if e.Section == configview.ReadinessSection {
			shown = append(shown, blank.family(&info).all()...)
		}
	}
	for _, group := range e.groups() {
		shown = append(shown, group.settings...)
	}
	names := []string{"note"}
	for _, s := range shown {
		names = append(names, s.Name)
	}
	return names
}

// roleSummary is the line that counts roles and sums weights.
func (e *Editor) roleSummary() string {
	if e.Draft == nil {
		return ""
	}
	roles, sum := e.Draft.Settings().CountRoles()
	return strings.Join([]string{
		wording.Noun{One: "family blocks", Many: "families block"}.Count(roles[grader.Blocks]),
		wording.Noun{One: "advises", Many: "advise"}.Count(roles[grader.Advises]),
		wording.Noun{One: "is off", Many: "are off"}.Count(roles[grader.Off]),
	}, ", ") + ". The counted weights add up to " + wording.Number(sum) + "."
}

// A spread is where the previewed reports fell in one family, under the draft.
type spread struct {
	scale chart.Scale
	floor grader.Letter
	dots  []chart.Dot
	label string
}

func (e *Editor) spreads() map[grader.Family]*spread {
	if e.Draft == nil || e.Section != configview.ReadinessSection {
		return nil
	}
	spreads, settings := map[grader.Family]*spread{}, e.Draft.Settings()
	for n, info := range grader.Families() {
		set := settings.Of(info.Family)
		s := &spread{scale: chart.Scale{Kind: info.Kind, Rungs: set.Rungs}, floor: set.Floor, label: "No previewed report has a letter here."}
		below := 0
		for i := range e.reports {
			if rows := e.reports[i].Draft.Families; len(rows) > n && rows[n].Letter.Graded() {
				s.dots = append(s.dots, chart.Dot{Value: rows[n].Value, Letter: rows[n].Letter, Below: rows[n].BelowFloor()})
				if rows[n].BelowFloor() {
					below++
				}
			}
		}
		if len(s.dots) > 0 {
			s.label = ui.Int(below) + " of " + ui.Int(len(s.dots)) + " below the floor"
		}
		spreads[info.Family] = s
	}
	return spreads
}

func roleOptions() []ui.Option {
	return []ui.Option{{Value: string(grader.Blocks), Label: "Blocks"}, {Value: string(grader.Advises), Label: "Advises"}, {Value: string(grader.Off), Label: "Off"}}
}

func floorOptions() []ui.Option {
	letters := grader.Letters()
	return ui.Options("", letters[:])
}

func previewSizes() []ui.Option {
	return ui.NamedOptions("", []string{"10", "25", "50", "100", "200"}, func(n string) string { return "Last " + n })
}

func rungHint(info *grader.FamilyInfo) string {
	if info.Kind == grader.KindLatency {
		return "Rungs: at most this percent over the goal."
	}
	return ""
}

func fixedScale(info *grader.FamilyInfo) string {
	words := make([]string, len(info.Scale))
	for n, letter := range grader.Letters() {
		words[n] = info.Threshold(letter, info.Rungs)
	}
	return strings.Join(words, "; ")
}
