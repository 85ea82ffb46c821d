package releases

import (
	"cmp"
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
	"shipgrade/web/app"
)

// JobAction is what a member decides about a job.
type JobAction string

// The actions. Retire holds on every branch, and the others on the one kind of branch that the job's key names.
const (
	Retire       JobAction = "retire"
	MakeOptional JobAction = "make_optional"
	MakeExpected JobAction = "make_expected"
)

// JobInput decides about a job.
type JobInput struct {
	release.JobKey
	Action JobAction `json:"action" validate:"oneof=retire make_optional make_expected"`
}

// Jobs lists the jobs that a service's builds wait for, and those that a member has retired or made optional.
func (wf *Workflows) Jobs(ctx context.Context, by app.Actor, name string) ([]release.Job, error) {
	return app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) ([]release.Job, error) { return knownJobs(ctx, tx, service) })
}

func knownJobs(ctx context.Context, tx *db.Tx, service db.Service) ([]release.Job, error) {
	jobs, err := tx.Jobs(ctx, service.ID)
	return slices.DeleteFunc(jobs, func(j release.Job) bool { return !j.Expected() && !j.Optional && j.RetiredAt.IsZero() }), err
}

// DecideJob retires a job, makes it optional or undoes that, and returns Jobs. A repeat changes nothing.
func (wf *Workflows) DecideJob(ctx context.Context, by app.Actor, name string, in JobInput) ([]release.Job, error) {
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) ([]release.Job, error) {
		service, err := app.FindService(ctx, tx, name)
		if err = cmp.Or(err, fields.Check(in).Err()); err != nil {
			return nil, err
		}
		now, errLock := tx.LockService(ctx, service.ID, wf.Now())
		jobs, err := knownJobs(ctx, tx, service)
		if err = cmp.Or(errLock, err); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(jobs, func(j release.Job) bool { return j.JobKey == in.JobKey }) {
			return nil, app.Errorf(app.ErrNotFound, "No build of %s waits for %s.", service.Name, in.Title())
		}
		changed := false
		for i := range jobs {
			j := &jobs[i]
			switch {
			case in.Action == Retire && j.Scorecard == in.Scorecard && j.Name == in.Name && (j.Expected() || j.Optional):
				j.Retire(by.Name, now)
			case in.Action != Retire && j.JobKey == in.JobKey && j.Optional != (in.Action == MakeOptional):
				j.Optional, j.DecidedBy = !j.Optional, by.Name
			default:
				continue
			}
			changed, err = true, cmp.Or(err, tx.SaveJob(ctx, service.ID, j))
		}
		if err != nil || !changed {
			return jobs, err
		}
		if err := wf.Audit(ctx, tx, by, "job."+string(in.Action), service.Name, in.describe(service)); err != nil {
			return nil, err
		}
		return jobs, wf.Builds.Decide(ctx, tx, service)
	})
}

func (in *JobInput) describe(service db.Service) string {
	switch {
	case in.Action == Retire:
		return in.Title()
	case in.OnDefaultBranch:
		return in.Title() + ", on " + service.DefaultBranch
	}
	return in.Title() + ", on branches other than " + service.DefaultBranch
}
