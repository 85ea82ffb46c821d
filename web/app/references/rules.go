package references

import (
	"context"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

// Workflows store and return what a service's evidence is checked against.
type Workflows struct{ *app.Env }

// Rules returns what a service's next report will be collected and graded with.
func (wf *Workflows) Rules(ctx context.Context, by app.Actor, name string) (wire.Rules, error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (r wire.Rules, err error) {
		if problems := fields.Check(grader.Labels{Service: name}); problems != nil {
			return r, problems
		}
		service, exists, err := app.ServiceOrNew(ctx, tx, name)
		if err != nil {
			return r, err
		}
		config, err := tx.Config(ctx, service.Config)
		if err != nil {
			return r, err
		}
		r.Exists, r.DefaultBranch, r.Config = exists, service.DefaultBranch, wire.Config(config)
		if r.Spec, err = attachedSpec(ctx, tx, service); err != nil {
			return r, err
		}
		traffic, err := wf.traffic(ctx, tx, service, &config)
		if traffic.LastDay != "" {
			r.Production = &traffic.Production
		}
		return r, err
	})
}

func attachedSpec(ctx context.Context, tx *db.Tx, service db.Service) (*wire.AttachedSpec, error) {
	specs, err := tx.Specs(ctx, service.ID, 1)
	if len(specs) == 0 || !specs[0].InUse {
		return nil, err
	}
	content, err := tx.SpecContent(ctx, service.ID, specs[0].Hash)
	return &wire.AttachedSpec{Hash: specs[0].Hash, Content: content}, err
}
