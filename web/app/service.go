package app

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"shipgrade/db"
	"shipgrade/grader/config"
)

// FindService returns a service by its name or by one it had before.
func FindService(ctx context.Context, tx *db.Tx, name string) (db.Service, error) {
	service, err := tx.Service(ctx, name)
	return service, Explain(err, ErrNotFound, "There is no service named %q.", name)
}

// ViewService runs a workflow that reads one service, for those who may read.
func ViewService[T any](ctx context.Context, e *Env, by Actor, name string, fn func(*db.Tx, db.Service) (T, error)) (T, error) {
	return View(ctx, e, by, MayRead, func(tx *db.Tx) (result T, err error) {
		service, err := FindService(ctx, tx, name)
		if err != nil {
			return result, err
		}
		return fn(tx, service)
	})
}

// FilteredService returns the id of the service that a list is filtered by, or "" for no name. If no
// service has the name, the list is empty.
func FilteredService(ctx context.Context, tx *db.Tx, name string) (id string, unknown bool, err error) {
	if name == "" {
		return "", false, nil
	}
	service, err := tx.Service(ctx, name)
	if errors.Is(err, ErrNotFound) {
		return "", true, nil
	}
	return service.ID, false, err
}

// ServiceOrNew returns a service or, unsaved, the one that a first result of that name would create.
func ServiceOrNew(ctx context.Context, tx *db.Tx, name string) (service db.Service, exists bool, err error) {
	if service, err = tx.Service(ctx, name); errors.Is(err, ErrNotFound) {
		return db.Service{ID: db.NewID(), Name: name, Config: db.DefaultConfig, DefaultBranch: FirstDefaultBranch}, false, nil
	}
	return service, err == nil, err
}

// SaveService stores a service's new settings and audits them.
func (e *Env) SaveService(ctx context.Context, tx *db.Tx, by Actor, from, to db.Service) error {
	if err := tx.SaveService(ctx, to); err != nil {
		return err
	}
	return e.Audit(ctx, tx, by, "service.change", to.Name, describeService(from, to))
}

func describeService(from, to db.Service) string {
	changes := []config.Change{
		{Setting: "Name", From: from.Name, To: to.Name},
		{Setting: "Config", From: from.Config, To: to.Config},
		{Setting: "Team", From: from.Team, To: to.Team},
		{Setting: "Default branch", From: from.DefaultBranch, To: to.DefaultBranch},
		{Setting: "Archived", From: strconv.FormatBool(from.Archived), To: strconv.FormatBool(to.Archived)},
		{Setting: "Public badge", From: strconv.FormatBool(from.PublicBadge), To: strconv.FormatBool(to.PublicBadge)},
	}
	if from.DefaultBranch == to.DefaultBranch && from.BranchChosen != to.BranchChosen {
		changes = append(changes, config.Change{Setting: "Default branch", From: "automatic", To: to.DefaultBranch})
	}
	return DescribeChanges("", slices.DeleteFunc(changes, func(c config.Change) bool { return c.From == c.To }))
}
