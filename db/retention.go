package db

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/release"
)

// Result is what retention needs to know of a report, an iteration or a rollout result.
type Result struct {
	Scorecard release.Scorecard
	ID, Build string
	CreatedAt time.Time
	// Of a report:
	StartedAt        time.Time
	RerunOf, GradeID string
	Config           grader.ConfigRef
	// Of an iteration:
	RunID string
}

// Results lists, oldest first, what a service received from one moment up to but not including another.
func (tx *Tx) Results(ctx context.Context, serviceID string, from, before time.Time) (list []Result, err error) {
	const received = ` WHERE service_id = $1 AND created_at >= $2 AND created_at < $3`
	for scorecard, query := range map[release.Scorecard]string{
		release.Readiness: `started_at, rerun_of, grade_id, config_name, config_version, '' FROM reports` + received + ` AND dropped = FALSE`,
		release.Quality:   `created_at, '', '', config_name, config_version, run_id FROM quality_iterations` + received + ` AND dropped = FALSE`,
		release.Rollout:   `created_at, '', '', config_name, config_version, '' FROM rollouts` + received,
	} {
		more, err := all(ctx, tx, func(r *Result) columns {
			r.Scorecard = scorecard
			return columns{&r.ID, &r.Build, millis{&r.CreatedAt}, millis{&r.StartedAt}, &r.RerunOf, &r.GradeID, &r.Config.Name, &r.Config.Version, &r.RunID}
		}, `SELECT id, build, created_at, `+query, serviceID, at(from), at(before))
		if err != nil {
			return nil, err
		}
		list = append(list, more...)
	}
	slices.SortFunc(list, func(a, b Result) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return list, nil
}

// HoldService is LockService for a transaction that adds nothing, and so needs no moment of its own.
func (tx *Tx) HoldService(ctx context.Context, id string) error {
	return tx.exec(ctx, `UPDATE services SET touched_at = touched_at WHERE id = $1`, id)
}

// LastLocked returns what LockService last gave for a service: nothing that it holds is later.
func (tx *Tx) LastLocked(ctx context.Context, serviceID string) (time.Time, error) {
	return one(ctx, tx, func(t *time.Time) columns { return columns{millis{t}} }, `SELECT touched_at FROM services WHERE id = $1`, serviceID)
}

// InUse lists the ids of a service's results that have a claim to be kept: the reports that are
// running or that any acceptance was made from, and the final iterations of the runs that were
// finished or got a note since a moment.
func (tx *Tx) InUse(ctx context.Context, serviceID string, since time.Time) ([]string, error) {
	return all(ctx, tx, value[string], `SELECT id FROM reports WHERE service_id = $1 AND verdict = $3
		UNION SELECT report_id FROM acceptances WHERE service_id = $1
		UNION SELECT final_id FROM quality_runs WHERE service_id = $1 AND finished_at >= $2
		UNION SELECT (SELECT final_id FROM quality_runs WHERE id = n.run_id) FROM quality_notes n WHERE n.created_at >= $2`,
		serviceID, at(since), grader.StillGrading)
}

// History returns what a grade compared its report with.
func (tx *Tx) History(ctx context.Context, gradeID string) (grader.History, error) {
	return one(ctx, tx, func(h *grader.History) columns { return columns{asJSON(h)} }, `SELECT history FROM grades WHERE id = $1`, gradeID)
}

// Drop takes a result out of sight, and returns ErrNotFound if that has been done. A report or an
// iteration, which may have any number of rows, stays behind as a withdrawn one until Purge.
func (tx *Tx) Drop(ctx context.Context, r *Result, now time.Time) error {
	const hide = ` SET dropped = TRUE, withdrawn_at = $2 WHERE id = $1 AND NOT dropped`
	if err := tx.exec(ctx, `DELETE FROM idempotency_keys WHERE result_id = $1 OR kind = $2`, r.ID, FinishKind(r.ID)); err != nil {
		return err
	}
	switch r.Scorecard {
	case release.Readiness:
		return tx.change(ctx, ErrNotFound, `UPDATE reports`+hide, r.ID, at(now))
	case release.Quality:
		return tx.change(ctx, ErrNotFound, `UPDATE quality_iterations`+hide, r.ID, at(now))
	default:
		return cmp.Or(tx.countRollout(ctx, r.ID, -1), tx.change(ctx, ErrNotFound, `DELETE FROM rollouts WHERE id = $1`, r.ID))
	}
}

// DropRun takes a run out of sight, and frees its name. It returns ErrConflict if it has an iteration left.
func (tx *Tx) DropRun(ctx context.Context, id string) error {
	return tx.change(ctx, ErrConflict, `UPDATE quality_runs SET dropped = TRUE, name = id, final_id = ''
		WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM quality_iterations WHERE run_id = $1 AND NOT dropped)`, id)
}

// DropProduction deletes up to n logs' counts for the days before a moment's, and returns how
// many. Those of the service's last day stay.
func (tx *Tx) DropProduction(ctx context.Context, serviceID string, before time.Time, n int64) (int64, error) {
	return tx.count(ctx, `DELETE FROM production WHERE service_id = $1 AND (day, log) IN (SELECT day, log FROM production
		WHERE service_id = $1 AND day < $2 AND day < (SELECT max(day) FROM production WHERE service_id = $1)`+limit(int(n))+`)`, serviceID, day(before))
}

// CloseBuild notes that a build takes no further result.
func (tx *Tx) CloseBuild(ctx context.Context, serviceID, build string, now time.Time) error {
	return tx.exec(ctx, `INSERT INTO closed_builds (service_id, build, closed_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, serviceID, build, at(now))
}

// BuildClosed returns when a build was closed, or the zero time.
func (tx *Tx) BuildClosed(ctx context.Context, serviceID, build string) (time.Time, error) {
	closed, err := one(ctx, tx, func(t *time.Time) columns { return columns{millis{t}} },
		`SELECT closed_at FROM closed_builds WHERE service_id = $1 AND build = $2`, serviceID, build)
	return closed, allowMissing(err)
}
