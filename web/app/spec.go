package app

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"shipgrade/db"
	"shipgrade/grader/collect"
	"shipgrade/grader/fields"
	"shipgrade/grader/reference"
)

// MaxSpecBytes is the size of the largest spec that can be attached. Every submit downloads it.
const MaxSpecBytes = 16 << 20

// Specs lists the versions of a service's spec, the one in use first.
func (a *App) Specs(ctx context.Context, by Actor, name string) ([]db.Spec, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) ([]db.Spec, error) {
		service, err := findService(ctx, tx, name)
		if err != nil {
			return nil, err
		}
		return tx.Specs(ctx, service.ID, defaultPageSize)
	})
}

// SpecContent returns a version of a service's spec as it was sent.
func (a *App) SpecContent(ctx context.Context, by Actor, name, hash string) ([]byte, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) ([]byte, error) {
		service, err := findService(ctx, tx, name)
		if err != nil {
			return nil, err
		}
		content, err := tx.SpecContent(ctx, service.ID, hash)
		return content, reword(err, ErrNotFound, "%s has no spec with that hash.", service.Name)
	})
}

// AttachSpec loads an OpenAPI document and, unless it cannot be used, makes it the service's.
func (a *App) AttachSpec(ctx context.Context, by Actor, name string, content []byte) (db.Spec, error) {
	if err := by.Need(MayDecide); err != nil {
		return db.Spec{}, err
	}
	info, err := collect.InspectSpec(content)
	if err != nil {
		return db.Spec{}, fields.Invalid("spec", err.Error())
	}
	sum := sha256.Sum256(content)
	spec := db.Spec{Hash: hex.EncodeToString(sum[:]), InUse: true, AttachedAt: a.Now(), AttachedBy: by.Name, SpecInfo: info}
	return update(ctx, a, by, MayDecide, func(tx *db.Tx) (db.Spec, error) {
		service, err := findService(ctx, tx, name)
		if err != nil {
			return spec, err
		}
		if err := tx.AttachSpec(ctx, service.ID, &spec, content); err != nil {
			return spec, err
		}
		return spec, a.audit(ctx, tx, by, "spec.attach", service.Name, reference.ShortHash(spec.Hash)+": "+info.Title+" "+info.Version)
	})
}

// DetachSpec leaves a service without a spec. Its versions stay.
func (a *App) DetachSpec(ctx context.Context, by Actor, name string) error {
	_, err := update(ctx, a, by, MayDecide, func(tx *db.Tx) (db.Service, error) {
		service, err := findService(ctx, tx, name)
		if err != nil {
			return service, err
		}
		if err := tx.DetachSpec(ctx, service.ID); err != nil {
			return service, err
		}
		return service, a.audit(ctx, tx, by, "spec.detach", service.Name, "")
	})
	return err
}
