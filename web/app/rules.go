package app

import (
	"context"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/fields"
	"shipgrade/grader/reference"
)

// Rules is what a runner needs before it collects evidence for a service.
type Rules struct {
	// Exists is false for a service that its first report will create.
	Exists bool      `json:"exists"`
	Config db.Config `json:"config"`
	// DefaultBranch lets a runner keep a pull request from passing as it.
	DefaultBranch string `json:"default_branch"`
	// Spec is the attached OpenAPI document; nil if there is none.
	Spec *AttachedSpec `json:"spec"`
	// Production is the stored traffic of the coverage window; nil if none was ever sent.
	Production *reference.Production `json:"production"`
}

// AttachedSpec is a spec with its content.
type AttachedSpec struct {
	Hash    string `json:"hash"`
	Content []byte `json:"content"`
}

// Request returns the start of a request that collects under these rules. A spec or production
// logs that the caller adds take the place of the stored ones.
func (r *Rules) Request(service string) collect.Request {
	req := collect.Request{Service: service, Config: r.Config.Config, StoredProduction: r.Production}
	if r.Spec != nil {
		req.Spec = collect.SpecFromBytes("the attached spec "+reference.ShortHash(r.Spec.Hash), r.Spec.Content)
	}
	return req
}

// Rules returns what a service's next report will be collected and graded with.
func (a *App) Rules(ctx context.Context, by Actor, name string) (Rules, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (r Rules, err error) {
		if problems := fields.Check(grader.Labels{Service: name}); problems != nil {
			return r, problems
		}
		service, exists, err := serviceOrNew(ctx, tx, name)
		if err != nil {
			return r, err
		}
		r.Exists, r.DefaultBranch = exists, service.DefaultBranch
		if r.Config, err = tx.Config(ctx, service.Config); err != nil {
			return r, err
		}
		if r.Spec, err = attachedSpec(ctx, tx, service); err != nil {
			return r, err
		}
		traffic, err := a.traffic(ctx, tx, service, &r.Config)
		if traffic.LastDay != "" {
			r.Production = &traffic.Production
		}
		return r, err
	})
}

func attachedSpec(ctx context.Context, tx *db.Tx, service db.Service) (*AttachedSpec, error) {
	specs, err := tx.Specs(ctx, service.ID, 1)
	if len(specs) == 0 || !specs[0].InUse {
		return nil, err
	}
	content, err := tx.SpecContent(ctx, service.ID, specs[0].Hash)
	return &AttachedSpec{Hash: specs[0].Hash, Content: content}, err
}
