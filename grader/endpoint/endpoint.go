// Package endpoint names calls, so that /orders/17 and /orders/18 count as one endpoint.
package endpoint

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Namer turns paths into templates. It is safe for concurrent use.
type Namer struct {
	root node
}

// node is a place in the tree of templates, reached by a path's first segments.
type node struct {
	// template is what a path that ends here is called; empty if none does.
	template string
	literals map[string]*node
	// patterns are the segments with parameters, those with the most fixed text first.
	patterns []*pattern
}

// pattern is a segment with a parameter between each two of its fixed parts, which may be empty.
type pattern struct {
	parts []string
	node
}

var parameter = regexp.MustCompile(`\{[^{}/]*\}`)

// NewNamer returns a Namer for path templates such as /orders/{orderId}, which a path matches
// with or without one of the base paths. Of templates that match the same paths the first names them.
func NewNamer(templates, basePaths []string) *Namer {
	n := &Namer{}
	for _, base := range slices.Concat([]string{""}, basePaths) {
		for _, template := range templates {
			at := &n.root
			for segment, rest := nextSegment(base + "/" + template); segment != ""; segment, rest = nextSegment(rest) {
				at = at.child(segment)
			}
			at.template = cmp.Or(at.template, "/"+strings.Trim(template, "/"))
		}
	}
	return n
}

func (n *node) child(segment string) *node {
	if !strings.Contains(segment, "{") {
		if n.literals == nil {
			n.literals = map[string]*node{}
		}
		if n.literals[segment] == nil {
			n.literals[segment] = &node{}
		}
		return n.literals[segment]
	}
	parts := parameter.Split(segment, -1)
	at, found := slices.BinarySearchFunc(n.patterns, parts, func(p *pattern, parts []string) int {
		return cmp.Or(len(strings.Join(parts, ""))-len(strings.Join(p.parts, "")), slices.Compare(p.parts, parts))
	})
	if !found {
		n.patterns = slices.Insert(n.patterns, at, &pattern{parts: parts})
	}
	return &n.patterns[at].node
}

// Name returns the endpoint of a call: "GET /orders/{orderId}".
func (n *Namer) Name(method, escapedPath string) string { return method + " " + n.Path(escapedPath) }

// Path returns the template that an escaped path matches, or else Fold of it. It takes its own
// results and those of Fold, so /orders/{id} matches /orders/{orderId}.
func (n *Namer) Path(escaped string) string {
	if found := n.root.find(escaped, nil); found != nil {
		return found.template
	}
	return Fold(escaped)
}

// Match returns the template that an escaped path matches, or "", and the unescaped values of
// its parameters in their order.
func (n *Namer) Match(escaped string) (template string, values []string) {
	found := n.root.find(escaped, &values)
	if found == nil {
		return "", nil
	}
	return found.template, values
}

// find prefers, from left to right, a literal segment to a parameter. It adds the parameters'
// values to values, unless that is nil.
func (n *node) find(path string, values *[]string) *node {
	segment, rest := nextSegment(path)
	if segment == "" {
		if n.template == "" {
			return nil
		}
		return n
	}
	if next := n.literals[segment]; next != nil {
		if found := next.find(rest, values); found != nil {
			return found
		}
	}
	for _, p := range n.patterns {
		var buffer [4]string
		own, ok := p.match(segment, buffer[:0])
		if !ok {
			continue
		}
		if found := p.find(rest, values); found != nil {
			if values != nil {
				*values = slices.Insert(*values, 0, own...)
			}
			return found
		}
	}
	return nil
}

// match appends the values of the pattern's parameters, none of which may be empty.
func (p *pattern) match(segment string, values []string) ([]string, bool) {
	last := len(p.parts) - 1
	rest, ok := strings.CutPrefix(segment, p.parts[0])
	if !ok || last == 0 {
		return values, ok && rest == ""
	}
	if rest, ok = strings.CutSuffix(rest, p.parts[last]); !ok {
		return nil, false
	}
	for _, part := range p.parts[1:last] {
		if rest == "" {
			return nil, false
		}
		end := 1 + strings.Index(rest[1:], part)
		if end == 0 {
			return nil, false
		}
		values, rest = append(values, rest[:end]), rest[end+len(part):]
	}
	return append(values, rest), rest != ""
}
