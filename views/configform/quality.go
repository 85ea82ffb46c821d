package configform

import (
	"cmp"
	"fmt"
	"strings"

	"shipgrade/grader/config"
	"shipgrade/grader/quality"
	"shipgrade/views/configview"
	"shipgrade/views/qualityview"
	"shipgrade/views/ui"
)

// PreviewIterations makes the preview that of Quality iterations.
func (e *Editor) PreviewIterations(rows []quality.PreviewRow) {
	e.Preview = Preview{Headline: quality.PreviewHeadline(rows), Rows: qualityview.PreviewRows(rows)}
}

func (e *editable) qualityGroups() []settingGroup {
	c := &e.Quality
	var weights []setting
	for i, d := range quality.Dimensions() {
		weights = append(weights, numberSetting(ui.Control{Name: "quality.weights." + string(d), Label: d.Name(), Placeholder: "1"}, "", 5, c.Weights.Places()[i]))
	}
	return []settingGroup{
		{section: configview.QualitySection, title: "Successful", note: "It takes a Score at or above the threshold, and no open critical issue.", settings: []setting{
			numberSetting(ui.Control{Name: "quality.threshold", Label: "Score threshold", Placeholder: ui.Int(quality.DefaultThreshold)}, "of 100", 100, &c.Threshold),
			checkboxSetting(ui.Control{
				Name: "quality.scope", Label: "Changed lines only", Hint: "Given a change, other issues count only if critical. It applies to iterations sent from then on.",
			}, c.Scope == config.ScopeChanged, func(on bool) { c.Scope = map[bool]string{true: config.ScopeChanged}[on] }),
		}},
		{
			section: configview.QualitySection, title: "Weights", settings: weights,
			note: "From 0 to 5 in quarter steps. At 0 a dimension is left out of the Score, but its criticals still count.",
		},
		{
			section: configview.QualitySection, title: "Scanner mappings",
			note: "A SARIF security rule counts in Correctness and any other in Quality. An error is major and the rest minor, unless the security severity is critical.",
			settings: []setting{mappingsSetting(ui.Control{
				Name: "quality.mappings", Label: "Mappings", Placeholder: "ESLint | jsx-a11y/* = accessibility major",
				Hint: "One a line: a tool, optionally | and a rule, then = and a dimension, a severity or both. * stands for any text. The first that matches applies.",
			}, &c.Mappings)},
		},
	}
}

func mappingsSetting(c ui.Control, place *[]config.QualityMapping) setting {
	var lines []string
	for _, m := range *place {
		lines = append(lines, strings.TrimSuffix(cmp.Or(m.Tool, "*")+" | "+m.Rule, " | ")+" = "+strings.TrimSpace(m.Dimension+" "+m.Severity))
	}
	s := linesSetting(c, &lines)
	s.set = func(typed string) error {
		var mappings []config.QualityMapping
		for i, line := range typedLines(typed) {
			m, ok := parseMapping(line)
			if !ok {
				return fmt.Errorf("entry %d must end in = and a dimension, a severity or both, as in ESLint | no-undef = integrity critical", i+1)
			}
			mappings = append(mappings, m)
		}
		*place = mappings
		return nil
	}
	return s
}

func parseMapping(line string) (m config.QualityMapping, ok bool) {
	at := strings.LastIndexByte(line, '=')
	if at < 0 {
		return m, false
	}
	tool, rule, _ := strings.Cut(line[:at], "|")
	m.Tool, m.Rule = strings.TrimSpace(tool), strings.TrimSpace(rule)
	for word := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(line[at+1:], ",", " "))) {
		switch {
		case quality.Dimension(word).Index() >= 0 && m.Dimension == "":
			m.Dimension = word
		case quality.Severity(word).Index() >= 0 && m.Severity == "":
			m.Severity = word
		default:
			return m, false
		}
	}
	return m, m.Dimension+m.Severity != ""
}
