package quality

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"shipgrade/grader/wording"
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
	// Final is the iteration that decides its label; nil if all of them are withdrawn.
	Final *Summary `json:"final"`
	Label string   `json:"label"`
}

// Finished reports whether the run has ended.
func (r *Run) Finished() bool { return !r.FinishedAt.IsZero() }

// SetFinal sets the run's final iteration and its label. Only a finished run is Successful.
func (r *Run) SetFinal(final *Summary) {
	r.Final = final
	switch {
	case !r.Finished():
		r.Label = "In progress"
	case final != nil && final.Successful:
		r.Label = "Successful"
	case final != nil && final.Criticals > 0:
		r.Label = "Run finished · not Successful · " + wording.Commas(final.Criticals) + " critical"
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
