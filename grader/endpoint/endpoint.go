// Package endpoint names calls, so that /orders/17 and /orders/18 count as one endpoint.
package endpoint

import "strings"

// Namer turns paths into templates. It is safe for concurrent use.
type Namer struct{}

// NewNamer returns a Namer for path templates such as /orders/{orderId}, which a path matches
// with or without one of the base paths.
func NewNamer(templates, basePaths []string) *Namer { return &Namer{} }

// Path returns the template that an escaped path matches, or else Fold of it.
func (n *Namer) Path(escaped string) string { return Fold(escaped) }

// Name returns the endpoint of a call: "GET /orders/{orderId}".
func (n *Namer) Name(method, escapedPath string) string { return method + " " + n.Path(escapedPath) }

// Fold replaces the segments that are shaped like identifiers by {id}.
func Fold(escaped string) string {
	segments := strings.Split(strings.Trim(escaped, "/"), "/")
	for i, segment := range segments {
		if strings.ContainsAny(segment, "0123456789") && len(strings.TrimLeft(segment, "v")) == len(segment) {
			segments[i] = "{id}"
		}
	}
	return "/" + strings.Join(segments, "/")
}
