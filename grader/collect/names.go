package collect

import (
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/endpoint"
)

// callName is what a call's endpoint goes by.
type callName struct {
	// endpoint is "GET /api/files/{name}", or for an outbound call "payments POST /charges".
	endpoint string
	// operation is the endpoint without its base path: "GET /files/{name}". Calls that share it
	// are calls to one thing, whichever way they came in.
	operation string
	// withoutSpec is the endpoint that a report with no spec gives it: "GET /api/files/readme".
	withoutSpec string
}

// plainName is the name of something that no spec describes.
func plainName(name string) callName { return callName{name, name, name} }

// names lists the endpoint, then each other name that makes another key.
func (n callName) names() []string {
	names := []string{n.endpoint}
	if n.operation != n.endpoint {
		names = append(names, n.operation)
	}
	if n.withoutSpec != n.endpoint && grader.WithoutParameterNames(n.withoutSpec) != grader.WithoutParameterNames(n.endpoint) {
		names = append(names, n.withoutSpec)
	}
	return names
}

// apply returns the finding with this endpoint. It and each of its aliases go by the other names too.
func (n callName) apply(f grader.Finding) grader.Finding {
	own := f.Aliases
	f.Endpoint, f.Aliases = n.endpoint, slices.Clip(own)
	for _, name := range n.names()[1:] {
		f.Aliases = append(f.Aliases, grader.Alias{Endpoint: name, Count: f.Count})
		for _, alias := range own {
			if alias.Endpoint == "" {
				alias.Endpoint = name
				f.Aliases = append(f.Aliases, alias)
			}
		}
	}
	return f
}

// namer names inbound calls by the templates of the spec and the config.
type namer struct {
	*endpoint.Namer
	// withoutSpec is nil if there is no spec.
	withoutSpec *endpoint.Namer
}

// name takes an escaped path, and a method unless none is known.
func (n *namer) name(method, path string) callName {
	if method != "" {
		method += " "
	}
	named, withoutBase := n.Paths(path)
	if n.withoutSpec == nil {
		return plainName(method + named)
	}
	return callName{method + named, method + withoutBase, method + n.withoutSpec.Path(path)}
}

var queryInText = regexp.MustCompile(`\?[^\s"=]*=[^\s"]*`)

// withoutQueries drops query strings, which may hold secrets, from the addresses in a text.
func withoutQueries(text string) string {
	if !strings.Contains(text, "?") {
		return text
	}
	return queryInText.ReplaceAllString(text, "")
}
