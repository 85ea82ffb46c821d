package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/grader/whatif"
)

// AcceptInput is a new acceptance.
type AcceptInput struct {
	grader.Choice `validate:"-"`
	Owner         string `json:"owner" validate:"filled,max=200,line"`
	Reason        string `json:"reason" validate:"filled,max=2000,text"`
	Until         string `json:"until" validate:"required,datetime=2006-01-02"`
	ThisBuildOnly bool   `json:"this_build_only"`
}

// Accepted is a new acceptance, and its report graded again.
type Accepted struct {
	Acceptance grader.Acceptance `json:"acceptance"`
	Report     *report.Report    `json:"report"`
}

// Effect is what an acceptance would do to the report it is made from.
type Effect struct {
	Report *report.Report `json:"-"`
	Match  grader.Match   `json:"covers"`
	Covers grader.Cited   `json:"findings"`
	// After is the report's readiness with the acceptance, its verdict frozen, and NextVerdict
	// the verdict that the same results would get if they were sent again.
	After       grader.Scorecard `json:"after"`
	NextVerdict grader.Verdict   `json:"next_verdict"`
	Policy      grader.Policy    `json:"policy"`
}

// A proposal is a choice worked out against its report.
type proposal struct {
	policy       grader.Policy
	match        grader.Match
	measurements *grader.Measurements
	before       *grader.Assessment
	// existing is an acceptance in effect that leaves the choice nothing to cover.
	existing *grader.Acceptance
}

func (a *App) propose(ctx context.Context, tx *db.Tx, by Actor, report *db.Report, choice *grader.Choice, thisBuildOnly bool) (p proposal, err error) {
	if report.GradeID == "" || report.IsWithdrawn() {
		return p, refuse(ErrConflict, "Findings can be accepted only from a report that is graded and not withdrawn.")
	}
	if p.policy, err = policyOf(ctx, tx, report.Service); err != nil {
		return p, err
	}
	if err := cmp.Or(fields.Check(choice).Err(), mayAccept(by, p.policy, choice.Kind)); err != nil {
		return p, err
	}
	if p.measurements, err = tx.Measurements(ctx, report.ID); err != nil {
		return p, err
	}
	if p.before, err = tx.Grade(ctx, report); err != nil {
		return p, err
	}
	if p.before.Acceptances, err = tx.GradeAcceptances(ctx, report.GradeID); err != nil {
		return p, err
	}
	if p.match, err = choice.Match(p.measurements); err != nil {
		return p, err
	}
	open, err := tx.OpenAcceptances(ctx, report.ServiceID, a.Now())
	asWide := slices.DeleteFunc(a.inEffectNow(open, report.Build), func(other grader.Acceptance) bool { return other.ThisBuildOnly && !thisBuildOnly })
	p.match, p.existing = p.match.WithoutCovered(asWide, p.measurements)
	return p, err
}

func errAccepted(existing *grader.Acceptance) error {
	return refuse(ErrConflict, "This is accepted already: %s accepted %s until %s. That holds for the next report; to change it, extend or reopen it in the ledger.",
		existing.Author, existing.Title, existing.Until)
}

// repeats reports whether the input is the one that made an acceptance, as after a double click.
func (in *AcceptInput) repeats(made *grader.Acceptance, by Actor, reportID string) bool {
	return made.ReportID == reportID && made.Author == by.Name && made.Until == in.Until && made.ThisBuildOnly == in.ThisBuildOnly &&
		made.Owner == strings.TrimSpace(in.Owner) && made.Reason == strings.TrimSpace(in.Reason)
}

// policyOf returns a service's policy as it is now, whatever config its reports were graded with.
func policyOf(ctx context.Context, tx *db.Tx, name string) (grader.Policy, error) {
	service, err := findService(ctx, tx, name)
	if err != nil {
		return grader.Policy{}, err
	}
	config, err := tx.Config(ctx, service.Config)
	return config.Settings().Policy, err
}

func mayAccept(by Actor, policy grader.Policy, kind grader.AcceptanceKind) error {
	switch {
	case !policy.Allows(kind):
		return refuse(ErrForbidden, "This service's acceptance policy does not allow the kind %s.", kind)
	case kind.Wider() && !by.Can(MayManage):
		return refuse(ErrForbidden, "The wider kinds of acceptance are for admins only.")
	case policy.AdminsOnly && !by.Can(MayManage):
		return refuse(ErrForbidden, "This service's acceptance policy lets only admins accept findings.")
	}
	return by.Need(MayDecide)
}

