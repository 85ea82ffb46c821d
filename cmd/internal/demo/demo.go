package demo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/collect/readiness"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

// Visitor is who the demo's pages are shown to.
func Visitor() app.Actor { return app.Actor{ID: "demo", Name: "sample admin", Role: app.Admin} }

func runner() app.Actor { return app.Actor{ID: "demo-ci", Name: "sample CI", Role: app.Submitter} }

// A seeder acts out the sample history on a clock of its own.
type seeder struct {
	ctx context.Context
	app *workflows.Set
	now time.Time
	// latest holds each service's last report.
	latest map[string]*report.Report
	// accepted holds the id of each service's last acceptance.
	accepted map[string]string
}

// An event is something that happened a while before the demo started.
type event struct {
	ago time.Duration
	do  func(*seeder) error
}

// Seed fills an empty database with a history that ends now, and returns a submitter's token.
func Seed(ctx context.Context, store *db.DB, now time.Time) (string, error) {
	p := &seeder{ctx: ctx, latest: map[string]*report.Report{}, accepted: map[string]string{}}
	p.app = workflows.New(store, workflows.Options{Now: func() time.Time { return p.now }})
	events := history()
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(b.ago, a.ago) })
	for _, e := range events {
		p.now = now.Add(-e.ago)
		if err := e.do(p); err != nil {
			return "", err
		}
	}
	token, err := p.app.Tokens.Create(ctx, Visitor(), accounts.TokenInput{Name: "sample CI", Role: app.Submitter})
	return token.Secret, err
}

func (p *seeder) collect(service string, r run) (grader.Evidence, error) {
	rules, err := p.app.References.Rules(p.ctx, runner(), service)
	if err != nil {
		return grader.Evidence{}, err
	}
	req := rules.Request(service)
	r.addFiles(&req, p.now)
	return readiness.Run(p.ctx, req)
}

func (p *seeder) send(in *wire.SubmitInput) error {
	report, err := p.app.Grading.Submit(p.ctx, runner(), in, app.Retry{})
	p.latest[in.Service] = report
	return err
}

// submit grades a run, after letting each adjust change the request.
func submit(labels grader.Labels, r run, adjust ...func(*seeder, *wire.SubmitInput)) func(*seeder) error {
	return func(p *seeder) error {
		evidence, err := p.collect(labels.Service, r)
		if err != nil {
			return err
		}
		in := &wire.SubmitInput{Labels: labels, Evidence: evidence}
		for _, change := range adjust {
			change(p, in)
		}
		return p.send(in)
	}
}

func ungraded(_ *seeder, in *wire.SubmitInput) { in.Grade = new(false) }

func asRerun(p *seeder, in *wire.SubmitInput) { in.RerunOf = p.latest[in.Service].ID }

func start(labels grader.Labels) func(*seeder) error {
	return func(p *seeder) error { return p.send(&wire.SubmitInput{Labels: labels}) }
}

func end(service string, status report.Status, cause string) func(*seeder) error {
	return func(p *seeder) error {
		_, err := p.app.Grading.Finish(p.ctx, runner(), p.latest[service].ID, &wire.FinishInput{Status: status, Error: cause}, app.Retry{})
		return err
	}
}
