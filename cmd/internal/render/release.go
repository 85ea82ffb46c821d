package render

import (
	"cmp"
	"fmt"
	"strings"

	"shipgrade/grader"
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
		p.linef("%-14s  %s", "", p.paint(faint, wording.CleanName(grader.BriefSummary(result.Reason))))
		p.causes(strings.Repeat(" ", 16), r.CausesOf(result))
	}
	for _, wait := range r.Waits() {
		p.linef("%s  %s", p.paint(yellow, fmt.Sprintf("%-14s", "Waiting for")), wording.CleanName(wait))
	}
	if len(r.Results) > 0 {
		p.linef("\n%s", r.URL)
	}
	return p.String()
}

func (p *printer) causes(indent string, list []release.Cause) {
	for i := range list {
		cause := &list[i]
		p.linef("%s%s: %s", indent, cause.Headline, cause.Fix)
		for _, f := range cause.Findings {
			p.linef("%s  - %s", indent, strings.TrimSuffix(f.Title+": "+f.Detail, ": "))
			p.history(indent+"    ", f.History)
		}
		p.more(indent+"  - ", cause.More)
	}
}

func (p *printer) markdownCause(cause *release.Cause) {
	p.linef("  - %s: %s", escapeMarkdown(cause.Headline), escapeMarkdown(cause.Fix))
	for _, f := range cause.Findings {
		line := codeSpan(f.Title)
		if f.Detail != "" {
			line += ": " + codeSpan(f.Detail)
		}
		p.linef("    - %s", line)
		p.history("      - ", escapeMarkdown(f.History))
	}
	p.more("    - ", cause.More)
}

// maxMarkdownBytes is where a decision's summary stops adding, which keeps it within a pull request comment.
const maxMarkdownBytes = 40_000

// ReleaseMarkdown words the decision on a build for a job's page or a pull request comment.
func ReleaseMarkdown(r *wire.Release) string {
	p := &printer{}
	p.markdownHead(r.Label(), &grader.Labels{Service: r.Service, Build: r.Build}, r.Summary)
	p.markdownList("Waiting for", r.Waits())
	p.markdownResults(&r.Explained)
	if r.URL != "" {
		p.linef("\n%s", markdownLink("Open the release", r.URL))
	}
	return p.String()
}

// markdownResults leaves out the findings of a report whose open findings are listed by themselves.
func (p *printer) markdownResults(r *release.Explained) {
	if len(r.Results) > 0 {
		p.linef("\n### Results\n")
	}
	for i := range r.Results {
		if p.Len() > maxMarkdownBytes {
			p.more("- ", int64(len(r.Results)-i))
			break
		}
		result := &r.Results[i]
		title, open := result.Scorecard.Name(), r.FindingsOf(result)
		if open != nil {
			title = markdownLink(title, open.URL)
		}
		if result.Job != "" {
			title += " of " + codeSpan(result.Job)
		}
		if result.Reason != r.Summary {
			title += ". " + escapeMarkdown(grader.BriefSummary(result.Reason))
		}
		p.linef("- **%s**: %s", escapeMarkdown(result.Label), title)
		if open != nil && open.CodeCoverage != "" {
			p.linef("  - %s: %s", grader.CodeCoverage.Name(), escapeMarkdown(open.CodeCoverage))
		}
		for _, cause := range r.CausesOf(result) {
			if open != nil && len(open.First) > 0 {
				cause.Cited = grader.Cited{}
			}
			p.markdownCause(&cause)
		}
	}
}

// ReleaseJUnit words a decision as one case for each result, and one for each thing that is waited for.
// It has a failure exactly when the decision is not Ready.
func ReleaseJUnit(r *wire.Release) (string, error) {
	verdict := r.Label() + ". " + r.Summary
	suite, seen := junitSuite{Output: strings.TrimSpace(verdict + "\n" + r.URL)}, map[string]int{}
	for i := range r.Results {
		result, p := &r.Results[i], &printer{}
		c, message := junitCase{Name: result.Title()}, result.Label+". "+grader.BriefSummary(result.Reason)
		seen[c.Name]++
		if n := seen[c.Name]; n > 1 { // CI systems show one case of each name
			c.Name += fmt.Sprintf(" (%d)", n)
		}
		switch {
		case result.Neutral:
			c.Skipped = &junitOutcome{Message: message}
		case result.Counts == grader.Ready:
			c.Output = message
		default:
			p.causes("", r.CausesOf(result))
			c.Failure = &junitOutcome{Message: message, Text: cmp.Or(strings.TrimSpace(p.String()), message)}
		}
		suite.add(r.Service, c)
	}
	for _, wait := range r.Waits() {
		suite.add(r.Service, junitCase{Name: "Waiting for " + wait, Failure: &junitOutcome{Message: "It has not reported on this build."}})
	}
	if r.Verdict != grader.Ready && suite.Failures == 0 {
		suite.add(r.Service, junitCase{Name: "Decision", Failure: &junitOutcome{Message: verdict}})
	}
	return suite.document(r.Service)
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
