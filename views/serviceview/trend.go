package serviceview

import (
	"context"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
	"shipgrade/views/links"
	"shipgrade/views/reportview"
	"shipgrade/views/ui"
)

// Trend is a service's page.
type Trend struct {
	Service   Status
	Filter    ui.Form
	Timeline  report.Timeline
	Truncated bool // the range holds older reports than those shown
}

func (t *Trend) ranges() []ui.Option {
	list := []ui.Option{{Value: "7", Label: "7 days"}, {Value: "14", Label: "14 days"}, {Label: "30 days"}, {Value: "90", Label: "90 days"}, {Value: "365", Label: "A year"}, {Value: "3650", Label: "Ten years"}}
	days := t.Filter.Get("days")
	return ui.Including(list, days, days+" days")
}

// measured reports whether any report has a measure to plot.
func (t *Trend) measured() bool {
	return slices.ContainsFunc(t.Timeline.Reports, func(r report.Summary) bool {
		return slices.ContainsFunc(r.Marks, func(m grader.Mark) bool { return m.Value != nil || m.Project != nil })
	})
}

// families parts those with a letter on any report, which get a row, from the rest.
func (t *Trend) families() (graded, never []grader.Family) {
	graded = reportview.MeasuredIn(t.Timeline.Reports)
	for _, info := range grader.StandardFamilies() {
		if !slices.Contains(graded, info.Family) {
			never = append(never, info.Family)
		}
	}
	return graded, never
}

// A column is one report of the matrix, with what its cells share worked out once.
type column struct {
	*report.Summary
	url, label string
	day        string // empty where it is the same as the column before
	offDefault bool
	mark       int // the number of its events; 0 for none
}

func (t *Trend) columns(ctx context.Context) []column {
	marks := map[string]int{}
	for _, e := range t.Timeline.Events {
		marks[e.ReportID] = e.Number
	}
	columns, lastDay := make([]column, len(t.Timeline.Reports)), ""
	for i := range columns {
		r := &t.Timeline.Reports[i]
		words := slices.DeleteFunc([]string{r.Verdict.Label(), ui.ReportName(&r.Header), r.Branch, r.Job, wording.Timestamp(r.StartedAt)},
			func(word string) bool { return word == "" })
		if r.Frozen {
			words = append(words, ui.FrozenHint)
		}
		columns[i] = column{Summary: r, url: links.Report(ctx, r.ID), label: strings.Join(words, " · "), mark: marks[r.ID]}
		columns[i].offDefault = !grader.OnDefaultBranch(r.Branch, t.Service.DefaultBranch)
		if day := r.StartedAt.UTC().Format("Jan 2"); day != lastDay {
			columns[i].day, lastDay = day, day
		}
	}
	return columns
}

// severalJobs reports whether the columns need their jobs to be told apart.
func (t *Trend) severalJobs() bool {
	list := t.Timeline.Reports
	return slices.ContainsFunc(list, func(r report.Summary) bool { return r.Job != list[0].Job })
}

// A numberedMark is the events of one report, under their number.
type numberedMark struct {
	number   int
	reportID string
	text     string
}

func (t *Trend) marks() (marks []numberedMark) {
	for _, e := range t.Timeline.Events {
		if len(marks) < e.Number {
			marks = append(marks, numberedMark{number: e.Number, reportID: e.ReportID})
		}
		marks[e.Number-1].text += e.Text + " "
	}
	return marks
}

// confidenceText drops the leading zero, so that a confidence fits under a chip.
func confidenceText(value float64) string {
	if value == 1 {
		return "1"
	}
	return strings.TrimPrefix(wording.ScoreText(&value), "0")
}
