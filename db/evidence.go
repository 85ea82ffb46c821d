package db

import (
	"context"
	"errors"

	"shipgrade/grader"
)

// SaveEvidence stores a report's sources, notices and measurements. SaveFindings stores the findings.
func (tx *Tx) SaveEvidence(ctx context.Context, reportID string, e *grader.Evidence) error {
	return tx.exec(ctx, `INSERT INTO evidence (report_id, notices, sources, measurements) VALUES ($1, $2, $3, $4)`,
		reportID, asJSON(&e.Notices), asJSON(&e.Sources), asJSON(new(e.Measurements.WithoutFindings())))
}

// Sources returns a report's sources and notices, without its measurements.
func (tx *Tx) Sources(ctx context.Context, reportID string) (grader.Evidence, error) {
	e, err := one(ctx, tx, func(e *grader.Evidence) columns { return columns{asJSON(&e.Notices), asJSON(&e.Sources)} },
		`SELECT notices, sources FROM evidence WHERE report_id = $1`, reportID)
	return e, allowMissing(err)
}

// BareMeasurements returns a report's measurements without their findings; empty if it has none.
func (tx *Tx) BareMeasurements(ctx context.Context, reportID string) (*grader.Measurements, error) {
	m, err := one(ctx, tx, func(m *grader.Measurements) columns { return columns{asJSON(m)} },
		`SELECT measurements FROM evidence WHERE report_id = $1`, reportID)
	return &m, allowMissing(err)
}

// Measurements returns a report's measurements as they were recorded, findings included.
func (tx *Tx) Measurements(ctx context.Context, reportID string) (*grader.Measurements, error) {
	m, err := tx.BareMeasurements(ctx, reportID)
	if err != nil {
		return nil, err
	}
	for _, info := range grader.Families() {
		if !m.Has(info.Family) || !info.HasFindings() {
			continue
		}
		findings, err := all(ctx, tx, findingColumns,
			`SELECT `+findingFields+` FROM findings f WHERE f.report_id = $1 AND f.family = $2 ORDER BY f.place`, reportID, info.Family)
		if err != nil {
			return nil, err
		}
		m.SetFindings(info.Family, findings)
	}
	return m, nil
}

func allowMissing(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
