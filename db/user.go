package db

import (
	"context"
	"time"
)

// User is a person who signs in. With neither a password hash nor an issuer they have been invited and not yet come.
type User struct {
	ID           string    `json:"-"`
	Name         string    `json:"name"`
	Role         string    `json:"role"`
	PasswordHash string    `json:"-"`
	Disabled     bool      `json:"disabled"`
	CreatedAt    time.Time `json:"created_at"`
	// Issuer and Subject say who they are at an identity provider.
	Issuer  string `json:"issuer,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Unmapped is whether none of their groups had a role at their last sign-on.
	Unmapped bool `json:"-"`
	// LinkExpired is whether they have no one-time link that works. It is not stored: MarkExpired sets it.
	LinkExpired bool `json:"-"`
}

// SignsOn reports whether the person comes through an identity provider.
func (u User) SignsOn() bool { return u.Issuer != "" }

// State says whether the person can sign in: "active", "invited", "expired", "unmapped" or "disabled".
func (u User) State() string {
	switch {
	case u.Disabled:
		return "disabled"
	case u.Unmapped:
		return "unmapped"
	case u.PasswordHash == "" && !u.SignsOn() && u.LinkExpired:
		return "expired"
	case u.PasswordHash == "" && !u.SignsOn():
		return "invited"
	}
	return "active"
}

func userColumns(u *User) columns {
	return columns{
		"id": &u.ID, "name": &u.Name, "role": &u.Role, "password_hash": &u.PasswordHash, "disabled": &u.Disabled,
		"created_at": millis{&u.CreatedAt}, "issuer": &u.Issuer, "subject": &u.Subject, "unmapped": &u.Unmapped,
	}
}

// User finds a person by id.
func (tx *Tx) User(ctx context.Context, id string) (User, error) {
	return one(ctx, tx, userColumns, `users WHERE id = $1`, id)
}

// UserNamed finds a person by name.
func (tx *Tx) UserNamed(ctx context.Context, name string) (User, error) {
	return one(ctx, tx, userColumns, `users WHERE name = $1`, name)
}

// UserOf finds a person by who they are at an identity provider.
func (tx *Tx) UserOf(ctx context.Context, issuer, subject string) (User, error) {
	return one(ctx, tx, userColumns, `users WHERE issuer = $1 AND subject = $2 AND issuer <> ''`, issuer, subject)
}

// Users lists everyone by name.
func (tx *Tx) Users(ctx context.Context) ([]User, error) {
	return all(ctx, tx, userColumns, `users ORDER BY name`)
}

// MarkExpired sets a person's LinkExpired, if they are invited.
func (tx *Tx) MarkExpired(ctx context.Context, u *User, now time.Time) error {
	if u.State() != "invited" {
		return nil
	}
	live, err := values[string](ctx, tx, `SELECT user_id FROM links WHERE user_id = $1 AND expires_at > $2`, u.ID, at(now))
	u.LinkExpired = len(live) == 0
	return err
}

// CreateUser adds a person. It returns ErrConflict if the name or the identity is taken.
func (tx *Tx) CreateUser(ctx context.Context, u User) error {
	return tx.insertUnique(ctx, "users", userColumns(&u))
}

// UpdateUser stores a person's role, password and whether they are disabled or unmapped.
func (tx *Tx) UpdateUser(ctx context.Context, u User) error {
	return tx.update(ctx, "users", u.ID, columns{"role": u.Role, "password_hash": u.PasswordHash, "disabled": u.Disabled, "unmapped": u.Unmapped})
}
