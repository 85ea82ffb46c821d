package grading

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/mask"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
	"shipgrade/web/wire"
)

func checkFinish(in *wire.FinishInput, retry app.Retry) error {
	problems := append(fields.Check(in), fields.Check(retry)...)
	completed := in.Status == report.Completed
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
func (wf *Workflows) Finish(ctx context.Context, by app.Actor, id string, in *wire.FinishInput, retry app.Retry) (*report.Report, error) {
	if err := by.Need(app.MaySubmit); err != nil {
		return nil, err
	}
	if err := checkFinish(in, retry); err != nil {
		return nil, err
	}
	return wf.update(ctx, by, app.MaySubmit, func(tx *db.Tx, d *draft) (*report.Report, error) {
		g, err := wf.lockReport(ctx, tx, d, by, id)
		if err != nil {
			return nil, err
		}
		if _, repeated, err := retry.Claim(ctx, tx, by, db.FinishKind(id)); err != nil {
			return nil, err
		} else if repeated {
			return reports.Stored(id), nil
		}
		if g.Report.Status != report.Running {
			return nil, errEnded(&g.Report)
		}
		if shards, err := tx.Shards(ctx, id); err != nil {
			return nil, err
		} else if shards.Count > 0 {
			return g.finishSharded(ctx, in)
		}
		if in.Status == report.Completed {
			return g.complete(ctx, in.Evidence)
		}
		card := report.Ended(in.Status, in.Error)
		err = g.endUngraded(ctx, in.Status, card)
		return g.bareResult(grader.Evidence{Measurements: &grader.Measurements{}}, card), err
	})
}

func errEnded(r *db.Report) error {
	return app.Errorf(app.ErrConflict, "The report has already ended: its status is %s.", r.Status)
}

func checkHeartbeat(in wire.HeartbeatInput) error {
	problems := fields.Check(in)
	if in.Progress != nil && in.Progress.Done > in.Progress.Total {
		problems.Add("progress.done", "must not be more than the total")
	}
	return problems.Err()
}

// Heartbeat keeps a running report from timing out. It returns ErrConflict for any other.
func (wf *Workflows) Heartbeat(ctx context.Context, by app.Actor, id string, in wire.HeartbeatInput) error {
	if err := cmp.Or(by.Need(app.MaySubmit), checkHeartbeat(in)); err != nil {
		return err
	}
	_, err := app.Update(ctx, wf.Env, by, app.MaySubmit, func(tx *db.Tx) (db.Report, error) {
		r, err := reports.Find(ctx, tx, by, id)
		if err != nil {
			return r, err
		}
		if err := tx.Heartbeat(ctx, id, wf.Now()); err != nil || in.Progress == nil {
			return r, app.Explain(err, app.ErrConflict, "%v", errEnded(&r))
		}
		in.Progress.Stage = mask.Text(in.Progress.Stage)
		return r, tx.SetProgress(ctx, id, *in.Progress)
	})
	return err
}

// EndSilent ends the running reports that have been silent for longer than a timeout, and announces what that changes.
func (wf *Workflows) EndSilent(ctx context.Context, tx *db.Tx, timeout time.Duration) error {
	now := wf.Now()
	before := now.Add(-timeout)
	card := report.Ended(report.Error, "nothing was heard from it for "+strings.TrimSpace(humanize.RelTime(before, now, "", ""))+".")
	silent, err := tx.TimedOutReports(ctx, before)
	for i := 0; err == nil && i < len(silent); i++ {
		err = wf.endSilent(ctx, tx, silent[i], card)
	}
	return err
}

// endSilent keeps the summary of a report that waited for shards, which names the missing ones.
func (wf *Workflows) endSilent(ctx context.Context, tx *db.Tx, id string, card grader.Scorecard) error {
	g, err := wf.lockReport(ctx, tx, nil, app.Operator(), id)
	if err != nil {
		return err
	}
	shards, err := tx.Shards(ctx, id)
	if err != nil || shards.Count > 0 && shards.Complete() { // GradeQuiet takes it
		return err
	}
	if !shards.Complete() {
		card.Summary += " " + g.Report.Summary.Summary
	}
	return g.endUngraded(ctx, report.Error, card)
}
