package accounts

import (
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
)

// How long a one-time link works.
const (
	InviteLife = 7 * 24 * time.Hour
	ResetLife  = 24 * time.Hour
)

// SetupLink returns the secret of a link that creates the first admin, or "" if there is an admin
// who can sign in. Earlier setup links stop working.
func (wf *Workflows) SetupLink(ctx context.Context) (string, error) {
	return app.Update(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (string, error) {
		if has, err := hasAdmin(ctx, tx); has || err != nil {
			return "", err
		}
		return wf.newLink(ctx, tx, "", ResetLife)
	})
}

// NeedsSetup reports whether no admin can sign in yet.
func (wf *Workflows) NeedsSetup(ctx context.Context) (bool, error) {
	return app.View(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (bool, error) {
		has, err := hasAdmin(ctx, tx)
		return !has, err
	})
}

func hasAdmin(ctx context.Context, tx *db.Tx) (bool, error) {
	users, err := tx.Users(ctx)
	return slices.ContainsFunc(users, activeAdmin), err
}

// activeAdmin counts local accounts only, so that one stays as a way in while the provider is down.
func activeAdmin(u db.User) bool {
	return administers(u) && u.PasswordHash != ""
}

// newLink ends the person's sessions and earlier links, and returns a new link's secret.
func (wf *Workflows) newLink(ctx context.Context, tx *db.Tx, userID string, life time.Duration) (string, error) {
	if err := tx.EndAccess(ctx, userID); err != nil {
		return "", err
	}
	secret, hash := newSecret("")
	return secret, tx.CreateLink(ctx, hash, userID, wf.Now().Add(life))
}

// LinkOwner returns the name of the person whom a link is for, or "" for the setup link.
func (wf *Workflows) LinkOwner(ctx context.Context, secret string) (string, error) {
	return app.View(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (string, error) {
		user, err := wf.linkUser(ctx, tx, secret)
		return user.Name, err
	})
}

// linkUser returns the zero User for the setup link, which dies as soon as there is an admin.
func (wf *Workflows) linkUser(ctx context.Context, tx *db.Tx, secret string) (db.User, error) {
	const dead = "This link has been used or has expired. Ask an admin for a new one."
	id, err := tx.LinkUser(ctx, hashSecret(secret), wf.Now())
	if err != nil {
		return db.User{}, app.Explain(err, app.ErrNotFound, dead)
	}
	if id != "" {
		return tx.User(ctx, id)
	}
	has, err := hasAdmin(ctx, tx)
	if has {
		err = app.Errorf(app.ErrNotFound, dead)
	}
	return db.User{}, err
}

// UseLink sets a password through a one-time link and returns the secret of a new session.
// Name is used by the setup link alone.
func (wf *Workflows) UseLink(ctx context.Context, secret, name, password string) (string, error) {
	if _, err := wf.LinkOwner(ctx, secret); err != nil {
		return "", err // before the costly hash, which a dead link must not buy
	}
	hash, err := wf.hashPassword(ctx, password)
	if err != nil {
		return "", err
	}
	return app.Update(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (string, error) {
		user, err := wf.linkUser(ctx, tx, secret)
		if err == nil && user.ID == "" {
			user, err = wf.createFirstAdmin(ctx, tx, name)
		}
		if err != nil {
			return "", err
		}
		return wf.setPassword(ctx, tx, user, hash, "Through a one-time link")
	})
}

func (wf *Workflows) createFirstAdmin(ctx context.Context, tx *db.Tx, name string) (db.User, error) {
	if err := tx.EndAccess(ctx, ""); err != nil {
		return db.User{}, err
	}
	return wf.createUser(ctx, tx, app.Actor{Name: "setup link"}, InviteInput{Name: name, Role: app.Admin})
}

// setPassword ends the person's other sessions and returns the secret of a new one.
func (wf *Workflows) setPassword(ctx context.Context, tx *db.Tx, user db.User, hash, how string) (string, error) {
	user.PasswordHash = hash
	if err := tx.UpdateUser(ctx, user); err != nil {
		return "", err
	}
	if err := tx.EndAccess(ctx, user.ID); err != nil {
		return "", err
	}
	if err := wf.Audit(ctx, tx, actorOf(user), "password.set", user.Name, how); err != nil {
		return "", err
	}
	return wf.startSession(ctx, tx, user.ID, SessionLife)
}

// PasswordChange is a person's present password and their new one.
type PasswordChange struct {
	Current  string `json:"current_password"`
	Password string `json:"password"`
}

// ChangePassword changes the actor's own password and returns the secret of a new session.
func (wf *Workflows) ChangePassword(ctx context.Context, by app.Actor, in PasswordChange, address string) (string, error) {
	if err := by.Need(app.MayLookUp); err != nil {
		return "", err
	}
	if !by.Person {
		return "", app.Errorf(app.ErrForbidden, "Only a person who signed in has a password.")
	}
	if by.SignedOn {
		return "", app.Errorf(app.ErrForbidden, "You sign on through the identity provider, and have no password here.")
	}
	if _, err := wf.checkPassword(ctx, by.Name, in.Current, address); errors.Is(err, app.ErrUnauthorized) {
		return "", fields.Invalid("current_password", "is wrong")
	} else if err != nil {
		return "", err
	}
	hash, err := wf.hashPassword(ctx, in.Password)
	if err != nil {
		return "", err
	}
	return app.Update(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (string, error) {
		user, err := tx.User(ctx, by.ID)
		if err != nil {
			return "", err
		}
		return wf.setPassword(ctx, tx, user, hash, "Changed their own")
	})
}
