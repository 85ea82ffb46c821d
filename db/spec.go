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

// Specs lists up to n versions of a service's spec, the one in use first and then the newest.
func (tx *Tx) Specs(ctx context.Context, serviceID string, n int) ([]Spec, error) {
	return all(ctx, tx, func(s *Spec) columns {
		return columns{&s.Hash, &s.InUse, millis{&s.AttachedAt}, &s.AttachedBy, asJSON(&s.SpecInfo)}
	}, `SELECT hash, in_use, attached_at, attached_by, info FROM specs WHERE service_id = $1 ORDER BY in_use DESC, attached_at DESC`+limit(n), serviceID)
}

// SpecContent returns a version of a service's spec as it was sent.
func (tx *Tx) SpecContent(ctx context.Context, serviceID, hash string) ([]byte, error) {
	return one(ctx, tx, func(content *[]byte) columns { return columns{asJSON(content)} },
		`SELECT content FROM specs WHERE service_id = $1 AND hash = $2`, serviceID, hash)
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
	return tx.exec(ctx, `INSERT INTO specs (service_id, hash, in_use, attached_at, attached_by, info, content) VALUES ($1, $2, TRUE, $3, $4, $5, $6)
		ON CONFLICT (service_id, hash) DO UPDATE SET in_use = TRUE, attached_at = $3, attached_by = $4, info = $5`,
		serviceID, s.Hash, at(s.AttachedAt), s.AttachedBy, asJSON(&s.SpecInfo), asJSON(&content))
}
