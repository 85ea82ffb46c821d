package accounts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
)

// signOnLife is how long a sign-on lasts. Groups are read only at sign-on, so this is also how long
// someone keeps a role that the provider has taken away.
const signOnLife = 12 * time.Hour

// Identity is what a provider has vouched for. Issuer and Subject alone say who it is.
type Identity struct {
	Issuer  string `json:"iss" validate:"required"`
	Subject string `json:"sub" validate:"required,max=255,line"`
	// Name is what a new account is called, if that name is free and valid.
	Name   string
	Groups []string
	// GroupsWithheld is set if the person has groups that the provider did not list.
	GroupsWithheld bool
	// Unverified is set if the provider does not vouch for the claim that decides a role.
	Unverified bool
}

// whyNoRole is the refusal of someone whose groups give no role.
func (id *Identity) whyNoRole() error {
	if id.GroupsWithheld {
		return app.Errorf(app.ErrForbidden, "You are in more groups than the identity provider will list (a group overage), so it sent none. "+
			"Ask whoever runs Shipgrade to have Entra ID send only the groups assigned to the application, or to use app roles.")
	}
	if id.Unverified {
		return app.Errorf(app.ErrForbidden, "The identity provider does not say that your address is verified, so it gives no role. "+
			"Verify it there, or ask whoever runs Shipgrade to give roles by group.")
	}
	return app.Errorf(app.ErrForbidden, "None of your groups has access to Shipgrade. Ask whoever runs it which group to join.")
}

// GroupRoles gives a provider's groups their roles.
type GroupRoles map[string]app.Role

// widestFirst orders the roles for someone whose groups have several.
func widestFirst() []app.Role { return []app.Role{app.Admin, app.Member, app.Viewer, app.Submitter} }

// ParseGroupRoles reads pairs of the form GROUP=ROLE. A group's own name may hold "=".
func ParseGroupRoles(pairs []string) (GroupRoles, error) {
	roles := GroupRoles{}
	for _, pair := range pairs {
		at := strings.LastIndex(pair, "=")
		group, role := strings.TrimSpace(pair[:max(at, 0)]), app.Role(strings.TrimSpace(pair[at+1:]))
		if group == "" || !slices.Contains(widestFirst(), role) {
			return nil, fmt.Errorf("%q must be GROUP=ROLE, with the role admin, member, viewer or submitter", pair)
		}
		if roles[group] != "" {
			return nil, fmt.Errorf("the group %q is named twice", group)
		}
		roles[group] = role
	}
	return roles, nil
}

// of returns the widest role that any of the groups has, or "".
func (roles GroupRoles) of(groups []string) app.Role {
	for _, role := range widestFirst() {
		if slices.ContainsFunc(groups, func(group string) bool { return roles[group] == role }) {
			return role
		}
	}
	return ""
}

// SignOn gives a person the role that their groups have now, adding them if they are new, and
// returns the secret of a session. If their groups have none, it ends the sessions they had.
func (wf *Workflows) SignOn(ctx context.Context, id Identity) (string, error) {
	if problems := fields.Check(id); problems != nil {
		return "", app.Errorf(app.ErrForbidden, "The identity provider did not say who you are (%v).", problems)
	}
	role := wf.groupRoles.of(id.Groups)
	secret, err := app.Update(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (string, error) {
		user, err := tx.UserOf(ctx, id.Issuer, id.Subject)
		switch isNew := errors.Is(err, app.ErrNotFound); {
		case isNew && role == "":
			return "", nil
		case isNew:
			user, err = wf.addSignedOn(ctx, tx, id, role)
		case err == nil && user.Disabled:
			err = app.Errorf(app.ErrForbidden, "Your account here is disabled. Ask an admin of Shipgrade.")
		case err == nil:
			err = wf.followGroups(ctx, tx, user, role)
		}
		if err != nil || role == "" {
			return "", err
		}
		return wf.startSession(ctx, tx, user.ID, signOnLife)
	})
	if err == nil && role == "" { // refused only now, so that the end of their sessions is kept
		err = id.whyNoRole()
	}
	return secret, err
}

func provider() app.Actor { return app.Actor{Name: "identity provider"} }

func (wf *Workflows) followGroups(ctx context.Context, tx *db.Tx, before db.User, role app.Role) error {
	user := before
	user.Unmapped = role == ""
	if !user.Unmapped {
		user.Role = string(role)
	}
	return wf.changeUser(ctx, tx, provider(), before, user)
}

// addSignedOn numbers a name that is taken: the account that has it is someone else's.
func (wf *Workflows) addSignedOn(ctx context.Context, tx *db.Tx, id Identity, role app.Role) (db.User, error) {
	preferred := strings.Join(strings.Fields(strings.ReplaceAll(userName(id.Name), "/", " ")), "-")
	const roomForNumber = "-000000"
	if strings.Trim(preferred, ".") == "" || fields.Check(InviteInput{Name: preferred + roomForNumber, Role: role}) != nil {
		preferred = "person"
	}
	user := db.User{ID: db.NewID(), Name: preferred, Role: string(role), Issuer: id.Issuer, Subject: id.Subject, CreatedAt: wf.Now()}
	for n := 2; ; n++ {
		if _, err := tx.UserNamed(ctx, user.Name); errors.Is(err, app.ErrNotFound) {
			break
		} else if err != nil {
			return user, err
		}
		user.Name = preferred + "-" + strconv.Itoa(n)
	}
	if err := tx.CreateUser(ctx, user); err != nil {
		return user, app.Explain(err, app.ErrConflict, "Another sign-on was under way. Try again.")
	}
	return user, wf.Audit(ctx, tx, provider(), "user.add", user.Name, fmt.Sprintf("As %s, for the subject %s of %s", role, id.Subject, id.Issuer))
}
