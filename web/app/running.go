package app

import (
	"cmp"
	"context"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/mask"
	"shipgrade/grader/report"
)

// FinishInput ends a running report.
type FinishInput struct {
	Status          report.Status `json:"status" validate:"oneof=completed error canceled"`
	Error           string        `json:"error,omitempty"`
	grader.Evidence `validate:"-"`
}

func (in *FinishInput) check(retry Retry) error {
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
func (a *App) Finish(ctx context.Context, by Actor, id string, in *FinishInput, retry Retry) (*report.Report, error) {
	if err := by.Need(MaySubmit); err != nil {
		return nil, err
	}
	if err := in.check(retry); err != nil {
		return nil, err
	}
	return update(ctx, a, by, MaySubmit, func(tx *db.Tx) (*report.Report, error) {
		g, err := a.lockReport(ctx, tx, by, id)
		if err != nil {
			return nil, err
		}
		if _, repeated, err := retry.claim(ctx, tx, by, db.FinishKind(id)); err != nil {
			return nil, err
		} else if repeated {
			return wholeReport(ctx, tx, by, id)
		}
		if g.report.Status != report.Running {
			return nil, errEnded(&g.report)
		}
		if shards, err := tx.Shards(ctx, id); err != nil {
			return nil, err
		} else if !shards.Complete() {
			return g.finishSharded(ctx, in)
		}
		if in.Status == report.Completed {
			return g.complete(ctx, in.Evidence)
		}
		card := report.Ended(in.Status, in.Error)
		err = g.endUngraded(ctx, in.Status, card)
		return g.result(grader.Evidence{Measurements: &grader.Measurements{}}, card), err
	})
}

func errEnded(r *db.Report) error {
	return refuse(ErrConflict, "The report has already ended: its status is %s.", r.Status)
}

// HeartbeatInput is a sign of life. Without progress, that of the last one stands.
type HeartbeatInput struct {
	Progress *report.Progress `json:"progress,omitzero"`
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
