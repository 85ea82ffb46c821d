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
)

var sections = []struct {
	Section
	label string
}{
	{ReadinessSection, "Readiness"},
	{ReplaySection, "Replay"},
	{QualitySection, "Quality"},
	{RolloutSection, "Rollout"},
}

// SectionURL is the address of one tab of a config's editor.
func SectionURL(ctx context.Context, name string, s Section) string {
	return links.WithQuery(links.Config(ctx, name), url.Values{"section": {string(s)}})
}
