package render

import (
	"fmt"
	"slices"
	"strings"

	"shipgrade/grader/quality"
	"shipgrade/grader/wording"
)

// listedSources is how many files of a Quality iteration the terminal names; --json lists all.
const listedSources = 12

// QualityText words an iteration for a terminal or a CI log.
func QualityText(r *quality.Result, colour bool) string {
	p := &printer{colour: colour}
	p.linef("%s", p.paint(verdictStyle(r.Verdict()), r.Label()))
	p.linef("%s %s", r.Summary, r.Next)
	for _, caveat := range slices.Concat(r.Caveats, r.Notices) {
		p.linef("  %s %s", p.paint(yellow, "!"), caveat)
	}
	p.dimensions(r)
	p.worstIssues(&r.Scorecard)
	p.heading("Evidence")
	for _, source := range r.Sources[:min(len(r.Sources), listedSources)] {
		p.linef("  %s: %s", source.Name, source.Kind)
	}
	if more := len(r.Sources) - listedSources; more > 0 {
		p.linef("  and %s", wording.Plural(more, "more file"))
	}
	if r.URL != "" {
		p.linef("\nIteration %d of the run %s: %s", r.Iteration, r.Run.Title(), r.URL)
	}
	return p.String()
}

func (p *printer) dimensions(r *quality.Result) {
	const row = "%-13s  %5s  %6s  %s"
	p.heading(fmt.Sprintf(row, "Dimension", "Score", "Weight", "Gate"))
	for i := range r.Dimensions {
		d, tone := &r.Dimensions[i], green
		if !d.Checked {
			tone = faint
		} else if !d.Passing {
			tone = red
		}
		p.linef(row, d.Dimension.Name(), d.ScoreText(), wording.Number(d.Weight), p.paint(tone, d.Gate))
		var notes []string
		for _, pull := range d.Pulls {
			notes = append(notes, pull.Cause+" ("+quality.PointsText(pull.Points)+" off)")
		}
		if move := r.Trend.Of(d.Dimension); move.Direction != "" {
			notes = append(notes, fmt.Sprintf("%s since iteration %d", move.Direction, r.Trend.Previous))
		}
		if len(notes) > 0 {
			p.linef(row, "", "", "", p.paint(faint, strings.Join(notes, "; ")))
		}
	}
}

func (p *printer) worstIssues(card *quality.Scorecard) {
	if len(card.Worst) > 0 {
		p.heading("Open issues")
	}
	for i := range card.Worst {
		issue := &card.Worst[i]
		p.linef("  %-8s  %-13s  %s  %s", issue.CountsAs.Severity, issue.CountsAs.Dimension.Name(), issue.Title, p.paint(faint, issue.Location))
	}
	p.more("  ", card.Open()-int64(len(card.Worst)))
}
