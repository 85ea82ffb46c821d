package db

import (
	"context"

	"shipgrade/grader"
	"shipgrade/grader/report"
)

// CreateSharded marks a report that was just created as the newest of its run key.
func (tx *Tx) CreateSharded(ctx context.Context, r *Report, runKey string, count int) error {
	return tx.insert(ctx, "sharded_reports", columns{
		"report_id": r.ID, "service_id": r.ServiceID, "run_key": runKey, "shard_count": count, "created_at": at(r.CreatedAt),
	})
}

// ReportOfRun returns the newest report of a run key.
func (tx *Tx) ReportOfRun(ctx context.Context, serviceID, runKey string) (Report, error) {
	return one(ctx, tx, reportColumns, fromReports+` WHERE r.id =
		(SELECT report_id FROM sharded_reports WHERE service_id = $1 AND run_key = $2 ORDER BY created_at DESC LIMIT 1)`, serviceID, runKey)
}

func arrivalColumns(a *report.Arrival) columns {
	return columns{"number": &a.Number, "arrived_at": millis{&a.At}}
}

// Shards returns which of a report's shards have arrived; the zero Shards if it has none.
func (tx *Tx) Shards(ctx context.Context, reportID string) (report.Shards, error) {
	s, err := one(ctx, tx, func(s *report.Shards) columns { return columns{"run_key": &s.RunKey, "shard_count": &s.Count} },
		`sharded_reports WHERE report_id = $1`, reportID)
	if err != nil {
		return s, ignoreNotFound(err)
	}
	s.Arrived, err = all(ctx, tx, arrivalColumns, `shards WHERE report_id = $1 ORDER BY number`, reportID)
	return s, err
}

// SaveShard stores a shard's evidence, in place of any that it sent before.
func (tx *Tx) SaveShard(ctx context.Context, reportID string, a report.Arrival, e *grader.Evidence) error {
	row := arrivalColumns(&a).with(columns{"report_id": reportID, "evidence": asJSON(e)})
	return tx.upsert(ctx, "shards", row, "report_id, number", "arrived_at", "evidence")
}

// ShardEvidence returns the evidence of each shard that has arrived, by number.
func (tx *Tx) ShardEvidence(ctx context.Context, reportID string) ([]grader.Evidence, error) {
	return all(ctx, tx, func(e *grader.Evidence) columns { return columns{"evidence": asJSON(e)} },
		`shards WHERE report_id = $1 ORDER BY number`, reportID)
}

// HandOverShards gives one report's shards to another. The first keeps only their arrivals.
func (tx *Tx) HandOverShards(ctx context.Context, fromID, toID string) error {
	if err := tx.exec(ctx, `INSERT INTO shards (report_id, number, arrived_at, evidence)
		SELECT $2, number, arrived_at, evidence FROM shards WHERE report_id = $1`, fromID, toID); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE shards SET evidence = '' WHERE report_id = $1`, fromID)
}

// SetSummary says what a running report is waiting for.
func (tx *Tx) SetSummary(ctx context.Context, reportID, summary string) error {
	return tx.exec(ctx, `UPDATE reports SET summary = $2 WHERE id = $1`, reportID, summary)
}
