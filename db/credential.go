package db

import (
	"context"
	"time"
)

// Token is an API token, less its secret.
type Token struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Role string `json:"role"`
	// Services are the names that it is limited to; none is every service.
	Services []string `json:"services"`
	// Prefix is how its secret starts. Tokens from before format 11 have none.
	Prefix     string    `json:"prefix,omitempty"`
	CreatedBy  string    `json:"created_by"`
	CreatedAt  time.Time `json:"created_at"`
	LastUsedAt time.Time `json:"last_used_at,omitzero"`
	RevokedAt  time.Time `json:"revoked_at,omitzero"`
}

func tokenColumns(t *Token) columns {
	return columns{
		"id": &t.ID, "name": &t.Name, "role": &t.Role, "created_by": &t.CreatedBy, "created_at": millis{&t.CreatedAt}, "revoked_at": millis{&t.RevokedAt},
		"services": asJSONOrEmpty(&t.Services), "prefix": &t.Prefix, "last_used_at": millis{&t.LastUsedAt},
	}
}

// CreateToken stores a token with the hash of its secret.
func (tx *Tx) CreateToken(ctx context.Context, t Token, hash string) error {
	return tx.insert(ctx, "tokens", tokenColumns(&t).with(columns{"hash": hash}))
}

// LiveToken finds the token with that hash, unless it is revoked.
func (tx *Tx) LiveToken(ctx context.Context, hash string) (Token, error) {
	return one(ctx, tx, tokenColumns, `tokens WHERE hash = $1 AND revoked_at = 0`, hash)
}

// SetTokenUsed notes when a token was used.
func (tx *Tx) SetTokenUsed(ctx context.Context, id string, now time.Time) error {
	return tx.update(ctx, "tokens", id, columns{"last_used_at": at(now)})
}

// Tokens lists every token, those in use first.
func (tx *Tx) Tokens(ctx context.Context) ([]Token, error) {
	return all(ctx, tx, tokenColumns, `tokens ORDER BY revoked_at <> 0, name, created_at`)
}

// RevokeToken revokes a token that is in use and returns it.
func (tx *Tx) RevokeToken(ctx context.Context, id string, now time.Time) (Token, error) {
	if _, err := value[string](ctx, tx, `UPDATE tokens SET revoked_at = $2 WHERE id = $1 AND revoked_at = 0 RETURNING id`, id, at(now)); err != nil {
		return Token{}, err
	}
	return one(ctx, tx, tokenColumns, `tokens WHERE id = $1`, id)
}

// CreateSession stores the hash of a session's secret.
func (tx *Tx) CreateSession(ctx context.Context, hash, userID string, expires time.Time) error {
	return tx.exec(ctx, `INSERT INTO sessions (hash, user_id, expires_at) VALUES ($1, $2, $3)`, hash, userID, at(expires))
}

// SessionUser returns the person whose session this is, unless it has expired or they are disabled.
func (tx *Tx) SessionUser(ctx context.Context, hash string, now time.Time) (User, error) {
	return one(ctx, tx, userColumns, `users u JOIN sessions s ON s.user_id = u.id
		WHERE s.hash = $1 AND s.expires_at > $2 AND NOT u.disabled`, hash, at(now))
}

// EndSession ends one session.
func (tx *Tx) EndSession(ctx context.Context, hash string) error {
	return tx.exec(ctx, `DELETE FROM sessions WHERE hash = $1`, hash)
}

// EndAccess ends all of a person's sessions and one-time links.
func (tx *Tx) EndAccess(ctx context.Context, userID string) error {
	if err := tx.exec(ctx, `DELETE FROM sessions WHERE user_id = $1`, userID); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM links WHERE user_id = $1`, userID)
}

// CreateLink stores the hash of a one-time link. The link that creates the first admin has no user.
func (tx *Tx) CreateLink(ctx context.Context, hash, userID string, expires time.Time) error {
	return tx.exec(ctx, `INSERT INTO links (hash, user_id, expires_at) VALUES ($1, $2, $3)`, hash, userID, at(expires))
}

// LinkUser returns the id of the person whom a live link is for.
func (tx *Tx) LinkUser(ctx context.Context, hash string, now time.Time) (string, error) {
	return value[string](ctx, tx, `SELECT user_id FROM links WHERE hash = $1 AND expires_at > $2`, hash, at(now))
}

// CountSignIn counts a sign-in attempt against a subject and returns the count in its window,
// which starts with the first attempt.
func (tx *Tx) CountSignIn(ctx context.Context, subject string, now time.Time, window time.Duration) (int64, error) {
	if err := tx.exec(ctx, `DELETE FROM sign_in_attempts WHERE subject = $1 AND expires_at <= $2`, subject, at(now)); err != nil {
		return 0, err
	}
	return value[int64](ctx, tx, `INSERT INTO sign_in_attempts (subject, attempts, expires_at) VALUES ($1, 1, $2)
		ON CONFLICT (subject) DO UPDATE SET attempts = sign_in_attempts.attempts + 1 RETURNING attempts`, subject, at(now.Add(window)))
}

// UncountSignIn takes back an attempt that succeeded.
func (tx *Tx) UncountSignIn(ctx context.Context, subject string) error {
	return tx.exec(ctx, `UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE subject = $1 AND attempts > 0`, subject)
}

// DropExpired deletes the sessions, links, sign-in attempts and sent forms whose time is up.
func (tx *Tx) DropExpired(ctx context.Context, now time.Time) error {
	for _, table := range []string{"sessions", "links", "sign_in_attempts", "sent_forms"} {
		if err := tx.exec(ctx, `DELETE FROM `+table+` WHERE expires_at <= $1`, at(now)); err != nil {
			return err
		}
	}
	return nil
}
