package collect

import (
	"slices"
	"strings"

	"shipgrade/grader"
)

// maxFoldedNames is the most names without a spec that a Coverage finding goes by.
const maxFoldedNames = 30

// foldedNames holds, for each endpoint that a spec named, the names that its calls have without
// one. It serves findings that are made of sums of calls.
type foldedNames map[methodAndPath][]string

type methodAndPath struct{ method, path string }

// add takes a call's path as it is named with the spec and without.
func (n foldedNames) add(method, path, withoutSpec string) {
	key := methodAndPath{method, path}
	if known := n[key]; len(known) <= maxFoldedNames && !slices.Contains(known, withoutSpec) {
		n[methodAndPath{strings.Clone(method), path}] = append(known, strings.Clone(withoutSpec))
	}
}

// addName is add for a call that has its name.
func (n foldedNames) addName(name callName) {
	if method, path, _ := strings.Cut(name.endpoint, " "); strings.Contains(path, "{") {
		n.add(method, path, strings.TrimPrefix(name.withoutSpec, method+" "))
	}
}

// on returns the finding with the endpoint and its other names. The sums do not say which calls had
// which name, so the count is shared out, and only all the names together cover the finding.
func (n foldedNames) on(use *endpointUse, f grader.Finding) grader.Finding {
	f = callName{endpoint: use.name, operation: use.operation, withoutSpec: use.name}.on(f)
	method, path, _ := strings.Cut(use.name, " ")
	paths, left := n[methodAndPath{method, path}], f.Count
	sameKey := len(paths) == 1 && grader.WithoutParameterNames(method+" "+paths[0]) == grader.WithoutParameterNames(use.name)
	if sameKey || len(paths) > maxFoldedNames || int64(len(paths)) > left {
		return f
	}
	for i, other := range slices.Sorted(slices.Values(paths)) {
		share := left / int64(len(paths)-i)
		f.Aliases, left = append(f.Aliases, grader.Alias{Endpoint: method + " " + other, Count: share}), left-share
	}
	return f
}
