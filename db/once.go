package db

import (
	"context"
	"time"
)

// Attempt is a request that carried an Idempotency-Key.
type Attempt struct {
	Key, SubmitterID, BodyHash string
	// Kind says what the request made, and ResultID which one.
	Kind, ResultID string
}

func attemptColumns(a *Attempt) columns {
	return columns{"name": &a.Key, "submitter_id": &a.SubmitterID, "body_hash": &a.BodyHash, "kind": &a.Kind, "result_id": &a.ResultID}
}

// FinishKind is the Kind of a request that finishes a report.
func FinishKind(reportID string) string { return "finish of " + reportID }

// Attempt returns the first request that carried a key, and whether there was one.
func (tx *Tx) Attempt(ctx context.Context, key string) (Attempt, bool, error) {
	a, err := one(ctx, tx, attemptColumns, `idempotency_keys WHERE name = $1`, key)
	return a, err == nil, ignoreNotFound(err)
}

// SaveAttempt remembers which result a key made.
func (tx *Tx) SaveAttempt(ctx context.Context, a Attempt) error {
	return tx.insert(ctx, "idempotency_keys", attemptColumns(&a))
}

// AddSentForm notes that a form takes effect. It returns ErrConflict if it has before.
func (tx *Tx) AddSentForm(ctx context.Context, id string, expires time.Time) error {
	return tx.insertUnique(ctx, "sent_forms", columns{"id": id, "reply": "", "expires_at": at(expires)})
}

// SentFormReply returns the reply to a form that took effect; empty while that is not known.
func (tx *Tx) SentFormReply(ctx context.Context, id string) (string, error) {
	return value[string](ctx, tx, `SELECT reply FROM sent_forms WHERE id = $1`, id)
}

// SetSentFormReply stores the reply to a form.
func (tx *Tx) SetSentFormReply(ctx context.Context, id, reply string, expires time.Time) error {
	return tx.update(ctx, "sent_forms", id, columns{"reply": reply, "expires_at": at(expires)})
}
