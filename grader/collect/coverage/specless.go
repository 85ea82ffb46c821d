package coverage

import (
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/collect"
)

// maxSpeclessNames is the most names without a spec that a Coverage finding goes by.
const maxSpeclessNames = 30

// speclessNames holds, for each endpoint that a spec named, the names that its calls have without
// one. It serves findings that are made of sums of calls.
type speclessNames map[methodAndPath][]string

type methodAndPath struct{ method, path string }

// add takes a call's path as it is named with the spec and without.
func (n speclessNames) add(method, path, withoutSpec string) {
	key := methodAndPath{method, path}
	if known := n[key]; len(known) <= maxSpeclessNames && !slices.Contains(known, withoutSpec) {
		n[methodAndPath{strings.Clone(method), path}] = append(known, strings.Clone(withoutSpec))
	}
}

// addName is add for a call that has its name.
func (n speclessNames) addName(name collect.CallName) {
	if method, path, _ := strings.Cut(name.Endpoint, " "); strings.Contains(path, "{") {
		n.add(method, path, strings.TrimPrefix(name.WithoutSpec, method+" "))
	}
}

// apply returns the finding with the endpoint and its other names. The sums do not say which calls had
// which name, so the count is shared out, and only all the names together cover the finding.
func (n speclessNames) apply(use *endpointUse, f grader.Finding) grader.Finding {
	f = collect.CallName{Endpoint: use.name, Operation: use.operation, WithoutSpec: use.name}.Apply(f)
	method, path, _ := strings.Cut(use.name, " ")
	paths, left := n[methodAndPath{method, path}], f.Count
	sameKey := len(paths) == 1 && grader.WithoutParameterNames(method+" "+paths[0]) == grader.WithoutParameterNames(use.name)
	if sameKey || len(paths) > maxSpeclessNames || int64(len(paths)) > left {
		return f
	}
	for i, other := range slices.Sorted(slices.Values(paths)) {
		share := left / int64(len(paths)-i)
		f.Aliases, left = append(f.Aliases, grader.Alias{Endpoint: method + " " + other, Count: share}), left-share
	}
	return f
}
