package db

import (
	"cmp"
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
	err := tx.exec(ctx, `INSERT INTO rollouts (id, service_id, build, branch, commit_id, job, created_at, submitted_by, submitter_id,
		config_name, config_version, verdict, reason, resolved_lane, settings, scorecard, evidence, job_url)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)`,
		r.ID, serviceID, r.Build, r.Branch, r.Commit, r.Job, at(r.CreatedAt), r.SubmittedBy, submitterID,
		r.Config.Name, r.Config.Version, r.Scorecard.Verdict, r.Scorecard.Reason, r.Evidence.Runtime.ResolvedLane,
		asJSON(&r.Settings), asJSON(&r.Scorecard), asJSON(&r.Evidence), r.JobURL)
	return cmp.Or(err, tx.countRollout(ctx, r.ID, 1))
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
	Withdrawn              bool // also pick withdrawn results
	After                  Cursor
}

func (f *RolloutFilter) conditions() (c conditions) {
	c.equal("r.service_id", f.ServiceID)
	c.equal("r.build", f.Build)
	c.equal("r.resolved_lane", f.Lane)
	c.equal("r.verdict", string(f.Verdict))
	return c
}

// Rollouts lists up to n results, newest first.
func (tx *Tx) Rollouts(ctx context.Context, f RolloutFilter, n int) ([]rollout.Brief, error) {
	c := f.conditions()
	if !f.Withdrawn {
		c.add("r.withdrawn_at = 0")
	}
	if f.After.ID != "" {
		c.add("(r.created_at, r.id) < (?, ?)", at(f.After.CreatedAt), f.After.ID)
	}
	return tx.rolloutBriefs(ctx, c, n)
}

// RolloutsUnder is ReportsUnder for rollout results.
func (tx *Tx) RolloutsUnder(ctx context.Context, config string, n int) ([]rollout.Brief, error) {
	return recentUnder(ctx, tx, config, n, RolloutCursor, func(p recentPart) ([]rollout.Brief, error) {
		return tx.rolloutBriefs(ctx, p.conditions("r", "created_at"), n)
	})
}

// RolloutCursor returns a result's place in a list.
func RolloutCursor(b *rollout.Brief) Cursor { return Cursor{CreatedAt: b.CreatedAt, ID: b.ID} }

func (tx *Tx) rolloutBriefs(ctx context.Context, c conditions, n int) ([]rollout.Brief, error) {
	return all(ctx, tx, func(b *rollout.Brief) columns {
		return append(rolloutHeaderColumns(&b.Header), (*string)(&b.Verdict), &b.Reason, &b.ResolvedLane)
	}, rolloutHeader+`, r.verdict, r.reason, r.resolved_lane`+fromRollouts+c.where()+` ORDER BY r.created_at DESC, r.id DESC`+limit(n), c.args...)
}

// RolloutLanes counts the results that are not withdrawn by resolved lane, for the n busiest. Those
// that named none come last.
func (tx *Tx) RolloutLanes(ctx context.Context, f RolloutFilter, n int) ([]rollout.LaneCount, error) {
	c, counts, query := f.conditions(), `rollout_counts`, `SELECT r.resolved_lane, sum(r.results)`
	if f.Build != "" {
		// The concatenations keep the search on the build's index.
		counts = `(SELECT service_id, build, resolved_lane || '' AS resolved_lane, verdict || '' AS verdict, 1 AS results FROM rollouts WHERE withdrawn_at = 0)`
	}
	for _, v := range []rollout.Verdict{rollout.Go, rollout.NoGo, rollout.Inconclusive} {
		query += `, sum(CASE r.verdict WHEN '` + string(v) + `' THEN r.results ELSE 0 END)`
	}
	c.add("r.results > 0")
	return all(ctx, tx, func(l *rollout.LaneCount) columns {
		return columns{&l.Lane, &l.Results, &l.Go, &l.NoGo, &l.Inconclusive}
	},
		query+` FROM `+counts+` r`+c.where()+` GROUP BY r.resolved_lane ORDER BY r.resolved_lane = '', sum(r.results) DESC, r.resolved_lane`+limit(n), c.args...)
}

// countRollout adds a result to its lane's count, or with -1 takes it off, unless it is withdrawn.
func (tx *Tx) countRollout(ctx context.Context, id string, by int64) error {
	return tx.exec(ctx, `INSERT INTO rollout_counts (service_id, resolved_lane, verdict, results)
		SELECT service_id, resolved_lane, verdict, CAST($2 AS BIGINT) FROM rollouts WHERE id = $1 AND withdrawn_at = 0
		ON CONFLICT (service_id, resolved_lane, verdict) DO UPDATE SET results = rollout_counts.results + excluded.results`, id, by)
}

// SetRolloutWithdrawal withdraws a result, or with the zero Withdrawal restores it.
func (tx *Tx) SetRolloutWithdrawal(ctx context.Context, id string, w grader.Withdrawal) error {
	return cmp.Or(tx.countRollout(ctx, id, -1),
		tx.exec(ctx, `UPDATE rollouts SET withdrawn_at = $2, withdrawn_by = $3, withdrawn_reason = $4 WHERE id = $1`, id, at(w.At), w.By, w.Reason),
		tx.countRollout(ctx, id, 1))
}
