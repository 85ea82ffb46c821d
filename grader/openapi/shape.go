package openapi

import (
	"slices"
	"strings"
)

// shape is as much of a schema as it takes to read text as the value that it stands for. It has
// an outline for the schema, and one for each that its references and alternatives bring in.
type shape []*outline

type outline struct {
	types         []any
	prefix        []shape
	items, others shape
	properties    map[string]shape
}

func (l *loader) shape(n *node) (s shape) {
	for _, part := range l.parts(n, "allOf", "anyOf", "oneOf") {
		s = append(s, l.outline(part))
	}
	return s
}

func (l *loader) outline(n *node) *outline {
	if known := l.outlines[n.identity()]; known != nil {
		return known
	}
	o := &outline{}
	l.outlines[n.identity()] = o
	if declared := n.at("type"); declared.value != nil {
		o.types, _ = typeList(declared)
	}
	if n.is("nullable") && o.types != nil {
		o.types = append(o.types, "null")
	}
	o.items, o.others = l.shape(n.at("items")), l.shape(n.at("additionalProperties"))
	for item := range n.at("prefixItems").children() {
		o.prefix = append(o.prefix, l.shape(item))
	}
	for pattern := range n.at("patternProperties").children() {
		o.others = append(o.others, l.shape(pattern)...)
	}
	for property := range n.at("properties").children() {
		if o.properties == nil {
			o.properties = map[string]shape{}
		}
		o.properties[property.key] = l.shape(property)
	}
	return o
}

func (s shape) allows(name string) bool {
	return slices.ContainsFunc(s, func(o *outline) bool { return slices.Contains(o.types, any(name)) })
}

// isOpen reports whether the shape names no type.
func (s shape) isOpen() bool {
	return !slices.ContainsFunc(s, func(o *outline) bool { return o.types != nil })
}

func (s shape) hasProperties() bool {
	return slices.ContainsFunc(s, func(o *outline) bool { return o.properties != nil })
}

func (s shape) isObject() bool { return s.allows("object") || s.hasProperties() }

func (s shape) isArray() bool {
	return s.allows("array") || s.isOpen() && slices.ContainsFunc(s, func(o *outline) bool { return o.items != nil })
}

func (s shape) isCompound() bool { return s.isObject() || s.isArray() }

func (s shape) allowsScalar() bool {
	return s.allows("string") || s.allows("integer") || s.allows("number") || s.allows("boolean")
}

// names reports whether the shape lists a property.
func (s shape) names(key string) bool {
	return slices.ContainsFunc(s, func(o *outline) bool {
		_, named := o.properties[key]
		return named
	})
}

// takesAnyKey reports whether an object is meant to have members that it does not list.
func (s shape) takesAnyKey() bool {
	return !s.hasProperties() || slices.ContainsFunc(s, func(o *outline) bool { return o.others != nil })
}

func (s shape) member(key string) shape {
	return s.inner(func(o *outline) shape {
		if property, named := o.properties[key]; named {
			return property
		}
		return o.others
	})
}

func (s shape) item(index int) shape {
	return s.inner(func(o *outline) shape {
		if index < len(o.prefix) {
			return o.prefix[index]
		}
		return o.items
	})
}

func (s shape) inner(of func(*outline) shape) (inner shape) {
	for _, o := range s {
		for _, part := range of(o) {
			if !slices.Contains(inner, part) {
				inner = append(inner, part)
			}
		}
	}
	return inner
}

// scalar reads text as a number, a flag or null where the shape allows one. If it allows text as
// well, or does not say, preferText decides.
func (s shape) scalar(text string, preferText bool) any {
	open := s.isOpen()
	if preferText && (open || s.allows("string")) {
		return text
	}
	if text == "" && s.allows("null") {
		return nil
	}
	if open || s.allows("integer") || s.allows("number") {
		// In a URL, 007 is 7.
		for _, digits := range []string{text, strings.TrimLeft(text, "+0")} {
			if isJSONNumber(digits) {
				return boundedNumber(digits)
			}
		}
	}
	if flag := strings.EqualFold(text, "true"); (open || s.allows("boolean")) && (flag || strings.EqualFold(text, "false")) {
		return flag
	}
	return text
}
