package configview

import (
	"context"
	"net/url"

	"shipgrade/views/links"
)

// Section is a tab of the config editor, by its key in a config.
type Section string

// The editor's tabs. It opens on the first.
const (
	ReadinessSection Section = ""
	ReplaySection    Section = "replay"
	QualitySection   Section = "quality"
	RolloutSection   Section = "rollout"
	// These are no keys: they show the whole config, or its versions.
	YAMLSection    Section = "yaml"
	JSONSection    Section = "json"
	HistorySection Section = "history"
)

// IsText reports whether the tab edits the config as a document.
func (s Section) IsText() bool { return s == YAMLSection || s == JSONSection }

var sections = []struct {
	Section
	label string
}{
	{ReadinessSection, "Readiness"},
	{ReplaySection, "Replay"},
	{QualitySection, "Quality"},
	{RolloutSection, "Rollout"},
	{YAMLSection, "YAML"},
	{JSONSection, "JSON"},
	{HistorySection, "History"},
}

// SectionURL is the address of one tab of a config's editor.
func SectionURL(ctx context.Context, name string, s Section) string {
	switch {
	case s.IsText():
		return links.URL(ctx, "configs", name, "text") + "?format=" + string(s)
	case s == HistorySection:
		return links.URL(ctx, "configs", name, "versions")
	}
	return links.WithQuery(links.Config(ctx, name), url.Values{"section": {string(s)}})
}
