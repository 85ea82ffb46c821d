package openapi

import (
	"bytes"
	"errors"
	"net/url"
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
	if op, _ := s.find(e); op != nil {
		return op.guard
	}
	return Guard{}
}

func (s *Spec) find(e *evidence.Exchange) (op *operation, pathValues []string) {
	template, values := s.paths.Match(e.URL.EscapedPath())
	return s.operations[operationKey(e.Method, template)], values
}

// Check holds an answered call to the spec. It fails only if a schema cannot be compiled.
func (s *Spec) Check(e *evidence.Exchange) (Result, error) {
	op, pathValues := s.find(e)
	if op == nil {
		return Result{Problems: []Problem{{grader.CheckUndocumentedEndpoint, "", "The spec has no such operation."}}}, nil
	}
	c := &checker{schemas: s.schemas, way: inRequest, steps: allowance(len(e.Request.Body) + len(e.Response.Body))}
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
		c.parameter(header, url.Values(e.Response.Header))
	}
	if !e.Bodiless() {
		c.body(documented.content, &e.Response, documented.content.needsJSON(&e.Response))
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

// report takes a flaw of the message that is being checked.
func (c *checker) report(f flaw) {
	side := "In the response, "
	if c.way == inRequest {
		f.check, side = grader.CheckRequestSchema, "In the request, "
	}
	c.Problems = append(c.Problems, Problem{f.check, f.place, side + f.place + " " + f.words + "."})
}

func (c *checker) request(op *operation, e *evidence.Exchange, pathValues []string) {
	var query url.Values
	for _, p := range op.parameters {
		switch p.in {
		case "path":
			if at := len(pathValues) + p.position; at >= 0 {
				c.parameter(p, url.Values{p.name: {pathValues[at]}})
			}
		case "header":
			c.parameter(p, url.Values(e.Request.Header))
		case "cookie":
			c.parameter(p, e.Request.Cookies())
		default:
			if query == nil {
				query = e.Query()
			}
			c.parameter(p, query)
		}
	}
	c.body(op.body, &e.Request, op.bodyRequired)
}

func (c *checker) parameter(p *parameter, named url.Values) {
	value, given := p.read(named, true)
	switch {
	case !given && p.required:
		c.report(flaw{grader.CheckMissingRequiredField, p.field(), "is missing"})
	case given && (!p.allowEmpty || !slices.Contains(named[p.name], "")):
		c.text(p, p.schema, value, named, p.field())
	}
}

// text validates a value that was read eagerly. "7" may have been meant as text, so it has a
// second chance as that.
func (c *checker) text(p *parameter, s *schema, value any, named url.Values, place string) {
	flaws := c.validate(s, value, place)
	if len(flaws) == 0 {
		return
	}
	if plain, _ := p.read(named, false); len(c.validate(s, plain, place)) > 0 {
		for _, f := range flaws {
			c.report(f)
		}
	}
}

const formType = "application/x-www-form-urlencoded"

func (c *checker) body(documented content, m *evidence.Message, required bool) {
	root, header := "$", "header Content-Type"
	if c.way == inRequest {
		root = "body $"
	}
	name := mediaType(m.Header.Get("Content-Type"))
	found := documented.find(name)
	switch {
	case len(documented) == 0:
	case m.BodyKnown && len(m.Body) == 0:
		if required {
			c.report(flaw{grader.CheckResponseSchema, root, "is missing: the body is empty"})
		}
	case found == nil && (name != "" || m.BodyKnown):
		c.report(flaw{grader.CheckResponseSchema, header, "is not one of the documented media types"})
	case !m.BodyKnown:
		c.BodyMissing = c.BodyMissing || found == nil || found.schema != nil
	case found.schema == nil:
	case isJSON(name):
		c.json(found.schema, m.Body, root)
	case found.form != nil && bytes.Count(m.Body, []byte("&")) >= maxMarks:
		c.report(flaw{grader.CheckResponseSchema, root, tooManyValues})
	case found.form != nil:
		named := evidence.ParseQuery(string(m.Body))
		value, _ := found.form.read(named, true)
		c.text(found.form, found.schema, value, named, root)
	default:
		c.BodyUnread = true
	}
}

const tooManyValues = "holds more than the limit of three million values, so it cannot be checked"

func (c *checker) json(s *schema, body []byte, root string) {
	tree, err := parseJSON(evidence.WithoutMark(body))
	switch {
	case errors.Is(err, errTooDeep):
		c.report(flaw{grader.CheckResponseSchema, root, "is nested too deeply to be checked"})
	case errors.Is(err, errTooManyValues):
		c.report(flaw{grader.CheckResponseSchema, root, tooManyValues})
	case err != nil:
		c.report(flaw{grader.CheckResponseSchema, root, "is not valid JSON"})
	default:
		for _, f := range c.validate(s, tree, root) {
			c.report(f)
		}
	}
}

// find returns the most specific entry that takes in a media type.
func (c content) find(name string) *media {
	if exact := c[name]; exact != nil {
		return exact
	}
	kind, _, _ := strings.Cut(name, "/")
	suffix := name[strings.LastIndexByte(name, '+')+1:]
	for _, key := range []string{kind + "/*+" + suffix, kind + "/*", "*/*"} {
		if found := c[key]; found != nil {
			return found
		}
	}
	return nil
}

// needsJSON reports whether a response must be a JSON document, which an empty body is not.
func (c content) needsJSON(m *evidence.Message) bool {
	if len(m.Body) > 0 {
		return false
	}
	if name := mediaType(m.Header.Get("Content-Type")); c.find(name) != nil {
		return isJSON(name) && c.find(name).schema != nil
	}
	for name, documented := range c {
		if isJSON(name) && documented.schema != nil {
			return true
		}
	}
	return false
}

func mediaType(header string) string {
	name, _, _ := strings.Cut(header, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func isJSON(name string) bool {
	return strings.HasSuffix(name, "/json") || strings.HasSuffix(name, "+json")
}
