package db

import (
	"context"

	"shipgrade/grader"
)

const findingFields = `f.finding_key, f.part, f.check_name, f.endpoint, f.field, f.severity, f.units, f.detail`

func findingColumns(f *grader.Finding) columns {
	return columns{&f.Key, &f.Part, &f.Check, &f.Endpoint, &f.Field, (*string)(&f.Severity), &f.Count, &f.Detail}
}

// SaveFindings replaces a report's findings. One is marked new if the earlier report, where there
// is one, does not have it.
func (tx *Tx) SaveFindings(ctx context.Context, reportID, earlierID string, m *grader.Measurements, covers map[string]grader.Cover) error {
	before, err := tx.findingKeys(ctx, earlierID)
	if err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM findings WHERE report_id = $1`, reportID); err != nil {
		return err
	}
	insert, err := tx.tx.PrepareContext(ctx, `INSERT INTO findings (report_id, family, place, finding_key, is_new, acceptance_id,
		accepted_count, units, part, check_name, severity, endpoint, field, detail)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	ctx = perRow(ctx)
	for _, info := range grader.Families() {
		for i, f := range m.Findings(info.Family) {
			cover := covers[f.Key]
			if _, err := insert.ExecContext(ctx, reportID, string(info.Family), int64(i+1), f.Key, earlierID != "" && !before[f.Key],
				cover.AcceptanceID, cover.Was, f.Count, f.Part, f.Check, string(f.Severity), f.Endpoint, f.Field, f.Detail); err != nil {
				return err
			}
		}
	}
	return nil
}

// perRow spares a statement that runs once a row the goroutine that the driver starts to watch a
// context. The transaction still ends when its own context does.
func perRow(ctx context.Context) context.Context { return context.WithoutCancel(ctx) }

func (tx *Tx) findingKeys(ctx context.Context, reportID string) (map[string]bool, error) {
	if reportID == "" {
		return nil, nil
	}
	keys, err := all(ctx, tx, value[string], `SELECT finding_key FROM findings WHERE report_id = $1`, reportID)
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set, err
}
