package app

import (
	"context"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/mask"
)

// BeginResult locks the service of a new result of any kind, and returns the config to grade with and
// the time to give the result. It refuses a build that retention has closed, and masks any secret in the job's link.
func (e *Env) BeginResult(ctx context.Context, tx *db.Tx, by Actor, of *grader.Labels, target grader.Target) (service db.Service, config db.Config, now time.Time, err error) {
	of.JobURL = mask.Text(of.JobURL)
	if service, err = e.ActiveService(ctx, tx, by, of.Service); err == nil {
		now, err = tx.LockService(ctx, service.ID, e.Now())
	}
	if err == nil {
		err = refuseClosed(ctx, tx, service.ID, of.BuildName())
	}
	// A pull request does not show which branch is the default one.
	if err == nil && (target.BaseBranch == "" || target.BaseBranch == of.Branch) {
		service, err = e.followBranch(ctx, tx, by, service, of.Branch)
	}
	if err == nil {
		config, err = tx.Config(ctx, service.Config)
	}
	return service, config, now, err
}

// ActiveService finds or creates a service. An archived one comes back: a build that is being
// graded must not be hidden.
func (e *Env) ActiveService(ctx context.Context, tx *db.Tx, by Actor, name string) (db.Service, error) {
	service, exists, err := ServiceOrNew(ctx, tx, name)
	if err != nil || exists && !service.Archived {
		return service, err
	}
	if !exists {
		return service, tx.SaveService(ctx, service)
	}
	before := service
	service.Archived = false
	return service, e.SaveService(ctx, tx, by, before, service)
}

// CheckBuildLabels checks the labels of a result that counts only towards its build.
func CheckBuildLabels(labels grader.Labels) fields.Errors {
	problems := fields.Check(labels)
	if labels.Build == "" {
		problems.Add("build", "is required")
	}
	return problems
}

// refuseClosed is for a new result. The caller holds the service's lock.
func refuseClosed(ctx context.Context, tx *db.Tx, serviceID, build string) error {
	closed, err := tx.BuildClosed(ctx, serviceID, build)
	if closed.IsZero() {
		return err
	}
	return Errorf(ErrConflict, "Retention dropped the build %q on %s, when not all of its results passed. Send this one under a new build.",
		build, closed.Format(time.DateOnly))
}
