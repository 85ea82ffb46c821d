package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/mask"
)

// maxClockSkew is how far ahead of the server a runner's clock may be. A start further in the
// future is a mistake, such as a wrong zone.
const maxClockSkew = 10 * time.Minute

// SubmitInput is a new report: graded if it has measurements, else running.
type SubmitInput struct {
	grader.Labels
	ShardInput
	StartedAt time.Time `json:"started_at,omitzero"`
	RerunOf   string    `json:"rerun_of,omitempty" validate:"max=100,line"`
	// Grade, if false, stores the measurements without grading them.
	Grade           *bool `json:"grade,omitzero"`
	grader.Evidence `validate:"-"`
}

func (in *SubmitInput) check(now time.Time, retry Retry) error {
	problems := append(fields.Check(in), fields.Check(retry)...)
	problems = append(problems, in.shardProblems()...)
	if in.StartedAt.After(now.Add(maxClockSkew)) {
		problems.Addf("started_at", "is in the future; the server's time is %s", now.Format(time.RFC3339))
	} else if !in.StartedAt.IsZero() && in.StartedAt.Year() < 2000 {
		problems.Add("started_at", "is before the year 2000")
	}
	if in.Measurements == nil && (in.Grade != nil && !*in.Grade || len(in.Sources)+len(in.Notices) > 0) {
		problems.Add("measurements", `are required beside sources, notices or "grade": false`)
	}
	if len(problems) > 0 {
		return problems
	}
	return in.Normalize()
}

// Submit stores a report, creating its service if need be. When it returns, the report is on disk.
func (a *App) Submit(ctx context.Context, by Actor, in *SubmitInput, retry Retry) (*grader.Report, error) {
	if err := by.Need(MaySubmit); err != nil {
		return nil, err
	}
	if err := in.check(a.Now(), retry); err != nil {
		return nil, err
	}
	return update(ctx, a, by, MaySubmit, func(tx *db.Tx) (*grader.Report, error) {
		if in.Sharded() {
			return a.submitShard(ctx, tx, by, in, retry)
		}
		id, repeated, err := retry.claim(ctx, tx, by, "report")
		if err != nil {
			return nil, err
		}
		if repeated {
			return wholeReport(ctx, tx, by, id)
		}
		g, err := a.startReport(ctx, tx, by, id, in)
		if err != nil {
			return nil, err
		}
		switch {
		case in.Measurements == nil:
			return g.result(grader.Evidence{Measurements: &grader.Measurements{}}, grader.Pending()), nil
		case in.Grade != nil && !*in.Grade:
			return g.keepUngraded(ctx, in.Evidence)
		}
		return g.complete(ctx, in.Evidence)
	})
}

func (a *App) startReport(ctx context.Context, tx *db.Tx, by Actor, id string, in *SubmitInput) (*grading, error) {
	service, err := activeService(ctx, tx, in.Service)
	if err != nil {
		return nil, err
	}
	g, err := a.lock(ctx, tx, by, service)
	if err != nil {
		return nil, err
	}
	if err := refuseClosed(ctx, tx, service.ID, in.Build); err != nil {
		return nil, err
	}
	config, err := tx.Config(ctx, service.Config)
	if err != nil {
		return nil, err
	}
	if in.RerunOf != "" {
		if first, err := tx.Report(ctx, in.RerunOf); errors.Is(err, db.ErrNotFound) || err == nil && first.ServiceID != service.ID {
			return nil, fields.Invalid("rerun_of", "must be the id of a report of the same service")
		} else if err != nil {
			return nil, err
		}
	}
	pending := grader.Pending()
	g.report = db.Report{ServiceID: service.ID, SubmitterID: by.ID, Summary: grader.Summary{
		Verdict: pending.Verdict, Summary: pending.Summary,
		Header: grader.Header{
			ID: id, Labels: in.Labels, Status: grader.Running, RerunOf: in.RerunOf, SubmittedBy: by.Name, Config: config.ConfigRef,
			StartedAt: startOf(in.StartedAt, g.now), CreatedAt: g.now,
		},
	}}
	g.report.Service = service.Name
	return g, tx.CreateReport(ctx, &g.report)
}

// startOf keeps a runner's fast clock from placing its report after ones that are yet to come.
func startOf(claimed, now time.Time) time.Time {
	if claimed.IsZero() || claimed.After(now) {
		return now
	}
	return claimed.UTC().Truncate(time.Millisecond)
}

// activeService finds or creates a service. An archived one comes back: a build that is being
// graded must not be hidden.
func activeService(ctx context.Context, tx *db.Tx, name string) (db.Service, error) {
	service, err := tx.Service(ctx, name)
	if errors.Is(err, db.ErrNotFound) {
		service = newService(name)
	} else if err != nil || !service.Archived {
		return service, err
	}
	service.Archived = false
	return service, tx.SaveService(ctx, service)
}

