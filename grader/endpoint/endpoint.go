package endpoint

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Namer turns paths into templates. Its zero value knows none. Apart from Add, it is safe for concurrent use.
type Namer struct {
	root node
}

// node is a place in the tree of templates, reached by a path's first segments.
type node struct {
	// template is what a path that ends here matches; empty if none does.
	template string
	// baseSegments is how many of such a path's segments are its base path.
	baseSegments int
	// name is the template after its base path; empty if the base path has parameters.
	name     string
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
	for _, template := range templates {
		n.Add(template, basePaths)
	}
	return n
}

// Add makes a template known with and without each of the base paths. Where a path can be read in
// two ways, the one with the shorter base path stands.
func (n *Namer) Add(template string, basePaths []string) {
	template = "/" + strings.Trim(template, "/")
	n.root.add(template, 0, template)
	for _, base := range basePaths {
		// A name holds its base path folded, and must match again.
		called, folded, count := &n.root, &n.root, 0
		for segment, rest := nextSegment(base); segment != ""; segment, rest = nextSegment(rest) {
			called, count = called.child(segment), count+1
			if strings.Contains(segment, "{") && !isParameter(segment) {
				folded = folded.literal(placeholder)
			} else {
				folded = folded.foldedChild(segment)
			}
		}
		name := ""
		if !strings.Contains(base, "{") {
			name = underBase(base, template)
		}
		called.add(template, count, name)
		folded.add(template, count, "")
	}
}

func underBase(base, template string) string {
	return "/" + strings.Trim(Fold(base)+template, "/")
}

func (n *node) add(template string, baseSegments int, name string) {
	for segment, rest := nextSegment(template); segment != ""; segment, rest = nextSegment(rest) {
		n = n.child(segment)
	}
	if n.template == "" || baseSegments < n.baseSegments {
		n.template, n.baseSegments, n.name = template, baseSegments, name
	}
}

func (n *node) foldedChild(segment string) *node {
	if folded := Fold(segment)[1:]; folded != segment {
		return n.literal(folded)
	}
	return n.child(segment)
}

func (n *node) literal(segment string) *node {
	if n.literals == nil {
		n.literals = map[string]*node{}
	}
	if n.literals[segment] == nil {
		n.literals[segment] = &node{}
	}
	return n.literals[segment]
}

func (n *node) child(segment string) *node {
	if !strings.Contains(segment, "{") {
		return n.literal(segment)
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

// Path returns the name of an escaped path: the base path that it has, folded, and the template
// that it matches, or else Fold of it. It takes its own results and those of Fold, so /orders/{id}
// matches /orders/{orderId}.
func (n *Namer) Path(escaped string) string {
	name, _ := n.Paths(escaped)
	return name
}

// Paths returns what Path does, and the same without the base path.
func (n *Namer) Paths(escaped string) (name, withoutBase string) {
	switch found := n.root.find(escaped, nil); {
	case found == nil:
		name = Fold(escaped)
		return name, name
	case found.name == "":
		return underBase(firstSegments(escaped, found.baseSegments), found.template), found.template
	default:
		return found.name, found.template
	}
}

func firstSegments(path string, count int) string {
	rest := path
	for range count {
		_, rest = nextSegment(rest)
	}
	return path[:len(path)-len(rest)]
}

// Match is how a path fits a template.
type Match struct {
	// Template is empty if the path fits none.
	Template string
	// Base is the escaped start of the path that is its base path.
	Base string
	// Values are those of the parameters in their order, the base path's first. They are escaped.
	Values []string
}

// Match finds the template of an escaped path.
func (n *Namer) Match(escaped string) (m Match) {
	if found := n.root.find(escaped, &m.Values); found != nil {
		m.Template, m.Base = found.template, firstSegments(escaped, found.baseSegments)
	}
	return m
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
				*values = slices.Insert(*values, 0, escapedValues(own, segment, path)...)
			}
			return found
		}
	}
	return nil
}

// escapedValues escapes the values from a path's first segment. One that is the whole segment
// keeps the escapes that it was sent with, which tell a comma in a list from one in an item.
func escapedValues(values []string, segment, path string) []string {
	for i, value := range values {
		if value == segment {
			values[i], _ = nextEscapedSegment(path)
		} else {
			values[i] = strings.ReplaceAll(value, "%", "%25")
		}
	}
	return values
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
