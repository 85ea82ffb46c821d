package quality

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"shipgrade/grader"
)

// RunRef names a run. Number counts a service's runs of one name from 1: an iteration under
// the name of a finished run starts the next.
type RunRef struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Number int64  `json:"number"`
}

// Title is the run's name, with its number if it is not the first.
func (r RunRef) Title() string {
	if r.Number > 1 {
		return fmt.Sprintf("%s #%d", r.Name, r.Number)
	}
	return r.Name
}

// Run is a named series of iterations of one service.
type Run struct {
	RunRef
	Service    string    `json:"service"`
	Team       string    `json:"team"`
	Iterations int64     `json:"iterations"`
	CreatedAt  time.Time `json:"created_at"`
	// UpdatedAt is when its latest iteration came.
	UpdatedAt  time.Time `json:"updated_at"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	FinishedBy string    `json:"finished_by,omitempty"`
	// Final is the iteration that the run stands at; nil if all of them are withdrawn.
	Final *Summary `json:"final"`
	Label string   `json:"label"`
}

// Finished reports whether the run has ended.
func (r *Run) Finished() bool { return !r.FinishedAt.IsZero() }

// StandAt sets the run's final iteration and its label. Only a finished run is Successful.
func (r *Run) StandAt(final *Summary) {
	switch r.Final = final; {
	case !r.Finished():
		r.Label = "In progress"
	case final != nil && final.Successful:
		r.Label = "Successful"
	case final != nil && final.Criticals > 0:
		r.Label = "Run finished · not Successful · " + grader.Commas(final.Criticals) + " critical"
	default:
		r.Label = "Run finished · not Successful"
	}
}

// Worst returns the iteration that decides among those of one build's jobs: any that is not
// Successful, then the lowest Score. There must be at least one.
func Worst(iterations []Summary) Summary {
	failing := slices.DeleteFunc(slices.Clone(iterations), func(s Summary) bool { return s.Successful })
	if len(failing) > 0 {
		iterations = failing
	}
	return slices.MaxFunc(iterations, func(a, b Summary) int { return cmp.Compare(orInfinite(a.Halvings), orInfinite(b.Halvings)) })
}

// Note is something that a person said about a run.
type Note struct {
	ID string `json:"id"`
	// After is the number of the iteration that it followed.
	After     int64     `json:"after_iteration"`
	Author    string    `json:"author"`
	Text      string    `json:"text"`
	CreatedAt time.Time `json:"created_at"`
}

// Timeline is a run with a page of its iterations, and the notes that followed those. Both lists
// run newest first.
type Timeline struct {
	Run        Run       `json:"run"`
	Iterations []Summary `json:"iterations"`
	Notes      []Note    `json:"notes"`
	// Next, unless empty, asks for the page of older iterations.
	Next string `json:"-"`
}

// Direction is which way a dimension moved.
type Direction string

// The directions. A dimension that is not checked has none: losing evidence is no improvement.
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
	t := &Trend{PreviousID: before.ID, Previous: before.Iteration, ScorePoints: settled(now.Unrounded - before.Unrounded), Moves: map[Dimension]Move{}}
	for i, d := range Dimensions() {
		if now.Scores[i] == nil {
			continue
		}
		move := Move{Stable, settled(*now.Scores[i] - *cmp.Or(before.Scores[i], new(100.0)))}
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

// Standing is a line of the leaderboard: the finished runs of one service or team.
type Standing struct {
	Rank       int     `json:"rank"`
	Name       string  `json:"name"`
	Runs       int64   `json:"runs"`
	Successful int64   `json:"successful"`
	Average    float64 `json:"average_score"`
	// Halvings is that of the best run, and orders averages that are too small for a float.
	Halvings *float64 `json:"-"`
}

// AverageText writes the average as a Score is written.
func (s *Standing) AverageText() string { return scoreText(cut(s.Average, 1), s.Halvings != nil) }

// Rank puts the best average first. Equal ones share a rank.
func Rank(board []Standing) {
	order := func(a, b Standing) int {
		if a.Average == 0 && b.Average == 0 {
			return cmp.Compare(orInfinite(a.Halvings), orInfinite(b.Halvings))
		}
		return cmp.Compare(b.Average, a.Average)
	}
	for i := range board {
		board[i].Average = settled(board[i].Average)
	}
	slices.SortFunc(board, func(a, b Standing) int { return cmp.Or(order(a, b), cmp.Compare(a.Name, b.Name)) })
	for i := range board {
		if board[i].Rank = i + 1; i > 0 && order(board[i-1], board[i]) == 0 {
			board[i].Rank = board[i-1].Rank
		}
	}
}

// PreviewRow is an iteration as it was graded, and as it would be under a draft.
type PreviewRow struct {
	Saved Summary   `json:"saved"`
	Draft Scorecard `json:"draft"`
}

// Flips reports whether the draft changes the label.
func (r *PreviewRow) Flips() bool { return r.Saved.Successful != r.Draft.Successful }

// PreviewHeadline counts the flips: "3 of 10 would turn Not Successful".
func PreviewHeadline(rows []PreviewRow) string {
	var words []string
	for _, to := range []Outcome{{Successful: false}, {Successful: true}} {
		flips := 0
		for i := range rows {
			if rows[i].Flips() && rows[i].Draft.Successful == to.Successful {
				flips++
			}
		}
		if flips > 0 {
			words = append(words, fmt.Sprintf("%d of %d would turn %s", flips, len(rows), to.Label()))
		}
	}
	switch {
	case len(rows) == 0:
		return "There is no iteration to preview with yet."
	case len(words) == 0:
		return "No label would change in " + grader.Plural(len(rows), "iteration") + "."
	}
	return grader.List(words) + "."
}
