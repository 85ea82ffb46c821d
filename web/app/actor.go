package app

import (
	"context"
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
	MayManage
)

// Actor is whoever runs a workflow. The zero Actor is not signed in.
type Actor struct {
	ID, Name string
	Role     Role
	Person   bool // has a session, as a token does not
	SignedOn bool // came through the identity provider, and has no password
}

// Operator is whoever runs a command on the database file, and so can do anything to it anyway.
func Operator() Actor { return Actor{ID: "operator", Name: "command line", Role: Admin} }

// Can reports whether the actor's role has a permission.
func (by Actor) Can(p Permission) bool {
	switch by.Role {
	case Admin:
		return true
	case Member:
		return p != MayManage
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
	}
	needs := map[Permission]string{
		MaySubmit: "submitter, member or admin", MayRead: "viewer, member or admin", MayDecide: "member or admin", MayManage: "admin",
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