// AcceptEffect works out what accepting a choice would change. It writes nothing. If the choice
// is refused, the Effect still has its Report.
func (a *App) AcceptEffect(ctx context.Context, by Actor, reportID string, choice grader.Choice) (Effect, error) {
	return view(ctx, a, by, MayDecide, func(tx *db.Tx) (e Effect, err error) {
		report, err := findReport(ctx, tx, by, reportID)
		if err != nil {
			return e, err
		}
		if e.Report, err = lightReport(ctx, tx, &report); err != nil {
			return e, err
		}
		p, err := a.propose(ctx, tx, by, &report, &choice, false)
		e.Policy = p.policy
		if err != nil {
			return e, err
		}
		if p.existing != nil {
			return e, errAccepted(p.existing)
		}
		after, err := p.before.Regrade(p.measurements, grader.Acceptance{ID: "proposed", Match: p.match})
		if err != nil {
			return e, err
		}
		e.Match, e.Covers, e.After = p.match, p.match.Covered(p.measurements), after.Card
		e.Match.Counts = nil
		e.NextVerdict, err = a.nextVerdict(ctx, tx, &report, &p, after)
		return e, err
	})
}

// nextVerdict goes by the config, the acceptances and the previous report of today, which may not
// be the report's own. After is the report as the proposal would leave it.
func (a *App) nextVerdict(ctx context.Context, tx *db.Tx, report *db.Report, p *proposal, after *grader.Assessment) (grader.Verdict, error) {
	service, err := findService(ctx, tx, report.Service)
	if err != nil {
		return "", err
	}
	settings, open, err := a.rulesNow(ctx, tx, service)
	if err != nil {
		return "", err
	}
	next := grading{app: a, tx: tx, service: service}
	next.report.Labels, next.report.StartedAt = report.Labels, a.Now().Add(time.Second) // after any report of this moment
	history, err := next.history(ctx, &settings)
	if err != nil {
		return "", err
	}
	if history.Previous != nil && history.Previous.ID == report.ID {
		history.Previous = grader.AsPrevious("", &after.Input, &after.Card)
	}
	resend := whatif.Resend{
		Measurements: p.measurements, Settings: settings, Previous: history.Previous,
		InEffect: append(a.inEffectNow(open, report.Build), grader.Acceptance{ID: "proposed", Match: p.match}),
	}
	return resend.Verdict(), nil
}

// Accept records an acceptance and grades its report again. The verdict does not move.
// What is accepted already gets no second acceptance: a repeat returns the first, and other terms ErrConflict.
func (a *App) Accept(ctx context.Context, by Actor, reportID string, in AcceptInput) (Accepted, error) {
	return update(ctx, a, by, MayDecide, func(tx *db.Tx) (Accepted, error) {
		g, err := a.lockReport(ctx, tx, by, reportID)
		if err != nil {
			return Accepted{}, err
		}
		p, err := a.propose(ctx, tx, by, &g.report, &in.Choice, in.ThisBuildOnly)
		if err != nil {
			return Accepted{}, err
		}
		problems := fields.Check(in)
		if problems.For("until") == "" {
			problems = append(problems, p.policy.CheckUntil(in.Until, g.now)...)
		}
		if len(problems) > 0 {
			return Accepted{}, problems
		}
		if p.existing != nil && in.repeats(p.existing, by, reportID) {
			report, err := wholeReport(ctx, tx, by, reportID)
			return Accepted{Acceptance: *p.existing, Report: report}, err
		}
		if p.existing != nil {
			return Accepted{}, errAccepted(p.existing)
		}
		made := db.Acceptance{ServiceID: g.service.ID, AuthorID: by.ID, Acceptance: grader.Acceptance{
			ID: db.NewID(), Service: g.service.Name, Match: p.match, ReportID: reportID, Build: g.report.Build, ThisBuildOnly: in.ThisBuildOnly,
			Owner: strings.TrimSpace(in.Owner), Reason: strings.TrimSpace(in.Reason), Until: in.Until, Author: by.Name, CreatedAt: g.now,
		}}
		card, err := g.regrade(ctx, &p, &made)
		if err != nil {
			return Accepted{}, err
		}
		detail := made.Title + " until " + made.Until + ", owned by " + made.Owner + ": " + made.Reason
		if err := a.audit(ctx, tx, by, "acceptance.create", made.Service, detail); err != nil {
			return Accepted{}, err
		}
		evidence, err := tx.Sources(ctx, reportID)
		if err != nil {
			return Accepted{}, err
		}
		evidence.Measurements = p.measurements
		report, err := g.wholeResult(ctx, evidence, card)
		return Accepted{Acceptance: made.Acceptance, Report: report}, err
	})
}

func (g *grading) regrade(ctx context.Context, p *proposal, made *db.Acceptance) (grader.Scorecard, error) {
	after, err := p.before.Regrade(p.measurements, made.Acceptance)
	if err != nil {
		return grader.Scorecard{}, err
	}
	if err := g.tx.CreateAcceptance(ctx, made); err != nil {
		return after.Card, err
	}
	changed := maps.Clone(after.Covers)
	maps.DeleteFunc(changed, func(_ string, c grader.Cover) bool { return c.AcceptanceID != made.ID })
	if err := g.tx.SaveCovers(ctx, g.report.ID, changed); err != nil {
		return after.Card, err
	}
	return after.Card, g.save(ctx, after, "Accepted "+made.Title)
}
