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

const fromRollouts = `rollouts r JOIN services s ON s.id = r.service_id`

func rolloutHeaderColumns(h *rollout.Header) columns {
	return resultColumns(&h.Labels, &h.Config, &h.Withdrawn).with(columns{"id": &h.ID, "created_at": millis{&h.CreatedAt}, "submitted_by": &h.SubmittedBy})
}

func rolloutColumns(r *rollout.Record) columns {
	return rolloutHeaderColumns(&r.Header).with(columns{"settings": asJSON(&r.Settings), "scorecard": asJSON(&r.Scorecard), "evidence": asJSON(&r.Evidence)})
}

// rolloutBriefColumns leaves out the labels that SQLite stores behind the large columns.
func rolloutBriefColumns(b *rollout.Brief) columns {
	c := rolloutHeaderColumns(&b.Header).with(columns{"verdict": &b.Verdict, "reason": &b.Reason, "resolved_lane": &b.ResolvedLane})
	delete(c, "job_url")
	delete(c, "pipeline")
	delete(c, "leg")
	return c
}

// CreateRollout stores a graded result.
func (tx *Tx) CreateRollout(ctx context.Context, serviceID, submitterID string, r *rollout.Record) error {
	brief := rollout.Brief{Header: r.Header, Verdict: r.Scorecard.Verdict, Reason: r.Scorecard.Reason, ResolvedLane: r.Evidence.Runtime.ResolvedLane}
	row := rolloutBriefColumns(&brief).with(rolloutColumns(r)).with(columns{"service_id": serviceID, "submitter_id": submitterID})
	return cmp.Or(tx.insert(ctx, "rollouts", row), tx.countRollout(ctx, r.ID, 1))
}

// Rollout returns a result by id.
func (tx *Tx) Rollout(ctx context.Context, id string) (Rollout, error) {
	return one(ctx, tx, func(r *Rollout) columns {
		return rolloutColumns(&r.Record).with(columns{"submitter_id": &r.SubmitterID})
	},
		fromRollouts+` WHERE r.id = $1`, id)
}

// RolloutBrief returns a result without its settings, scorecard and evidence.
func (tx *Tx) RolloutBrief(ctx context.Context, id string) (rollout.Brief, error) {
	return one(ctx, tx, rolloutBriefColumns, fromRollouts+` WHERE r.id = $1`, id)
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
	c.after("r.created_at, r.id", f.After)
	return page(ctx, tx, rolloutBriefColumns, fromRollouts, c, newestFirst, n)
}

// RolloutsUnder is ReportsUnder for rollout results.
func (tx *Tx) RolloutsUnder(ctx context.Context, config string, n int) ([]rollout.Brief, error) {
	return resultsUnder(ctx, tx, config, "r.created_at", n, RolloutCursor, func(c conditions) ([]rollout.Brief, error) {
		return page(ctx, tx, rolloutBriefColumns, fromRollouts, c, newestFirst, n)
	})
}

// RolloutCursor returns a result's place in a list.
func RolloutCursor(b *rollout.Brief) Cursor { return Cursor{CreatedAt: b.CreatedAt, ID: b.ID} }

// RolloutLanes counts the results that are not withdrawn by resolved lane, for the n busiest. Those
// that named none come last.
func (tx *Tx) RolloutLanes(ctx context.Context, f RolloutFilter, n int) ([]rollout.LaneCount, error) {
	c, counts := f.conditions(), `rollout_counts`
	if f.Build != "" {
		// The concatenations keep the search on the build's index.
		counts = `(SELECT service_id, build, resolved_lane || '' AS resolved_lane, verdict || '' AS verdict, 1 AS results FROM rollouts WHERE withdrawn_at = 0)`
	}
	c.add("r.results > 0")
	sum := func(v rollout.Verdict) string {
		return `sum(CASE r.verdict WHEN '` + string(v) + `' THEN r.results ELSE 0 END)`
	}
	return all(ctx, tx, func(l *rollout.LaneCount) columns {
		return columns{"r.resolved_lane": &l.Lane, "sum(r.results)": &l.Results, sum(rollout.Go): &l.Go, sum(rollout.NoGo): &l.NoGo, sum(rollout.Inconclusive): &l.Inconclusive}
	}, counts+` r JOIN services s ON s.id = r.service_id`+c.where()+` GROUP BY r.resolved_lane ORDER BY r.resolved_lane = '', sum(r.results) DESC, r.resolved_lane`+limit(n), c.args...)
}

// countRollout adds a result to its lane's count, or with -1 takes it off, unless it is withdrawn.
func (tx *Tx) countRollout(ctx context.Context, id string, by int64) error {
	return tx.exec(ctx, `INSERT INTO rollout_counts (service_id, resolved_lane, verdict, results)
		SELECT service_id, resolved_lane, verdict, CAST($2 AS BIGINT) FROM rollouts WHERE id = $1 AND withdrawn_at = 0
		ON CONFLICT (service_id, resolved_lane, verdict) DO UPDATE SET results = rollout_counts.results + excluded.results`, id, by)
}

// SetRolloutWithdrawal withdraws a result, or with the zero Withdrawal restores it.
func (tx *Tx) SetRolloutWithdrawal(ctx context.Context, id string, w grader.Withdrawal) error {
	return cmp.Or(tx.countRollout(ctx, id, -1), tx.update(ctx, "rollouts", id, withdrawalColumns(&w)), tx.countRollout(ctx, id, 1))
}
