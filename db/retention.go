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
	StartedAt time.Time // of a report; for any other result it is CreatedAt
	// Of a report:
	RerunOf, GradeID string
	Config           grader.ConfigRef
	// Of an iteration:
	RunID string
}

// Results lists, oldest first, what a service received from one moment up to but not including another.
func (tx *Tx) Results(ctx context.Context, serviceID string, from, before time.Time) (list []Result, err error) {
	const received = ` r WHERE service_id = $1 AND created_at >= $2 AND created_at < $3`
	for scorecard, rows := range map[release.Scorecard]string{
		release.Readiness: `reports` + received + ` AND dropped = FALSE`,
		release.Quality:   `quality_iterations` + received + ` AND dropped = FALSE`,
		release.Rollout:   `rollouts` + received,
	} {
		more, err := all(ctx, tx, func(r *Result) columns {
			r.Scorecard = scorecard
			return map[release.Scorecard]columns{
				release.Readiness: {"started_at": millis{&r.StartedAt}, "rerun_of": &r.RerunOf, "grade_id": &r.GradeID},
				release.Quality:   {"r.created_at": millis{&r.StartedAt}, "run_id": &r.RunID},
				release.Rollout:   {"r.created_at": millis{&r.StartedAt}},
			}[scorecard].with(columns{
				"id": &r.ID, "CASE WHEN r.build = '' THEN r.commit_id ELSE r.build END": &r.Build, "created_at": millis{&r.CreatedAt}, "config_name": &r.Config.Name, "config_version": &r.Config.Version,
			})
		}, rows, serviceID, at(from), at(before))
		if err != nil {
			return nil, err
		}
		list = append(list, more...)
	}
	slices.SortFunc(list, func(a, b Result) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return list, nil
}

// InUse lists the ids of a service's results that have a claim to be kept: the reports that are
// running or that any acceptance was made from, and the final iterations of the runs that were
// finished or got a note since a moment.
func (tx *Tx) InUse(ctx context.Context, serviceID string, since time.Time) ([]string, error) {
	return values[string](ctx, tx, `SELECT id FROM reports WHERE service_id = $1 AND verdict = $3
		UNION SELECT report_id FROM acceptances WHERE service_id = $1
		UNION SELECT final_id FROM quality_runs WHERE service_id = $1 AND finished_at >= $2
		UNION SELECT (SELECT final_id FROM quality_runs WHERE id = n.run_id) FROM quality_notes n WHERE n.created_at >= $2`,
		serviceID, at(since), grader.StillGrading)
}

// Drop takes a result out of sight, and returns ErrNotFound if that has been done. A report or an
// iteration, which may have any number of rows, stays behind as a withdrawn one until Purge.
func (tx *Tx) Drop(ctx context.Context, r *Result, now time.Time) error {
	const hide = ` SET dropped = TRUE, withdrawn_at = $2 WHERE id = $1 AND NOT dropped`
	if err := tx.exec(ctx, `DELETE FROM idempotency_keys WHERE result_id = $1 OR kind = $2`, r.ID, FinishKind(r.ID)); err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM build_results WHERE id = $1`, r.ID); err != nil {
		return err
	}
	switch r.Scorecard {
	case release.Readiness:
		if err := tx.change(ctx, ErrNotFound, `UPDATE reports`+hide, r.ID, at(now)); err != nil {
			return err
		}
		return tx.giveUpFindings(ctx, r.ID)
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
	return tx.sql().Exec(ctx, `DELETE FROM production WHERE service_id = $1 AND (day, log) IN (SELECT day, log FROM production
		WHERE service_id = $1 AND day < $2 AND day < (SELECT max(day) FROM production WHERE service_id = $1)`+limit(int(n))+`)`, serviceID, day(before))
}

// CloseBuild notes that a build takes no further result.
func (tx *Tx) CloseBuild(ctx context.Context, serviceID, build string, now time.Time) error {
	return tx.exec(ctx, `INSERT INTO closed_builds (service_id, build, closed_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, serviceID, build, at(now))
}

// BuildClosed returns when a build was closed, or the zero time.
func (tx *Tx) BuildClosed(ctx context.Context, serviceID, build string) (time.Time, error) {
	closed, err := timeValue(ctx, tx, `SELECT closed_at FROM closed_builds WHERE service_id = $1 AND build = $2`, serviceID, build)
	return closed, ignoreNotFound(err)
}

// purgeBatch is how many dropped rows of a table one Purge takes on.
const purgeBatch = 50

// A purgeTable holds part of a dropped row. Parent is the column that names that row, and key its own key.
type purgeTable struct{ table, parent, key string }

// Purge deletes up to n rows that Drop and DropRun left behind, and returns how many: 0 once there is none.
func (tx *Tx) Purge(ctx context.Context, n int64) (int64, error) {
	if deleted, err := tx.PurgeLooseSets(ctx, n); deleted > 0 || err != nil {
		return deleted, err
	}
	for _, tables := range [][]purgeTable{
		{
			{"shards", "report_id", "report_id, number"},
			{"sharded_reports", "report_id", "report_id"}, {"grades", "report_id", "id"}, {"evidence", "report_id", "report_id"},
			{"test_results", "report_id", "report_id"},
			{"reports", "id", "id"},
		},
		{
			{"quality_issues", "iteration_id", "iteration_id, place"}, {"quality_grades", "iteration_id", "iteration_id"},
			{"quality_iterations", "id", "id"},
		},
		{{"quality_notes", "run_id", "id"}, {"quality_runs", "id", "id"}},
	} {
		if deleted, err := tx.purge(ctx, tables, n); deleted > 0 || err != nil {
			return deleted, err
		}
	}
	return tx.sql().Exec(ctx, `DELETE FROM test_catalogs WHERE NOT EXISTS (SELECT 1 FROM test_results WHERE catalog_id = test_catalogs.id)`)
}

// purge reaches a table only once those before it are empty. The last is the dropped rows' own table.
func (tx *Tx) purge(ctx context.Context, tables []purgeTable, n int64) (deleted int64, err error) {
	ids, err := values[string](ctx, tx, `SELECT id FROM `+tables[len(tables)-1].table+` WHERE dropped ORDER BY created_at, id`+limit(purgeBatch))
	for i := 0; err == nil && len(ids) > 0 && i < len(tables) && deleted < n; i++ {
		var c conditions
		var more int64
		p := tables[i]
		c.in(p.parent, ids)
		more, err = tx.sql().Exec(ctx, `DELETE FROM `+p.table+` WHERE (`+p.key+`) IN (SELECT `+p.key+` FROM `+p.table+c.where()+limit(int(n-deleted))+`)`, c.args...)
		deleted += more
	}
	return deleted, err
}
