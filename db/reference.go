package db

import (
	"context"
	"time"

	"shipgrade/grader/reference"
)

// Spec is one version of a service's OpenAPI document, less its content.
type Spec struct {
	Hash       string    `json:"hash"`
	InUse      bool      `json:"in_use"`
	AttachedAt time.Time `json:"attached_at"`
	AttachedBy string    `json:"attached_by"`
	reference.SpecInfo
}

func specColumns(s *Spec) columns {
	return columns{"hash": &s.Hash, "in_use": &s.InUse, "attached_at": millis{&s.AttachedAt}, "attached_by": &s.AttachedBy, "info": asJSON(&s.SpecInfo)}
}

// Specs lists up to n versions of a service's spec, the one in use first and then the newest.
func (tx *Tx) Specs(ctx context.Context, serviceID string, n int) ([]Spec, error) {
	return all(ctx, tx, specColumns, `specs WHERE service_id = $1 ORDER BY in_use DESC, attached_at DESC`+limit(n), serviceID)
}

// SpecContent returns a version of a service's spec as it was sent.
func (tx *Tx) SpecContent(ctx context.Context, serviceID, hash string) ([]byte, error) {
	return jsonValue[[]byte](ctx, tx, `SELECT content FROM specs WHERE service_id = $1 AND hash = $2`, serviceID, hash)
}

// DetachSpec leaves a service with no spec in use. Its versions stay.
func (tx *Tx) DetachSpec(ctx context.Context, serviceID string) error {
	return tx.exec(ctx, `UPDATE specs SET in_use = FALSE WHERE service_id = $1 AND in_use`, serviceID)
}

// AttachSpec makes a document the one that a service uses.
func (tx *Tx) AttachSpec(ctx context.Context, serviceID string, s *Spec, content []byte) error {
	if err := tx.DetachSpec(ctx, serviceID); err != nil {
		return err
	}
	row := specColumns(s).with(columns{"service_id": serviceID, "in_use": true, "content": asJSON(&content)})
	return tx.upsert(ctx, "specs", row, "service_id, hash", "in_use", "attached_at", "attached_by", "info")
}

func productionColumns(d *reference.ProductionDay) columns {
	return columns{"day": &d.Day, "log": &d.Log, "not_http": &d.NotHTTP, "calls": asJSON(&d.Calls)}
}

// SaveProduction stores each log's counts for each day. They replace the same log's earlier ones,
// unless those came from more of it.
func (tx *Tx) SaveProduction(ctx context.Context, serviceID string, p *reference.Production) error {
	for _, d := range p.Days {
		statement, args := productionColumns(&d).with(columns{"service_id": serviceID, "lines": d.Requests() + d.NotHTTP}).insertInto("production")
		statement += onConflict("service_id, day, log", "lines", "not_http", "calls") + ` WHERE production.lines <= excluded.lines`
		if err := tx.exec(ctx, statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// Production returns a service's counts for the days from one moment's to another's, both included.
func (tx *Tx) Production(ctx context.Context, serviceID string, from, to time.Time) (reference.Production, error) {
	days, err := all(ctx, tx, productionColumns, `production WHERE service_id = $1 AND day >= $2 AND day <= $3 ORDER BY day, log`, serviceID, day(from), day(to))
	return reference.Production{Days: days}, err
}

// LastProductionDay returns the latest day for which a service has counts, or "".
func (tx *Tx) LastProductionDay(ctx context.Context, serviceID string) (string, error) {
	return value[string](ctx, tx, `SELECT coalesce(max(day), '') FROM production WHERE service_id = $1`, serviceID)
}
