package views

import (
	"math"
	"strconv"
	"strings"

	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

const notPreviewed = "These change what is collected from the evidence, so they cannot be previewed."

func (e *editable) collectionGroups() []settingGroup {
	c, bounds := &e.Collection, new(config.Collection).Bounds()
	const path = "collection."
	return []settingGroup{
		{title: "Tests and traffic", note: notPreviewed, settings: []setting{
			linesSetting(control{
				name: path + "ignored_paths", label: "Ignored paths", placeholder: "GET /health $.uptime",
				hint: "JSON paths that may differ from the recording, one a line, each with or without an endpoint.",
			}, &c.IgnoredPaths),
			linesSetting(control{
				name: path + "endpoint_templates", label: "Endpoint templates", placeholder: "/files/{name}",
				hint: "Paths that the spec does not name, one a line.",
			}, &c.EndpointTemplates),
			pairsSetting(control{
				name: path + "dependencies", label: "Dependencies", placeholder: "pay.example.com = payments",
				hint: "Hosts whose calls are outbound, one a line, each with its name.",
			}, &c.Dependencies),
			switchSetting(control{name: path + "strict", label: "Strict", hint: "A field that the recording lacks fails the call."}, &c.Strict),
			switchSetting(control{name: path + "ignore_array_order", label: "Ignore array order", hint: "The same items in another order pass."}, &c.IgnoreArrayOrder),
			switchSetting(control{
				name: path + "merge_retries", label: "Merge retries", hint: "A test that fails, then passes under the same name, is one flaky pass.",
			}, &c.MergeRetries),
		}},
		{title: "Resilience bounds", note: notPreviewed, settings: []setting{
			wholeSetting(control{name: path + "max_retries", label: "Retries", hint: "Attempts beyond the usual."}, "at most", bounds.MaxRetries, &c.MaxRetries),
			numberSetting(control{
				name: path + "delay_factor", label: "Slowdown", placeholder: wording.Number(bounds.DelayFactor), hint: "How much slower than usual a request may be.",
			}, "× the delay", math.MaxFloat64, &c.DelayFactor),
			wholeSetting(control{
				name: path + "recovery_seconds", label: "Recovery", hint: "After its last fault, to answer below 500.",
			}, "seconds", bounds.RecoverySeconds, &c.RecoverySeconds),
		}},
	}
}

// ofLines moves a problem with one entry of a list to the field that holds the list.
func ofLines(settings []setting, problems fields.Errors) fields.Errors {
	for i, p := range problems {
		for _, s := range settings {
			if entry, ok := strings.CutPrefix(p.Field, s.name+"."); ok && s.kind == "lines" {
				if n, err := strconv.Atoi(entry); err == nil {
					entry = "entry " + number(n+1)
				}
				problems[i] = fields.Error{Field: s.name, Message: entry + " " + p.Message}
			}
		}
	}
	return problems
}
