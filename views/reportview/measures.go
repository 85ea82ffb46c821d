package reportview

import (
	"slices"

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

// A Series is reports in order, with the time of each as its points name it.
type Series struct {
	reports []report.Summary
	times   []string
}

// NewSeries returns the Series of reports that are in order.
func NewSeries(reports []report.Summary) Series {
	c := Series{reports, make([]string, len(reports))}
	for i := range reports {
		c.times[i] = ui.ShortTime(reports[i].StartedAt)
	}
	return c
}

// Points returns a family's measure on each report, or nil if no report has one.
func (c Series) Points(family grader.Family) []chart.Point {
	if !slices.ContainsFunc(c.reports, func(r report.Summary) bool { return ui.MarkOf(&r, family).Value != nil }) {
		return nil
	}
	list := make([]chart.Point, len(c.reports))
	for i := range c.reports {
		m := ui.MarkOf(&c.reports[i], family)
		list[i] = chart.Point{Value: m.Value, Floor: m.Limit, Below: m.Letter.Below(m.Floor), Label: measureText(m) + ", " + c.times[i]}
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
