package db

import (
	"context"
	"errors"
)

// Attempt is a request that carried an Idempotency-Key.
type Attempt struct {
	Key, SubmitterID, BodyHash string
	// Kind says what the request made, and ResultID which one.
	Kind, ResultID string
}

// FinishKind is the Kind of a request that finishes a report.
func FinishKind(reportID string) string { return "finish of " + reportID }

// Attempt returns the first request that carried a key, and whether there was one.
func (tx *Tx) Attempt(ctx context.Context, key string) (Attempt, bool, error) {
	a, err := one(ctx, tx, func(a *Attempt) columns { return columns{&a.Key, &a.SubmitterID, &a.BodyHash, &a.Kind, &a.ResultID} },
		`SELECT name, submitter_id, body_hash, kind, result_id FROM idempotency_keys WHERE name = $1`, key)
	if errors.Is(err, ErrNotFound) {
		return a, false, nil
	}
	return a, err == nil, err
}

// SaveAttempt remembers which result a key made.
func (tx *Tx) SaveAttempt(ctx context.Context, a Attempt) error {
	return tx.exec(ctx, `INSERT INTO idempotency_keys (name, submitter_id, body_hash, kind, result_id) VALUES ($1, $2, $3, $4, $5)`,
		a.Key, a.SubmitterID, a.BodyHash, a.Kind, a.ResultID)
}
