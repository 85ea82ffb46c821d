package app

import (
	"context"
	"errors"

	"shipgrade/db"
	"shipgrade/grader"
)

// Badge is all that a stranger may learn of a service whose badge is public.
type Badge struct {
	Service  string
	Archived bool
	// Verdict is the one that Home shows; empty if it shows none.
	Verdict grader.Verdict
}

// Badge returns a public badge. A private service and an unknown one get the same ErrNotFound.
func (a *App) Badge(ctx context.Context, name string) (Badge, error) {
	return view(ctx, a, Actor{}, MayAnyone, func(tx *db.Tx) (Badge, error) {
		service, err := tx.Service(ctx, name)
		if errors.Is(err, ErrNotFound) || err == nil && !service.PublicBadge {
			return Badge{}, refuse(ErrNotFound, "There is no public badge at this address.")
		}
		b := Badge{Service: service.Name, Archived: service.Archived}
		if err != nil || service.Archived {
			return b, err
		}
		shown, err := shownReport(ctx, tx, service)
		if shown != nil {
			b.Verdict = shown.Verdict
		}
		return b, err
	})
}
