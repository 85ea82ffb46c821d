package app

import (
	"context"
	"errors"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
)

func findService(ctx context.Context, tx *db.Tx, name string) (db.Service, error) {
	service, err := tx.Service(ctx, name)
	return service, reword(err, ErrNotFound, "There is no service named %q.", name)
}

// Services lists every service by name, archived ones too.
func (a *App) Services(ctx context.Context, by Actor) ([]db.Service, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) ([]db.Service, error) { return tx.Services(ctx) })
}

// Rules is what a runner needs before it collects evidence for a service.
type Rules struct {
	// Exists is false for a service that its first report will create.
	Exists bool      `json:"exists"`
	Config db.Config `json:"config"`
}

// Rules returns the config that a service's next report will be graded with.
func (a *App) Rules(ctx context.Context, by Actor, name string) (Rules, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (Rules, error) {
		if problems := fields.Check(grader.Labels{Service: name}); problems != nil {
			return Rules{}, problems
		}
		service, err := tx.Service(ctx, name)
		exists := err == nil
		if errors.Is(err, db.ErrNotFound) {
			service = newService(name)
		} else if err != nil {
			return Rules{}, err
		}
		config, err := tx.Config(ctx, service.Config)
		return Rules{Exists: exists, Config: config}, err
	})
}
