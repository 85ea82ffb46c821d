package acceptances

import (
	"cmp"
	"context"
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
	// Example is the finding that was chosen, if just one was.
	Example *grader.Finding `json:"-"`
	Match   grader.Match    `json:"covers"`
	Covers  grader.Cited    `json:"findings"`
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
	// inEffect are the acceptances that apply to the report's build now.
	inEffect []grader.Acceptance
	// existing is an acceptance in effect that leaves the choice nothing to cover.
	existing *grader.Acceptance
}

// allow returns the policy of a report's service, and refuses a choice that cannot be made under it.
func allow(ctx context.Context, tx *db.Tx, by app.Actor, report *db.Report, choice *grader.Choice) (policy grader.Policy, err error) {
	if report.GradeID == "" || report.IsWithdrawn() {
		return policy, app.Errorf(app.ErrConflict, "Findings can be accepted only from a report that is graded and not withdrawn.")
	}
	if policy, err = app.PolicyOf(ctx, tx, report.Service); err != nil {
		return policy, err
	}
	return policy, cmp.Or(fields.Check(choice).Err(), app.MayAccept(by, policy, choice.Kind))
}

// loadProposal reads all that workOut needs.
func (wf *Workflows) loadProposal(ctx context.Context, tx *db.Tx, by app.Actor, report *db.Report, choice *grader.Choice) (p proposal, err error) {
	if p.policy, err = allow(ctx, tx, by, report, choice); err != nil {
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
	open, err := tx.OpenAcceptances(ctx, report.ServiceID, wf.Now())
	p.inEffect = wf.inEffectNow(open, report.BuildName())
	return p, err
}

func (p *proposal) workOut(choice *grader.Choice, thisBuildOnly bool) (err error) {
	if p.match, err = choice.Match(p.measurements); err != nil {
		return err
	}
	asWide := slices.DeleteFunc(slices.Clone(p.inEffect), func(other grader.Acceptance) bool { return other.ThisBuildOnly && !thisBuildOnly })
	p.match, p.existing = p.match.WithoutCovered(asWide, p.measurements)
	return nil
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
	var p proposal
	var next whatif.Resend
	var open []db.AcceptanceTerm
	e, err := app.View(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (e Effect, err error) {
		report, err := reports.Find(ctx, tx, by, reportID)
		if err != nil {
			return e, err
		}
		if e.Report, err = reports.WithoutMeasurements(ctx, tx, &report); err != nil {
			return e, err
		}
		if p, err = wf.loadProposal(ctx, tx, by, &report, &choice); err != nil {
			return e, err
		}
		if next, err = wf.resend(ctx, tx, report, p.measurements); err == nil {
			open, err = tx.OpenTerms(ctx, report.ServiceID, wf.Now())
		}
		return e, err
	})
	e.Policy = p.policy
	if err == nil {
		e.Example = choice.Example(p.measurements)
		err = p.workOut(&choice, false)
	}
	if err != nil {
		return e, err
	} else if p.existing != nil {
		return e, errAccepted(p.existing)
	}
	proposed := grader.Acceptance{ID: "proposed", Match: p.match}
	after, err := p.before.Regrade(p.measurements, proposed)
	if err != nil {
		return e, err
	}
	e.Match, e.Covers, e.After = p.match, p.match.Covered(p.measurements), after.Card
	e.Match.Counts = nil
	if e.After.FrozenNote != "" {
		e.After.NoteEnded(reports.CountEnded(p.before.Acceptances, open))
	}
	if previous := next.History.Previous; previous != nil && previous.ID == reportID {
		next.History.Previous = grader.AsPrevious("", &after.Input, &after.Card)
	}
	next.InEffect = append(slices.Clip(p.inEffect), proposed)
	e.NextVerdict = next.Verdict()
	return e, nil
}

// resend has the config and the previous report of today, which may not be the report's own.
func (wf *Workflows) resend(ctx context.Context, tx *db.Tx, report db.Report, m *grader.Measurements) (next whatif.Resend, err error) {
	service, err := app.FindService(ctx, tx, report.Service)
	if err != nil {
		return next, err
	}
	config, err := tx.Config(ctx, service.Config)
	if err != nil {
		return next, err
	}
	next.Measurements, next.Settings = m, config.Settings()
	report.StartedAt = wf.Now().Add(time.Second) // after any report of this moment
	next.History, err = reports.History(ctx, tx, service, &report, m, &next.Settings)
	return next, err
}
