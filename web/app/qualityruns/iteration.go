package qualityruns

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
	"shipgrade/grader/release"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

// Workflows store and read iterations and their runs.
type Workflows struct {
	*app.Env
	app.Withdrawer[*quality.Result]
	boards *lru.Cache[boardKey, []quality.LeaderboardRow]
}

// New returns the workflows.
func New(env *app.Env) *Workflows {
	boards, _ := lru.New[boardKey, []quality.LeaderboardRow](cachedBoards) // only a size below 1 is an error
	wf := &Workflows{Env: env, boards: boards}
	wf.Withdrawer = app.NewWithdrawer(env, "iteration", wf.withdrawable)
	return wf
}

// Submit grades and stores an iteration, creating its service and its run if need be.
func (wf *Workflows) Submit(ctx context.Context, by app.Actor, in *wire.IterationInput, retry app.Retry) (*quality.Result, error) {
	problems := slices.Concat(app.CheckBuildLabels(in.Labels), fields.Check(in.RunLabels), fields.Check(retry))
	if err := cmp.Or(by.Need(app.MaySubmit), problems.Err()); err != nil {
		return nil, err
	}
	if err := in.Normalize(); err != nil {
		return nil, err
	}
	return app.Update(ctx, wf.Env, by, app.MaySubmit, func(tx *db.Tx) (*quality.Result, error) {
		id, repeated, err := retry.Claim(ctx, tx, by, "iteration")
		if err == nil && !repeated {
			err = wf.storeIteration(ctx, tx, by, id, in)
		}
		if err != nil {
			return nil, err
		}
		return iterationResult(ctx, tx, by, id)
	})
}

func (wf *Workflows) storeIteration(ctx context.Context, tx *db.Tx, by app.Actor, id string, in *wire.IterationInput) error {
	service, config, now, err := wf.BeginResult(ctx, tx, by, &in.Labels, grader.Target{})
	if err != nil {
		return err
	}
	run, err := openRun(ctx, tx, service, cmp.Or(strings.TrimSpace(in.Run), in.Branch, service.DefaultBranch), now)
	if err != nil {
		return err
	}
	team, err := tx.AddTeam(ctx, in.Team)
	if err != nil {
		return err
	}
	run.Iterations, run.UpdatedAt, run.Team = run.Iterations+1, now, cmp.Or(team, run.Team)
	if err := tx.SaveRun(ctx, &run); err != nil {
		return err
	}
	header := quality.Header{ID: id, Labels: in.Labels, Run: run.RunRef, Iteration: run.Iterations, CreatedAt: now, SubmittedBy: by.Name, Config: config.ConfigRef}
	record := quality.NewRecord(header, &in.Submission, quality.Resolve(config.Quality))
	if err := tx.CreateIteration(ctx, record, service.ID, by.ID); err != nil {
		return err
	}
	entry := release.Entry{Scorecard: release.Quality, ID: id, Labels: in.Labels, CreatedAt: now, Verdict: record.Verdict()}
	if run.Name != cmp.Or(in.Branch, service.DefaultBranch) {
		entry.Run = run.Name
	}
	if err := wf.Builds.Added(ctx, tx, service, entry); err != nil {
		return err
	}
	if err := UpdateFinal(ctx, tx, &run); err != nil || !in.Finish {
		return err
	}
	return wf.finish(ctx, tx, by, &run, now)
}

// findIteration lets a submitter see only the iterations that it sent.
func findIteration(ctx context.Context, tx *db.Tx, by app.Actor, id string) (db.Iteration, error) {
	row, err := tx.Iteration(ctx, id)
	if err != nil || row.SubmitterID == by.ID {
		return row, app.Explain(err, app.ErrNotFound, "There is no iteration with that id.")
	}
	return row, by.Need(app.MayRead)
}

func iterationResult(ctx context.Context, tx *db.Tx, by app.Actor, id string) (*quality.Result, error) {
	row, err := findIteration(ctx, tx, by, id)
	if err != nil {
		return nil, err
	}
	result, err := tx.QualityResult(ctx, row.Header)
	if err != nil {
		return nil, err
	}
	before, err := PreviousIteration(ctx, tx, &row)
	if before != nil && (before.SubmitterID == by.ID || by.Can(app.MayRead)) {
		result.Trend = quality.Compare(&before.Summary, &row.Summary)
	}
	return &result, err
}

// PreviousIteration returns the run's last one of the same job, or else of any; nil if there is none.
func PreviousIteration(ctx context.Context, tx *db.Tx, row *db.Iteration) (*db.Iteration, error) {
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
func (wf *Workflows) Iteration(ctx context.Context, by app.Actor, id string) (*quality.Result, error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (*quality.Result, error) { return iterationResult(ctx, tx, by, id) })
}

func (wf *Workflows) withdrawable(ctx context.Context, tx *db.Tx, by app.Actor, id string) (found app.Withdrawable[*quality.Result], err error) {
	row, err := findIteration(ctx, tx, by, id)
	if err != nil {
		return found, err
	}
	run, _, err := wf.lockRun(ctx, tx, row.Run.ID)
	found.Service, found.Withdrawn = row.Service, row.IsWithdrawn()
	found.Set = func(w grader.Withdrawal) (*quality.Result, error) {
		if err := tx.SetIterationWithdrawal(ctx, id, w); err != nil {
			return nil, err
		}
		if err := UpdateFinal(ctx, tx, &run); err != nil {
			return nil, err
		}
		return iterationResult(ctx, tx, by, id)
	}
	return found, err
}

// IssueQuery filters an iteration's issues, by the dimension and severity that they count in.
type IssueQuery struct {
	Dimension quality.Dimension `json:"dimension" validate:"omitempty,oneof=correctness completeness integrity quality accessibility"`
	Severity  quality.Severity  `json:"severity" validate:"omitempty,oneof=critical major minor"`
	State     string            `json:"state" validate:"omitempty,oneof=open existing resolved"`
	Search    string            `json:"q" validate:"max=200,text"`
	After     int64             `json:"after" validate:"gte=0"`
	Limit     int               `json:"limit" validate:"gte=0,lte=200"`
}

// Issues lists an iteration's issues, worst first: the open ones, unless the query says otherwise.
func (wf *Workflows) Issues(ctx context.Context, by app.Actor, id string, q IssueQuery) (app.Page[db.Issue], error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (app.Page[db.Issue], error) {
		_, err := findIteration(ctx, tx, by, id)
		if err = cmp.Or(err, fields.Check(q).Err()); err != nil {
			return app.Page[db.Issue]{}, err
		}
		size := cmp.Or(q.Limit, app.PageSize)
		rows, err := tx.Issues(ctx, db.IssueFilter{
			IterationID: id, Class: quality.Class{Dimension: q.Dimension, Severity: q.Severity}, Resolved: q.State == "resolved", SetAside: q.State == "existing",
			Search: q.Search, After: q.After,
		}, size+1)
		return app.PageOf(rows, size, func(i *db.Issue) string { return strconv.FormatInt(i.Place, 10) }), err
	})
}
