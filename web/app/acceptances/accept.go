package acceptances

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/grader/whatif"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
)

// Workflows make, list and change acceptances.
type Workflows struct {
	*app.Env
	forecasts *lru.Cache[forecastKey, *whatif.Forecast]
}

// New returns the workflows.
func New(env *app.Env) *Workflows {
	forecasts, _ := lru.New[forecastKey, *whatif.Forecast](cachedForecasts) // only a size below 1 is an error
	return &Workflows{Env: env, forecasts: forecasts}
}

// Input is a new acceptance.
type Input struct {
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

func (wf *Workflows) propose(ctx context.Context, tx *db.Tx, by app.Actor, report *db.Report, choice *grader.Choice, thisBuildOnly bool) (p proposal, err error) {
	if report.GradeID == "" || report.IsWithdrawn() {
		return p, app.Errorf(app.ErrConflict, "Findings can be accepted only from a report that is graded and not withdrawn.")
	}
	if p.policy, err = app.PolicyOf(ctx, tx, report.Service); err != nil {
		return p, err
	}
	if err := cmp.Or(fields.Check(choice).Err(), app.MayAccept(by, p.policy, choice.Kind)); err != nil {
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
	open, err := tx.OpenAcceptances(ctx, report.ServiceID, wf.Now())
	asWide := slices.DeleteFunc(wf.inEffectNow(open, report.Build), func(other grader.Acceptance) bool { return other.ThisBuildOnly && !thisBuildOnly })
	p.match, p.existing = p.match.WithoutCovered(asWide, p.measurements)
	return p, err
}

func errAccepted(existing *grader.Acceptance) error {
	return app.Errorf(app.ErrConflict, "This is accepted already: %s accepted %s until %s. That holds for the next report; to change it, extend or reopen it in the ledger.",
		existing.Author, existing.Title, existing.Until)
}

// repeats reports whether the input is the one that made an acceptance, as after a double click.
func (in *Input) repeats(made *grader.Acceptance, by app.Actor, reportID string) bool {
	return made.ReportID == reportID && made.Author == by.Name && made.Until == in.Until && made.ThisBuildOnly == in.ThisBuildOnly &&
		made.Owner == strings.TrimSpace(in.Owner) && made.Reason == strings.TrimSpace(in.Reason)
}

// Effect works out what accepting a choice would change. It writes nothing. If the choice
// is refused, the Effect still has its Report.
func (wf *Workflows) Effect(ctx context.Context, by app.Actor, reportID string, choice grader.Choice) (Effect, error) {
	return app.View(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (e Effect, err error) {
		report, err := reports.Find(ctx, tx, by, reportID)
		if err != nil {
			return e, err
		}
		if e.Report, err = reports.WithoutMeasurements(ctx, tx, &report); err != nil {
			return e, err
		}
		p, err := wf.propose(ctx, tx, by, &report, &choice, false)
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
		if err := reports.NoteEnded(ctx, tx, &report, &e.After, wf.Now()); err != nil {
			return e, err
		}
		e.NextVerdict, err = wf.nextVerdict(ctx, tx, &report, &p, after)
		return e, err
	})
}

// nextVerdict goes by the config, the acceptances and the previous report of today, which may not
// be the report's own. After is the report as the proposal would leave it.
func (wf *Workflows) nextVerdict(ctx context.Context, tx *db.Tx, report *db.Report, p *proposal, after *grader.Assessment) (grader.Verdict, error) {
	service, err := app.FindService(ctx, tx, report.Service)
	if err != nil {
		return "", err
	}
	settings, open, err := wf.currentRules(ctx, tx, service)
	if err != nil {
		return "", err
	}
	next := *report
	next.StartedAt = wf.Now().Add(time.Second) // after any report of this moment
	history, err := reports.History(ctx, tx, service, &next, p.measurements, &settings)
	if err != nil {
		return "", err
	}
	if history.Previous != nil && history.Previous.ID == report.ID {
		history.Previous = grader.AsPrevious("", &after.Input, &after.Card)
	}
	resend := whatif.Resend{
		Measurements: p.measurements, Settings: settings, History: history,
		InEffect: append(wf.inEffectNow(open, report.Build), grader.Acceptance{ID: "proposed", Match: p.match}),
	}
	return resend.Verdict(), nil
}

// Accept records an acceptance and grades its report again. The verdict does not move.
// What is accepted already gets no second acceptance: a repeat returns the first, and other terms ErrConflict.
func (wf *Workflows) Accept(ctx context.Context, by app.Actor, reportID string, in Input) (Accepted, error) {
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (Accepted, error) {
		g, err := reports.Lock(ctx, tx, by, reportID, wf.Now())
		if err != nil {
			return Accepted{}, err
		}
		p, err := wf.propose(ctx, tx, by, &g.Report, &in.Choice, in.ThisBuildOnly)
		if err != nil {
			return Accepted{}, err
		}
		problems := fields.Check(in)
		if problems.For("until") == "" {
			problems = append(problems, p.policy.CheckUntil(in.Until, g.At)...)
		}
		if len(problems) > 0 {
			return Accepted{}, problems
		}
		if p.existing != nil && in.repeats(p.existing, by, reportID) {
			report, err := reports.Full(ctx, tx, by, reportID)
			return Accepted{Acceptance: *p.existing, Report: report}, err
		}
		if p.existing != nil {
			return Accepted{}, errAccepted(p.existing)
		}
		made := db.Acceptance{ServiceID: g.Service.ID, AuthorID: by.ID, Acceptance: grader.Acceptance{
			ID: db.NewID(), Service: g.Service.Name, Match: p.match, ReportID: reportID, Build: g.Report.Build, ThisBuildOnly: in.ThisBuildOnly,
			Owner: strings.TrimSpace(in.Owner), Reason: strings.TrimSpace(in.Reason), Until: in.Until, Author: by.Name, CreatedAt: g.At,
		}}
		card, err := regrade(ctx, &g, &p, &made)
		if err != nil {
			return Accepted{}, err
		}
		detail := made.Title + " until " + made.Until + ", owned by " + made.Owner + ": " + made.Reason
		if err := wf.Audit(ctx, tx, by, "acceptance.create", made.Service, detail); err != nil {
			return Accepted{}, err
		}
		evidence, err := tx.Sources(ctx, reportID)
		if err != nil {
			return Accepted{}, err
		}
		evidence.Measurements = p.measurements
		report, err := g.Result(ctx, evidence, card)
		return Accepted{Acceptance: made.Acceptance, Report: report}, err
	})
}

func regrade(ctx context.Context, g *reports.Locked, p *proposal, made *db.Acceptance) (grader.Scorecard, error) {
	after, err := p.before.Regrade(p.measurements, made.Acceptance)
	if err != nil {
		return grader.Scorecard{}, err
	}
	if err := g.Tx.CreateAcceptance(ctx, made); err != nil {
		return after.Card, err
	}
	changed := maps.Clone(after.Covers)
	maps.DeleteFunc(changed, func(_ string, c grader.Cover) bool { return c.AcceptanceID != made.ID })
	if err := g.Tx.SaveCovers(ctx, g.Report.ID, changed); err != nil {
		return after.Card, err
	}
	return after.Card, g.SaveGrade(ctx, after, "Accepted "+made.Title)
}
