package app

import (
	"context"

	"shipgrade/db"
	"shipgrade/grader/fields"
)

// Retry identifies a request that may be sent more than once. Its zero value is one that is not.
type Retry struct {
	Key      string `json:"Idempotency-Key" validate:"max=200,line"`
	BodyHash string `json:"-"`
}

// Claim returns the id for the result, of the given kind, that a request is to make. If an earlier
// request carried the same key, the id is that of its result, which the caller gives again.
func (r Retry) Claim(ctx context.Context, tx *db.Tx, by Actor, kind string) (id string, repeated bool, err error) {
	return r.ClaimAs(ctx, tx, by, kind, db.NewID())
}

// ClaimAs is Claim for a result whose id is settled already.
func (r Retry) ClaimAs(ctx context.Context, tx *db.Tx, by Actor, kind, id string) (_ string, repeated bool, err error) {
	if r.Key == "" {
		return id, false, nil
	}
	if by.Limited() {
		r.Key = by.ID + "\n" + r.Key // so that it can neither find nor take up another's key
	}
	first, found, err := tx.Attempt(ctx, r.Key)
	switch {
	case err != nil:
		return "", false, err
	case !found:
		return id, false, tx.SaveAttempt(ctx, db.Attempt{Key: r.Key, SubmitterID: by.ID, BodyHash: r.BodyHash, Kind: kind, ResultID: id})
	case first.SubmitterID != by.ID || first.BodyHash != r.BodyHash || first.Kind != kind:
		return "", false, fields.Invalid("Idempotency-Key", "was already used with another token or another body")
	}
	return first.ResultID, true, nil
}
