package db

import "context"

// purgedAtOnce is how many dropped rows of a table one Purge takes on.
const purgedAtOnce = 50

// A part is a table that holds some of a dropped row: the column that names that row, and its own key.
type part struct{ table, parent, key string }

// Purge deletes up to n rows that Drop and DropRun left behind, and returns how many: 0 once there is none.
func (tx *Tx) Purge(ctx context.Context, n int64) (int64, error) {
	for _, parts := range [][]part{
		{
			{"findings", "report_id", "report_id, finding_key"}, {"shards", "report_id", "report_id, number"},
			{"sharded_reports", "report_id", "report_id"}, {"grades", "report_id", "id"}, {"evidence", "report_id", "report_id"},
			{"reports", "id", "id"},
		},
		{
			{"quality_issues", "iteration_id", "iteration_id, place"}, {"quality_grades", "iteration_id", "iteration_id"},
			{"quality_iterations", "id", "id"},
		},
		{{"quality_notes", "run_id", "id"}, {"quality_runs", "id", "id"}},
	} {
		if deleted, err := tx.purge(ctx, parts, n); deleted > 0 || err != nil {
			return deleted, err
		}
	}
	return 0, nil
}

// purge reaches a part only once those before it are empty. The last is the dropped rows' own table.
func (tx *Tx) purge(ctx context.Context, parts []part, n int64) (deleted int64, err error) {
	ids, err := all(ctx, tx, value[string], `SELECT id FROM `+parts[len(parts)-1].table+` WHERE dropped ORDER BY created_at, id`+limit(purgedAtOnce))
	for i := 0; err == nil && len(ids) > 0 && i < len(parts) && deleted < n; i++ {
		var c conditions
		var more int64
		p := parts[i]
		c.in(p.parent, ids)
		more, err = tx.count(ctx, `DELETE FROM `+p.table+` WHERE (`+p.key+`) IN (SELECT `+p.key+` FROM `+p.table+c.where()+limit(int(n-deleted))+`)`, c.args...)
		deleted += more
	}
	return deleted, err
}
