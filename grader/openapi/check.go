package openapi

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// Problem is one way in which a call breaks the spec. It holds no value from the call.
type Problem struct {
	// Field is the place, such as "$.items[*].qty" or "query limit"; Detail is a sentence.
	Check, Field, Detail string
}

// Result is what checking one call found.
type Result struct {
	// Problems is empty for a call that conforms. It has no order, and may repeat itself.
	Problems []Problem
	// Refused is set where the request broke the spec and was answered with a documented 4xx.
	Refused bool
	// BodyMissing is set where the capture left out a body that has a schema, and BodyUnread
	// where one is of a kind that is not validated.
	BodyMissing, BodyUnread bool
}

// Guard returns what the spec says about who may make a call; nothing, if it is undocumented.
func (s *Spec) Guard(e *evidence.Exchange) Guard {
	if op, _ := s.find(e.Method, e.URL.EscapedPath()); op != nil {
		return op.guard
	}
	return Guard{}
}

// Check holds an answered call to the spec. It fails only if a schema cannot be compiled.
func (s *Spec) Check(e *evidence.Exchange) (Result, error) {
	op, pathValues := s.find(e.Method, e.URL.EscapedPath())
	if op == nil {
		return Result{Problems: []Problem{{grader.CheckUndocumentedEndpoint, "", "The spec has no such operation."}}}, nil
	}
	c := &checker{schemas: s.schemas, way: inRequest, steps: maxSteps(len(e.Request.Body) + len(e.Response.Body))}
	c.request(op, e, pathValues)
	status := strconv.Itoa(e.Status)
	documented := op.response(status)
	if documented == nil {
		c.Problems = append(c.Problems, Problem{grader.CheckUndocumentedStatus, status, "The spec does not list status " + status + " for this operation."})
		return c.Result, c.err
	}
	if e.Status/100 == 4 && len(c.Problems) > 0 {
		c.Problems, c.Refused = nil, true
	}
	c.way = inResponse
	for _, header := range documented.headers {
		c.report(c.parameter(header, rawValues(e.Response.Header), header.field()))
	}
	if !e.Bodiless() {
		required := len(e.Response.Body) == 0 && documented.content.needsJSON(parseMediaType(e.Response.Header.Get("Content-Type")))
		c.report(c.body(documented.content, &e.Response, required))
	}
	return c.Result, c.err
}

func (op *operation) response(status string) *response {
	for _, key := range [...]string{status, status[:1] + "XX", "DEFAULT"} {
		if found := op.responses[key]; found != nil {
			return found
		}
	}
	return nil
}

// checker gathers the problems of one call.
type checker struct {
	Result
	schemas *schemaSet
	way     direction
	steps   int
	err     error
}

// report takes flaws of the message that is being checked.
func (c *checker) report(flaws []flaw) {
	for _, f := range flaws {
		side := "In the response, "
		if c.way == inRequest {
			f.check, side = grader.CheckRequestSchema, "In the request, "
		}
		c.Problems = append(c.Problems, Problem{f.check, f.place, side + f.place + " " + f.message + "."})
	}
}

func (c *checker) request(op *operation, e *evidence.Exchange, pathValues []string) {
	var query rawValues
	for _, p := range op.parameters {
		var place rawValues
		switch at := len(pathValues) + p.position; {
		case p.in == "path" && p.style == "matrix":
			place = matrixPairs(e.URL.EscapedPath())
		case p.in == "path" && at < 0:
			continue
		case p.in == "path":
			place = rawValues{p.name: {pathValues[at]}}
		case p.in == "header":
			place = rawValues(e.Request.Header)
		case p.in == "cookie":
			place = p.cookiePairs(&e.Request)
		case query == nil:
			query = formPairs(e.URL.RawQuery)
			fallthrough
		default:
			place = query
		}
		c.report(c.parameter(p, place, p.field()))
	}
	c.report(c.body(op.body, &e.Request, op.bodyRequired))
}

