package app

import (
	"context"
	"errors"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// admit readies a service for a new result of any kind, and returns the config to grade with and
// the time to give it. The service is then locked.
func (a *App) admit(ctx context.Context, tx *db.Tx, by Actor, of *grader.Labels) (service db.Service, config db.Config, now time.Time, err error) {
	if service, err = a.activeService(ctx, tx, by, of.Service); err == nil {
		now, err = tx.LockService(ctx, service.ID, a.Now())
	}
	if err == nil {
		err = refuseClosed(ctx, tx, service.ID, of.Build)
	}
	if err == nil {
		config, err = tx.Config(ctx, service.Config)
	}
	return service, config, now, err
}

// activeService finds or creates a service. An archived one comes back: a build that is being
// graded must not be hidden.
func (a *App) activeService(ctx context.Context, tx *db.Tx, by Actor, name string) (db.Service, error) {
	service, exists, err := serviceOrNew(ctx, tx, name)
	if err != nil || exists && !service.Archived {
		return service, err
	}
	before := service
	service.Archived = false
	if err := tx.SaveService(ctx, service); err != nil || !exists {
		return service, err
	}
	return service, a.audit(ctx, tx, by, "service.change", service.Name, describeService(before, service))
}

// serviceOrNew returns a service or, unsaved, the one that a first result of that name would create.
func serviceOrNew(ctx context.Context, tx *db.Tx, name string) (service db.Service, exists bool, err error) {
	if service, err = tx.Service(ctx, name); errors.Is(err, ErrNotFound) {
		return db.Service{ID: db.NewID(), Name: name, Config: db.DefaultConfig, DefaultBranch: "main"}, false, nil
	}
	return service, err == nil, err
}

// checkBuild checks the labels of a result that counts only towards its build.
func checkBuild(labels grader.Labels) fields.Errors {
	problems := fields.Check(labels)
	if labels.Build == "" {
		problems.Add("build", "is required")
	}
	return problems
}
