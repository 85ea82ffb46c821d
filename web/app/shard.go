package app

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
)

// ShardInput makes a submission one of several that feed the same report. Its zero value does not.
type ShardInput struct {
	RunKey     string `json:"run_key,omitempty" validate:"max=200,line"`
	Shard      int    `json:"shard,omitzero"`
	ShardCount int    `json:"shard_count,omitzero" validate:"lte=500"`
}

// Sharded reports whether any of it was given.
func (s ShardInput) Sharded() bool { return s != ShardInput{} }

// Problems says what is wrong with it, beyond what its tags say.
func (s ShardInput) Problems() (problems fields.Errors) {
	if !s.Sharded() {
		return nil
	}
	if s.RunKey == "" {
		problems.Add("run_key", "is required for a shard")
	}
	if s.ShardCount < 1 {
		problems.Add("shard_count", "must be at least 1")
	} else if s.Shard < 1 || s.Shard > s.ShardCount {
		problems.Addf("shard", "must be from 1 to %d", s.ShardCount)
	}
	return problems
}

func (in *SubmitInput) shardProblems() fields.Errors {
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

// admit refuses a shard that does not belong with those before it.
func (r *shardedRun) admit(by Actor, in *SubmitInput) error {
	if r.report.ID == "" {
		return nil
	}
	if r.report.SubmitterID != by.ID && !by.Can(MayRead) {
		return refuse(ErrForbidden, "Another token sent the first shard of that run key.")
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
func (a *App) submitShard(ctx context.Context, tx *db.Tx, by Actor, in *SubmitInput, retry Retry) (*report.Report, error) {
	service, err := a.activeService(ctx, tx, by, in.Service)
	if err != nil {
		return nil, err
	}
	g, err := a.lock(ctx, tx, by, service)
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
	id, repeated, err := retry.claimAs(ctx, tx, by, "report", id)
	if err != nil {
		return nil, err
	}
	if repeated {
		return wholeReport(ctx, tx, by, id)
	}
	if err := run.admit(by, in); err != nil {
		return nil, err
	}
	g.report = run.report
	if !run.open() {
		if g, err = a.startSharded(ctx, tx, by, id, *in, &run); err != nil {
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
// withdrawn one, whose own forerunner would otherwise count at the gate beside the new report.
func (a *App) startSharded(ctx context.Context, tx *db.Tx, by Actor, id string, in SubmitInput, before *shardedRun) (*grading, error) {
	repeats := before.report.ID
	if before.report.IsWithdrawn() {
		repeats = before.report.RerunOf
	}
	in.RerunOf = cmp.Or(repeats, in.RerunOf)
	g, err := a.startReport(ctx, tx, by, id, &in)
	if err != nil {
		return nil, err
	}
	if err := tx.CreateSharded(ctx, &g.report, in.RunKey, in.ShardCount); err != nil || !before.reusable() {
		return g, err
	}
	return g, tx.HandOverShards(ctx, before.report.ID, id)
}

// addShard stores a shard apart from the others, and grades the report if none is missing.
func (g *grading) addShard(ctx context.Context, in *SubmitInput) (*report.Report, error) {
	config, err := g.tx.ConfigVersion(ctx, g.report.Config)
	if err != nil {
		return nil, err
	}
	settings := config.Settings()
	if err := settings.CheckGoal(in.Measurements); err != nil {
		return nil, err
	}
	if err := g.tx.SaveShard(ctx, g.report.ID, report.Arrival{Number: in.Shard, At: g.now}, &in.Evidence); err != nil {
		return nil, err
	}
	shards, err := g.tx.Shards(ctx, g.report.ID)
	if err != nil {
		return nil, err
	}
	if !shards.Complete() {
		return g.awaitShards(ctx, shards)
	}
	return g.mergeShards(ctx, &settings)
}

func (g *grading) awaitShards(ctx context.Context, shards report.Shards) (*report.Report, error) {
	if err := g.tx.HearFrom(ctx, g.report.ID, g.now); err != nil {
		return nil, err
	}
	if err := g.tx.SetSummary(ctx, g.report.ID, shards.String()); err != nil {
		return nil, err
	}
	return wholeReport(ctx, g.tx, g.by, g.report.ID)
}

// mergeShards grades a report whose shards have all arrived, or ends it in Error if one is empty.
func (g *grading) mergeShards(ctx context.Context, settings *grader.Settings) (*report.Report, error) {
	parts, err := g.tx.ShardEvidence(ctx, g.report.ID)
	if err != nil {
		return nil, err
	}
	card, hollow := shard.Empty(parts)
	whole, err := shard.Merge(parts, settings)
	if err != nil {
		return nil, err
	}
	if !hollow {
		return g.complete(ctx, whole)
	}
	if err := g.endWith(ctx, whole, report.Error, card); err != nil {
		return nil, err
	}
	return wholeReport(ctx, g.tx, g.by, g.report.ID)
}

// finishSharded lets a report that waits for shards be given up, but not graded without them.
func (g *grading) finishSharded(ctx context.Context, in *FinishInput) (*report.Report, error) {
	if in.Status == report.Completed {
		return nil, refuse(ErrConflict, "The report is graded when its last shard arrives; it can only be ended with the status error or canceled.")
	}
	if err := g.endUngraded(ctx, in.Status, report.Ended(in.Status, in.Error)); err != nil {
		return nil, err
	}
	return wholeReport(ctx, g.tx, g.by, g.report.ID)
}
