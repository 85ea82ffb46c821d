package collect

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/compare/issued"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
)

// CallName is what a call's endpoint goes by.
type CallName struct {
	// Endpoint is "GET /api/files/{name}", or for an outbound call "payments POST /charges".
	Endpoint string
	// Operation is the endpoint without its base path: "GET /files/{name}". Calls that share it
	// are calls to one thing, whichever way they came in.
	Operation string
	// WithoutSpec is the endpoint that a report with no spec gives it: "GET /api/files/readme".
	WithoutSpec string
	// Unfolded is the endpoint with the ids in it that only their run shows to be ids, or "" if it has none.
	Unfolded string
}

// PlainName is the name of something that no spec describes.
func PlainName(name string) CallName {
	return CallName{Endpoint: name, Operation: name, WithoutSpec: name}
}

// Names lists the endpoint, then each other name that makes another key.
func (n CallName) Names() []string {
	names := []string{n.Endpoint}
	if n.Operation != n.Endpoint {
		names = append(names, n.Operation)
	}
	if n.WithoutSpec != n.Endpoint && grader.WithoutParameterNames(n.WithoutSpec) != grader.WithoutParameterNames(n.Endpoint) {
		names = append(names, n.WithoutSpec)
	}
	if n.Unfolded != "" {
		names = append(names, n.Unfolded)
	}
	return names
}

// Apply returns the finding with this endpoint. It and each of its aliases go by the other names too.
func (n CallName) Apply(f grader.Finding) grader.Finding {
	own := f.Aliases
	f.Endpoint, f.Aliases = n.Endpoint, slices.Clip(own)
	for _, name := range n.Names()[1:] {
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

// Namer names inbound calls by the templates of the spec and the config.
type Namer struct {
	*endpoint.Namer
	// WithoutSpec is nil if there is no spec.
	WithoutSpec *endpoint.Namer
}

// Name takes an escaped path, and a method unless none is known.
func (n *Namer) Name(method, path string) CallName {
	if method != "" {
		method += " "
	}
	named, withoutBase := n.Paths(path)
	if n.WithoutSpec == nil {
		return PlainName(method + named)
	}
	return CallName{Endpoint: method + named, Operation: method + withoutBase, WithoutSpec: method + n.WithoutSpec.Path(path)}
}

// nameCall names the next call of a run, and adds to the ids that the run has given out.
func (n *Namer) nameCall(e *evidence.Exchange, ids *issued.IDs) CallName {
	path := e.URL.EscapedPath()
	name := n.Name(e.Method, path)
	if folded := ids.Fold(e); folded != path {
		byLook := name.Endpoint
		if name = n.Name(e.Method, folded); name.Endpoint != byLook {
			name.Unfolded = byLook
		}
	}
	return name
}

var queryInText = regexp.MustCompile(`\?[^\s"=]*=[^\s"]*`)

// WithoutQueries drops query strings, which may hold secrets, from the addresses in a text.
func WithoutQueries(text string) string {
	if !strings.Contains(text, "?") {
		return text
	}
	return queryInText.ReplaceAllString(text, "")
}

// IncompleteScan words that a scanner reported an error.
func IncompleteScan(tool string) string {
	return tool + " reported an error, so it may have missed something. Its own output says what went wrong."
}

// IsWebAddress reports whether a scanner's location is a URL, not a file.
func IsWebAddress(location string) bool {
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

// ScannedLocation reduces a URL to its path, since its host, ids and query change from run to run.
func ScannedLocation(location string) string {
	if !IsWebAddress(location) {
		return WithoutQueries(location)
	}
	link, _ := url.Parse(location[:strings.IndexAny(location+"?", "?#")])
	return endpoint.Fold(cmp.Or(link, &url.URL{}).EscapedPath())
}
