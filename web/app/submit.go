package app

import (
	"context"
	"errors"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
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
func (a *App) Submit(ctx context.Context, by Actor, in *SubmitInput, retry Retry) (*report.Report, error) {
	if err := by.Need(MaySubmit); err != nil {
		return nil, err
	}
	if err := in.check(a.Now(), retry); err != nil {
		return nil, err
	}
	return update(ctx, a, by, MaySubmit, func(tx *db.Tx) (*report.Report, error) {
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
			return g.result(grader.Evidence{Measurements: &grader.Measurements{}}, report.Pending()), nil
		case in.Grade != nil && !*in.Grade:
			return g.keepUngraded(ctx, in.Evidence)
		}
		return g.complete(ctx, in.Evidence)
	})
}

func (a *App) startReport(ctx context.Context, tx *db.Tx, by Actor, id string, in *SubmitInput) (*grading, error) {
	service, config, now, err := a.admit(ctx, tx, by, &in.Labels)
	if err != nil {
		return nil, err
	}
	g := &grading{app: a, tx: tx, by: by, now: now, service: service}
	if in.RerunOf != "" {
		if first, err := tx.Report(ctx, in.RerunOf); errors.Is(err, db.ErrNotFound) || err == nil && first.ServiceID != service.ID {
			return nil, fields.Invalid("rerun_of", "must be the id of a report of the same service")
		} else if err != nil {
			return nil, err
		}
	}
	pending := report.Pending()
	g.report = db.Report{ServiceID: service.ID, SubmitterID: by.ID, Summary: report.Summary{
		Verdict: pending.Verdict, Summary: pending.Summary,
		Header: report.Header{
			ID: id, Labels: in.Labels, Status: report.Running, RerunOf: in.RerunOf, SubmittedBy: by.Name, Config: config.ConfigRef,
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
