package db

import (
	"context"
	"time"
)

// User is a person who signs in. Without a password hash they have been invited and not yet come.
type User struct {
	ID           string    `json:"-"`
	Name         string    `json:"name"`
	Role         string    `json:"role"`
	PasswordHash string    `json:"-"`
	Disabled     bool      `json:"disabled"`
	CreatedAt    time.Time `json:"created_at"`
}

// State says whether the person can sign in: "active", "invited" or "disabled".
func (u User) State() string {
	switch {
	case u.Disabled:
		return "disabled"
	case u.PasswordHash == "":
		return "invited"
	}
	return "active"
}

const selectUsers = `SELECT u.id, u.name, u.role, u.password_hash, u.disabled, u.created_at FROM users u`

func userColumns(u *User) columns {
	return columns{&u.ID, &u.Name, &u.Role, &u.PasswordHash, &u.Disabled, millis{&u.CreatedAt}}
}

// User finds a person by id.
func (tx *Tx) User(ctx context.Context, id string) (User, error) {
	return one(ctx, tx, userColumns, selectUsers+` WHERE u.id = $1`, id)
}

// UserNamed finds a person by name.
func (tx *Tx) UserNamed(ctx context.Context, name string) (User, error) {
	return one(ctx, tx, userColumns, selectUsers+` WHERE u.name = $1`, name)
}

// Users lists everyone by name.
func (tx *Tx) Users(ctx context.Context) ([]User, error) {
	return all(ctx, tx, userColumns, selectUsers+` ORDER BY u.name`)
}

// CreateUser adds a person. It returns ErrConflict if the name is taken.
func (tx *Tx) CreateUser(ctx context.Context, u User) error {
	return tx.change(ctx, ErrConflict, `INSERT INTO users (id, name, role, password_hash, disabled, created_at)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`, u.ID, u.Name, u.Role, u.PasswordHash, u.Disabled, at(u.CreatedAt))
}

// UpdateUser stores a person's role, password and whether they are disabled.
func (tx *Tx) UpdateUser(ctx context.Context, u User) error {
	return tx.exec(ctx, `UPDATE users SET role = $2, password_hash = $3, disabled = $4 WHERE id = $1`, u.ID, u.Role, u.PasswordHash, u.Disabled)
}
