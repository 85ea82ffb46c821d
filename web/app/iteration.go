package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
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

// SubmitIteration grades and stores an iteration, creating its service and its run if need be.
func (a *App) SubmitIteration(ctx context.Context, by Actor, in *IterationInput, retry Retry) (*quality.Result, error) {
	problems := slices.Concat(checkBuild(in.Labels), fields.Check(in.RunLabels), fields.Check(retry))
	if err := cmp.Or(by.Need(MaySubmit), problems.Err()); err != nil {
		return nil, err
	}
	if err := in.Normalize(); err != nil {
		return nil, err
	}
	return update(ctx, a, by, MaySubmit, func(tx *db.Tx) (*quality.Result, error) {
		id, repeated, err := retry.claim(ctx, tx, by, "iteration")
		if err == nil && !repeated {
			err = a.storeIteration(ctx, tx, by, id, in)
		}
		if err != nil {
			return nil, err
		}
		return iterationResult(ctx, tx, by, id)
	})
}

func (a *App) storeIteration(ctx context.Context, tx *db.Tx, by Actor, id string, in *IterationInput) error {
	service, config, now, err := a.admit(ctx, tx, by, &in.Labels)
	if err != nil {
		return err
	}
	run, err := openRun(ctx, tx, service, cmp.Or(strings.TrimSpace(in.Run), in.Branch, service.DefaultBranch), now)
	if err != nil {
		return err
	}
	run.Iterations, run.UpdatedAt, run.Team = run.Iterations+1, now, cmp.Or(strings.TrimSpace(in.Team), run.Team)
	if err := tx.SaveRun(ctx, &run); err != nil {
		return err
	}
	header := quality.Header{ID: id, Labels: in.Labels, Run: run.RunRef, Iteration: run.Iterations, CreatedAt: now, SubmittedBy: by.Name, Config: config.ConfigRef}
	if err := tx.CreateIteration(ctx, quality.NewRecord(header, &in.Submission, quality.Resolve(config.Quality)), service.ID, by.ID); err != nil {
		return err
	}
	if err := settle(ctx, tx, &run); err != nil || !in.Finish {
		return err
	}
	return a.finish(ctx, tx, by, &run, now)
}

// findIteration lets a submitter see only the iterations that it sent.
func findIteration(ctx context.Context, tx *db.Tx, by Actor, id string) (db.Iteration, error) {
	row, err := tx.Iteration(ctx, id)
	if err != nil || row.SubmitterID == by.ID {
		return row, reword(err, ErrNotFound, "There is no iteration with that id.")
	}
	return row, by.Need(MayRead)
}

func iterationResult(ctx context.Context, tx *db.Tx, by Actor, id string) (*quality.Result, error) {
	row, err := findIteration(ctx, tx, by, id)
	if err != nil {
		return nil, err
	}
	result, err := tx.QualityResult(ctx, &row)
	if err != nil {
		return nil, err
	}
	before, err := previousIteration(ctx, tx, &row)
	if before != nil && (before.SubmitterID == by.ID || by.Can(MayRead)) {
		result.Trend = quality.Compare(&before.Summary, &row.Summary)
	}
	return &result, err
}

// previousIteration is the run's last one of the same job, or else of any; nil if there is none.
func previousIteration(ctx context.Context, tx *db.Tx, row *db.Iteration) (*db.Iteration, error) {
	for _, job := range []*string{&row.Job, nil} {
		rows, err := tx.Iterations(ctx, db.IterationFilter{RunID: row.Run.ID, Job: job, Before: row.Iteration}, 1)
		if err != nil {
			return nil, err
		} else if len(rows) > 0 {
			return &rows[0], nil
		}
	}
	return nil, nil
}

// Iteration returns an iteration with its scorecard and its trend.
func (a *App) Iteration(ctx context.Context, by Actor, id string) (*quality.Result, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (*quality.Result, error) { return iterationResult(ctx, tx, by, id) })
}
