package workflows

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/app"
)

// Sweep grades or ends the running reports that have been silent too long, announces the builds that have
// waited as long and the acceptances that are about to end, and drops expired sessions, old deliveries
// and the findings that no report has.
func (s *Set) Sweep(ctx context.Context) error {
	timeout := cmp.Or(s.options.RunTimeout, DefaultRunTimeout)
	return errors.Join(s.Grading.GradeQuiet(ctx, timeout), s.sweepAtOnce(ctx, timeout), s.Retention.PurgeLooseSets(ctx))
}

func (s *Set) sweepAtOnce(ctx context.Context, timeout time.Duration) error {
	return app.Write(ctx, s.env, func(tx *db.Tx) error {
		if err := s.env.FollowStoredBranches(ctx, tx); err != nil {
			return err
		}
		if err := s.Grading.EndSilent(ctx, tx, timeout); err != nil {
			return err
		}
		if err := s.env.Builds.Sweep(ctx, tx, s.Now().Add(-timeout)); err != nil {
			return err
		}
		if err := cmp.Or(tx.DropExpired(ctx, s.Now()), tx.GiveUpExpiredSets(ctx, s.Now())); err != nil {
			return err
		}
		return s.Webhooks.Sweep(ctx, tx)
	})
}

const pingTimeout = 2 * time.Second

// Ping returns an error unless the database can be read, and soon.
func (s *Set) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	_, err := app.View(ctx, s.env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (db.Config, error) { return tx.Config(ctx, db.DefaultConfig) })
	return err
}

// Status is what monitoring is told about a server.
type Status struct {
	Version string
	// Reports counts the stored reports, withdrawn ones too.
	Reports map[grader.Verdict]int64
}

// Status returns the server's version and what it holds.
func (s *Set) Status(ctx context.Context, by app.Actor) (Status, error) {
	if by.Limited() {
		return Status{}, by.Refusal("read the metrics of the server")
	}
	return app.View(ctx, s.env, by, app.MayRead, func(tx *db.Tx) (Status, error) {
		reports, err := tx.CountReports(ctx)
		return Status{Version: s.options.Version, Reports: reports}, err
	})
}

// AuditLog lists who changed what, newest first.
func (s *Set) AuditLog(ctx context.Context, by app.Actor, q app.HistoryQuery) (app.Page[db.Event], error) {
	return app.View(ctx, s.env, by, app.MayManage, func(tx *db.Tx) (app.Page[db.Event], error) {
		events, err := tx.Events(ctx, q.After, app.PageSize+1)
		return app.PageOf(events, app.PageSize, func(e *db.Event) string { return strconv.FormatInt(e.Number, 10) }), err
	})
}
