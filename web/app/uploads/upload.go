package uploads

import (
	"cmp"
	"context"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/qualityinput"
	"shipgrade/grader/collect/readiness"
	"shipgrade/grader/collect/rolloutinput"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
	"shipgrade/web/app"
	"shipgrade/web/app/grading"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/app/references"
	"shipgrade/web/app/rollouts"
	"shipgrade/web/wire"
)

// Workflows read uploaded files and submit what they hold.
type Workflows struct {
	References *references.Workflows
	Grading    *grading.Workflows
	Quality    *qualityruns.Workflows
	Rollouts   *rollouts.Workflows
}

// Report is a report as files that a person sent.
type Report struct {
	grader.Labels
	grader.Target
	Workload string `json:"workload" validate:"max=400,line"`
	// ExitCode is that of the command that wrote the files, or nil if unknown.
	ExitCode *int `json:"exit_code"`

	Evidence, Recording, Noise, Production, Spec, Diff []collect.Input `json:"-" validate:"-"`
}

// Report collects measurements from files, as a runner would, and submits them.
func (wf *Workflows) Report(ctx context.Context, by app.Actor, in *Report) (*report.Report, error) {
	problems := fields.Check(in)
	if len(in.Evidence) == 0 {
		problems.Add("evidence", "choose at least one result file")
	}
	if len(in.Spec) > 1 {
		problems.Add("spec", "must be one file")
	}
	if err := cmp.Or(by.Need(app.MaySubmit), problems.Err()); err != nil {
		return nil, err
	}
	rules, err := wf.References.Rules(ctx, by, in.Service)
	if err != nil {
		return nil, err
	}
	req := rules.Request(in.Service)
	req.Evidence, req.Recording, req.Noise, req.Production, req.Workload = in.Evidence, in.Recording, in.Noise, in.Production, in.Workload
	if len(in.Spec) > 0 {
		req.Spec = &in.Spec[0]
	}
	if req.Change, err = readDiff(ctx, in.Diff); err != nil {
		return nil, err
	}
	exit := readiness.Exit{Code: *cmp.Or(in.ExitCode, new(0))}
	req.CommandSucceeded = in.ExitCode != nil && !exit.Failed()
	evidence, err := readiness.Run(ctx, req)
	if err == nil {
		err = exit.AddTo(&evidence)
	} else if exit.Failed() && ctx.Err() == nil {
		evidence, err = exit.WithoutResults(err)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fields.Invalid("evidence", err.Error()))
	}
	return wf.Grading.Submit(ctx, by, &wire.SubmitInput{Labels: in.Labels, Target: in.Target, Evidence: evidence}, app.Retry{})
}

// readDiff returns nil where none was sent.
func readDiff(ctx context.Context, files []collect.Input) (collect.ChangeLoader, error) {
	if len(files) == 0 {
		return nil, nil
	}
	if len(files) > 1 {
		return nil, fields.Invalid("diff", "must be one file")
	}
	load, err := collect.ReadDiff(ctx, files[0])
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fields.Invalid("diff", err.Error()))
	}
	return load, nil
}

// Iteration is an iteration as files that a person sent.
type Iteration struct {
	grader.Labels
	wire.RunLabels
	Evidence, Coverage, Diff []collect.Input `json:"-"`
}

// Iteration reads files as a runner would, and submits them.
func (wf *Workflows) Iteration(ctx context.Context, by app.Actor, in *Iteration) (*quality.Result, error) {
	problems := append(app.CheckBuildLabels(in.Labels), fields.Check(in.RunLabels)...)
	if len(in.Evidence)+len(in.Coverage) == 0 {
		problems.Add("evidence", "choose at least one result file")
	}
	if err := cmp.Or(by.Need(app.MaySubmit), problems.Err()); err != nil {
		return nil, err
	}
	rules, err := wf.References.Rules(ctx, by, in.Service)
	if err != nil {
		return nil, err
	}
	req := &qualityinput.Request{Evidence: in.Evidence, Coverage: in.Coverage, Config: rules.Config.Config}
	if req.Change, err = readDiff(ctx, in.Diff); err != nil {
		return nil, err
	}
	found, err := qualityinput.Read(ctx, req)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fields.Invalid("evidence", err.Error()))
	}
	return wf.Quality.Submit(ctx, by, &wire.IterationInput{Labels: in.Labels, RunLabels: in.RunLabels, Submission: *found}, app.Retry{})
}

// Rollout is a rollout result as files that a person sent.
type Rollout struct {
	grader.Labels

	Evidence, Baseline, Noise, Candidate, BenchBefore, BenchAfter []collect.Input `json:"-"`
}

func (in *Rollout) request() (*rolloutinput.Request, error) {
	problems, req := app.CheckBuildLabels(in.Labels), &rolloutinput.Request{Documents: in.Evidence}
	switch {
	case len(in.Evidence)+len(in.Baseline)+len(in.Candidate)+len(in.BenchBefore)+len(in.BenchAfter) == 0:
		problems.Add("files", "choose Rollout JSON, both sides' files, or both sides' benchmarks")
	case len(in.Baseline) == 0 && len(in.Candidate) > 0:
		problems.Add("baseline", "is required beside the candidate")
	case len(in.Baseline) == 0 && len(in.Noise) > 0:
		problems.Add("baseline", "is required beside its second run")
	case len(in.Candidate) == 0 && len(in.Baseline) > 0:
		problems.Add("candidate", "is required beside the baseline")
	case len(in.Baseline) > 0:
		req.Loose = rolloutinput.LooseFiles{Baseline: in.Baseline, Noise: in.Noise, Candidate: in.Candidate}
	}
	if len(in.BenchBefore) == 1 && len(in.BenchAfter) == 1 {
		req.Benchmarks = &rolloutinput.Pair{Baseline: in.BenchBefore[0], Candidate: in.BenchAfter[0]}
	} else if len(in.BenchBefore)+len(in.BenchAfter) > 0 {
		problems.Add("bench_after", "must be one file, beside one of the benchmarks before")
	}
	return req, problems.Err()
}

// Rollout compares frames from files, as a runner would, and submits the result.
func (wf *Workflows) Rollout(ctx context.Context, by app.Actor, in *Rollout) (*rollout.Record, error) {
	req, err := in.request()
	if err := cmp.Or(by.Need(app.MaySubmit), err); err != nil {
		return nil, err
	}
	rules, err := wf.References.Rules(ctx, by, in.Service)
	if err != nil {
		return nil, err
	}
	req.Config = rules.Config.Collection
	evidence, err := rolloutinput.Read(ctx, req)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fields.Invalid("files", err.Error()))
	}
	return wf.Rollouts.Submit(ctx, by, &wire.RolloutInput{Labels: in.Labels, Evidence: evidence}, app.Retry{})
}
