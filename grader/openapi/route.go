package openapi

import (
	"slices"
	"strings"

	"shipgrade/grader/endpoint"
)

// routes finds the operation of a call.
type routes struct {
	paths endpoint.Namer
	// operations is by method and template, less the names of the parameters.
	operations map[string]*operation
}

func (r *routes) add(method, template string, op *operation) {
	if r.operations == nil {
		r.operations = map[string]*operation{}
	}
	r.paths.Add(template, op.servers.basePaths)
	r.operations[operationKey(method, template)] = op
}

// find returns nil if there is no such operation, and else the escaped values in its path.
func (r *routes) find(method, escapedPath string) (*operation, []string) {
	match := r.paths.Match(escapedPath)
	if op := r.operations[operationKey(method, match.Template)]; op != nil && op.servers.serve(match.Base) {
		return op, match.Values
	}
	return nil, nil
}

// escapedSemicolon is a semicolon that a Namer does not take for the start of something to drop.
const escapedSemicolon = "%3B"

// route makes an operation known under its template. Where it has parameters in the style matrix,
// it is also known with their semicolons.
func (s *Spec) route(method, template string, op *operation) {
	for _, p := range op.parameters {
		// Only its dot tells a label from the parameter before it.
		if own := "{" + p.name + "}"; p.in == "path" && p.style == "label" && strings.Contains(template, "}"+own) {
			template, p.dotInRoute = strings.Replace(template, "}"+own, "}."+own, 1), true
		}
	}
	s.plain.add(method, template, op)
	withSemicolons := braces.ReplaceAllStringFunc(template, func(own string) string {
		if slices.ContainsFunc(op.parameters, func(p *parameter) bool { return p.in == "path" && p.style == "matrix" && own == "{"+p.name+"}" }) {
			return escapedSemicolon + own
		}
		return own
	})
	if withSemicolons != template {
		s.matrix.add(method, withSemicolons, op)
	}
}

func (s *Spec) find(method, escapedPath string) (*operation, []string) {
	if strings.Contains(escapedPath, ";") {
		if op, values := s.matrix.find(method, strings.ReplaceAll(escapedPath, ";", escapedSemicolon)); op != nil {
			return op, values
		}
	}
	return s.plain.find(method, escapedPath)
}

func operationKey(method, template string) string {
	var key strings.Builder
	key.WriteString(method)
	for rest, found := template, true; found; {
		var fixed string
		fixed, rest, _ = strings.Cut(rest, "{")
		key.WriteString("{" + fixed)
		_, rest, found = strings.Cut(rest, "}")
	}
	return key.String()
}
