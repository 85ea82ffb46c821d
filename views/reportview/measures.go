package reportview

import (
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
	"shipgrade/views/chart"
	"shipgrade/views/ui"
)

func measureText(m grader.Mark) string {
	switch {
	case m.Value == nil:
		return ""
	case m.Family.Kind() != grader.KindLatency:
		return wording.Number(*m.Value) + "%"
	case *m.Value < 0:
		return wording.Number(-*m.Value) + "% under"
	}
	return wording.Number(*m.Value) + "% over"
}

// MeasuredIn lists the families that have a letter on any of the reports.
func MeasuredIn(reports []report.Summary) []grader.Family {
	marks := make([]grader.Mark, 0, len(reports)*len(grader.Families()))
	for i := range reports {
		marks = append(marks, reports[i].Marks...)
	}
	return ui.GradedFamilies(marks)
}

// A Series is reports in order, with the texts that name each in a plot.
type Series struct {
	reports      []report.Summary
	times, names []string
}

// NewSeries returns the Series of reports that are in order.
func NewSeries(reports []report.Summary) Series {
	c := Series{reports, make([]string, len(reports)), make([]string, len(reports))}
	for i := range reports {
		r := &reports[i]
		c.times[i] = strings.TrimPrefix(grader.ShortCommit(r.BuildName())+", "+ui.ShortTime(r.StartedAt), ", ")
		c.names[i] = r.StartedAt.UTC().Format("Jan 2")
		if r.BuildName() != "" {
			c.names[i] = ShortBuild(&r.Header)
		}
	}
	return c
}

// ShortBuild names a report's build in the room of an axis label. It keeps the end of a long name,
// where builds differ.
func ShortBuild(h *report.Header) string {
	const most = 12
	name := []rune(grader.ShortCommit(h.BuildName()))
	if len(name) > most {
		return "…" + string(name[len(name)-most+1:])
	}
	return string(name)
}

// Points returns a family's measure on each report, or nil if no report has one.
func (c Series) Points(family grader.Family) []chart.Point {
	if !slices.ContainsFunc(c.reports, func(r report.Summary) bool { return ui.MarkOf(&r, family).Value != nil }) {
		return nil
	}
	list := make([]chart.Point, len(c.reports))
	for i := range c.reports {
		m := ui.MarkOf(&c.reports[i], family)
		list[i] = chart.Point{Value: m.Value, Floor: m.Limit, Below: m.Letter.Below(m.Floor), Label: measureText(m) + ", " + c.times[i], Name: c.names[i]}
	}
	return list
}

// ProjectPoints returns the whole project's code coverage on each report, or nil if no report has it.
func (c Series) ProjectPoints() []chart.Point {
	list, known := make([]chart.Point, len(c.reports)), false
	for i := range c.reports {
		list[i] = chart.Point{Value: ui.MarkOf(&c.reports[i], grader.CodeCoverage).Project, Name: c.names[i]}
		if list[i].Value != nil {
			list[i].Label, known = wording.Number(*list[i].Value)+"%, "+c.times[i], true
		}
	}
	if !known {
		return nil
	}
	return list
}

// PlotLabel says what a plot of the family shows.
func PlotLabel(info *grader.FamilyInfo) string {
	if info.Kind == grader.KindLatency {
		return "Percent over the latency goal; lower is better."
	}
	return info.Measure + "."
}
