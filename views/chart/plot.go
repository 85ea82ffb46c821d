package chart

import (
	"math"
	"strings"

	"shipgrade/grader/wording"
)

// The plot's height in pixels, and the margin that keeps dots and labels inside it.
const (
	plotHeight = 110
	plotMargin = 12
)

// Point is one report's place in a plot. Without a Value the line breaks there.
type Point struct {
	Value, Floor *float64
	Below        bool
	Label        string
	// Name stands under the point where there is room. Noted marks that a note followed it.
	Name  string
	Noted bool
}

type plot struct {
	points    []Point
	low, high float64
	unit      string
}

func newPlot(points []Point, unit string) plot {
	p := plot{points: points, unit: unit, low: math.Inf(1), high: math.Inf(-1)}
	for _, point := range points {
		for _, v := range []*float64{point.Value, point.Floor} {
			if v != nil {
				p.low, p.high = min(p.low, *v), max(p.high, *v)
			}
		}
	}
	return p
}

func (p plot) x(i int) float64 { return (float64(i) + 0.5) * 100 / float64(len(p.points)) }

func (p plot) y(v float64) float64 {
	if p.high == p.low {
		return plotHeight / 2
	}
	return plotMargin + (p.high-v)/(p.high-p.low)*(plotHeight-2*plotMargin)
}

func (p plot) line() string {
	var path strings.Builder
	pen := "M"
	for i, point := range p.points {
		if point.Value == nil {
			pen = "M"
			continue
		}
		path.WriteString(pen + decimal(p.x(i)) + " " + decimal(p.y(*point.Value)))
		pen = "L"
	}
	return path.String()
}

// floor steps where a config moved it.
func (p plot) floor() string {
	var path strings.Builder
	half, last := 50/float64(len(p.points)), math.NaN()
	for i, point := range p.points {
		if point.Floor != nil && *point.Floor != last {
			last = *point.Floor
			if path.Len() == 0 {
				path.WriteString("M0 " + decimal(p.y(last)))
			} else {
				path.WriteString("H" + decimal(p.x(i)-half) + "V" + decimal(p.y(last)))
			}
		}
	}
	if path.Len() == 0 {
		return ""
	}
	return path.String() + "H100"
}

// ticks are the values written beside the plot: its ends, and the latest floor if it has room.
func (p plot) ticks() []float64 {
	ticks := []float64{p.high}
	if p.low < p.high {
		ticks = append(ticks, p.low)
	}
	for i := len(p.points) - 1; i >= 0; i-- {
		if floor := p.points[i].Floor; floor != nil {
			if y := p.y(*floor); y-p.y(p.high) > plotMargin && p.y(p.low)-y > plotMargin {
				ticks = append(ticks, *floor)
			}
			break
		}
	}
	return ticks
}

func (p plot) radius() string {
	if len(p.points) > 40 {
		return "2"
	}
	return "3.5"
}

func (p plot) tickLabel(v float64) string { return wording.Number(v) + p.unit }

// hasRoom reports whether the ith point has room for words, which a few points have even on a phone.
func (p plot) hasRoom(i int) bool {
	const most = 8
	return i%((len(p.points)+most-1)/most) == 0
}

// after is midway from a point to the next.
func (p plot) after(i int) float64 { return p.x(i) + 45/float64(len(p.points)) }

type axisLabel struct {
	point  int
	anchor string
}

// axisLabels picks the first point, the last and the one midway, whose names fit even on a phone.
// Among many points the outer names turn inwards, to stay inside the plot.
func (p plot) axisLabels() []axisLabel {
	last := len(p.points) - 1
	if last <= 2 {
		return []axisLabel{{0, "middle"}, {1, "middle"}, {2, "middle"}}[:last+1]
	}
	if last < 6 {
		return []axisLabel{{0, "middle"}, {last, "middle"}}
	}
	return []axisLabel{{0, "start"}, {last / 2, "middle"}, {last, "end"}}
}
