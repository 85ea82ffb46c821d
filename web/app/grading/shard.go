package grading

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/grader/shard"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
	"shipgrade/web/wire"
)

func shardProblems(in *wire.SubmitInput) fields.Errors {
	problems := in.Problems()
	if in.Sharded() && in.Measurements == nil {
		problems.Add("measurements", "are required for a shard")
	}
	if in.Sharded() && in.Grade != nil && !*in.Grade {
		problems.Add("grade", "cannot be false for a shard")
	}
	return problems
}

// A shardedRun is the newest report of a run key, with its shards. Its zero value is a new key.
type shardedRun struct {
	report db.Report
	shards report.Shards
}

func (r *shardedRun) open() bool { return r.report.Status == report.Running && !r.report.IsWithdrawn() }

// reusable reports whether the shards of a run that has ended still speak for the code under test:
// none was missing, and a label says which code it was.
func (r *shardedRun) reusable() bool {
	return r.shards.Complete() && !r.report.IsWithdrawn() && cmp.Or(r.report.Commit, r.report.Build) != ""
}

// checkShard refuses a shard that does not belong with those before it.
func (r *shardedRun) checkShard(by app.Actor, in *wire.SubmitInput) error {
	if r.report.ID == "" {
		return nil
	}
	if r.report.SubmitterID != by.ID && !by.Can(app.MayRead) {
		return app.Errorf(app.ErrForbidden, "Another token sent the first shard of that run key.")
	}
	var problems fields.Errors
	agree := func(field, first, mine string) {
		if mine != first {
			problems.Addf(field, "is %q, but the earlier shards of the run key %q gave %q", mine, in.RunKey, first)
		}
	}
	agree("build", r.report.Build, in.Build)
	agree("branch", r.report.Branch, in.Branch)
	agree("commit", r.report.Commit, in.Commit)
	agree("job", r.report.Job, in.Job)
	agree("shard_count", strconv.Itoa(r.shards.Count), strconv.Itoa(in.ShardCount))
	if r.open() && in.RerunOf != "" {
		agree("rerun_of", r.report.RerunOf, in.RerunOf)
	}
	return problems.Err()
}

// submitShard adds a shard to its run's report. A report that has ended never changes, so a shard
// that comes after it starts another.
func (wf *Workflows) submitShard(ctx context.Context, tx *db.Tx, by app.Actor, in *wire.SubmitInput, retry app.Retry) (*report.Report, error) {
	service, err := wf.ActiveService(ctx, tx, by, in.Service)
	if err != nil {
		return nil, err
	}
	now, err := tx.LockService(ctx, service.ID, wf.Now())
	if err != nil {
		return nil, err
	}
	run, err := findShardedRun(ctx, tx, service.ID, in.RunKey)
	if err != nil {
		return nil, err
	}
	id := run.report.ID
	if !run.open() {
		id = db.NewID()
	}
	id, repeated, err := retry.ClaimAs(ctx, tx, by, "report", id)
	if err != nil {
		return nil, err
	}
	if repeated {
		return reports.Full(ctx, tx, by, id)
	}
	if err := run.checkShard(by, in); err != nil {
		return nil, err
	}
	g := &lockedReport{reports.Locked{Tx: tx, By: by, At: now, Service: service, Report: run.report}, &wf.Builds}
	if !run.open() {
		if g, err = wf.startSharded(ctx, tx, by, id, *in, &run); err != nil {
			return nil, err
		}
	}
	return g.addShard(ctx, in)
}

func findShardedRun(ctx context.Context, tx *db.Tx, serviceID, key string) (run shardedRun, err error) {
	if run.report, err = tx.ReportOfRun(ctx, serviceID, key); errors.Is(err, db.ErrNotFound) {
		return run, nil
	} else if err != nil {
		return run, err
	}
	run.shards, err = tx.Shards(ctx, run.report.ID)
	return run, err
}

// startSharded starts a run's report, as a rerun of the one before if there is one. It skips a
// withdrawn one, since the report that it repeats would otherwise count at the gate beside the new report.
func (wf *Workflows) startSharded(ctx context.Context, tx *db.Tx, by app.Actor, id string, in wire.SubmitInput, before *shardedRun) (*lockedReport, error) {
	repeats := before.report.ID
	if before.report.IsWithdrawn() {
		repeats = before.report.RerunOf
	}
	in.RerunOf = cmp.Or(repeats, in.RerunOf)
	g, err := wf.startReport(ctx, tx, by, id, &in)
	if err != nil {
		return nil, err
	}
	if err := tx.CreateSharded(ctx, &g.Report, in.RunKey, in.ShardCount); err != nil || !before.reusable() {
		return g, err
	}
	return g, tx.HandOverShards(ctx, before.report.ID, id)
}

// addShard stores a shard apart from the others, and grades the report if none is missing.
func (g *lockedReport) addShard(ctx context.Context, in *wire.SubmitInput) (*report.Report, error) {
	config, err := g.Tx.ConfigVersion(ctx, g.Report.Config)
	if err != nil {
		return nil, err
	}
	settings := config.Settings()
	if err := settings.CheckGoal(in.Measurements); err != nil {
		return nil, err
	}
	if err := g.Tx.SaveShard(ctx, g.Report.ID, report.Arrival{Number: in.Shard, At: g.At}, &in.Evidence); err != nil {
		return nil, err
	}
	shards, err := g.Tx.Shards(ctx, g.Report.ID)
	if err != nil {
		return nil, err
	}
	if !shards.Complete() {
		return g.awaitShards(ctx, shards)
	}
	return g.mergeShards(ctx, &settings)
}

func (g *lockedReport) awaitShards(ctx context.Context, shards report.Shards) (*report.Report, error) {
	if err := g.Tx.Heartbeat(ctx, g.Report.ID, g.At); err != nil {
		return nil, err
	}
	if err := g.Tx.SetSummary(ctx, g.Report.ID, shards.String()); err != nil {
		return nil, err
	}
	if err := g.changed(ctx); err != nil {
		return nil, err
	}
	return reports.Full(ctx, g.Tx, g.By, g.Report.ID)
}

// mergeShards grades a report whose shards have all arrived, or ends it in Error if one is empty.
func (g *lockedReport) mergeShards(ctx context.Context, settings *grader.Settings) (*report.Report, error) {
	parts, err := g.Tx.ShardEvidence(ctx, g.Report.ID)
	if err != nil {
		return nil, err
	}
	card, empty := shard.Empty(parts)
	whole, err := shard.Merge(parts, settings)
	if err != nil {
		return nil, err
	}
	if !empty {
		return g.complete(ctx, whole)
	}
	if err := g.endWith(ctx, whole, report.Error, card); err != nil {
		return nil, err
	}
	return reports.Full(ctx, g.Tx, g.By, g.Report.ID)
}

// finishSharded lets a report that waits for shards be given up, but not graded without them.
func (g *lockedReport) finishSharded(ctx context.Context, in *wire.FinishInput) (*report.Report, error) {
	if in.Status == report.Completed {
		return nil, app.Errorf(app.ErrConflict, "The report is graded when its last shard arrives; it can only be ended with the status error or canceled.")
	}
	if err := g.endUngraded(ctx, in.Status, report.Ended(in.Status, in.Error)); err != nil {
		return nil, err
	}
	return reports.Full(ctx, g.Tx, g.By, g.Report.ID)
}
