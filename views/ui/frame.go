package ui

import (
	"context"
	"time"

	"github.com/a-h/templ"
)

// Frame is what every page knows: when it is served, and for whom.
type Frame struct {
	Now  time.Time
	Demo bool
	// Standalone is set for a page that is written to a file, with no server behind it.
	Standalone bool

	Name, Role string // empty before signing in
	Person     bool   // has a session, as a token does not
	SignedOn   bool   // came through the identity provider, and has no password

	MayRead, MaySubmit, MayDecide, MayManage bool
}

type frameKey struct{}

// WithFrame returns a context in which pages render for that frame.
func WithFrame(ctx context.Context, f Frame) context.Context {
	return context.WithValue(ctx, frameKey{}, &f)
}

// FrameFrom returns the context's frame, or an empty one.
func FrameFrom(ctx context.Context) *Frame {
	if f, ok := ctx.Value(frameKey{}).(*Frame); ok {
		return f
	}
	return &Frame{}
}

// ReadersOnly is the href of a link that a submitter would be refused, for whom it stays plain text.
func ReadersOnly(ctx context.Context, address string) templ.OrderedAttributes {
	if !FrameFrom(ctx).MayRead {
		return nil
	}
	return templ.OrderedAttributes{{Key: "href", Value: address}}
}
