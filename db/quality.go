package db

import (
	"context"

	"shipgrade/grader"
	"shipgrade/grader/quality"
)

// Iteration is an iteration's row: its labels and the summary of its Quality scorecard.
type Iteration struct {
	quality.Summary
	ServiceID, SubmitterID string
}

const selectIterations = `SELECT i.id, s.name, i.build, i.branch, i.commit_id, i.job, i.job_url, r.id, r.name, r.number, i.number, i.created_at,
	i.submitted_by, i.config_name, i.config_version, i.withdrawn_at, i.withdrawn_by, i.withdrawn_reason,
	i.score, i.unrounded, i.halvings, i.threshold, i.successful, i.criticals,
	i.correctness, i.completeness, i.integrity, i.quality, i.accessibility, i.service_id, i.submitter_id
	FROM quality_iterations i JOIN quality_runs r ON r.id = i.run_id JOIN services s ON s.id = i.service_id AND NOT i.dropped`

func iterationColumns(i *Iteration) columns {
	return columns{
		&i.ID, &i.Service, &i.Build, &i.Branch, &i.Commit, &i.Job, &i.JobURL, &i.Run.ID, &i.Run.Name, &i.Run.Number, &i.Iteration, millis{&i.CreatedAt},
		&i.SubmittedBy, &i.Config.Name, &i.Config.Version, millis{&i.Withdrawn.At}, &i.Withdrawn.By, &i.Withdrawn.Reason,
		&i.Score, &i.Unrounded, &i.Halvings, &i.Threshold, &i.Successful, &i.Criticals,
		&i.Scores[0], &i.Scores[1], &i.Scores[2], &i.Scores[3], &i.Scores[4], &i.ServiceID, &i.SubmitterID,
	}
}

// Iteration returns an iteration by id.
func (tx *Tx) Iteration(ctx context.Context, id string) (Iteration, error) {
	return one(ctx, tx, iterationColumns, selectIterations+` WHERE i.id = $1`, id)
}

// IterationFilter picks iterations of one run.
type IterationFilter struct {
	RunID     string
	Job       *string // nil is any
	Before    int64   // an iteration's number; 0 is no bound
	Withdrawn bool    // also pick withdrawn ones
}

// Iterations lists up to n iterations, newest first.
func (tx *Tx) Iterations(ctx context.Context, f IterationFilter, n int) ([]Iteration, error) {
	var c conditions
	c.add("i.run_id = ?", f.RunID)
	if f.Job != nil {
		c.add("i.job = ?", *f.Job)
	}
	if f.Before > 0 {
		c.add("i.number < ?", f.Before)
	}
	if !f.Withdrawn {
		c.add("i.withdrawn_at = 0")
	}
	return all(ctx, tx, iterationColumns, selectIterations+c.where()+` ORDER BY i.number DESC`+limit(n), c.args...)
}

// IterationsUnder lists the newest n iterations that were graded with a config, or whose service
// uses it now. Withdrawn ones are left out.
func (tx *Tx) IterationsUnder(ctx context.Context, config string, n int) ([]Iteration, error) {
	place := func(i *Iteration) Cursor { return Cursor{CreatedAt: i.CreatedAt, ID: i.ID} }
	return recentUnder(ctx, tx, config, n, place, func(p recentPart) ([]Iteration, error) {
		c := p.conditions("i", "created_at")
		return all(ctx, tx, iterationColumns, selectIterations+c.where()+` ORDER BY i.created_at DESC, i.id DESC`+limit(n), c.args...)
	})
}

// LatestIterations lists the latest iteration of each job of a build, by job, with withdrawn ones
// left out. A run's id, unless empty, narrows it to that run.
func (tx *Tx) LatestIterations(ctx context.Context, serviceID, build, runID string) ([]Iteration, error) {
	return all(ctx, tx, iterationColumns, selectIterations+` WHERE i.service_id = $1 AND i.build = $2 AND (i.job, i.created_at) IN (
		SELECT job, max(created_at) FROM quality_iterations
		WHERE service_id = $1 AND build = $2 AND withdrawn_at = 0 AND ($3 = '' OR run_id = $3) GROUP BY job) ORDER BY i.job`, serviceID, build, runID)
}

