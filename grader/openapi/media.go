package openapi

import (
	"cmp"
	"mime"
	"slices"
	"strings"
)

const formType, multipartType = "application/x-www-form-urlencoded", "multipart/form-data"

// mediaType is a type or a range in lower case, with its parameters.
type mediaType struct {
	name       string
	parameters map[string]string
}

func parseMediaType(text string) mediaType {
	name, rest, _ := strings.Cut(text, ";")
	t := mediaType{name: strings.ToLower(strings.TrimSpace(name))}
	if rest != "" {
		_, t.parameters, _ = mime.ParseMediaType(text)
	}
	return t
}

func isJSON(name string) bool {
	return strings.HasSuffix(name, "/json") || strings.HasSuffix(name, "+json")
}

// fit says how closely a documented type describes an actual one.
type fit struct {
	// name is from 1 for */* to 4 for the type itself, and 0 if the type is not described at all.
	name int
	// shared counts the documented parameters that the actual type has, and lacking the others.
	shared, lacking int
}

func (f fit) compare(other fit) int {
	return cmp.Or(f.name-other.name, f.shared-other.shared, other.lacking-f.lacking)
}

// fit rules out an actual type that gives a parameter another value, unless that only says how the
// body is written down.
func (t mediaType) fit(actual mediaType) (f fit) {
	kind, _, _ := strings.Cut(actual.name, "/")
	switch suffix := actual.name[strings.LastIndexByte(actual.name, '+')+1:]; t.name {
	case actual.name:
		f.name = 4
	case kind + "/*+" + suffix:
		f.name = 3
	case kind + "/*":
		f.name = 2
	case "*/*":
		f.name = 1
	}
	for key, want := range t.parameters {
		switch have, given := actual.parameters[key]; {
		case strings.EqualFold(have, want):
			f.shared++
		case key == "charset", key == "boundary":
		case !given:
			f.lacking++
		default:
			return fit{}
		}
	}
	return f
}

// content holds what a body may be.
type content []*media

type media struct {
	mediaType
	schema *schema // nil if any body will do
	shape  shape
	// forms is by the media types of a form that the entry takes in.
	forms map[string]*form
}

func (l *loader) content(owner *node, way direction) (c content) {
	for entry := range l.resolved(owner.at("content")).children() {
		n := l.resolved(entry)
		m := &media{mediaType: parseMediaType(entry.key), schema: l.schema(n.at("schema"), way), forms: map[string]*form{}}
		if !isJSON(m.name) {
			m.shape = l.shape(n.at("schema"))
		}
		for _, kind := range []struct{ name, in string }{{formType, inForm}, {multipartType, inMultipart}} {
			if m.fit(mediaType{name: kind.name}).name > 0 && !m.shape.allows("string") {
				m.forms[kind.name] = l.form(n.at("encoding"), kind.in, m.shape, way)
			}
		}
		c = append(c, m)
	}
	if owner.at("schema").value != nil {
		l.notice(owner.at("schema"), "belongs under content and a media type, so it is not checked")
	}
	return c
}

// find returns the entries that describe a media type most closely. There are several where it
// lacks the parameter that would choose among them.
func (c content) find(actual mediaType) (closest content) {
	var best fit
	for _, m := range c {
		switch f := m.fit(actual); {
		case f.name == 0:
		case f.compare(best) > 0:
			closest, best = content{m}, f
		case f.compare(best) == 0:
			closest = append(closest, m)
		}
	}
	return closest
}

// needsJSON reports whether a response must be a JSON document, which an empty body is not.
func (c content) needsJSON(actual mediaType) bool {
	if found := c.find(actual); found != nil {
		return isJSON(actual.name) && found[0].schema != nil
	}
	return slices.ContainsFunc(c, func(m *media) bool { return isJSON(m.name) && m.schema != nil })
}
