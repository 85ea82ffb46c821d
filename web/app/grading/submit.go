package grading

import (
	"context"
	"errors"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/reports"
	"shipgrade/web/wire"
)

// Workflows store and grade reports.
type Workflows struct {
	*app.Env
	app.Withdrawer[*report.Report]
}

// New returns the workflows.
func New(env *app.Env) *Workflows {
	wf := &Workflows{Env: env}
	wf.Withdrawer = app.NewWithdrawer(env, "report", wf.withdrawable)
	return wf
}

// maxClockSkew is how far ahead of the server a runner's clock may be. A start further in the
// future is a mistake, such as a wrong zone.
const maxClockSkew = 10 * time.Minute

func checkSubmit(in *wire.SubmitInput, now time.Time, retry app.Retry) error {
	problems := append(fields.Check(in), fields.Check(retry)...)
	problems = append(problems, shardProblems(in)...)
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
func (wf *Workflows) Submit(ctx context.Context, by app.Actor, in *wire.SubmitInput, retry app.Retry) (*report.Report, error) {
	if err := by.Need(app.MaySubmit); err != nil {
		return nil, err
	}
	if err := checkSubmit(in, wf.Now(), retry); err != nil {
		return nil, err
	}
	if in.Sharded() {
		return wf.submitShard(ctx, by, in, retry)
	}
	newID := db.NewID()
	return wf.update(ctx, by, app.MaySubmit, func(tx *db.Tx, d *draft) (*report.Report, error) {
		id, repeated, err := retry.ClaimAs(ctx, tx, by, "report", newID)
		if err != nil {
			return nil, err
		}
		if repeated {
			return reports.Stored(id), nil
		}
		g, err := wf.startReport(ctx, tx, d, by, id, in)
		if err != nil {
			return nil, err
		}
		switch {
		case in.Measurements == nil:
			return g.bareResult(grader.Evidence{Measurements: &grader.Measurements{}}, report.Pending()), g.changed(ctx)
		case in.Grade != nil && !*in.Grade:
			return g.keepUngraded(ctx, in.Evidence)
		}
		return g.complete(ctx, in.Evidence)
	})
}

func (wf *Workflows) startReport(ctx context.Context, tx *db.Tx, d *draft, by app.Actor, id string, in *wire.SubmitInput) (*lockedReport, error) {
	service, config, now, err := wf.BeginResult(ctx, tx, by, &in.Labels, in.Target)
	if err != nil {
		return nil, err
	}
	g := &lockedReport{reports.Locked{Tx: tx, By: by, At: now, Service: service}, &wf.Builds, d}
	if in.RerunOf != "" {
		if first, err := tx.Report(ctx, in.RerunOf); errors.Is(err, db.ErrNotFound) || err == nil && first.ServiceID != service.ID {
			return nil, fields.Invalid("rerun_of", "must be the id of a report of the same service")
		} else if err != nil {
			return nil, err
		}
	}
	pending := report.Pending()
	startedAt := startOf(in.StartedAt, g.At)
	if d.basis != nil {
		startedAt = d.basis.input.Report.StartedAt // the grade that an errand made holds it
	}
	g.Report = db.Report{ServiceID: service.ID, SubmitterID: by.ID, Summary: report.Summary{
		Verdict: pending.Verdict, Summary: pending.Summary,
		Header: report.Header{
			ID: id, Labels: in.Labels, Target: in.Target, Status: report.Running, RerunOf: in.RerunOf, SubmittedBy: by.Name, Config: config.ConfigRef,
			StartedAt: startedAt, CreatedAt: g.At,
		},
	}}
	g.Report.Service = service.Name
	if err := tx.CreateReport(ctx, &g.Report); err != nil {
		return nil, err
	}
	entry := release.Entry{Scorecard: release.Readiness, ID: id, Labels: in.Labels, RerunOf: in.RerunOf, CreatedAt: g.At}
	return g, builds.Add(ctx, tx, service, entry, g.Report.StartedAt)
}

// startOf keeps a runner's fast clock from placing its report after ones that are yet to come.
func startOf(claimed, now time.Time) time.Time {
	if claimed.IsZero() || claimed.After(now) {
		return now
	}
	return claimed.UTC().Truncate(time.Millisecond)
}

// Reanalyze grades a report that was stored without a grade. It returns ErrConflict for any other.
func (wf *Workflows) Reanalyze(ctx context.Context, by app.Actor, id string) (*report.Report, error) {
	return wf.update(ctx, by, app.MayDecide, func(tx *db.Tx, d *draft) (*report.Report, error) {
		g, err := wf.lockReport(ctx, tx, d, by, id)
		if err != nil {
			return nil, err
		}
		if !g.Report.AwaitsAnalysis() {
			return nil, app.Errorf(app.ErrConflict, `Only a report that was sent with "grade": false can be reanalyzed, and only once.`)
		}
		if err := g.readBack(ctx); err != nil {
			return nil, err
		}
		e := d.evidence
		if err := g.findGoalFor(ctx, e.Measurements); err != nil {
			return nil, err
		}
		card, err := g.grade(ctx, &e, "Reanalyzed")
		if err != nil {
			return nil, err
		}
		return g.Result(ctx, e, card)
	})
}

// readBack puts the report's stored evidence into the draft, or sends the errand that does.
func (g *lockedReport) readBack(ctx context.Context) error {
	d := g.draft
	if d.evidence.Measurements != nil {
		return nil
	}
	read := func(tx *db.Tx) error {
		e, err := tx.Sources(ctx, g.Report.ID)
		if err == nil {
			e.Measurements, err = tx.Measurements(ctx, g.Report.ID)
		}
		if err == nil {
			d.evidence = e
		}
		return err
	}
	if many, err := g.Tx.HasManyFindings(ctx, g.Report.ID); err != nil {
		return err
	} else if many {
		return app.Errand(func(ctx context.Context) error { return app.Read(ctx, d.stage.Env, read) })
	}
	return read(g.Tx)
}

// findGoalFor moves a report to its service's present config if its own version sets a latency
// goal that the evidence cannot be held to. Nothing else could ever give it a grade.
func (g *lockedReport) findGoalFor(ctx context.Context, m *grader.Measurements) error {
	own, err := g.Tx.ConfigVersion(ctx, g.Report.Config)
	if err != nil || new(own.Settings()).CheckGoal(m) == nil {
		return err
	}
	present, err := g.Tx.Config(ctx, g.Service.Config)
	if err != nil {
		return err
	}
	settings := present.Settings()
	if settings.CheckGoal(m) != nil {
		percentile := settings.HeadlinePercentile()
		return fields.Invalid("measurements.performance.latency_ms."+percentile, "is missing from the evidence, and Performance is held to its "+percentile+
			". Set a latency goal that the evidence has in the test config "+present.Name+", then reanalyze")
	}
	g.Report.Config = present.ConfigRef
	return g.Tx.SetReportConfig(ctx, g.Report.ID, present.ConfigRef)
}
