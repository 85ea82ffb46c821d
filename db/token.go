package db

import (
	"context"
	"time"
)

// Token is an API token, less its secret.
type Token struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Role      string    `json:"role"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

const tokenFields = `id, name, role, created_by, created_at, revoked_at`

func tokenColumns(t *Token) columns {
	return columns{&t.ID, &t.Name, &t.Role, &t.CreatedBy, millis{&t.CreatedAt}, millis{&t.RevokedAt}}
}

// CreateToken stores a token with the hash of its secret.
func (tx *Tx) CreateToken(ctx context.Context, t Token, hash string) error {
	return tx.exec(ctx, `INSERT INTO tokens (`+tokenFields+`, hash) VALUES ($1, $2, $3, $4, $5, 0, $6)`,
		t.ID, t.Name, t.Role, t.CreatedBy, at(t.CreatedAt), hash)
}

// LiveToken finds the token with that hash, unless it is revoked.
func (tx *Tx) LiveToken(ctx context.Context, hash string) (Token, error) {
	return one(ctx, tx, tokenColumns, `SELECT `+tokenFields+` FROM tokens WHERE hash = $1 AND revoked_at = 0`, hash)
}

// Tokens lists every token, those in use first.
func (tx *Tx) Tokens(ctx context.Context) ([]Token, error) {
	return all(ctx, tx, tokenColumns, `SELECT `+tokenFields+` FROM tokens ORDER BY revoked_at <> 0, name, created_at`)
}

// RevokeToken revokes a token that is in use and returns it.
func (tx *Tx) RevokeToken(ctx context.Context, id string, now time.Time) (Token, error) {
	return one(ctx, tx, tokenColumns, `UPDATE tokens SET revoked_at = $2 WHERE id = $1 AND revoked_at = 0 RETURNING `+tokenFields, id, at(now))
}
