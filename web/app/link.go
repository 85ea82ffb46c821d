package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader/fields"
)

// How long a one-time link works.
const (
	InviteLife = 7 * 24 * time.Hour
	ResetLife  = 24 * time.Hour
)

// SetupLink returns the secret of a link that creates the first admin, or "" if there is an admin
// who can sign in. Earlier setup links stop working.
func (a *App) SetupLink(ctx context.Context) (string, error) {
	return update(ctx, a, Actor{}, MayAnyone, func(tx *db.Tx) (string, error) {
		if has, err := hasAdmin(ctx, tx); has || err != nil {
			return "", err
		}
		return a.newLink(ctx, tx, "", ResetLife)
	})
}

// NeedsSetup reports whether no admin can sign in yet.
func (a *App) NeedsSetup(ctx context.Context) (bool, error) {
	return view(ctx, a, Actor{}, MayAnyone, func(tx *db.Tx) (bool, error) {
		has, err := hasAdmin(ctx, tx)
		return !has, err
	})
}

func hasAdmin(ctx context.Context, tx *db.Tx) (bool, error) {
	users, err := tx.Users(ctx)
	return slices.ContainsFunc(users, activeAdmin), err
}

// activeAdmin counts local accounts only, so that one stays as a way in while the provider is down.
func activeAdmin(u db.User) bool { return Role(u.Role) == Admin && !u.Disabled && u.PasswordHash != "" }

// newLink ends the person's sessions and earlier links, and returns a new link's secret.
func (a *App) newLink(ctx context.Context, tx *db.Tx, userID string, life time.Duration) (string, error) {
	if err := tx.EndAccess(ctx, userID); err != nil {
		return "", err
	}
	secret, hash := newSecret("")
	return secret, tx.CreateLink(ctx, hash, userID, a.Now().Add(life))
}

// LinkOwner returns the name of the person whom a link is for, or "" for the setup link.
func (a *App) LinkOwner(ctx context.Context, secret string) (string, error) {
	return view(ctx, a, Actor{}, MayAnyone, func(tx *db.Tx) (string, error) {
		user, err := a.linkUser(ctx, tx, secret)
		return user.Name, err
	})
}

// linkUser returns the zero User for the setup link, which dies as soon as there is an admin.
func (a *App) linkUser(ctx context.Context, tx *db.Tx, secret string) (db.User, error) {
	const dead = "This link has been used or has expired. Ask an admin for a new one."
	id, err := tx.LinkUser(ctx, hashSecret(secret), a.Now())
	if err != nil {
		return db.User{}, reword(err, ErrNotFound, dead)
	}
	if id != "" {
		return tx.User(ctx, id)
	}
	has, err := hasAdmin(ctx, tx)
	if has {
		err = refuse(ErrNotFound, dead)
	}
	return db.User{}, err
}

// UseLink sets a password through a one-time link and returns the secret of a new session.
// Name is used by the setup link alone.
func (a *App) UseLink(ctx context.Context, secret, name, password string) (string, error) {
	if _, err := a.LinkOwner(ctx, secret); err != nil {
		return "", err // before the costly hash, which a dead link must not buy
	}
	hash, err := a.hashPassword(ctx, password)
	if err != nil {
		return "", err
	}
	return update(ctx, a, Actor{}, MayAnyone, func(tx *db.Tx) (string, error) {
		user, err := a.linkUser(ctx, tx, secret)
		if err == nil && user.ID == "" {
			user, err = a.createFirstAdmin(ctx, tx, name)
		}
		if err != nil {
			return "", err
		}
		return a.setPassword(ctx, tx, user, hash, "Through a one-time link")
	})
}

func (a *App) createFirstAdmin(ctx context.Context, tx *db.Tx, name string) (db.User, error) {
	if err := tx.EndAccess(ctx, ""); err != nil {
		return db.User{}, err
	}
	return a.createUser(ctx, tx, Actor{Name: "setup link"}, InviteInput{Name: name, Role: Admin})
}

// setPassword ends the person's other sessions and returns the secret of a new one.
func (a *App) setPassword(ctx context.Context, tx *db.Tx, user db.User, hash, how string) (string, error) {
	user.PasswordHash = hash
	if err := tx.UpdateUser(ctx, user); err != nil {
		return "", err
	}
	if err := tx.EndAccess(ctx, user.ID); err != nil {
		return "", err
	}
	if err := a.audit(ctx, tx, actorOf(user), "password.set", user.Name, how); err != nil {
		return "", err
	}
	return a.startSession(ctx, tx, user.ID, SessionLife)
}

// PasswordChange is a person's present password and their new one.
type PasswordChange struct {
	Current  string `json:"current_password"`
	Password string `json:"password"`
}

// ChangePassword changes the actor's own password and returns the secret of a new session.
func (a *App) ChangePassword(ctx context.Context, by Actor, in PasswordChange, address string) (string, error) {
	if err := by.Need(MayLookUp); err != nil {
		return "", err
	}
	if !by.Person {
		return "", refuse(ErrForbidden, "Only a person who signed in has a password.")
	}
	if by.SignedOn {
		return "", refuse(ErrForbidden, "You sign on through the identity provider, and have no password here.")
	}
	if _, err := a.checkPassword(ctx, by.Name, in.Current, address); errors.Is(err, ErrUnauthorized) {
		return "", fields.Invalid("current_password", "is wrong")
	} else if err != nil {
		return "", err
	}
	hash, err := a.hashPassword(ctx, in.Password)
	if err != nil {
		return "", err
	}
	return update(ctx, a, by, MayLookUp, func(tx *db.Tx) (string, error) {
		user, err := tx.User(ctx, by.ID)
		if err != nil {
			return "", err
		}
		return a.setPassword(ctx, tx, user, hash, "Changed their own")
	})
}
