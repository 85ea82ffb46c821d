package grading

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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

// A shardedRun is the newest report of a run key, with its shards. For a new key it has only that key.
type shardedRun struct {
	report db.Report
	shards report.Shards
	round  db.Round
}

func (r *shardedRun) open() bool { return r.report.Status == report.Running && !r.report.IsWithdrawn() }

// reusable reports whether the shards of a run that has ended still speak for the code under test:
// none was missing, and a label says which code it was.
func (r *shardedRun) reusable() bool {
	return r.shards.Complete() && r.report.Status != report.Canceled && !r.report.IsWithdrawn() && cmp.Or(r.report.Commit, r.report.Build) != ""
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
func (wf *Workflows) submitShard(ctx context.Context, by app.Actor, in *wire.SubmitInput, retry app.Retry) (*report.Report, error) {
	evidence, err := db.PackEvidence(&in.Evidence)
	if err != nil {
		return nil, err
	}
	s := &sentShard{SubmitInput: in, evidence: evidence, retry: retry, newID: db.NewID()}
	r, err := wf.update(ctx, by, app.MaySubmit, func(tx *db.Tx, d *draft) (*report.Report, error) { return wf.storeShard(ctx, tx, d, by, s) })
	if err != nil || r.Status != report.Running || !r.Shards.Complete() {
		return r, err
	}
	graded, err := wf.gradeStored(ctx, r.ID, (*shardedRun).due)
	return cmp.Or(graded, r), err
}

// A sentShard is a request that carries a shard. NewID is for the report that it may start.
type sentShard struct {
	*wire.SubmitInput
	evidence db.PackedEvidence
	retry    app.Retry
	newID    string
}

func (wf *Workflows) storeShard(ctx context.Context, tx *db.Tx, d *draft, by app.Actor, in *sentShard) (*report.Report, error) {
	service, err := wf.ActiveService(ctx, tx, by, in.Service)
	if err != nil {
		return nil, err
	}
	now, err := tx.LockService(ctx, service.ID, wf.Now())
	if err != nil {
		return nil, err
	}
	run, err := findLeg(ctx, tx, service.ID, in.SubmitInput)
	if err != nil {
		return nil, err
	}
	id := run.report.ID
	if !run.open() {
		id = in.newID
	}
	id, repeated, err := in.retry.ClaimAs(ctx, tx, by, "report", id)
	if err != nil {
		return nil, err
	}
	if repeated {
		return reports.Stored(id), nil
	}
	if err := run.checkShard(by, in.SubmitInput); err != nil {
		return nil, err
	}
	g := &lockedReport{reports.Locked{Tx: tx, By: by, At: now, Service: service, Report: run.report}, &wf.Builds, d}
	if !run.open() {
		if g, err = wf.startSharded(ctx, tx, d, by, id, *in.SubmitInput, &run); err != nil {
			return nil, err
		}
	}
	return g.addShard(ctx, in)
}

// findLeg returns the run that a shard belongs to. The legs of a matrix may share a run key, and none may
// replace another's shard, so each further shard of one number from one pipeline goes to a key of its own.
// Nothing says which leg a later pipeline runs again, so the shards of a Not ready one are replaced last.
func findLeg(ctx context.Context, tx *db.Tx, serviceID string, in *wire.SubmitInput) (shardedRun, error) {
	mayBeRetry := in.Pipeline == "" || in.Leg != "" || in.RerunOf != ""
	var notReady *shardedRun
	for key, leg := in.RunKey, 1; ; key = fmt.Sprintf("%s (leg %d)", in.RunKey, leg) {
		run, err := findShardedRun(ctx, tx, serviceID, key)
		switch {
		case err != nil || mayBeRetry:
			return run, err
		case !run.open() && !run.reusable():
			return *cmp.Or(notReady, &run), nil
		case run.shards.Arrival(in.Shard).Pipeline == in.Pipeline:
		case run.report.Verdict == grader.NotReady:
			notReady = cmp.Or(notReady, &run)
		default:
			return run, nil
		}
		leg++
	}
}

func findShardedRun(ctx context.Context, tx *db.Tx, serviceID, key string) (run shardedRun, err error) {
	r, err := tx.ReportOfRun(ctx, serviceID, key)
	if errors.Is(err, db.ErrNotFound) {
		return shardedRun{shards: report.Shards{RunKey: key}}, nil
	} else if err != nil {
		return run, err
	}
	return runOf(ctx, tx, r)
}

func runOf(ctx context.Context, tx *db.Tx, r db.Report) (run shardedRun, err error) {
	run.report = r
	if run.shards, err = tx.Shards(ctx, r.ID); run.shards.Count > 0 && err == nil {
		run.round, err = tx.Round(ctx, r.ID)
	}
	return run, err
}

// startSharded starts a run's report, as a rerun of the one before if there is one. It skips a
// withdrawn one, since the report that it repeats would otherwise count at the gate beside the new report.
func (wf *Workflows) startSharded(ctx context.Context, tx *db.Tx, d *draft, by app.Actor, id string, in wire.SubmitInput, before *shardedRun) (*lockedReport, error) {
	repeats := before.report.ID
	if before.report.IsWithdrawn() {
		repeats = before.report.RerunOf
	}
	in.RerunOf = cmp.Or(repeats, in.RerunOf)
	g, err := wf.startReport(ctx, tx, d, by, id, &in)
	if err != nil {
		return nil, err
	}
	if err := tx.CreateSharded(ctx, &g.Report, before.shards.RunKey, in.ShardCount, before.roundOf(in.Shard, g.At)); err != nil || !before.reusable() {
		return g, err
	}
	return g, tx.HandOverShards(ctx, before.report.ID, id)
}

// addShard stores a shard apart from the others, and grades the report if that is due. Large shards
// are merged only once this one is stored, so that those which come together do not each merge them all.
func (g *lockedReport) addShard(ctx context.Context, in *sentShard) (*report.Report, error) {
	config, err := g.Tx.ConfigVersion(ctx, g.Report.Config)
	if err != nil {
		return nil, err
	}
	settings := config.Settings()
	if err := settings.CheckGoal(in.Measurements); err != nil {
		return nil, err
	}
	if err := g.Tx.SaveShard(ctx, g.Report.ID, report.Arrival{Number: in.Shard, At: g.At, Pipeline: in.Pipeline}, in.evidence); err != nil {
		return nil, err
	}
	run, err := runOf(ctx, g.Tx, g.Report)
	if err != nil {
		return nil, err
	}
	if run.due() {
		if shards, err := g.Tx.ShardEvidence(ctx, g.Report.ID); err != nil {
			return nil, err
		} else if !areLarge(shards) {
			return g.gradeShards(ctx, shards)
		}
	}
	return g.awaitShards(ctx, &run)
}

func (g *lockedReport) awaitShards(ctx context.Context, run *shardedRun) (*report.Report, error) {
	if err := g.Tx.Heartbeat(ctx, g.Report.ID, g.At); err != nil {
		return nil, err
	}
	summary := run.summary()
	if err := g.Tx.SetSummary(ctx, g.Report.ID, summary); err != nil {
		return nil, err
	}
	r := g.bareResult(grader.Evidence{Measurements: &grader.Measurements{}}, grader.Ungraded(grader.StillGrading, summary))
	r.Shards = run.shards
	return r, g.changed(ctx)
}

// areLarge reports whether merging some shards takes an errand.
func areLarge(shards []db.PackedEvidence) bool {
	const maxBytes = 64 << 10
	var bytes int
	for _, s := range shards {
		bytes += len(s)
	}
	return bytes > maxBytes
}

// gradeShards grades a report whose shards have all arrived, or ends it in Error if one is empty.
func (g *lockedReport) gradeShards(ctx context.Context, shards []db.PackedEvidence) (*report.Report, error) {
	d := g.draft
	if !slices.Equal(shards, d.shards) || d.mergedUnder != g.Report.Config {
		config, err := g.Tx.ConfigVersion(ctx, g.Report.Config)
		if err != nil {
			return nil, err
		}
		if areLarge(shards) || d.stage.Begun() {
			return nil, app.Errand(func(ctx context.Context) error {
				d.stage.Close(ctx)
				return d.merge(shards, &config)
			})
		}
		if err := d.merge(shards, &config); err != nil {
			return nil, err
		}
	}
	if d.refusal != nil {
		return nil, d.refusal
	} else if d.empty == nil {
		return g.complete(ctx, d.evidence)
	}
	if err := g.endWith(ctx, d.evidence, report.Error, *d.empty); err != nil {
		return nil, err
	}
	return g.Result(ctx, d.evidence, *d.empty)
}

// merge starts the draft afresh, from some shards.
func (d *draft) merge(shards []db.PackedEvidence, config *db.Config) (err error) {
	parts := make([]grader.Evidence, len(shards))
	for i := range shards {
		if parts[i], err = shards[i].Unpack(); err != nil {
			return err
		}
	}
	*d = draft{stage: d.stage, shards: shards, mergedUnder: config.ConfigRef}
	if card, empty := shard.Empty(parts); empty {
		d.empty = &card
	}
	d.evidence, d.refusal = shard.Merge(parts, new(config.Settings()))
	return nil
}

// finishSharded lets a report that waits for shards be given up, but not graded without them.
func (g *lockedReport) finishSharded(ctx context.Context, in *wire.FinishInput) (*report.Report, error) {
	if in.Status == report.Completed {
		return nil, app.Errorf(app.ErrConflict, "The report is graded when its last shard arrives; it can only be ended with the status error or canceled.")
	}
	if err := g.endUngraded(ctx, in.Status, report.Ended(in.Status, in.Error)); err != nil {
		return nil, err
	}
	return reports.Stored(g.Report.ID), nil
}
