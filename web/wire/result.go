package wire

import (
	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/grader/rollout"
)

// RunLabels say which Quality run an iteration joins.
type RunLabels struct {
	// Run is its name; empty is the branch. Team, unless empty, becomes the run's.
	Run  string `json:"run,omitempty" validate:"max=200,line"`
	Team string `json:"team,omitempty" validate:"max=100,line"`
	// Finish ends the run with this iteration.
	Finish bool `json:"finish,omitzero"`
}

// IterationInput is a new iteration of a Quality run.
type IterationInput struct {
	grader.Labels
	RunLabels
	quality.Submission `validate:"-"`
}

// RolloutInput is a new rollout result, with its frames compared already.
type RolloutInput struct {
	grader.Labels
	rollout.Evidence `validate:"-"`
}
