package render

import (
	"fmt"

	"shipgrade/grader/release"
	"shipgrade/grader/wording"
	"shipgrade/web/wire"
)

// ReleaseText words the decision on a build for a terminal or a CI log.
func ReleaseText(r *wire.Release, colour bool) string {
	p := &printer{colour: colour}
	p.linef("%s", p.paint(verdictStyle(r.Verdict), r.Label()))
	p.linef("%s\n", wording.CleanName(r.Service+" "+r.Build+": "+r.Summary))
	for i := range r.Results {
		result := &r.Results[i]
		p.linef("%s  %s", p.paint(verdictStyle(result.Counts), fmt.Sprintf("%-14s", result.Label)), wording.CleanName(result.Title()))
		p.linef("%-14s  %s", "", p.paint(faint, wording.CleanName(result.Reason)))
	}
	if len(r.Results) > 0 {
		p.linef("\n%s", r.URL)
	}
	return p.String()
}

// listedDifferences is how many the terminal names; --json lists all.
const listedDifferences = 40

// VerificationText says whether a bundle agrees with itself, and lists the differences.
func VerificationText(b *release.Bundle, differences []release.Difference, colour bool) string {
	p := &printer{colour: colour}
	states := wording.CleanName(fmt.Sprintf("%s %s was %s on %s", b.Service, b.Build.Build, b.Decision.Label(), wording.Timestamp(b.CreatedAt)))
	if len(differences) == 0 {
		p.linef("%s\n%s, and grading its %s again gives the same.", p.paint(bold, "The bundle agrees with itself"), states, wording.Plural(len(b.Decision.Results), "result"))
		return p.String()
	}
	p.linef("%s\nIt says that %s, but grading it again gives %s:\n", p.paint(red, "The bundle does not agree with itself"), states, wording.Plural(len(differences), "difference"))
	for _, d := range differences[:min(len(differences), listedDifferences)] {
		p.linef("  %s\n    stated:       %s\n    graded again: %s", wording.CleanName(d.Path), wording.CleanName(d.Stated), wording.CleanName(d.Graded))
	}
	if more := len(differences) - listedDifferences; more > 0 {
		p.linef("  and %d more", more)
	}
	return p.String()
}