// parameter returns the flaws of a parameter among the texts of its place.
func (c *checker) parameter(p *parameter, place rawValues, field string) (flaws []flaw) {
	texts := place[p.name]
	if p.allowEmpty && slices.Contains(texts, "") {
		texts = slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
		if len(texts) == 0 {
			return nil
		}
		place = rawValues{p.name: texts}
	}
	if len(texts) > 1 && p.in == "query" && !p.shape.isCompound() {
		// A server may take any one of them.
		for i := 0; i < len(texts) && flaws == nil; i++ {
			flaws = c.parameter(p, rawValues{p.name: texts[i : i+1]}, field)
		}
		return flaws
	}
	likeliest, given := decoder{p, 0}.read(place)
	switch {
	case !given && p.required:
		return []flaw{{grader.CheckMissingRequiredField, field, "is missing"}}
	case !given:
		return nil
	}
	return c.validateAnyMode(p.schema, field, func(r parseMode) any {
		if r == 0 {
			return likeliest
		}
		value, _ := decoder{p, r}.read(place)
		return value
	})
}

// validateAnyMode returns nil if a text conforms in some parse mode, and else the flaws of the likeliest.
func (c *checker) validateAnyMode(s *schema, place string, read func(parseMode) any) (likeliest []flaw) {
	var tried []any
	for r := range parseModes {
		value := read(r)
		if slices.ContainsFunc(tried, func(other any) bool { return reflect.DeepEqual(other, value) }) {
			continue
		}
		tried = append(tried, value)
		var flaws []flaw
		if how, bad := value.(malformed); bad {
			flaws = []flaw{{grader.CheckResponseSchema, place, string(how)}}
		} else {
			flaws = c.validate(s, value, place)
		}
		if len(flaws) == 0 {
			return nil
		}
		if r == 0 {
			likeliest = flaws
		}
	}
	return likeliest
}

const (
	contentTypeField = "header Content-Type"
	undocumentedType = "is not one of the documented media types"
	tooManyValues    = "holds more than the limit of three million values, so it cannot be checked"
)

func (c *checker) body(documented content, m *evidence.Message, required bool) []flaw {
	root := "$"
	if c.way == inRequest {
		root = "body $"
	}
	kind := parseMediaType(m.Header.Get("Content-Type"))
	found := documented.find(kind)
	switch {
	case len(documented) == 0:
	case m.BodyKnown && len(m.Body) == 0:
		if required {
			return []flaw{{grader.CheckResponseSchema, root, "is missing: the body is empty"}}
		}
	case found == nil && (kind.name != "" || m.BodyKnown):
		return []flaw{{grader.CheckResponseSchema, contentTypeField, undocumentedType}}
	case !m.BodyKnown:
		c.BodyMissing = c.BodyMissing || found == nil || found[0].schema != nil
	default:
		flaws := c.document(found[0], m.Body, kind, root)
		if !slices.ContainsFunc(found[1:], func(other *media) bool { return c.document(other, m.Body, kind, root) == nil }) {
			return flaws
		}
	}
	return nil
}

// document returns the flaws of a body of some kind under one entry that takes it in.
func (c *checker) document(m *media, body []byte, kind mediaType, root string) []flaw {
	switch {
	case m.schema == nil:
	case isJSON(kind.name):
		return c.json(m.schema, body, root)
	case m.forms[kind.name] != nil:
		return c.form(m.forms[kind.name], m.schema, body, kind, root)
	case kind.name == "text/plain" && !m.shape.isCompound():
		return c.validateAnyMode(m.schema, root, func(r parseMode) any {
			text := string(evidence.WithoutBOM(body))
			if !r.has(otherSplit) {
				text = strings.TrimSpace(text)
			}
			return m.shape.scalar(text, r.has(asText))
		})
	case !m.shape.allows("string"):
		c.BodyUnread = true
	}
	return nil
}

func (c *checker) json(s *schema, body []byte, root string) []flaw {
	tree, err := parseJSON(evidence.WithoutBOM(body))
	switch {
	case errors.Is(err, errTooDeep):
		return []flaw{{grader.CheckResponseSchema, root, "is nested too deeply to be checked"}}
	case errors.Is(err, errTooManyValues):
		return []flaw{{grader.CheckResponseSchema, root, tooManyValues}}
	case err != nil:
		return []flaw{{grader.CheckResponseSchema, root, "is not valid JSON"}}
	}
	return c.validate(s, tree, root)
}