// LatestQuality is LatestIterations over every run, each with its scorecard and without its evidence.
func (tx *Tx) LatestQuality(ctx context.Context, serviceID, build string) ([]quality.Record, error) {
	rows, err := tx.LatestIterations(ctx, serviceID, build, "")
	records := make([]quality.Record, len(rows))
	for i := 0; err == nil && i < len(rows); i++ {
		records[i].Result, err = tx.QualityResult(ctx, &rows[i])
	}
	return records, err
}

// QualityResult returns an iteration with its scorecard, at a cost that does not grow with its issues.
func (tx *Tx) QualityResult(ctx context.Context, row *Iteration) (quality.Result, error) {
	result, err := one(ctx, tx, func(r *quality.Result) columns {
		return columns{asJSON(&r.Settings), asJSON(&r.Scorecard), asJSON(&r.Provenance)}
	}, `SELECT settings, scorecard, provenance FROM quality_grades WHERE iteration_id = $1`, row.ID)
	result.Header = row.Header
	return result, err
}

// QualityTally returns all that is needed to score an iteration again.
func (tx *Tx) QualityTally(ctx context.Context, id string) (quality.Tally, error) {
	return one(ctx, tx, func(t *quality.Tally) columns { return columns{asJSON(t)} }, `SELECT tally FROM quality_grades WHERE iteration_id = $1`, id)
}

// QualityEvidence returns all that an iteration was graded from.
func (tx *Tx) QualityEvidence(ctx context.Context, id string) (quality.Evidence, error) {
	tally, err := tx.QualityTally(ctx, id)
	if err != nil {
		return quality.Evidence{}, err
	}
	issues, err := all(ctx, tx, issueColumns, `SELECT `+issueFields+` FROM quality_issues WHERE iteration_id = $1 ORDER BY number`, id)
	return quality.Evidence{Facts: tally.Facts, Issues: issues}, err
}

// CreateIteration stores a graded iteration of a run that is stored already.
func (tx *Tx) CreateIteration(ctx context.Context, r *quality.Record, serviceID, submitterID string) error {
	scores := r.Scores()
	if err := tx.exec(ctx, `INSERT INTO quality_iterations (id, run_id, number, service_id, build, branch, commit_id, job, created_at,
		submitted_by, submitter_id, config_name, config_version, score, unrounded, halvings, threshold, successful, criticals,
		correctness, completeness, integrity, quality, accessibility, job_url)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25)`,
		r.ID, r.Run.ID, r.Iteration, serviceID, r.Build, r.Branch, r.Commit, r.Job, at(r.CreatedAt),
		r.SubmittedBy, submitterID, r.Config.Name, r.Config.Version, r.Score, r.Unrounded, r.Halvings, r.Threshold, r.Successful, r.Criticals,
		scores[0], scores[1], scores[2], scores[3], scores[4], r.JobURL); err != nil {
		return err
	}
	if err := tx.exec(ctx, `INSERT INTO quality_grades (iteration_id, settings, scorecard, provenance, tally) VALUES ($1, $2, $3, $4, $5)`,
		r.ID, asJSON(&r.Settings), asJSON(&r.Scorecard), asJSON(&r.Provenance), asJSON(r.Evidence.Tally())); err != nil {
		return err
	}
	return tx.saveIssues(ctx, r)
}

// SetIterationWithdrawal withdraws an iteration, or with the zero Withdrawal restores it.
func (tx *Tx) SetIterationWithdrawal(ctx context.Context, id string, w grader.Withdrawal) error {
	return tx.exec(ctx, `UPDATE quality_iterations SET withdrawn_at = $2, withdrawn_by = $3, withdrawn_reason = $4 WHERE id = $1`,
		id, at(w.At), w.By, w.Reason)
}
