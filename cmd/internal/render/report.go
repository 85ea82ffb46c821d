package render

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
)

// listedPerGroup is how many the terminal names of the files that are of one kind and fed the same families.
const listedPerGroup = 5

// ReportText words a report for a terminal or a CI log: the verdict, what failed and why, the ledger.
func ReportText(r *report.Report, colour bool) string {
	p, card := &printer{colour: colour}, &r.Readiness
	p.linef("%s", p.paint(verdictStyle(card.Verdict), card.Verdict.Label()))
	p.linef("%s", grader.BriefSummary(card.Summary))
	for _, caveat := range card.Warnings() {
		p.linef("  %s %s", p.paint(yellow, "!"), caveat.Text)
	}
	if card.HasLetters() {
		failures := r.Failures()
		p.shortfalls("What gets this build to ready", card.PathToReady, failures)
		p.shortfalls("Worth knowing before you ship", card.WorthKnowing, failures)
		p.ledger(card)
	}
	if r.Shards.Complete() {
		p.evidence(&r.Evidence)
	} else if r.Status != report.Running {
		p.linef("%s", r.Shards.String())
	}
	if r.URL != "" {
		p.linef("\n%s", r.URL)
	}
	return p.String()
}

func letterStyle(row *grader.FamilyGrade) style {
	switch {
	case row.Blocking():
		return red
	case !row.Letter.Graded() || row.Role == grader.Off:
		return faint
	case row.BelowFloor():
		return yellow
	}
	return green
}

func (p *printer) ledger(card *grader.Scorecard) {
	const row = "%-14s  %s  %-14s  %-*s  %s"
	width := len("Measured")
	for i := range card.Families {
		if g := &card.Families[i]; g.Letter.Graded() {
			width = max(width, utf8.RuneCountInString(measured(g)))
		}
	}
	p.heading(fmt.Sprintf(row, "Family", "Letter", "Role", width, "Measured", "Threshold"))
	var unmeasured []grader.Family
	for i := range card.Families {
		g := &card.Families[i]
		letter := p.paint(letterStyle(g), fmt.Sprintf("%-6s", g.Letter))
		switch {
		case g.Letter.Graded():
			p.linef(row, g.Family.Name(), letter, g.Role.Label(g.Floor), width, measured(g), g.Threshold)
		case card.Unmeasured(g):
			unmeasured = append(unmeasured, g.Family)
		default:
			p.linef(row, g.Family.Name(), letter, g.Role.Label(g.Floor), 0, p.paint(faint, g.Measured), "")
		}
	}
	if len(unmeasured) > 0 {
		p.linef("%s", p.paint(faint, "Not measured (n/a): "+grader.FamilyList(unmeasured)+"."))
	}
	score := wording.ScoreText(card.Score) + " of 4"
	if card.Lifted() {
		score += " (" + wording.ScoreText(card.ScoreWithoutAcceptances) + " without acceptances)"
	}
	factors := ""
	if card.Confidence.Value < 1 {
		factors = " (" + card.Confidence.Factors() + ")"
	}
	p.linef("\nScore %s. Confidence %.2f%s.", score, card.Confidence.Value, factors)
	for _, note := range card.Confidence.Notes() {
		p.linef("%s", note)
	}
}

func measured(g *grader.FamilyGrade) string {
	if g.Lifted() {
		return g.Measured + ", lifted from " + string(g.LetterWithoutAcceptances)
	}
	return g.Measured
}

func (p *printer) shortfalls(title string, list []grader.Shortfall, failures report.Failures) {
	if len(list) > 0 {
		p.heading(title)
	}
	for i := range list {
		s := &list[i]
		p.linef("  %s: %s", s.Headline(), s.Fix)
		for _, m := range failures.CitedBy(s) {
			f := &m.Finding
			p.linef("    - %s (%s, %s)", f.Title(), f.Check, wording.Commas(f.Times()))
			for _, line := range reasonLines(f) {
				p.linef("      %s", line)
			}
			p.history("      ", f.History)
		}
		p.more("    - ", s.More)
	}
}

// reasonLines says why a finding is one: its reason, and the two values that differ.
func reasonLines(f *grader.Finding) (lines []string) {
	if reason, _ := wording.SplitDetail(f.Detail); reason != "" {
		lines = strings.Split(reason, "\n")
	}
	if f.Recorded != "" || f.Replayed != "" {
		lines = append(lines, "recorded: "+wording.Printable(f.Recorded, false), "replayed: "+wording.Printable(f.Replayed, false))
	}
	return lines
}

func (p *printer) evidence(e *grader.Evidence) {
	if len(e.Sources)+len(e.Notices) == 0 {
		return
	}
	p.heading("Evidence")
	for _, group := range groupSources(e.Sources) {
		for _, source := range group[:min(len(group), listedPerGroup)] {
			p.linef("  %s: %s, fed %s", source.Name, source.Kind, source.Fed())
		}
		if more := len(group) - listedPerGroup; more > 0 {
			p.linef("  and %s like it", wording.Plural(more, "more file"))
		}
	}
	for _, notice := range e.Notices {
		p.linef("  Notice: %s", notice)
	}
}

// groupSources groups files by their kind and what they fed, so that a folder of thousands hides no other file.
func groupSources(sources []grader.Source) (groups [][]grader.Source) {
	for _, source := range sources {
		at := slices.IndexFunc(groups, func(g []grader.Source) bool {
			return g[0].Kind == source.Kind && slices.Equal(g[0].Families, source.Families)
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], source)
	}
	return groups
}
