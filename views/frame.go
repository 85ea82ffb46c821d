// Package views renders Shipgrade's pages from typed structs and the grader's own types.
package views

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"

	"shipgrade/grader"
	"shipgrade/static"
)

// Frame is what every page knows: where it is served, when, and for whom.
type Frame struct {
	Origin string // scheme and host
	Base   string // the path under which the server is mounted; empty at the root
	Now    time.Time
	Demo   bool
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

func frame(ctx context.Context) *Frame {
	if f, ok := ctx.Value(frameKey{}).(*Frame); ok {
		return f
	}
	return &Frame{}
}

// URL builds every address of this server, from path segments that it escapes.
func URL(ctx context.Context, segments ...string) string {
	escaped := make([]string, len(segments))
	for i, segment := range segments {
		escaped[i] = url.PathEscape(segment)
	}
	return frame(ctx).Base + "/" + strings.Join(escaped, "/")
}

// Absolute turns what URL gave into a link that works from elsewhere.
func Absolute(ctx context.Context, address string) string { return frame(ctx).Origin + address }

// serverURL is what a command takes for --server.
func serverURL(ctx context.Context) string { return Absolute(ctx, frame(ctx).Base) }

// WithQuery adds the parameters that are not empty to an address.
func WithQuery(address string, query url.Values) string {
	kept := url.Values{}
	for name := range query {
		if value := query.Get(name); value != "" {
			kept.Set(name, value)
		}
	}
	if len(kept) == 0 {
		return address
	}
	return address + "?" + kept.Encode()
}

// readersOnly is the href of a link that a submitter would be refused, for whom it stays plain text.
func readersOnly(ctx context.Context, address string) templ.OrderedAttributes {
	if !frame(ctx).MayRead {
		return nil
	}
	return templ.OrderedAttributes{{Key: "href", Value: address}}
}

// StartURL is where someone starts: the services, or for a submitter the upload form.
func StartURL(ctx context.Context, onlySubmits bool) string {
	if onlySubmits {
		return URL(ctx, "reports", "new")
	}
	return URL(ctx)
}

// ReportURL is the address of a report's Readiness tab.
func ReportURL(ctx context.Context, id string) string { return URL(ctx, "reports", id) }

// FamilyURL is the address of a family's page on a report.
func FamilyURL(ctx context.Context, id string, family grader.Family) string {
	return URL(ctx, "reports", id, "families", string(family))
}

// ServiceURL is the address of a service's page.
func ServiceURL(ctx context.Context, name string) string { return URL(ctx, "services", name) }

// ConfigURL is the address of a config's editor.
func ConfigURL(ctx context.Context, name string) string { return URL(ctx, "configs", name) }

// WelcomeURL is the address of a one-time link.
func WelcomeURL(ctx context.Context, secret string) string { return URL(ctx, "welcome", secret) }

func findingURL(ctx context.Context, id string, family grader.Family, key string) string {
	return WithQuery(FamilyURL(ctx, id, family), url.Values{"key": {key}}) + "#findings"
}

func configVersionURL(ctx context.Context, ref grader.ConfigRef) string {
	return URL(ctx, "configs", ref.Name, "versions", number(ref.Version))
}

func assetURL(ctx context.Context, name string) string {
	return URL(ctx, "static", static.Hash(name), name)
}
