package openapi

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/endpoint"
)

// servers is the base paths under which some operations are served.
type servers struct {
	basePaths []string
	matcher   *endpoint.Namer
}

// serve reports whether a call's base path is one of theirs. A call may also have none.
func (s *servers) serve(base string) bool { return base == "" || s.matcher.Match(base).Template != "" }

// servers returns those that a document, a path or an operation lists, or else the inherited ones.
func (l *loader) servers(owner *node, inherited *servers) *servers {
	const maxBasePaths = 100
	if inherited != nil && len(owner.at("servers").list()) == 0 {
		return inherited
	}
	own := &servers{}
	for server := range owner.at("servers").children() {
		for _, address := range expandServerURL(server) {
			base := basePath(address)
			switch known := slices.Contains(l.spec.BasePaths, base); {
			case base == "" || slices.Contains(own.basePaths, base):
			case known:
				own.basePaths = append(own.basePaths, base)
			case len(l.spec.BasePaths) == maxBasePaths:
				l.notice(server, "is past the limit of 100 base paths, so calls under it are undocumented")
			default:
				own.basePaths, l.spec.BasePaths = append(own.basePaths, base), append(l.spec.BasePaths, base)
			}
		}
	}
	own.matcher = endpoint.NewNamer(own.basePaths, nil)
	return own
}

// expandServerURL returns a server's URL with each choice of its variables, the defaults first.
func expandServerURL(server *node) []string {
	const maxChoices, maxURLBytes = 1000, 2000
	addresses := []string{server.at("url").text()}
	for variable := range server.at("variables").children() {
		if !strings.Contains(addresses[0], "{"+variable.key+"}") {
			continue
		}
		var next []string
		for _, choice := range variableValues(variable) {
			for _, address := range addresses {
				expanded := strings.ReplaceAll(address, "{"+variable.key+"}", choice)
				if len(next) < maxChoices && len(expanded) < maxURLBytes {
					next = append(next, expanded)
				}
			}
		}
		if next != nil {
			addresses = next
		}
	}
	return addresses
}

var betweenSlashes = regexp.MustCompile(`[^/]+`)

// variableValues lists a variable's values. One with no enum may be anything, so it is also left as a
// parameter: for one segment, or for as many as its default has.
func variableValues(variable *node) (values []string) {
	standard := variable.at("default")
	if standard.value != nil {
		values = append(values, standard.text())
	}
	for choice := range variable.at("enum").children() {
		values = append(values, choice.text())
	}
	if len(variable.at("enum").list()) > 0 {
		return values
	}
	const anything = "{variable}"
	if standard.text() == "" {
		values = append(values, "/"+anything) // as in https://host{base}
	}
	return slices.Compact(append(values, betweenSlashes.ReplaceAllString(standard.text(), anything), anything))
}

func basePath(address string) string {
	if _, rest, absolute := strings.Cut(address, "//"); absolute {
		_, address, _ = strings.Cut(rest, "/")
	} else if host, rest, _ := strings.Cut(address, "/"); strings.ContainsAny(host, ".:{") {
		address = rest
	}
	return strings.TrimSuffix("/"+strings.Trim(decoded(address, url.PathUnescape), "/"), "/")
}
