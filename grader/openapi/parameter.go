package openapi

import (
	"cmp"
	"net/http"
	"slices"
)

// parameter is a value that travels as text: in a path, a query, a header, a cookie or a form.
type parameter struct {
	in, name, style                              string
	required, explode, allowEmpty, allowReserved bool
	// position is that of a path parameter among the path's values, counted back from -1 for the
	// last, because a base path may have values of its own.
	position int
	// dotInRoute is set for a label whose dot is part of the route, and so not of its value.
	dotInRoute bool
	// mediaType is set where the text is a document of that type.
	mediaType string
	// taken reports whether a name is that of something else in the same place.
	taken  func(name string) bool
	schema *schema
	shape  shape
}

// The places of the fields of a form, beside those that a parameter can have.
const inForm, inMultipart = "form", "multipart"

var styles = []string{"simple", "label", "matrix", "form", "spaceDelimited", "pipeDelimited", "deepObject", "cookie"}

func (l *loader) parameter(n *node, in, name string, way direction) *parameter {
	p := l.styled(n, in, name)
	p.required, p.allowEmpty = n.is("required"), n.is("allowEmptyValue")
	described := n.at("schema")
	for entry := range n.at("content").children() {
		if !isJSON(p.mediaType) {
			p.mediaType, described = parseMediaType(entry.key).name, l.resolved(entry).at("schema")
		}
	}
	p.schema, p.shape = l.schema(described, way), l.shape(described)
	if p.isOpaque() {
		l.notice(n.at("content"), "is neither JSON nor a form, so only the presence of the parameter is checked")
	}
	return p
}

// styled reads what a Parameter, a Header and an Encoding Object have in common.
func (l *loader) styled(n *node, in, name string) *parameter {
	p := &parameter{in: in, name: name, style: "form", allowReserved: n.is("allowReserved"), taken: func(string) bool { return false }}
	switch in {
	case "header":
		p.name, p.style = http.CanonicalHeaderKey(name), "simple"
	case "path":
		p.style = "simple"
	}
	if style := cmp.Or(n.at("style").text(), p.style); slices.Contains(styles, style) {
		p.style = style
	} else {
		l.notice(n.at("style"), "is no style, so the default one is checked")
	}
	p.explode = n.is("explode") || n.at("explode").value == nil && (p.style == "form" || p.style == "cookie")
	return p
}

func (p *parameter) field() string { return p.in + " " + p.name }

// isIgnoredHeader reports whether OpenAPI says to ignore the parameter.
func (p *parameter) isIgnoredHeader() bool {
	return p.in == "header" && (p.name == "Accept" || p.name == "Content-Type" || p.name == "Authorization")
}

// isOpaque reports whether the value is an object or a list in a kind of document that is not read.
func (p *parameter) isOpaque() bool {
	return p.mediaType != "" && !isJSON(p.mediaType) && p.mediaType != formType && p.shape.isCompound()
}

// repeats reports whether a list is written by repeating its name, and an object without its own.
func (p *parameter) repeats() bool {
	return p.style == "deepObject" || p.explode && p.style != "simple" && p.style != "label"
}

// spreads reports whether the value is an object whose members stand beside the other parameters.
func (p *parameter) spreads() bool {
	return p.repeats() && p.style != "deepObject" && p.mediaType == "" && p.shape.isObject()
}

// reserveNames stops an object that spreads from taking in its neighbours, or any of the given names.
func reserveNames(neighbours []*parameter, names []string) {
	for _, p := range neighbours {
		p.taken = func(name string) bool {
			return slices.Contains(names, name) || slices.ContainsFunc(neighbours, func(other *parameter) bool {
				return other != p && (other.name == name || other.spreads() && other.shape.names(name))
			})
		}
	}
}
