package references

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"shipgrade/db"
	"shipgrade/grader/collect"
	"shipgrade/grader/fields"
	"shipgrade/grader/reference"
	"shipgrade/web/app"
)

// MaxSpecBytes is the size of the largest spec that can be attached. Every submit downloads it.
const MaxSpecBytes = 16 << 20

// Specs lists the versions of a service's spec, the one in use first.
func (wf *Workflows) Specs(ctx context.Context, by app.Actor, name string) ([]db.Spec, error) {
	return app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) ([]db.Spec, error) {
		return tx.Specs(ctx, service.ID, app.PageSize)
	})
}

// SpecContent returns a version of a service's spec as it was sent.
func (wf *Workflows) SpecContent(ctx context.Context, by app.Actor, name, hash string) ([]byte, error) {
	return app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) ([]byte, error) {
		content, err := tx.SpecContent(ctx, service.ID, hash)
		return content, app.Explain(err, app.ErrNotFound, "%s has no spec with that hash.", service.Name)
	})
}

// AttachSpec loads an OpenAPI document and, unless it cannot be used, makes it the service's.
func (wf *Workflows) AttachSpec(ctx context.Context, by app.Actor, name string, content []byte) (db.Spec, error) {
	if err := by.Need(app.MayDecide); err != nil {
		return db.Spec{}, err
	}
	info, err := collect.InspectSpec(content)
	if err != nil {
		return db.Spec{}, fields.Invalid("spec", err.Error())
	}
	sum := sha256.Sum256(content)
	spec := db.Spec{Hash: hex.EncodeToString(sum[:]), InUse: true, AttachedAt: wf.Now(), AttachedBy: by.Name, SpecInfo: info}
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (db.Spec, error) {
		service, err := app.FindService(ctx, tx, name)
		if err != nil {
			return spec, err
		}
		if err := tx.AttachSpec(ctx, service.ID, &spec, content); err != nil {
			return spec, err
		}
		return spec, wf.Audit(ctx, tx, by, "spec.attach", service.Name, reference.ShortHash(spec.Hash)+": "+info.Title+" "+info.Version)
	})
}

// DetachSpec leaves a service without a spec. Its versions stay.
func (wf *Workflows) DetachSpec(ctx context.Context, by app.Actor, name string) error {
	_, err := app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (db.Service, error) {
		service, err := app.FindService(ctx, tx, name)
		if err != nil {
			return service, err
		}
		if err := tx.DetachSpec(ctx, service.ID); err != nil {
			return service, err
		}
		return service, wf.Audit(ctx, tx, by, "spec.detach", service.Name, "")
	})
	return err
}
