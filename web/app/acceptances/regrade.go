package acceptances

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"strings"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
)

// A draft is an acceptance with the grade that it gives its report. For a large report an errand works it out.
type draft struct {
	proposal
	basis *basis
	made  db.EncodedAcceptance
	after db.EncodedGrade
	// covers are those of the new acceptance. If they are many, the stage has a copy of the findings with them.
	covers map[string]grader.Cover
	stage  reports.Stage
}

// A basis is all that can change of what a draft depends on.
type basis struct {
	gradeID     string
	policy      grader.Policy
	acceptances []db.AcceptanceTerm
}

// Accept records an acceptance and grades its report again. The verdict does not move.
// What is accepted already gets no second acceptance: a repeat returns the first, and other terms ErrConflict.
func (wf *Workflows) Accept(ctx context.Context, by app.Actor, reportID string, in Input) (Accepted, error) {
	d := &draft{stage: reports.Stage{Env: wf.Env}}
	defer d.stage.Close(ctx)
	accepted, err := app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (Accepted, error) {
		g, err := reports.Lock(ctx, tx, by, reportID, wf.Now())
		if err != nil {
			return Accepted{}, err
		}
		if err := wf.prepare(ctx, &g, &in, d); err != nil {
			return Accepted{}, err
		}
		if d.existing == nil {
			return wf.store(ctx, &g, d)
		} else if !in.repeats(d.existing, by, reportID) {
			return Accepted{}, errAccepted(d.existing)
		}
		return Accepted{Acceptance: *d.existing, Report: reports.Stored(reportID)}, nil
	})
	if err == nil {
		accepted.Report, err = reports.Complete(ctx, wf.Env, by, accepted.Report)
	}
	return accepted, err
}

// prepare brings the draft up to date with the transaction, or sends the errand that does.
func (wf *Workflows) prepare(ctx context.Context, g *reports.Locked, in *Input, d *draft) error {
	load := func(tx *db.Tx) (err error) {
		d.proposal, err = wf.loadProposal(ctx, tx, g.By, &g.Report, &in.Choice)
		return err
	}
	long, err := g.ReadsMuch(ctx, g.Report.ID)
	if err != nil {
		return err
	}
	if !long && d.basis == nil {
		if err := load(g.Tx); err != nil {
			return err
		}
		return d.regrade(g, in)
	}
	now := &basis{gradeID: g.Report.GradeID}
	if now.policy, err = allow(ctx, g.Tx, g.By, &g.Report, &in.Choice); err == nil {
		now.acceptances, err = g.Tx.OpenTerms(ctx, g.Service.ID, g.At)
	}
	if err != nil || reflect.DeepEqual(now, d.basis) {
		return err
	}
	return app.Errand(func(ctx context.Context) error {
		d.stage.Close(ctx)
		d.basis = now
		if err := app.Read(ctx, wf.Env, load); err != nil {
			return err
		}
		if err := d.regrade(g, in); err != nil || len(d.covers) <= db.FindingsAtOnce {
			return err
		}
		return d.stage.Copy(ctx, g.Report.ID, d.covers)
	})
}

// regrade checks the terms, and makes the acceptance of the proposal unless it exists. It does not use the transaction.
func (d *draft) regrade(g *reports.Locked, in *Input) (err error) {
	if err := d.workOut(&in.Choice, in.ThisBuildOnly); err != nil {
		return err
	}
	problems := fields.Check(*in)
	if problems.For("until") == "" {
		problems = append(problems, d.policy.CheckUntil(in.Until, g.At)...)
	}
	d.covers = nil
	if len(problems) > 0 || d.existing != nil {
		return problems.Err()
	}
	made := grader.Acceptance{
		ID: db.NewID(), Service: g.Service.Name, Match: d.match, ReportID: g.Report.ID, Build: g.Report.BuildName(), ThisBuildOnly: in.ThisBuildOnly,
		Owner: strings.TrimSpace(in.Owner), Reason: strings.TrimSpace(in.Reason), Until: in.Until, Author: g.By.Name, CreatedAt: g.At,
	}
	after, err := d.before.Regrade(d.measurements, made)
	if err != nil {
		return err
	}
	d.covers = maps.Clone(after.Covers)
	maps.DeleteFunc(d.covers, func(_ string, c grader.Cover) bool { return c.AcceptanceID != made.ID })
	if d.made, err = db.EncodeAcceptance(db.Acceptance{ServiceID: g.Service.ID, AuthorID: g.By.ID, Acceptance: made}); err == nil {
		d.after, err = db.EncodeGrade(after)
	}
	return err
}

func (wf *Workflows) store(ctx context.Context, g *reports.Locked, d *draft) (Accepted, error) {
	made := &d.made.Acceptance.Acceptance
	detail := made.Title + " until " + made.Until + ", owned by " + made.Owner + ": " + made.Reason
	err := cmp.Or(g.Tx.CreateAcceptance(ctx, &d.made), d.saveCovers(ctx, g), g.SaveGrade(ctx, d.after, "Accepted "+made.Title),
		wf.Audit(ctx, g.Tx, g.By, "acceptance.create", made.Service, detail))
	if err != nil {
		return Accepted{}, err
	}
	evidence, err := g.Tx.Sources(ctx, g.Report.ID)
	if err != nil {
		return Accepted{}, err
	}
	evidence.Measurements = d.measurements
	report, err := g.Result(ctx, evidence, d.after.Card)
	return Accepted{Acceptance: *made, Report: report}, err
}

func (d *draft) saveCovers(ctx context.Context, g *reports.Locked) error {
	if d.stage.Begun() {
		return d.stage.GiveTo(ctx, g.Tx, g.Report.ID)
	}
	set, err := g.Tx.FindingSet(ctx, g.Report.ID)
	return cmp.Or(err, g.Tx.SaveCovers(ctx, set, d.covers))
}
