package reports

import (
	"context"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
)

// Locked is a report in a transaction that holds its service's lock, which orders all that grades it.
type Locked struct {
	Tx      *db.Tx
	By      app.Actor
	At      time.Time // the service's clock, which never runs back
	Service db.Service
	Report  db.Report
}

// Lock locks a report's service, and returns the report as it is once the lock is held.
func Lock(ctx context.Context, tx *db.Tx, by app.Actor, id string, now time.Time) (l Locked, err error) {
	l.Tx, l.By = tx, by
	if l.Report, err = Find(ctx, tx, by, id); err != nil {
		return l, err
	}
	if l.Service, err = tx.Service(ctx, l.Report.Service); err != nil {
		return l, err
	}
	if l.At, err = tx.LockService(ctx, l.Service.ID, now); err != nil {
		return l, err
	}
	l.Report, err = tx.Report(ctx, id)
	return l, err
}

// ReadsMuch reports whether reading some report's findings and the service's acceptances takes an errand.
func (l *Locked) ReadsMuch(ctx context.Context, reportID string) (bool, error) {
	if many, err := l.Tx.HasManyFindings(ctx, reportID); many || err != nil {
		return many, err
	}
	return l.Tx.HasLongAcceptances(ctx, l.Service.ID, l.At)
}

// SaveGrade appends a grade to the report's.
func (l *Locked) SaveGrade(ctx context.Context, a db.EncodedGrade, cause string) error {
	return l.Tx.SaveGrade(ctx, &l.Report, db.GradeEntry{ID: db.NewID(), CreatedAt: l.At, Author: l.By.Name, Cause: cause}, a)
}

// Result returns the report around evidence and a scorecard that the caller has already. Complete must follow.
func (l *Locked) Result(ctx context.Context, e grader.Evidence, card grader.Scorecard) (r *report.Report, err error) {
	e.Tests, e.Lines = nil, nil
	r = &report.Report{Header: l.Report.Header, Evidence: e, Readiness: card}
	r.Shards, err = l.Tx.Shards(ctx, r.ID)
	return r, err
}

// Stored stands for the whole of a stored report until Complete.
func Stored(id string) *report.Report { return &report.Report{Header: report.Header{ID: id}} }

// Complete reads, once the lock is released, what a Result or a Stored report lacks, since that grows with its findings.
func Complete(ctx context.Context, env *app.Env, by app.Actor, r *report.Report) (*report.Report, error) {
	if r.Measurements != nil && r.Measurements.FindingCount() == 0 {
		return r, nil
	}
	return app.View(ctx, env, by, app.MayLookUp, func(tx *db.Tx) (_ *report.Report, err error) {
		if r.Measurements == nil {
			return Full(ctx, tx, by, r.ID)
		}
		r.NewFindings, err = tx.NewFindings(ctx, r.ID, listedNewFindings)
		return r, err
	})
}
