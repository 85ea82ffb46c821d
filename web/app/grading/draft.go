package grading

import (
	"context"
	"reflect"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
	"shipgrade/web/app/tests"
)

// A draft is what one request works out for its report. For a large report that takes errands, so
// it outlasts each run of the request's transaction.
type draft struct {
	stage reports.Stage

	// evidence was read back from the database: from shards, which may be refused together, or for a reanalysis.
	evidence grader.Evidence
	shards   []db.PackedEvidence
	// mergedUnder is the config that chose the shard with the worst Performance.
	mergedUnder grader.ConfigRef
	refusal     error
	empty       *grader.Scorecard

	// grade is that of measurements, under basis. Earlier has the keys of the base's findings.
	basis        *basis
	grade        db.EncodedGrade
	measurements *grader.Measurements
	earlier      map[string]bool
	tries        int
}

// A basis is all that a grade depends on, beside the evidence.
type basis struct {
	config      grader.ConfigRef
	input       grader.Input
	acceptances []db.AcceptanceTerm
}

// sameFindings reports whether both give the report the same findings, and the same new ones.
func (b *basis) sameFindings(other *basis) bool {
	return other != nil && b.config == other.config && reflect.DeepEqual(b.input.History.Base, other.input.History.Base)
}

func (b *basis) sameGrade(other *basis) bool {
	return b.sameFindings(other) && reflect.DeepEqual(b.input.History, other.input.History) && slices.Equal(b.acceptances, other.acceptances)
}

func (b *basis) baseID() string {
	if base := b.input.History.Base; base != nil {
		return base.ID
	}
	return ""
}

// update runs a workflow that may store findings, and completes its report.
func (wf *Workflows) update(ctx context.Context, by app.Actor, need app.Permission, fn func(*db.Tx, *draft) (*report.Report, error)) (*report.Report, error) {
	d := &draft{stage: reports.Stage{Env: wf.Env}}
	defer d.stage.Close(ctx)
	r, err := app.Update(ctx, wf.Env, by, need, func(tx *db.Tx) (*report.Report, error) { return fn(tx, d) })
	if err != nil {
		return nil, err
	}
	return reports.Complete(ctx, wf.Env, by, r)
}

// patientTries is how often a draft is made afresh for the reports that came meanwhile. After that it is graded
// as if it had come before them, or a busy job could hold it off for ever. It always follows its config and acceptances.
const patientTries = 2

// assess brings the draft up to date with the transaction, or sends the errand that does.
func (g *lockedReport) assess(ctx context.Context, e *grader.Evidence) error {
	now, err := g.basis(ctx, e)
	if err != nil {
		return err
	}
	d := g.draft
	if d.tries >= patientTries && now.config == d.basis.config {
		now.input.History = d.basis.input.History
	}
	long, err := g.isLong(ctx, e.Measurements, now.baseID())
	if err == nil && long {
		now.acceptances, err = g.Tx.OpenTerms(ctx, g.Service.ID, g.At)
	}
	if err != nil || long && now.sameGrade(d.basis) {
		return err
	}
	if !now.sameFindings(d.basis) {
		if err := tests.AddLines(ctx, g.Tx, g.Service, &g.Report, e.Measurements); err != nil {
			return err
		}
	}
	if !long {
		return g.assessUnder(ctx, now, e.Measurements, func(read func(*db.Tx) error) error { return read(g.Tx) })
	}
	return app.Errand(func(ctx context.Context) error {
		staged, before := now.sameFindings(d.basis), d.grade
		if err := g.assessUnder(ctx, now, e.Measurements, func(read func(*db.Tx) error) error { return app.Read(ctx, d.stage.Env, read) }); err != nil {
			return err
		}
		d.basis, d.tries = now, d.tries+1
		if staged {
			return d.stage.ChangeCovers(ctx, before.Covers, d.grade.Covers)
		}
		return d.stage.Fill(ctx, d.measurements, d.earlier, d.grade.Covers)
	})
}

func (g *lockedReport) basis(ctx context.Context, e *grader.Evidence) (*basis, error) {
	config, err := g.Tx.ConfigVersion(ctx, g.Report.Config)
	if err != nil {
		return nil, err
	}
	in := grader.Input{Report: g.Report.Ref(), Settings: config.Settings()}
	if in.History, err = reports.History(ctx, g.Tx, g.Service, &g.Report, e.Measurements, &in.Settings); err != nil {
		return nil, err
	}
	return &basis{config: g.Report.Config, input: in}, tests.NameMissing(ctx, g.Tx, in.History.Base, e)
}

func (g *lockedReport) isLong(ctx context.Context, m *grader.Measurements, baseID string) (bool, error) {
	if g.draft.stage.Begun() || m.FindingCount() > db.FindingsAtOnce {
		return true, nil
	}
	return g.ReadsMuch(ctx, baseID)
}

// assessUnder holds a transaction, which within gives it, only for as long as it reads.
func (g *lockedReport) assessUnder(ctx context.Context, b *basis, m *grader.Measurements, within func(func(*db.Tx) error) error) error {
	d := g.draft
	var open []grader.Acceptance
	err := within(func(tx *db.Tx) (err error) {
		if open, err = tx.OpenAcceptances(ctx, g.Service.ID, g.At); err == nil && !b.sameFindings(d.basis) {
			d.earlier, err = tx.FindingKeys(ctx, b.baseID())
		}
		return err
	})
	if err != nil {
		return err
	}
	d.measurements = m.CopyForTally()
	a, err := grader.Assess(b.input, d.measurements, grader.InEffect(open, g.Report.BuildName(), g.At))
	if err == nil {
		d.grade, err = db.EncodeGrade(a)
	}
	return err
}
