package db

import (
	"context"

	"shipgrade/grader"
	"shipgrade/grader/rollout"
)

// Rollout is a stored rollout result, and who sent it.
type Rollout struct {
	rollout.Record
	SubmitterID string
}

const (
	rolloutHeader = `SELECT r.id, s.name, r.build, r.branch, r.commit_id, r.job, r.created_at, r.submitted_by,
		r.config_name, r.config_version, r.withdrawn_at, r.withdrawn_by, r.withdrawn_reason`
	rolloutRecord = rolloutHeader + `, r.settings, r.scorecard, r.evidence, r.job_url`
	fromRollouts  = ` FROM rollouts r JOIN services s ON s.id = r.service_id`
)

func rolloutHeaderColumns(h *rollout.Header) columns {
	return columns{
		&h.ID, &h.Service, &h.Build, &h.Branch, &h.Commit, &h.Job, millis{&h.CreatedAt}, &h.SubmittedBy,
		&h.Config.Name, &h.Config.Version, millis{&h.Withdrawn.At}, &h.Withdrawn.By, &h.Withdrawn.Reason,
	}
}

func rolloutColumns(r *rollout.Record) columns {
	return append(rolloutHeaderColumns(&r.Header), asJSON(&r.Settings), asJSON(&r.Scorecard), asJSON(&r.Evidence), &r.JobURL)
}

// CreateRollout stores a graded result.
func (tx *Tx) CreateRollout(ctx context.Context, serviceID, submitterID string, r *rollout.Record) error {
	return tx.exec(ctx, `INSERT INTO rollouts (id, service_id, build, branch, commit_id, job, created_at, submitted_by, submitter_id,
		config_name, config_version, verdict, reason, resolved_lane, settings, scorecard, evidence, job_url)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)`,
		r.ID, serviceID, r.Build, r.Branch, r.Commit, r.Job, at(r.CreatedAt), r.SubmittedBy, submitterID,
		r.Config.Name, r.Config.Version, r.Scorecard.Verdict, r.Scorecard.Reason, r.Evidence.Runtime.ResolvedLane,
		asJSON(&r.Settings), asJSON(&r.Scorecard), asJSON(&r.Evidence), r.JobURL)
}

// Rollout returns a result by id.
func (tx *Tx) Rollout(ctx context.Context, id string) (Rollout, error) {
	return one(ctx, tx, func(r *Rollout) columns { return append(rolloutColumns(&r.Record), &r.SubmitterID) },
		rolloutRecord+`, r.submitter_id`+fromRollouts+` WHERE r.id = $1`, id)
}

// LatestRollouts returns, by job, the latest result of each job of a build that is not withdrawn.
func (tx *Tx) LatestRollouts(ctx context.Context, serviceID, build string) ([]rollout.Record, error) {
	return all(ctx, tx, rolloutColumns, rolloutRecord+fromRollouts+` WHERE r.service_id = $1 AND r.build = $2 AND (r.job, r.created_at) IN (
		SELECT job, MAX(created_at) FROM rollouts WHERE service_id = $1 AND build = $2 AND withdrawn_at = 0 GROUP BY job)
		ORDER BY r.job`, serviceID, build)
}

// RolloutFilter picks results. An empty field picks any.
type RolloutFilter struct {
	ServiceID, Build, Lane string
	Verdict                rollout.Verdict
	// Config picks results graded with that config, or of a service that uses it now.
	Config    string
	Withdrawn bool // also pick withdrawn results
	After     Cursor
}

func (f *RolloutFilter) conditions() (c conditions) {
	c.equal("r.service_id", f.ServiceID)
	c.equal("r.build", f.Build)
	c.equal("r.resolved_lane", f.Lane)
	c.equal("r.verdict", string(f.Verdict))
	if f.Config != "" {
		c.add("(r.config_name = ? OR s.config_name = ?)", f.Config, f.Config)
	}
	if !f.Withdrawn {
		c.add("r.withdrawn_at = 0")
	}
	if f.After.ID != "" {
		c.add("(r.created_at, r.id) < (?, ?)", at(f.After.CreatedAt), f.After.ID)
	}
	return c
}

// Rollouts lists up to n results, newest first.
func (tx *Tx) Rollouts(ctx context.Context, f RolloutFilter, n int) ([]rollout.Brief, error) {
	c := f.conditions()
	return all(ctx, tx, func(b *rollout.Brief) columns {
		return append(rolloutHeaderColumns(&b.Header), (*string)(&b.Verdict), &b.Reason, &b.ResolvedLane)
	}, rolloutHeader+`, r.verdict, r.reason, r.resolved_lane`+fromRollouts+c.where()+` ORDER BY r.created_at DESC, r.id DESC`+limit(n), c.args...)
}

// RolloutLanes counts results by resolved lane, for the n busiest. Those that named none come last.
func (tx *Tx) RolloutLanes(ctx context.Context, f RolloutFilter, n int) ([]rollout.LaneCount, error) {
	c, query := f.conditions(), `SELECT r.resolved_lane, COUNT(*)`
	for _, v := range []rollout.Verdict{rollout.Go, rollout.NoGo, rollout.Inconclusive} {
		query += `, COUNT(*) FILTER (WHERE r.verdict = '` + string(v) + `')`
	}
	return all(ctx, tx, func(l *rollout.LaneCount) columns {
		return columns{&l.Lane, &l.Results, &l.Go, &l.NoGo, &l.Inconclusive}
	},
		query+fromRollouts+c.where()+` GROUP BY r.resolved_lane ORDER BY r.resolved_lane = '', COUNT(*) DESC, r.resolved_lane`+limit(n), c.args...)
}

// SetRolloutWithdrawal withdraws a result, or with the zero Withdrawal restores it.
func (tx *Tx) SetRolloutWithdrawal(ctx context.Context, id string, w grader.Withdrawal) error {
	return tx.exec(ctx, `UPDATE rollouts SET withdrawn_at = $2, withdrawn_by = $3, withdrawn_reason = $4 WHERE id = $1`,
		id, at(w.At), w.By, w.Reason)
}
