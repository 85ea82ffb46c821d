package openapi

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// parameter is a value that travels as text: in a path, a query, a header, a cookie or a form.
type parameter struct {
	in, name, style               string
	required, explode, allowEmpty bool
	// position is that of a path parameter among the path's values, counted back from -1 for the
	// last, because a base path may have values of its own.
	position int
	// json is set where the text is a JSON document.
	json   bool
	schema *schema
	shape  *shape
}

// shape is as much of a schema as it takes to read text as the value that it stands for.
type shape struct {
	types      []any
	items      *shape
	properties map[string]*shape
}

func (l *loader) parameter(n *node, in, name string, way direction) *parameter {
	p := &parameter{in: in, name: name, required: n.is("required"), allowEmpty: n.is("allowEmptyValue"), style: "simple"}
	switch in {
	case "header":
		p.name = http.CanonicalHeaderKey(name)
	case "query", "cookie":
		p.style = "form"
	}
	p.style = cmp.Or(n.at("style").text(), p.style)
	p.explode = n.is("explode") || n.at("explode").value == nil && p.style == "form"
	described := n.at("schema")
	for entry := range n.at("content").children() {
		if isJSON(mediaType(entry.key)) {
			p.json, described = true, entry.at("schema")
		}
	}
	p.schema, p.shape = l.schema(described, way), l.shape(described)
	return p
}

func (p *parameter) field() string { return p.in + " " + p.name }

// describedElsewhere reports whether OpenAPI says to ignore the parameter.
func (p *parameter) describedElsewhere() bool {
	return p.in == "header" && (p.name == "Accept" || p.name == "Content-Type" || p.name == "Authorization")
}

func (l *loader) shape(n *node) *shape {
	const objectOfLists = 2
	return l.shapeTo(objectOfLists, n)
}

func (l *loader) shapeTo(depth int, n *node) *shape {
	s := &shape{}
	for _, part := range l.parts(n, "allOf", "anyOf", "oneOf") {
		if declared := part.at("type"); declared.value != nil {
			types, _ := typeList(declared)
			s.types = append(s.types, types...)
		}
		if depth == 0 {
			continue
		}
		if items := part.at("items"); items.value != nil && s.items == nil {
			s.items = l.shapeTo(0, items)
		}
		for property := range part.at("properties").children() {
			if s.properties == nil {
				s.properties = map[string]*shape{}
			}
			if depth > 1 && s.properties[property.key] == nil {
				s.properties[property.key] = l.shapeTo(depth-1, property)
			}
		}
	}
	return s
}

func (s *shape) allows(name string) bool { return s != nil && slices.Contains(s.types, any(name)) }

func (s *shape) isObject() bool { return s.allows("object") || s != nil && s.properties != nil }

// scalar reads text as a number or a flag where the shape allows one. If it allows text as well,
// or does not say, eager decides.
func (s *shape) scalar(text string, eager bool) any {
	open := s == nil || len(s.types) == 0
	if !eager && (open || s.allows("string")) {
		return text
	}
	if open || s.allows("integer") || s.allows("number") {
		// In a URL, 007 is 7.
		for _, digits := range []string{text, strings.TrimLeft(text, "+0")} {
			if isJSONNumber(digits) {
				return bounded(digits)
			}
		}
	}
	if flag := strings.EqualFold(text, "true"); (open || s.allows("boolean")) && (flag || strings.EqualFold(text, "false")) {
		return flag
	}
	return text
}

// read returns the value of the parameter among named texts, and whether it was given.
func (p *parameter) read(named url.Values, eager bool) (value any, given bool) {
	if p.shape.isObject() && !p.json && (p.style == "deepObject" || p.explode && p.style == "form") {
		members := p.gather(named, eager)
		return members, len(members) > 0
	}
	texts := named[p.name]
	if len(texts) == 0 {
		return nil, false
	}
	if p.json {
		if tree, err := parseJSON([]byte(texts[0])); err == nil {
			return tree, true
		}
	}
	return p.decode(p.shape, texts, eager), true
}

// gather reads an object whose members are written as parameters of their own.
func (p *parameter) gather(named url.Values, eager bool) object {
	members := object{}
	for name, texts := range named {
		if p.style == "deepObject" {
			inner, ok := strings.CutPrefix(name, p.name+"[")
			if !ok {
				continue
			}
			name = strings.TrimSuffix(strings.TrimSuffix(inner, "[]"), "]")
		} else if p.in != "" && p.shape.properties != nil && p.shape.properties[name] == nil {
			continue // it is another parameter
		}
		name, _, nested := strings.Cut(strings.TrimSuffix(name, "[]"), "[")
		name = strings.TrimSuffix(name, "]")
		if member := p.shape.properties[name]; nested || member.isObject() {
			members[name] = unread{}
		} else {
			members[name] = (&parameter{style: "form", explode: true}).decode(member, texts, eager)
		}
	}
	return members
}

// unread stands for a nested value, which OpenAPI gives no way to write. It is present, and
// breaks no rule.
type unread struct{}

func (p *parameter) decode(s *shape, texts []string, eager bool) any {
	text := texts[0]
	if p.style == "label" {
		text = strings.TrimPrefix(text, ".")
	}
	switch {
	case s.allows("array"):
		items := []any{}
		for _, item := range p.split(texts) {
			items = append(items, s.items.scalar(item, eager))
		}
		return items
	case s.isObject():
		members, words := object{}, p.split(texts)
		if p.explode {
			words = strings.Split(strings.Join(words, "="), "=")
		}
		for i := 0; i+1 < len(words); i += 2 {
			members[words[i]] = s.properties[words[i]].scalar(words[i+1], eager)
		}
		return members
	}
	return s.scalar(text, eager)
}

func (p *parameter) split(texts []string) (items []string) {
	separator := ","
	switch {
	case p.explode && p.style != "simple" && p.style != "label":
		return texts
	case p.style == "spaceDelimited":
		separator = " "
	case p.style == "pipeDelimited":
		separator = "|"
	case p.style == "label" && p.explode:
		separator = "."
	}
	joined := strings.Join(texts, separator)
	if p.style == "label" {
		joined = strings.TrimPrefix(joined, ".")
	}
	if joined == "" {
		return nil
	}
	for item := range strings.SplitSeq(joined, separator) {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}
