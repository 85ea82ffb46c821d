package quality

// Direction is which way a dimension moved.
type Direction string

// The directions. A dimension that either iteration did not check has none: a change of evidence is no change of quality.
const (
	Improving  Direction = "improving"
	Stable     Direction = "stable"
	Regressing Direction = "regressing"
)

// significantMove is how many points count as a change.
const significantMove = 5

// Move is how a dimension differs from the iteration before.
type Move struct {
	Direction Direction `json:"direction"`
	Points    float64   `json:"points"`
}

// Trend compares an iteration with an earlier one of its run.
type Trend struct {
	PreviousID  string             `json:"previous_id"`
	Previous    int64              `json:"previous_iteration"`
	ScorePoints float64            `json:"score_points"`
	Moves       map[Dimension]Move `json:"dimensions"`
}

// Compare returns how an iteration moved from an earlier one.
func Compare(before, now *Summary) *Trend {
	t := &Trend{PreviousID: before.ID, Previous: before.Iteration, ScorePoints: roundForPortability(now.Unrounded - before.Unrounded), Moves: map[Dimension]Move{}}
	for i, d := range Dimensions() {
		if now.Scores[i] == nil || before.Scores[i] == nil {
			continue
		}
		move := Move{Stable, roundForPortability(*now.Scores[i] - *before.Scores[i])}
		if move.Points+tolerance >= significantMove {
			move.Direction = Improving
		} else if move.Points-tolerance <= -significantMove {
			move.Direction = Regressing
		}
		t.Moves[d] = move
	}
	return t
}

// Of returns a dimension's move; the zero Move if it has none, or t is nil.
func (t *Trend) Of(d Dimension) Move {
	if t == nil {
		return Move{}
	}
	return t.Moves[d]
}
