package configform

import (
	"math"
	"strconv"
	"strings"

	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
	"shipgrade/views/ui"
)

const notPreviewed = "These change what is collected from the evidence, so they cannot be previewed."

func (e *editable) collectionGroups() []settingGroup {
	c, bounds := &e.Collection, new(config.Collection).Bounds()
	const path = "collection."
	return []settingGroup{
		{title: "Tests and traffic", note: notPreviewed, settings: []setting{
			linesSetting(ui.Control{
				Name: path + "ignored_paths", Label: "Ignored paths", Placeholder: "GET /health $.uptime",
				Hint: "JSON paths that may differ from the recording, one a line, each with or without an endpoint.",
			}, &c.IgnoredPaths),
			linesSetting(ui.Control{
				Name: path + "endpoint_templates", Label: "Endpoint templates", Placeholder: "/files/{name}",
				Hint: "Paths that the spec does not name, one a line.",
			}, &c.EndpointTemplates),
			pairsSetting(ui.Control{
				Name: path + "dependencies", Label: "Dependencies", Placeholder: "pay.example.com = payments",
				Hint: "Hosts whose calls are outbound, one a line, each with its name.",
			}, &c.Dependencies),
			switchSetting(ui.Control{Name: path + "strict", Label: "Strict", Hint: "A field that the recording lacks fails the call."}, &c.Strict),
			switchSetting(ui.Control{Name: path + "ignore_array_order", Label: "Ignore array order", Hint: "The same items in another order pass."}, &c.IgnoreArrayOrder),
			switchSetting(ui.Control{
				Name: path + "merge_retries", Label: "Merge retries", Hint: "A test that fails, then passes under the same name, is one flaky pass.",
			}, &c.MergeRetries),
		}},
		{title: "Code coverage", note: notPreviewed, settings: []setting{
			linesSetting(ui.Control{
				Name: path + "ignored_files", Label: "Ignored files", Placeholder: "**/migrations/*.py",
				Hint: "Globs of paths in the repository, one a line. Their lines count nowhere.",
			}, &c.IgnoredFiles),
		}},
		{title: "Resilience bounds", note: notPreviewed, settings: []setting{
			intSetting(ui.Control{Name: path + "max_retries", Label: "Retries", Hint: "Attempts beyond the usual."}, "at most", bounds.MaxRetries, &c.MaxRetries),
			numberSetting(ui.Control{
				Name: path + "delay_factor", Label: "Slowdown", Placeholder: wording.Number(bounds.DelayFactor), Hint: "How much slower than usual a request may be.",
			}, "× the delay", math.MaxFloat64, &c.DelayFactor),
			intSetting(ui.Control{
				Name: path + "recovery_seconds", Label: "Recovery", Hint: "After its last fault, to answer below 500.",
			}, "seconds", bounds.RecoverySeconds, &c.RecoverySeconds),
		}},
	}
}

// problemsAtLists moves a problem with one entry of a list to the field that holds the list.
func problemsAtLists(settings []setting, problems fields.Errors) fields.Errors {
	for i, p := range problems {
		for _, s := range settings {
			if entry, ok := strings.CutPrefix(p.Field, s.Name+"."); ok && s.Type == "lines" {
				if n, err := strconv.Atoi(entry); err == nil {
					entry = "entry " + ui.Int(n+1)
				}
				problems[i] = fields.Error{Field: s.Name, Message: entry + " " + p.Message}
			}
		}
	}
	return problems
}
