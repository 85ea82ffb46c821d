package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
)

// Workflows manage people and their sessions.
type Workflows struct {
	*app.Env
	groupRoles   GroupRoles
	passwordCost int
	hashing      *app.Queue // of passwords
}

// New returns the workflows. PasswordCost is bcrypt's cost; 0 is the default.
func New(env *app.Env, groupRoles GroupRoles, passwordCost int) *Workflows {
	return &Workflows{
		Env: env, groupRoles: groupRoles, passwordCost: cmp.Or(passwordCost, defaultPasswordCost),
		hashing: app.NewQueue("sign-ins", app.HalfTheProcessors(), maxWaitingPasswords),
	}
}

// InviteInput names a new person.
type InviteInput struct {
	Name string   `json:"name" validate:"required,max=100,line,excludesall=/ "`
	Role app.Role `json:"role" validate:"oneof=submitter viewer member admin"`
}

// Users lists everyone who has an account.
func (wf *Workflows) Users(ctx context.Context, by app.Actor) ([]db.User, error) {
	return app.View(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) ([]db.User, error) {
		users, err := tx.Users(ctx)
		for i := 0; err == nil && i < len(users); i++ {
			err = tx.MarkExpired(ctx, &users[i], wf.Now())
		}
		return users, err
	})
}

// Invite adds a person and returns the secret of the one-time link at which they choose a password.
func (wf *Workflows) Invite(ctx context.Context, by app.Actor, in InviteInput) (string, error) {
	return app.Update(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (string, error) {
		user, err := wf.createUser(ctx, tx, by, in)
		if err != nil {
			return "", err
		}
		return wf.newLink(ctx, tx, user.ID, InviteLife)
	})
}

func (wf *Workflows) createUser(ctx context.Context, tx *db.Tx, by app.Actor, in InviteInput) (db.User, error) {
	in.Name = userName(in.Name)
	if problems := fields.Check(in); problems != nil {
		return db.User{}, problems
	}
	if strings.Trim(in.Name, ".") == "" {
		// A browser would read the name as a step in the path of the person's own forms.
		return db.User{}, fields.Invalid("name", "may not be dots alone")
	}
	user := db.User{ID: db.NewID(), Name: in.Name, Role: string(in.Role), CreatedAt: wf.Now()}
	if err := tx.CreateUser(ctx, user); errors.Is(err, db.ErrConflict) {
		return user, fields.Invalid("name", "is taken")
	} else if err != nil {
		return user, err
	}
	return user, wf.Audit(ctx, tx, by, "user.add", user.Name, "As "+user.Role)
}

func findUser(ctx context.Context, tx *db.Tx, name string) (db.User, error) {
	user, err := tx.UserNamed(ctx, userName(name))
	return user, app.Explain(err, app.ErrNotFound, "There is no person named %q.", name)
}

// ResetPassword ends a person's password and sessions, and returns the secret of a one-time link at
// which they choose a new password.
func (wf *Workflows) ResetPassword(ctx context.Context, by app.Actor, name string) (string, error) {
	return app.Update(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (string, error) {
		user, err := findUser(ctx, tx, name)
		if err != nil {
			return "", err
		}
		if user.SignsOn() {
			return "", app.Errorf(app.ErrConflict, "%s signs on through the identity provider, and has no password here.", user.Name)
		}
		if user.Disabled {
			return "", app.Errorf(app.ErrConflict, "%s is disabled. Enable them first.", user.Name)
		}
		if user.PasswordHash != "" {
			user.PasswordHash = voidPassword
		}
		if err := tx.UpdateUser(ctx, user); err != nil {
			return "", err
		}
		if err := wf.Audit(ctx, tx, by, "password.reset", user.Name, "Made a one-time link, and ended their password and sessions"); err != nil {
			return "", err
		}
		return wf.newLink(ctx, tx, user.ID, ResetLife)
	})
}

// UserChange changes what it sets and leaves the rest.
type UserChange struct {
	Role     *app.Role `json:"role" validate:"omitnil,oneof=submitter viewer member admin"`
	Disabled *bool     `json:"disabled"`
}

// ChangeUser changes a person's role, or disables or enables them. The last admin stays one.
func (wf *Workflows) ChangeUser(ctx context.Context, by app.Actor, name string, in UserChange) (db.User, error) {
	return app.Update(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (db.User, error) {
		if problems := fields.Check(in); problems != nil {
			return db.User{}, problems
		}
		before, err := findUser(ctx, tx, name)
		if err != nil {
			return before, err
		}
		user := before
		app.SetIfGiven((*app.Role)(&user.Role), in.Role)
		app.SetIfGiven(&user.Disabled, in.Disabled)
		if user.SignsOn() && user.Role != before.Role {
			return before, app.Errorf(app.ErrConflict, "The role of %s follows their groups. Change those at the identity provider.", user.Name)
		}
		if err = wf.changeUser(ctx, tx, by, before, user); err == nil {
			err = tx.MarkExpired(ctx, &user, wf.Now())
		}
		return user, err
	})
}

func (wf *Workflows) changeUser(ctx context.Context, tx *db.Tx, by app.Actor, before, user db.User) error {
	if user == before {
		return nil
	}
	if err := saveUser(ctx, tx, before, user); err != nil {
		return err
	}
	if !administers(user) {
		if err := wf.revokeAdminTokens(ctx, tx, by, user.Name); err != nil {
			return err
		}
	}
	return wf.Audit(ctx, tx, by, "user.change", user.Name, fmt.Sprintf("From %s to %s", describeUser(before), describeUser(user)))
}

func administers(u db.User) bool { return app.Role(u.Role) == app.Admin && !u.Disabled && !u.Unmapped }

func saveUser(ctx context.Context, tx *db.Tx, before, user db.User) error {
	if err := tx.UpdateUser(ctx, user); err != nil {
		return err
	}
	if has, err := hasAdmin(ctx, tx); err != nil {
		return err
	} else if !has && activeAdmin(before) {
		return app.Errorf(app.ErrConflict, "%s is the last admin with a password. Make someone else an admin first.", user.Name)
	}
	if user.Disabled || user.Unmapped {
		return tx.EndAccess(ctx, user.ID)
	}
	return nil
}

func describeUser(u db.User) string {
	if u.Disabled || u.Unmapped {
		return u.Role + " (" + u.State() + ")"
	}
	return u.Role
}
