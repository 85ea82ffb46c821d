package app

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/collect"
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
	service, config, now, err := a.admit(ctx, tx, &in.Labels)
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

// IterationUpload is an iteration as files that a person sent.
type IterationUpload struct {
	grader.Labels
	RunLabels
	Evidence, Coverage []collect.Input `json:"-"`
}

// UploadIteration reads files as a runner would, and submits them.
func (a *App) UploadIteration(ctx context.Context, by Actor, in *IterationUpload) (*quality.Result, error) {
	problems := append(checkBuild(in.Labels), fields.Check(in.RunLabels)...)
	if len(in.Evidence)+len(in.Coverage) == 0 {
		problems.Add("evidence", "choose at least one result file")
	}
	if err := cmp.Or(by.Need(MaySubmit), problems.Err()); err != nil {
		return nil, err
	}
	rules, err := a.Rules(ctx, by, in.Service)
	if err != nil {
		return nil, err
	}
	req := &collect.QualityRequest{Evidence: in.Evidence, Coverage: in.Coverage, Config: rules.Config.Config}
	found, err := collect.Quality(ctx, req)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fields.Invalid("evidence", err.Error()))
	}
	return a.SubmitIteration(ctx, by, &IterationInput{Labels: in.Labels, RunLabels: in.RunLabels, Submission: *found}, Retry{})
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

// IssueQuery filters an iteration's issues, by the dimension and severity that they count in.
type IssueQuery struct {
	Dimension quality.Dimension `json:"dimension" validate:"omitempty,oneof=correctness completeness integrity quality accessibility"`
	Severity  quality.Severity  `json:"severity" validate:"omitempty,oneof=critical major minor"`
	State     string            `json:"state" validate:"omitempty,oneof=open resolved"`
	Search    string            `json:"q" validate:"max=200,text"`
	After     int64             `json:"after" validate:"gte=0"`
	Limit     int               `json:"limit" validate:"gte=0,lte=200"`
}

// Issues lists an iteration's issues, worst first: the open ones, unless the query says otherwise.
func (a *App) Issues(ctx context.Context, by Actor, id string, q IssueQuery) (Page[db.Issue], error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (Page[db.Issue], error) {
		_, err := findIteration(ctx, tx, by, id)
		if err = cmp.Or(err, fields.Check(q).Err()); err != nil {
			return Page[db.Issue]{}, err
		}
		size := cmp.Or(q.Limit, defaultPageSize)
		rows, err := tx.Issues(ctx, db.IssueFilter{
			IterationID: id, Class: quality.Class{Dimension: q.Dimension, Severity: q.Severity}, Resolved: q.State == "resolved", Search: q.Search, After: q.After,
		}, size+1)
		return pageOf(rows, size, func(i *db.Issue) string { return strconv.FormatInt(i.Place, 10) }), err
	})
}

// WithdrawIteration takes a mistaken iteration out of its run, previews and releases.
func (a *App) WithdrawIteration(ctx context.Context, by Actor, id string, in WithdrawInput) (*quality.Result, error) {
	w, err := a.withdrawal(by, in)
	if err != nil {
		return nil, err
	}
	return a.setIterationWithdrawal(ctx, by, id, w)
}

// RestoreIteration undoes WithdrawIteration.
func (a *App) RestoreIteration(ctx context.Context, by Actor, id string) (*quality.Result, error) {
	return a.setIterationWithdrawal(ctx, by, id, grader.Withdrawal{})
}

func (a *App) setIterationWithdrawal(ctx context.Context, by Actor, id string, w grader.Withdrawal) (*quality.Result, error) {
	return update(ctx, a, by, MayManage, func(tx *db.Tx) (*quality.Result, error) {
		row, err := findIteration(ctx, tx, by, id)
		if err != nil {
			return nil, err
		}
		run, _, err := a.lockRun(ctx, tx, row.Run.ID)
		if err != nil {
			return nil, err
		}
		if err := a.noteWithdrawal(ctx, tx, by, withdrawable{"iteration", id, row.Service, row.IsWithdrawn()}, w); err != nil {
			return nil, err
		}
		if err := tx.SetIterationWithdrawal(ctx, id, w); err != nil {
			return nil, err
		}
		if err := settle(ctx, tx, &run); err != nil {
			return nil, err
		}
		return iterationResult(ctx, tx, by, id)
	})
}

// PreviewQuality scores the config's recent iterations under a draft, newest first. It writes nothing.
func (a *App) PreviewQuality(ctx context.Context, by Actor, name string, draft *grader.Config, q PreviewQuery) ([]quality.PreviewRow, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) ([]quality.PreviewRow, error) {
		_, err := findConfig(ctx, tx, name)
		if err = cmp.Or(fields.Check(q).Err(), draft.Validate(), err); err != nil {
			return nil, err
		}
		saved, err := tx.IterationsUnder(ctx, name, cmp.Or(q.Limit, DefaultPreview))
		rows, settings := make([]quality.PreviewRow, len(saved)), quality.Resolve(draft.Quality)
		for i := range saved {
			tally, err := tx.QualityTally(ctx, saved[i].ID)
			if err != nil {
				return nil, err
			}
			rows[i] = quality.PreviewRow{Saved: saved[i].Summary, Draft: tally.Grade(settings)}
		}
		return rows, err
	})
}
