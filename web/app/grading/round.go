package grading

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
)

// Nothing says whether a shard that runs again comes alone or with all the others, and a report for each
// would cost the square of their number. So the first of a round is graded at once, and the rest gather
// in one running report, which keeps the build from being Ready until it is graded.
const (
	// RoundSilence is how long a round waits for another shard.
	RoundSilence = 10 * time.Minute
	// earlyReports is how many reports a round may have before its last, however often its build is looked up.
	earlyReports = 3
)

// roundOf returns when the round began that a shard belongs to, if it comes after the run has ended.
func (r *shardedRun) roundOf(number int, now time.Time) time.Time {
	recent := func(a report.Arrival) bool { return now.Sub(a.At) < RoundSilence }
	if r.reusable() && r.shards.Arrival(number).At.Before(r.round.Began) && slices.ContainsFunc(r.shards.Arrived, recent) {
		return r.round.Began
	}
	return now
}

func (r *shardedRun) sentInRound() (n int) {
	for _, a := range r.shards.Arrived {
		if !a.At.Before(r.round.Began) {
			n++
		}
	}
	return n
}

// gradable reports whether the run is still open, though it has every shard.
func (r *shardedRun) gradable() bool {
	return r.report.Status == report.Running && r.shards.Count > 0 && r.shards.Complete()
}

// due reports whether the run is graded without being asked.
func (r *shardedRun) due() bool {
	sent := r.sentInRound()
	return r.gradable() && (sent == r.shards.Count || sent == 1 || r.shards.Count <= earlyReports+1)
}

func (r *shardedRun) summary() string {
	if !r.gradable() || r.due() {
		return r.shards.String()
	}
	return fmt.Sprintf("%d of %s ran again. It is graded once all have, or after %.0f minutes in which none has.",
		r.sentInRound(), wording.Plural(r.shards.Count, "shard"), RoundSilence.Minutes())
}

// GradeForGate grades a running report that only waits to see whether more of its shards run again, since a
// gate comes after the last. One who is not sure to be the gate, such as a shard that writes its comment, is served
// only earlyReports times. It returns whether the report has ended. The caller has checked permission.
func (wf *Workflows) GradeForGate(ctx context.Context, id string, sure bool) (bool, error) {
	ended, err := wf.gradeStored(ctx, id, func(r *shardedRun) bool {
		return r.due() || r.gradable() && (sure || r.round.Reports <= earlyReports)
	})
	return ended != nil, err
}

// GradeQuiet grades the running reports that have every shard, and have heard of none for RoundSilence or a shorter timeout.
func (wf *Workflows) GradeQuiet(ctx context.Context, timeout time.Duration) error {
	var quiet []string
	err := app.Read(ctx, wf.Env, func(tx *db.Tx) (err error) {
		quiet, err = tx.TimedOutReports(ctx, wf.Now().Add(-min(timeout, RoundSilence)))
		return err
	})
	for _, id := range quiet {
		_, failed := wf.gradeStored(ctx, id, (*shardedRun).gradable)
		err = errors.Join(err, failed)
	}
	return err
}

var (
	errNotDue       = errors.New("the report is not to be graded now")
	errEndedAlready = errors.New("another request has ended the report")
)

// gradeStored grades a report from its stored shards, in the name of whoever sent the first, if its
// run meets a condition. It returns the report if that has ended, by this request or another, and otherwise nil.
// Shards that cannot be merged end it in Error.
func (wf *Workflows) gradeStored(ctx context.Context, id string, when func(*shardedRun) bool) (*report.Report, error) {
	by := app.Operator()
	check := func(tx *db.Tx) error {
		r, err := tx.Report(ctx, id)
		if err != nil {
			return err
		}
		if r.Status != report.Running {
			return errEndedAlready
		}
		run, err := runOf(ctx, tx, r)
		if err == nil && !when(&run) {
			return errNotDue
		}
		by.Name = r.SubmittedBy
		return err
	}
	var graded *report.Report
	err := app.Read(ctx, wf.Env, check)
	if err == nil {
		graded, err = wf.update(ctx, by, app.MaySubmit, func(tx *db.Tx, d *draft) (*report.Report, error) {
			g, err := wf.lockReport(ctx, tx, d, by, id)
			if err = cmp.Or(err, check(tx)); err != nil {
				return nil, err
			}
			return g.gradeOrEnd(ctx)
		})
	}
	if errors.Is(err, errNotDue) {
		return nil, nil
	} else if errors.Is(err, errEndedAlready) {
		return reports.Complete(ctx, wf.Env, by, reports.Stored(id))
	}
	return graded, err
}

func (g *lockedReport) gradeOrEnd(ctx context.Context) (*report.Report, error) {
	shards, err := g.Tx.ShardEvidence(ctx, g.Report.ID)
	if err != nil {
		return nil, err
	}
	r, err := g.gradeShards(ctx, shards)
	if problems, refused := errors.AsType[fields.Errors](err); refused {
		card := report.Ended(report.Error, "its shards cannot be merged: "+problems.Error())
		return reports.Stored(g.Report.ID), g.endUngraded(ctx, report.Error, card)
	}
	return r, err
}
