package accounts

import (
	"context"
	"errors"
	"strings"
	"time"

	"shipgrade/db"
	"shipgrade/web/app"
)

// SessionLife is how long a sign-in lasts.
const SessionLife = 14 * 24 * time.Hour

// throttleWindow is how long failed sign-ins count against a name and an address.
const throttleWindow = 15 * time.Minute

// A throttle is a limit on the failed sign-ins of one subject within the window.
type throttle struct {
	subject string
	limit   int64
}

// throttles lets a few guesses at one name from one address through. The wider limits are higher,
// so that someone else's guessing does not lock a person out at once.
func throttles(name, address string) []throttle {
	return []throttle{
		{hashSecret("pair " + address + " " + name), 5},
		{hashSecret("address " + address), 50},
		{hashSecret("name " + name), 50},
	}
}

// userName makes names compare without regard to case or stray spaces.
func userName(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// SignIn checks a password and returns the secret of a new session.
func (wf *Workflows) SignIn(ctx context.Context, name, password, address string) (string, error) {
	user, err := wf.checkPassword(ctx, userName(name), password, address)
	if err != nil {
		return "", err
	}
	return app.Update(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (string, error) {
		// The password may have been reset while it was being checked.
		if now, err := tx.User(ctx, user.ID); err != nil || now != user {
			return "", errors.Join(err, errWrongPassword())
		}
		return wf.startSession(ctx, tx, user.ID, SessionLife)
	})
}

func errWrongPassword() error {
	return app.Errorf(app.ErrUnauthorized, "The name or the password is wrong.")
}

// checkPassword counts the attempt before it checks it, so that parallel guesses cannot outrun the limit.
func (wf *Workflows) checkPassword(ctx context.Context, name, password, address string) (db.User, error) {
	leave, err := wf.hashing.Enter(ctx) // first, so that a busy server counts against nobody
	if err != nil {
		return db.User{}, err
	}
	defer leave()
	limits := throttles(name, address)
	user, err := app.Update(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (db.User, error) {
		for _, t := range limits {
			if n, err := tx.CountSignIn(ctx, t.subject, wf.Now(), throttleWindow); err != nil {
				return db.User{}, err
			} else if n > t.limit {
				return db.User{}, app.Errorf(app.ErrThrottled, "Too many failed attempts. Try again in %.0f minutes.", throttleWindow.Minutes())
			}
		}
		user, err := tx.UserNamed(ctx, name)
		if errors.Is(err, db.ErrNotFound) {
			return db.User{}, nil
		}
		return user, err
	})
	if err != nil {
		return user, err
	}
	if !wf.passwordMatches(user.PasswordHash, password) || user.Disabled {
		return user, errWrongPassword()
	}
	return user, app.Write(ctx, wf.Env, func(tx *db.Tx) error {
		for _, t := range limits {
			if err := tx.UncountSignIn(ctx, t.subject); err != nil {
				return err
			}
		}
		return nil
	})
}

func (wf *Workflows) startSession(ctx context.Context, tx *db.Tx, userID string, life time.Duration) (string, error) {
	secret, hash := newSecret("")
	return secret, tx.CreateSession(ctx, hash, userID, wf.Now().Add(life))
}

// SignOut ends a session.
func (wf *Workflows) SignOut(ctx context.Context, secret string) error {
	return app.Write(ctx, wf.Env, func(tx *db.Tx) error { return tx.EndSession(ctx, hashSecret(secret)) })
}

// SessionActor returns whose session this is, or the zero Actor if it has ended.
func (wf *Workflows) SessionActor(ctx context.Context, secret string) (app.Actor, error) {
	return app.View(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (app.Actor, error) {
		user, err := tx.SessionUser(ctx, hashSecret(secret), wf.Now())
		if errors.Is(err, db.ErrNotFound) {
			return app.Actor{}, nil
		}
		return actorOf(user), err
	})
}

func actorOf(user db.User) app.Actor {
	return app.Actor{ID: user.ID, Name: user.Name, Role: app.Role(user.Role), Person: true, SignedOn: user.SignsOn()}
}
