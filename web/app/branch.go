package app

import (
	"cmp"
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/app/builds"
)

// FirstDefaultBranch is the default branch of a new service.
const FirstDefaultBranch = "main"

func otherDefaultBranches() []string { return []string{"master", "trunk"} }

// mayFollow is true of main too, since a team that renames its branch would otherwise stand at its last build of master.
func mayFollow(s *db.Service, branch string) bool {
	if s.DefaultBranch == FirstDefaultBranch {
		return !s.BranchChosen && slices.Contains(otherDefaultBranches(), branch)
	}
	return !s.BranchChosen && branch == FirstDefaultBranch
}

// followBranch makes a result's branch the default one, if nobody has chosen that: master or trunk while
// nothing was ever sent on main or with no branch, and main at any time. The caller holds the service's lock.
func (e *Env) followBranch(ctx context.Context, tx *db.Tx, by Actor, service db.Service, branch string) (db.Service, error) {
	if !mayFollow(&service, branch) {
		return service, nil
	}
	// The caller may have read the service before it had the lock.
	before, err := tx.Service(ctx, service.Name)
	if err != nil || !mayFollow(&before, branch) {
		return before, err
	}
	if branch != FirstDefaultBranch {
		used, err := tx.HasResultOn(ctx, before.ID, grader.DefaultBranches(FirstDefaultBranch)...)
		if used || err != nil {
			return before, err
		}
	}
	service = before
	service.DefaultBranch = branch
	if err := cmp.Or(tx.SaveService(ctx, service), builds.ForgetBranch(ctx, tx, &service)); err != nil {
		return before, err
	}
	return service, e.Audit(ctx, tx, by, "service.change", service.Name, describeService(before, service)+", since its results are there")
}

// FollowStoredBranches does for the services that an earlier release stored what a new result would.
func (e *Env) FollowStoredBranches(ctx context.Context, tx *db.Tx) error {
	services, err := tx.Services(ctx)
	if err != nil {
		return err
	}
	for _, s := range slices.DeleteFunc(services, func(s db.Service) bool { return s.Verdict != "" || s.BranchChosen }) {
		for _, branch := range otherDefaultBranches() {
			used, err := tx.HasResultOn(ctx, s.ID, branch)
			if used {
				errLock := tx.HoldService(ctx, s.ID)
				_, err = e.followBranch(ctx, tx, Operator(), s, branch)
				err = cmp.Or(errLock, err)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
