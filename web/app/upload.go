package app

import (
	"cmp"
	"context"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/fields"
)

// UploadInput is a report as files that a person sent.
type UploadInput struct {
	grader.Labels
	Workload string `json:"workload" validate:"max=400,line"`

	Evidence, Recording, Noise, Production, Spec []collect.Input `json:"-" validate:"-"`
}

// Upload collects measurements from files, as a runner would, and submits them.
func (a *App) Upload(ctx context.Context, by Actor, in *UploadInput) (*grader.Report, error) {
	problems := fields.Check(in)
	if len(in.Evidence) == 0 {
		problems.Add("evidence", "choose at least one result file")
	}
	if len(in.Spec) > 1 {
		problems.Add("spec", "must be one file")
	}
	if err := cmp.Or(by.Need(MaySubmit), problems.Err()); err != nil {
		return nil, err
	}
	rules, err := a.Rules(ctx, by, in.Service)
	if err != nil {
		return nil, err
	}
	req := rules.Request(in.Service)
	req.Evidence, req.Recording, req.Noise, req.Production, req.Workload = in.Evidence, in.Recording, in.Noise, in.Production, in.Workload
	if len(in.Spec) > 0 {
		req.Spec = &in.Spec[0]
	}
	evidence, err := collect.Run(ctx, req)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fields.Invalid("evidence", err.Error()))
	}
	return a.Submit(ctx, by, &SubmitInput{Labels: in.Labels, Evidence: evidence}, Retry{})
}
