package db

import (
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"shipgrade/grader"
	"shipgrade/grader/report"
)

// CreateSharded marks a report that was just created as the newest of its run key.
func (tx *Tx) CreateSharded(ctx context.Context, r *Report, runKey string, count int, round time.Time) error {
	return tx.insert(ctx, "sharded_reports", columns{
		"report_id": r.ID, "service_id": r.ServiceID, "run_key": runKey, "shard_count": count, "created_at": at(r.CreatedAt), "round_at": at(round),
	})
}

// A Round is the shards of a run key that were sent, or sent again, together.
type Round struct {
	Began time.Time
	// Reports is how many the round has started.
	Reports int64
}

// Round returns the round that started a sharded report.
func (tx *Tx) Round(ctx context.Context, reportID string) (Round, error) {
	return one(ctx, tx, func(r *Round) columns {
		return columns{
			"round_at": millis{&r.Began},
			"(SELECT count(*) FROM sharded_reports o WHERE o.service_id = h.service_id AND o.run_key = h.run_key AND o.created_at >= h.round_at)": &r.Reports,
		}
	}, `sharded_reports h WHERE h.report_id = $1`, reportID)
}

// ReportOfRun returns the newest report of a run key.
func (tx *Tx) ReportOfRun(ctx context.Context, serviceID, runKey string) (Report, error) {
	return one(ctx, tx, reportColumns, fromReports+` WHERE r.id =
		(SELECT report_id FROM sharded_reports WHERE service_id = $1 AND run_key = $2 ORDER BY created_at DESC LIMIT 1)`, serviceID, runKey)
}

func arrivalColumns(a *report.Arrival) columns {
	return columns{"number": &a.Number, "arrived_at": millis{&a.At}, "pipeline": &a.Pipeline}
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

// PackedEvidence is a shard's evidence as it is stored: compressed, or by earlier releases as plain JSON.
type PackedEvidence string

// PackEvidence needs no transaction, nor does Unpack.
func PackEvidence(e *grader.Evidence) (PackedEvidence, error) {
	data, err := json.Marshal(e, json.Deterministic(true))
	return PackedEvidence(pack(data)), err
}

// Unpack undoes PackEvidence.
func (p PackedEvidence) Unpack() (e grader.Evidence, err error) {
	data := []byte(p)
	if !strings.HasPrefix(string(p), "{") {
		data, err = unpack(string(p))
	}
	if err == nil {
		err = json.Unmarshal(data, &e)
	}
	return e, err
}

// SaveShard stores a shard's evidence, in place of any that it sent before.
func (tx *Tx) SaveShard(ctx context.Context, reportID string, a report.Arrival, e PackedEvidence) error {
	row := arrivalColumns(&a).with(columns{"report_id": reportID, "evidence": e})
	return tx.upsert(ctx, "shards", row, "report_id, number", "arrived_at", "pipeline", "evidence")
}

// ShardEvidence returns the evidence of each shard that has arrived, by number.
func (tx *Tx) ShardEvidence(ctx context.Context, reportID string) ([]PackedEvidence, error) {
	return values[PackedEvidence](ctx, tx, `SELECT evidence FROM shards WHERE report_id = $1 ORDER BY number`, reportID)
}

// HandOverShards gives one report's shards to another. The first keeps only their arrivals.
func (tx *Tx) HandOverShards(ctx context.Context, fromID, toID string) error {
	if err := tx.exec(ctx, `INSERT INTO shards (report_id, number, arrived_at, pipeline, evidence)
		SELECT $2, number, arrived_at, pipeline, evidence FROM shards WHERE report_id = $1`, fromID, toID); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE shards SET evidence = '' WHERE report_id = $1`, fromID)
}

// SetSummary says what a running report is waiting for.
func (tx *Tx) SetSummary(ctx context.Context, reportID, summary string) error {
	return tx.exec(ctx, `UPDATE reports SET summary = $2 WHERE id = $1`, reportID, summary)
}
