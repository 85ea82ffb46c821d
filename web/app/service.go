package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"shipgrade/db"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
)

func findService(ctx context.Context, tx *db.Tx, name string) (db.Service, error) {
	service, err := tx.Service(ctx, name)
	return service, reword(err, ErrNotFound, "There is no service named %q.", name)
}

// Services lists every service by name, archived ones too.
func (a *App) Services(ctx context.Context, by Actor) ([]db.Service, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) ([]db.Service, error) { return tx.Services(ctx) })
}

// ServiceChange changes what it sets and leaves the rest.
type ServiceChange struct {
	Name          *string `json:"name" validate:"omitnil,filled,max=100,name"`
	Config        *string `json:"config"`
	DefaultBranch *string `json:"default_branch" validate:"omitnil,filled,max=200,line"`
	Archived      *bool   `json:"archived"`
	PublicBadge   *bool   `json:"public_badge"`
}

// ChangeService changes a service's settings. A member may choose its config, as long as the
// acceptance policy stays the same; all else is for admins. A rename keeps the old name as an alias.
func (a *App) ChangeService(ctx context.Context, by Actor, name string, in ServiceChange) (db.Service, error) {
	return update(ctx, a, by, MayDecide, func(tx *db.Tx) (db.Service, error) {
		before, err := findService(ctx, tx, name)
		if err = cmp.Or(err, fields.Check(in).Err()); err != nil {
			return before, err
		}
		s := before
		assign(&s.Name, in.Name)
		assign(&s.DefaultBranch, in.DefaultBranch)
		assign(&s.Archived, in.Archived)
		assign(&s.PublicBadge, in.PublicBadge)
		s.DefaultBranch = strings.TrimSpace(s.DefaultBranch)
		if s != before && !by.Can(MayManage) {
			return before, by.Need(MayManage)
		}
		assign(&s.Config, in.Config)
		if s == before {
			return s, nil
		}
		if err := mayAssign(ctx, tx, by, before, s.Config); err != nil {
			return before, err
		}
		if err := tx.SaveService(ctx, s); errors.Is(err, ErrConflict) {
			return before, fields.Invalid("name", "is, or once was, the name of another service")
		} else if err != nil {
			return before, err
		}
		if s.DefaultBranch != before.DefaultBranch || s.Archived != before.Archived {
			if err := a.announceVerdict(ctx, tx, s, byAdmin); err != nil {
				return before, err
			}
		}
		return s, a.audit(ctx, tx, by, "service.change", s.Name, describeService(before, s))
	})
}

func mayAssign(ctx context.Context, tx *db.Tx, by Actor, service db.Service, name string) error {
	config, err := tx.Config(ctx, name)
	if errors.Is(err, ErrNotFound) {
		return fields.Invalid("config", "must be the name of a test config")
	} else if err != nil {
		return err
	}
	policy, err := policyOf(ctx, tx, service.Name)
	if err == nil && policy != config.Settings().Policy && !by.Can(MayManage) {
		return errPolicy()
	}
	return err
}

func describeService(from, to db.Service) string {
	changes := []config.Change{
		{Setting: "Name", From: from.Name, To: to.Name},
		{Setting: "Config", From: from.Config, To: to.Config},
		{Setting: "Default branch", From: from.DefaultBranch, To: to.DefaultBranch},
		{Setting: "Archived", From: strconv.FormatBool(from.Archived), To: strconv.FormatBool(to.Archived)},
		{Setting: "Public badge", From: strconv.FormatBool(from.PublicBadge), To: strconv.FormatBool(to.PublicBadge)},
	}
	return describeSave("", slices.DeleteFunc(changes, func(c config.Change) bool { return c.From == c.To }))
}

// filteredService returns the id of the service that a list is filtered by, or "" for no name. If no
// service has the name, the list is empty.
func filteredService(ctx context.Context, tx *db.Tx, name string) (id string, unknown bool, err error) {
	if name == "" {
		return "", false, nil
	}
	service, err := tx.Service(ctx, name)
	if errors.Is(err, ErrNotFound) {
		return "", true, nil
	}
	return service.ID, false, err
}
