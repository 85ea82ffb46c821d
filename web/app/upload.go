package app

import (
	"context"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/fields"
)

// Upload collects measurements from files that a person sent, as a runner would, and submits them.
func (a *App) Upload(ctx context.Context, by Actor, labels grader.Labels, files collect.Request) (*grader.Report, error) {
	if err := by.Need(MaySubmit); err != nil {
		return nil, err
	}
	problems := fields.Check(labels)
	if len(files.Evidence) == 0 {
		problems.Add("evidence", "choose at least one result file")
	}
	if len(problems) > 0 {
		return nil, problems
	}
	rules, err := a.Rules(ctx, by, labels.Service)
	if err != nil {
		return nil, err
	}
	files.Config = rules.Config.Config
	evidence, err := a.analyse(ctx, files)
	if err != nil {
		return nil, err
	}
	return a.Submit(ctx, by, &SubmitInput{Labels: labels, Evidence: evidence}, Retry{})
}

// analyse waits its turn, so that uploads leave processor time for pages.
func (a *App) analyse(ctx context.Context, files collect.Request) (grader.Evidence, error) {
	select {
	case a.analyses <- struct{}{}:
		defer func() { <-a.analyses }()
	case <-ctx.Done():
		return grader.Evidence{}, ctx.Err()
	}
	evidence, err := collect.Run(ctx, files)
	if err != nil && ctx.Err() == nil {
		err = fields.Invalid("evidence", err.Error())
	}
	return evidence, err
}