// admit readies a service for a new result, and returns the config to grade with and the time to give it.
func (a *App) admit(ctx context.Context, tx *db.Tx, of *grader.Labels) (service db.Service, config db.Config, now time.Time, err error) {
	if service, err = activeService(ctx, tx, of.Service); err == nil {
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

func newService(name string) db.Service {
	return db.Service{ID: db.NewID(), Name: name, Config: db.DefaultConfig, DefaultBranch: "main"}
}

// FinishInput ends a running report.
type FinishInput struct {
	Status          grader.Status `json:"status" validate:"oneof=completed error canceled"`
	Error           string        `json:"error,omitempty"`
	grader.Evidence `validate:"-"`
}

func (in *FinishInput) check(retry Retry) error {
	problems := append(fields.Check(in), fields.Check(retry)...)
	completed := in.Status == grader.Completed
	switch {
	case len(problems) > 0:
		return problems
	case completed && in.Measurements == nil:
		return fields.Invalid("measurements", "are required when the status is completed")
	case completed && in.Error != "":
		return fields.Invalid("error", "goes only with the status error or canceled")
	case !completed && in.Measurements != nil:
		return fields.Invalid("measurements", "go only with the status completed")
	}
	return in.Normalize()
}

// Finish ends a running report. It returns ErrConflict for any other, unless this request ended it.
func (a *App) Finish(ctx context.Context, by Actor, id string, in *FinishInput, retry Retry) (*grader.Report, error) {
	if err := by.Need(MaySubmit); err != nil {
		return nil, err
	}
	if err := in.check(retry); err != nil {
		return nil, err
	}
	return update(ctx, a, by, MaySubmit, func(tx *db.Tx) (*grader.Report, error) {
		g, err := a.lockReport(ctx, tx, by, id)
		if err != nil {
			return nil, err
		}
		if _, repeated, err := retry.claim(ctx, tx, by, db.FinishKind(id)); err != nil {
			return nil, err
		} else if repeated {
			return wholeReport(ctx, tx, by, id)
		}
		if g.report.Status != grader.Running {
			return nil, errEnded(&g.report)
		}
		if shards, err := tx.Shards(ctx, id); err != nil {
			return nil, err
		} else if !shards.Complete() {
			return g.finishSharded(ctx, in)
		}
		if in.Status == grader.Completed {
			return g.complete(ctx, in.Evidence)
		}
		card := grader.Ended(in.Status, in.Error)
		err = g.endUngraded(ctx, in.Status, card)
		return g.result(grader.Evidence{Measurements: &grader.Measurements{}}, card), err
	})
}

func errEnded(r *db.Report) error {
	return refuse(ErrConflict, "The report has already ended: its status is %s.", r.Status)
}

// HeartbeatInput is a sign of life. Without progress, that of the last one stands.
type HeartbeatInput struct {
	Progress *grader.Progress `json:"progress,omitzero"`
}

func (in HeartbeatInput) check() error {
	problems := fields.Check(in)
	if in.Progress != nil && in.Progress.Done > in.Progress.Total {
		problems.Add("progress.done", "must not be more than the total")
	}
	return problems.Err()
}

// Heartbeat keeps a running report from timing out. It returns ErrConflict for any other.
func (a *App) Heartbeat(ctx context.Context, by Actor, id string, in HeartbeatInput) error {
	if err := cmp.Or(by.Need(MaySubmit), in.check()); err != nil {
		return err
	}
	_, err := update(ctx, a, by, MaySubmit, func(tx *db.Tx) (db.Report, error) {
		r, err := findReport(ctx, tx, by, id)
		if err != nil {
			return r, err
		}
		if err := tx.HearFrom(ctx, id, a.Now()); err != nil || in.Progress == nil {
			return r, reword(err, ErrConflict, "%v", errEnded(&r))
		}
		in.Progress.Stage = mask.Text(in.Progress.Stage)
		return r, tx.SetProgress(ctx, id, *in.Progress)
	})
	return err
}

// Reanalyze grades a report that was stored without a grade. It returns ErrConflict for any other.
func (a *App) Reanalyze(ctx context.Context, by Actor, id string) (*grader.Report, error) {
	return update(ctx, a, by, MayDecide, func(tx *db.Tx) (*grader.Report, error) {
		g, err := a.lockReport(ctx, tx, by, id)
		if err != nil {
			return nil, err
		}
		if !g.report.AwaitsAnalysis() {
			return nil, refuse(ErrConflict, `Only a report that was sent with "grade": false can be reanalyzed, and only once.`)
		}
		m, err := tx.Measurements(ctx, id)
		if err != nil {
			return nil, err
		}
		if _, err := g.grade(ctx, m, "Reanalyzed"); err != nil {
			return nil, err
		}
		return wholeReport(ctx, tx, by, id)
	})
}
