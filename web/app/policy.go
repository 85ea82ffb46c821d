package app

import (
	"context"

	"shipgrade/db"
	"shipgrade/grader"
)

// PolicyOf returns a service's policy as it is now, whatever config its reports were graded with.
func PolicyOf(ctx context.Context, tx *db.Tx, name string) (grader.Policy, error) {
	service, err := FindService(ctx, tx, name)
	if err != nil {
		return grader.Policy{}, err
	}
	config, err := tx.Config(ctx, service.Config)
	return config.Settings().Policy, err
}

// MayAccept returns ErrForbidden unless a policy lets the actor make an acceptance of a kind.
func MayAccept(by Actor, policy grader.Policy, kind grader.AcceptanceKind) error {
	switch {
	case !policy.Allows(kind):
		return Errorf(ErrForbidden, "This service's acceptance policy does not allow the kind %s.", kind)
	case kind.Wider() && !by.Can(MayGovern):
		return Errorf(ErrForbidden, "The wider kinds of acceptance are for admins only.")
	case policy.AdminsOnly && !by.Can(MayGovern):
		return Errorf(ErrForbidden, "This service's acceptance policy lets only admins accept findings.")
	}
	return by.Need(MayDecide)
}

// MayChangePolicy returns ErrForbidden if two policies differ and the actor is no admin.
func MayChangePolicy(by Actor, from, to grader.Policy) error {
	if from != to && !by.Can(MayGovern) {
		return Errorf(ErrForbidden, "Only an admin may change the acceptance policy of a service.")
	}
	return nil
}
