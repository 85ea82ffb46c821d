package chart

import (
	"math"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// bandWidth gives each letter a fifth of a bar, F at the left. On a true scale the rungs from 95%
// to 99.5%, where the decisions are, would be a smudge.
const bandWidth = 20

// Scale places a measure among its family's rungs.
type Scale struct {
	Kind  grader.Kind
	Rungs grader.Rungs
}

// place returns a value's distance from the left, in percent.
func (s Scale) place(value float64) float64 {
	r := s.Rungs
	edges := [6]float64{0, r[3], r[2], r[1], r[0], 100}
	if s.Kind == grader.KindLatency {
		// Less is better, so the axis is turned round; its ends are only where the drawing stops.
		value, edges = -value, [6]float64{-2*r[3] - 50, -r[3], -r[2], -r[1], -r[0], 50}
	}
	for band := 4; band >= 0; band-- {
		if from, to := edges[band], edges[band+1]; value >= from {
			within := 0.5
			if to > from {
				within = min((value-from)/(to-from), 1)
			}
			// The margins keep a value that is exactly on a rung visibly inside the band it earned.
			return bandWidth * (float64(band) + 0.1 + 0.8*within)
		}
	}
	return bandWidth * 0.1
}

// start returns where a letter's band begins.
func start(l grader.Letter) float64 { return float64(l.Points() * bandWidth) }

func percent(v float64) string { return decimal(v) + "%" }

func decimal(v float64) string { return wording.Number(math.Round(v*10) / 10) }

// Dot is one report's measure on a bar.
type Dot struct {
	Value  *float64 // nil on a fixed scale
	Letter grader.Letter
	Below  bool // the floor
}

// x places a dot by its value or, without one, in the middle of its letter.
func (s Scale) x(dot Dot) float64 {
	if dot.Value == nil {
		return start(dot.Letter) + bandWidth/2
	}
	return s.place(*dot.Value)
}

type cluster struct {
	x     float64
	count int
	below bool
}

// clusters gathers dots that would hide each other.
func (s Scale) clusters(dots []Dot) []cluster {
	var clusters []cluster
	at := map[cluster]int{}
	for _, dot := range dots {
		key := cluster{x: float64(int(s.x(dot)/2))*2 + 1, below: dot.Below}
		if _, seen := at[key]; !seen {
			at[key], clusters = len(clusters), append(clusters, key)
		}
		clusters[at[key]].count++
	}
	return clusters
}

func (p cluster) radius() string { return decimal(min(2.5+float64(p.count)*0.5, 6)) }
