package openapi

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"mime/multipart"
	"slices"
	"strings"

	"shipgrade/grader"
)

// form is how the fields of a URL-encoded or multipart body are written.
type form struct {
	in     string
	shape  shape
	fields map[string]*formField
}

// formField is a property of a form with its Encoding Object, if it has one.
type formField struct {
	*parameter
	// hasStyle is set where the encoding gives a style, which overrides any content type.
	hasStyle     bool
	contentTypes content
	headers      []*parameter
}

func (l *loader) form(encodings *node, in string, s shape, way direction) *form {
	f := &form{in: in, shape: s, fields: map[string]*formField{}}
	names := slices.Collect(maps.Keys(encodings.object()))
	for _, o := range s {
		names = slices.AppendSeq(names, maps.Keys(o.properties))
	}
	slices.Sort(names)
	var neighbours []*parameter
	for _, name := range slices.Compact(names) {
		f.fields[name] = l.formField(l.resolved(encodings.at(name)), in, name, way)
		f.fields[name].shape = s.member(name)
		neighbours = append(neighbours, f.fields[name].parameter)
	}
	reserveNames(neighbours, nil)
	return f
}

func (l *loader) formField(n *node, in, name string, way direction) *formField {
	field := &formField{parameter: l.styled(n, in, name), headers: l.headers(n, way)}
	field.hasStyle = n.at("style").value != nil || n.at("explode").value != nil || n.at("allowReserved").value != nil
	for text := range strings.SplitSeq(n.at("contentType").text(), ",") {
		if t := parseMediaType(text); t.name != "" {
			field.contentTypes = append(field.contentTypes, &media{mediaType: t})
		}
	}
	return field
}

// formBody is the fields of a form as they were sent.
type formBody struct {
	texts rawValues
	// headers holds those of each part, for a multipart form.
	headers map[string][]rawValues
}

func parseMultipart(body []byte, boundary string) (formBody, error) {
	f := formBody{rawValues{}, map[string][]rawValues{}}
	parts := multipart.NewReader(bytes.NewReader(body), boundary)
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a body that is cut short gives an error that wraps it
			return f, nil
		}
		if err != nil {
			return f, err
		}
		text, err := io.ReadAll(part)
		name := part.FormName()
		if err != nil || name == "" {
			return f, errors.New("a part is cut short or has no name")
		}
		f.texts[name], f.headers[name] = append(f.texts[name], string(text)), append(f.headers[name], rawValues(part.Header))
	}
}

// read returns a form as the object that it stands for.
func (f *form) read(body formBody, r parseMode) any {
	members, used := object{}, map[string]bool{}
	all := parseBrackets(body.texts, func(string) bool { return true })
	for name, field := range f.fields {
		d := decoder{field.parameter, r}
		texts := body.texts[name]
		switch {
		case len(texts) > 0:
			members[name] = field.read(r, texts, body.contentType(name))
		case all.children[name] != nil:
			members[name] = d.nested(field.shape, all.children[name])
		case field.spreads():
			own := &bracketTree{children: maps.Clone(all.children)}
			maps.DeleteFunc(own.children, func(key string, _ *bracketTree) bool { return f.fields[key] != nil || !field.takes(key) })
			for key := range own.children {
				used[key] = true
			}
			if len(own.children) > 0 {
				members[name] = d.nested(field.shape, own)
			}
		}
	}
	others := decoder{&parameter{in: f.in}, r}
	for name, child := range all.children {
		if f.fields[name] == nil && !used[name] {
			members[name] = others.nested(f.shape.member(name), child)
		}
	}
	return members
}

// takes reports whether a key of the form is a member of this field, an object that spreads.
func (f *formField) takes(key string) bool {
	return f.shape.names(key) || f.hasStyle && f.shape.takesAnyKey() && !f.taken(key)
}

// contentType is the media type of a field's first part, if it has one.
func (b formBody) contentType(name string) string {
	if parts := b.headers[name]; len(parts) > 0 {
		return parts[0].contentType().name
	}
	return ""
}

func (s rawValues) contentType() mediaType {
	return parseMediaType(strings.Join(s["Content-Type"], ""))
}

// read returns the value of a field that was sent under its own name.
func (f *formField) read(r parseMode, texts []string, partType string) any {
	d := decoder{f.parameter, r}
	if f.hasStyle && !f.repeats() {
		value := d.decode(texts)
		if _, bad := value.(malformed); bad {
			return texts[0] // a string, which is not the object that it should be
		}
		return value
	}
	if partType == "" && !f.hasStyle && len(f.contentTypes) > 0 {
		partType = f.contentTypes[0].name
	}
	switch holdsObjects := f.shape.isObject() || f.shape.item(0).isObject(); {
	case holdsObjects && strings.HasSuffix(partType, "xml"):
		return unparsed{}
	case len(texts) == 1 && (holdsObjects || isJSON(partType)):
		// One text may be a whole list, but a file of JSON is still a string.
		tree, err := parseJSON([]byte(d.unescape(texts[0])))
		_, isList := tree.([]any)
		isFile := r.has(asText) && (f.shape.allows("string") || f.shape.item(0).allows("string"))
		if err == nil && !isFile && (isList || !f.shape.isArray()) {
			return tree
		}
	}
	return d.nested(f.shape, &bracketTree{texts: texts})
}

func (c *checker) form(f *form, s *schema, body []byte, kind mediaType, root string) []flaw {
	var fields formBody
	var err error
	switch {
	case f.in == inMultipart:
		fields, err = parseMultipart(body, kind.parameters["boundary"])
	case bytes.Count(body, []byte("&"))+bytes.Count(body, []byte("["))+bytes.Count(body, []byte("%5B")) >= maxDelimiters:
		return []flaw{{grader.CheckResponseSchema, root, tooManyValues}}
	default:
		fields.texts = formPairs(string(body))
	}
	if err != nil {
		return []flaw{{grader.CheckResponseSchema, root, "is not a valid multipart form"}}
	}
	flaws := c.validateAnyMode(s, root, func(r parseMode) any { return f.read(fields, r) })
	for name, parts := range fields.headers {
		if field := f.fields[name]; field != nil {
			flaws = append(flaws, c.parts(field, parts, root+"."+name+" ")...)
		}
	}
	return flaws
}

// parts holds the headers of a field's parts to its encoding. A part with no media type is not
// held to one, since a browser can give one only to a file.
func (c *checker) parts(field *formField, parts []rawValues, prefix string) (flaws []flaw) {
	for _, headers := range parts {
		if kind := headers.contentType(); kind.name != "" && field.contentTypes != nil && field.contentTypes.find(kind) == nil {
			flaws = append(flaws, flaw{grader.CheckResponseSchema, prefix + contentTypeField, undocumentedType})
		}
		for _, header := range field.headers {
			flaws = append(flaws, c.parameter(header, headers, prefix+header.field())...)
		}
	}
	return flaws
}
