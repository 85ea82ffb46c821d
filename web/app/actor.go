package app

import (
	"context"

	"shipgrade/grader/wording"
)

// Role is what a person or token may do.
type Role string

// The roles.
const (
	Submitter Role = "submitter"
	Viewer    Role = "viewer"
	Member    Role = "member"
	Admin     Role = "admin"
)

// Permission is something that a workflow needs of whoever runs it.
type Permission int

// The permissions.
const (
	// MayAnyone is for workflows that come before signing in.
	MayAnyone Permission = iota
	// MayLookUp is what every role has: the config that a service is graded with, and for a
	// submitter the reports that it sent itself.
	MayLookUp
	MaySubmit
	MayRead
	MayDecide
	// MayGovern is what an admin may do to a service, and MayManage what to the server.
	MayGovern
	MayManage
)

// Actor is whoever runs a workflow. The zero Actor is not signed in.
type Actor struct {
	ID, Name string
	Role     Role
	Person   bool // has a session, as a token does not
	SignedOn bool // came through the identity provider, and has no password
	// Services are the names that a token is limited to, whatever its role; none is every service.
	Services []string
}

// Operator is whoever runs a command on the database file, and so can do anything to it anyway.
func Operator() Actor { return Actor{ID: "operator", Name: "command line", Role: Admin} }

// Limited reports whether the actor is limited to some services.
func (by Actor) Limited() bool { return len(by.Services) > 0 }

// Refusal is the ErrForbidden for what lies beyond the services that the actor is limited to.
func (by Actor) Refusal(what string) error {
	return Errorf(ErrForbidden, "This token is limited to %s, so it may not %s.", wording.List(by.Services), what)
}

// Can reports whether the actor's role has a permission.
func (by Actor) Can(p Permission) bool {
	switch by.Role {
	case Admin:
		return p != MayManage || !by.Limited()
	case Member:
		return p != MayGovern && p != MayManage
	case Viewer:
		return p == MayAnyone || p == MayLookUp || p == MayRead
	case Submitter:
		return p == MayAnyone || p == MayLookUp || p == MaySubmit
	}
	return p == MayAnyone
}

// Need returns ErrUnauthorized or ErrForbidden unless the actor has a permission.
func (by Actor) Need(p Permission) error {
	switch {
	case by.Can(p):
		return nil
	case by.Role == "":
		return Errorf(ErrUnauthorized, "Sign in, or send an API token as \"Authorization: Bearer TOKEN\".")
	case by.Role == Admin:
		return by.Refusal("manage the server")
	}
	needs := map[Permission]string{
		MaySubmit: "submitter, member or admin", MayRead: "viewer, member or admin", MayDecide: "member or admin", MayGovern: "admin", MayManage: "admin",
	}
	return Errorf(ErrForbidden, "This needs the role %s; yours is %s.", needs[p], by.Role)
}

type actorKey struct{}

// WithActor returns a context that carries who is asking.
func WithActor(ctx context.Context, by Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, by)
}

// ActorFrom returns who is asking: the zero Actor if nobody is signed in.
func ActorFrom(ctx context.Context) Actor {
	by, _ := ctx.Value(actorKey{}).(Actor)
	return by
}
