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
}

// SignsOn reports whether the person comes through an identity provider.
func (u User) SignsOn() bool { return u.Issuer != "" }

// State says whether the person can sign in: "active", "invited", "unmapped" or "disabled".
func (u User) State() string {
	switch {
	case u.Disabled:
		return "disabled"
	case u.Unmapped:
		return "unmapped"
	case u.PasswordHash == "" && !u.SignsOn():
		return "invited"
	}
	return "active"
}

const selectUsers = `SELECT u.id, u.name, u.role, u.password_hash, u.disabled, u.created_at, u.issuer, u.subject, u.unmapped FROM users u`

func userColumns(u *User) columns {
	return columns{&u.ID, &u.Name, &u.Role, &u.PasswordHash, &u.Disabled, millis{&u.CreatedAt}, &u.Issuer, &u.Subject, &u.Unmapped}
}

// User finds a person by id.
func (tx *Tx) User(ctx context.Context, id string) (User, error) {
	return one(ctx, tx, userColumns, selectUsers+` WHERE u.id = $1`, id)
}

// UserNamed finds a person by name.
func (tx *Tx) UserNamed(ctx context.Context, name string) (User, error) {
	return one(ctx, tx, userColumns, selectUsers+` WHERE u.name = $1`, name)
}

// UserOf finds a person by who they are at an identity provider.
func (tx *Tx) UserOf(ctx context.Context, issuer, subject string) (User, error) {
	return one(ctx, tx, userColumns, selectUsers+` WHERE u.issuer = $1 AND u.subject = $2 AND u.issuer <> ''`, issuer, subject)
}

// Users lists everyone by name.
func (tx *Tx) Users(ctx context.Context) ([]User, error) {
	return all(ctx, tx, userColumns, selectUsers+` ORDER BY u.name`)
}

// CreateUser adds a person. It returns ErrConflict if the name or the identity is taken.
func (tx *Tx) CreateUser(ctx context.Context, u User) error {
	return tx.change(ctx, ErrConflict, `INSERT INTO users (id, name, role, password_hash, disabled, created_at, issuer, subject)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		u.ID, u.Name, u.Role, u.PasswordHash, u.Disabled, at(u.CreatedAt), u.Issuer, u.Subject)
}

// UpdateUser stores a person's role, password and whether they are disabled or unmapped.
func (tx *Tx) UpdateUser(ctx context.Context, u User) error {
	return tx.exec(ctx, `UPDATE users SET role = $2, password_hash = $3, disabled = $4, unmapped = $5 WHERE id = $1`,
		u.ID, u.Role, u.PasswordHash, u.Disabled, u.Unmapped)
}
