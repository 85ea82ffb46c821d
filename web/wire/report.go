package wire

import (
	"time"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
)

// SubmitInput is a new report: graded if it has measurements, else running.
type SubmitInput struct {
	grader.Labels
	grader.Target
	ShardInput
	StartedAt time.Time `json:"started_at,omitzero"`
	RerunOf   string    `json:"rerun_of,omitempty" validate:"max=100,line"`
	// Grade, if false, stores the measurements without grading them.
	Grade           *bool `json:"grade,omitzero"`
	grader.Evidence `validate:"-"`
}

// ShardInput makes a submission one of several that feed the same report. Its zero value does not.
type ShardInput struct {
	RunKey     string `json:"run_key,omitempty" validate:"max=200,line"`
	Shard      int    `json:"shard,omitzero"`
	ShardCount int    `json:"shard_count,omitzero" validate:"lte=500"`
}

// Sharded reports whether any of it was given.
func (s ShardInput) Sharded() bool { return s != ShardInput{} }

// Problems says what is wrong with it, beyond what its tags say.
func (s ShardInput) Problems() (problems fields.Errors) {
	if !s.Sharded() {
		return nil
	}
	if s.RunKey == "" {
		problems.Add("run_key", "is required for a shard")
	}
	if s.ShardCount < 1 {
		problems.Add("shard_count", "must be at least 1")
	} else if s.Shard < 1 || s.Shard > s.ShardCount {
		problems.Addf("shard", "must be from 1 to %d", s.ShardCount)
	}
	return problems
}

// FinishInput ends a running report.
type FinishInput struct {
	Status          report.Status `json:"status" validate:"oneof=completed error canceled"`
	Error           string        `json:"error,omitempty"`
	grader.Evidence `validate:"-"`
}

// HeartbeatInput is a sign of life. Without progress, that of the last one is kept.
type HeartbeatInput struct {
	Progress *report.Progress `json:"progress,omitzero"`
}
