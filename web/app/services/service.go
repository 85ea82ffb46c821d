package services

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/builds"
)

// Workflows list, show and change services.
type Workflows struct {
	*app.Env
	Acceptances *acceptances.Workflows
}

// Names lists every service's name in order, archived ones too.
func (wf *Workflows) Names(ctx context.Context, by app.Actor) ([]string, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) ([]string, error) { return tx.ServiceNames(ctx) })
}

// CreateInput describes a new service. What is left empty is as a first report would set it.
type CreateInput struct {
	Name          string `json:"name" validate:"required,max=100,name"`
	Config        string `json:"config"`
	Team          string `json:"team" validate:"max=100,line"`
	DefaultBranch string `json:"default_branch" validate:"max=200,line"`
}

// Create makes a service ahead of its first report. Only an admin may give it another acceptance policy than the default one.
func (wf *Workflows) Create(ctx context.Context, by app.Actor, in CreateInput) (db.Service, error) {
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (db.Service, error) {
		if problems := fields.Check(in); problems != nil {
			return db.Service{}, problems
		}
		plain, exists, err := app.ServiceOrNew(ctx, tx, in.Name)
		if err != nil {
			return plain, err
		} else if exists {
			return plain, fields.Invalid("name", "is taken by the service "+plain.Name)
		}
		s := plain
		s.Config, s.DefaultBranch = cmp.Or(in.Config, s.Config), cmp.Or(strings.TrimSpace(in.DefaultBranch), s.DefaultBranch)
		s.BranchChosen = strings.TrimSpace(in.DefaultBranch) != ""
		if err := mayAssign(ctx, tx, by, plain, s.Config); err != nil {
			return s, err
		}
		if s.Team, err = tx.AddTeam(ctx, in.Team); err != nil {
			return s, err
		}
		return s, cmp.Or(tx.SaveService(ctx, s), wf.Audit(ctx, tx, by, "service.create", s.Name, "With the config "+s.Config))
	})
}

// Change holds new settings of a service. A nil field keeps its value.
type Change struct {
	Name          *string `json:"name" validate:"omitnil,filled,max=100,name"`
	Config        *string `json:"config"`
	Team          *string `json:"team" validate:"omitnil,max=100,line"`
	DefaultBranch *string `json:"default_branch" validate:"omitnil,filled,max=200,line"`
	Archived      *bool   `json:"archived"`
	PublicBadge   *bool   `json:"public_badge"`
}

// Change changes a service's settings. A member may choose its team and its config, as long as the
// acceptance policy stays the same; all else is for admins. A rename keeps the old name as an alias.
func (wf *Workflows) Change(ctx context.Context, by app.Actor, name string, in Change) (db.Service, error) {
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (db.Service, error) {
		before, err := app.FindService(ctx, tx, name)
		if err = cmp.Or(err, fields.Check(in).Err()); err != nil {
			return before, err
		}
		s := before
		app.SetIfGiven(&s.Name, in.Name)
		app.SetIfGiven(&s.DefaultBranch, in.DefaultBranch)
		app.SetIfGiven(&s.Archived, in.Archived)
		app.SetIfGiven(&s.PublicBadge, in.PublicBadge)
		s.DefaultBranch = strings.TrimSpace(s.DefaultBranch)
		if s != before && !by.Can(app.MayGovern) {
			return before, by.Need(app.MayGovern)
		}
		s.BranchChosen = s.BranchChosen || in.DefaultBranch != nil && by.Can(app.MayGovern)
		app.SetIfGiven(&s.Config, in.Config)
		app.SetIfGiven(&s.Team, in.Team)
		if s.Team, err = tx.AddTeam(ctx, s.Team); err != nil || s == before {
			return before, err
		}
		if err := mayAssign(ctx, tx, by, before, s.Config); err != nil {
			return before, err
		}
		if err := wf.SaveService(ctx, tx, by, before, s); errors.Is(err, app.ErrConflict) {
			return before, fields.Invalid("name", "is, or once was, the name of another service")
		} else if err != nil {
			return before, err
		}
		if s.DefaultBranch != before.DefaultBranch {
			err = builds.ForgetBranch(ctx, tx, &s)
		}
		return s, cmp.Or(err, wf.Builds.Decide(ctx, tx, s))
	})
}

func mayAssign(ctx context.Context, tx *db.Tx, by app.Actor, service db.Service, name string) error {
	config, err := tx.Config(ctx, name)
	if errors.Is(err, app.ErrNotFound) {
		return fields.Invalid("config", "must be the name of a test config")
	} else if err != nil {
		return err
	}
	current, err := tx.Config(ctx, service.Config)
	return cmp.Or(err, app.MayChangePolicy(by, current.Settings().Policy, config.Settings().Policy))
}
