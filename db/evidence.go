package db

import (
	"context"

	"shipgrade/grader"
)

func sourceColumns(e *grader.Evidence) columns {
	return columns{"notices": asJSON(&e.Notices), "sources": asJSON(&e.Sources)}
}

// SaveEvidence stores a report's sources, notices and measurements, or replaces its measurements. SaveFindings stores the findings.
func (tx *Tx) SaveEvidence(ctx context.Context, reportID string, e *grader.Evidence) error {
	row := sourceColumns(e).with(columns{"report_id": reportID, "measurements": asJSON(new(e.Measurements.WithoutFindings()))})
	return tx.upsert(ctx, "evidence", row, "report_id", "measurements")
}

// Sources returns a report's sources and notices, without its measurements.
func (tx *Tx) Sources(ctx context.Context, reportID string) (grader.Evidence, error) {
	e, err := one(ctx, tx, sourceColumns, `evidence WHERE report_id = $1`, reportID)
	return e, ignoreNotFound(err)
}

// BareMeasurements returns a report's measurements without their findings; empty if it has none.
func (tx *Tx) BareMeasurements(ctx context.Context, reportID string) (*grader.Measurements, error) {
	m, err := jsonValue[grader.Measurements](ctx, tx, `SELECT measurements FROM evidence WHERE report_id = $1`, reportID)
	return &m, ignoreNotFound(err)
}

// Measurements returns a report's measurements as they were recorded, findings included.
func (tx *Tx) Measurements(ctx context.Context, reportID string) (*grader.Measurements, error) {
	m, err := tx.BareMeasurements(ctx, reportID)
	if err != nil {
		return nil, err
	}
	set, err := tx.FindingSet(ctx, reportID)
	if err != nil {
		return nil, err
	}
	for _, info := range grader.Families() {
		if !m.Has(info.Family) || !info.HasFindings() {
			continue
		}
		findings, err := all(ctx, tx, findingColumns, `findings f WHERE f.set_id = $1 AND f.family = $2 ORDER BY f.place`, set, info.Family)
		if err != nil {
			return nil, err
		}
		m.SetFindings(info.Family, findings)
	}
	return m, nil
}
