package e2e

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/web/wire"
)

// A draft is a request before it is sent.
type draft struct {
	method, path, query, body string
	header, headerValue       string
}

// A slot is one place in a request where its sender chooses the text.
type slot struct {
	name string
	fill func(d *draft, value string)
}

// inputNames are the names that a route takes in its query and at the top of its body.
type inputNames struct{ query, body []string }

// unofferedNames are read from the queries of pages, but a page with little on it does not show them.
var unofferedNames = []string{"after", "limit", "next", "link", "with", "saved", "section", "build"}

// namesByRoute learns the API's inputs from its OpenAPI document, and those of pages from every form and link.
func (s *stage) namesByRoute() map[string]*inputNames {
	names := map[string]*inputNames{}
	for _, route := range s.routesBelow("/") {
		names[route] = new(inputNames)
		if strings.HasPrefix(route, "GET ") && !strings.Contains(route, wire.Prefix) {
			names[route].query = slices.Clone(unofferedNames)
		}
	}
	for _, op := range operations(s.document()) {
		of := names[routeOf(patternOf(op))]
		of.query = queryParameters(op)
		if body := op.Operation.RequestBody; body != nil {
			for _, content := range body.Value.Content {
				if content.Schema != nil {
					of.body = slices.AppendSeq(of.body, maps.Keys(content.Schema.Value.Properties))
				}
			}
		}
	}
	sc := s.newScene(fuzzCaller)
	for _, c := range slices.Concat(pageCalls, fullCalls) {
		if strings.HasPrefix(c.request, "GET ") {
			learnFromPage(names, sc.prepare(c)())
		}
	}
	return names
}

func learnFromPage(names map[string]*inputNames, r *reply) {
	for _, element := range r.page().Find("form, a[href]").EachIter() {
		address, err := url.Parse(element.AttrOr("action", element.AttrOr("href", "")))
		check(r.t, err)
		method, controls := strings.ToUpper(element.AttrOr("method", "get")), attrs(element.Find("[name]:not([type=file])"), "name")
		for route, of := range names {
			if leadsThere, _ := path.Match(route, method+" "+address.Path); !leadsThere {
				continue
			}
			of.query = slices.AppendSeq(of.query, maps.Keys(address.Query()))
			if method == http.MethodGet {
				of.query = append(of.query, controls...)
			} else {
				of.body = append(of.body, controls...)
			}
		}
	}
}

// slotsOf lists the slots of a call, whose draft is d, in an order that does not change between runs.
func slotsOf(c call, d draft, names *inputNames) []slot {
	slots := slices.Concat(pathSlots(c), encodedSlots("query", d.query, names.query, func(d *draft) *string { return &d.query }))
	switch {
	case d.method == http.MethodGet:
	case strings.HasPrefix(d.body, "--"):
		slots = append(slots, multipartSlots(d.body, names.body)...)
	case strings.Contains(d.path, wire.Prefix):
		slots = append(slots, jsonSlots(cmp.Or(d.body, "{}"), names.body)...)
	default:
		slots = append(slots, encodedSlots("form", d.body, names.body, func(d *draft) *string { return &d.body })...)
	}
	// Headers are read in one place for all routes, but for the key of a retry and the type of an upload.
	if slices.Contains(c.who, nobody) || slices.Equal(c.who, senders) {
		slots = append(slots, headerSlots()...)
	}
	return slots
}

func pathSlots(c call) (slots []slot) {
	for i, step := range strings.Split(routeOf(c.request), "/") {
		if step == "*" {
			slots = append(slots, slot{"a step of the path", func(d *draft, value string) {
				steps := strings.Split(d.path, "/")
				steps[i] = url.PathEscape(value)
				d.path = strings.Join(steps, "/")
			}})
		}
	}
	return slots
}

// encodedSlots are the whole of a query or a form, and each of its fields.
func encodedSlots(what, encoded string, more []string, of func(*draft) *string) []slot {
	slots := []slot{{"the whole " + what, func(d *draft, value string) { *of(d) = value }}}
	values, _ := url.ParseQuery(encoded) // the calls' own are well formed
	for _, name := range distinct(slices.AppendSeq(slices.Clone(more), maps.Keys(values))) {
		slots = append(slots, slot{what + " " + name, func(d *draft, value string) {
			changed := maps.Clone(values)
			changed.Set(name, value)
			*of(d) = changed.Encode()
		}})
	}
	return slots
}

var multipartText = regexp.MustCompile(`(?s)filename="(.*?)"|\r\n\r\n(.*?)\r\n--BOUNDARY`)

func multipartSlots(body string, more []string) []slot {
	slots := []slot{splice("the whole body", "", "", verbatim)}
	for _, at := range multipartText.FindAllStringSubmatchIndex(body, -1) {
		start, end := max(at[2], at[4]), max(at[3], at[5])
		slots = append(slots, splice("what follows "+body[max(start-40, 0):start], body[:start], body[end:], verbatim))
	}
	for _, name := range distinct(more) {
		before, _, _ := strings.Cut(multipartBody(field(name, "\x00")), "\x00")
		slots = append(slots, splice("part "+name, before, "\r\n"+body, verbatim))
	}
	return slots
}

// jsonSlots are the whole body, each of its strings, numbers and booleans, and each key that it lacks.
func jsonSlots(body string, more []string) []slot {
	slots := []slot{splice("the whole body", "", "", verbatim)}
	for tokens := jsontext.NewDecoder(strings.NewReader(body)); tokens.PeekKind() != 0; {
		within, length := tokens.StackIndex(tokens.StackDepth())
		if isKey := within == '{' && length%2 == 0; isKey || strings.ContainsRune("{}[]", rune(tokens.PeekKind())) {
			_, _ = tokens.ReadToken() // the calls' own are well formed
			continue
		}
		value, _ := tokens.ReadValue()
		end := int(tokens.InputOffset())
		slots = append(slots, splice("JSON "+string(tokens.StackPointer()), body[:end-len(value)], body[end:], asJSONValue))
	}
	rest := strings.Replace(", "+body[1:], ", }", "}", 1)
	for _, name := range distinct(more) {
		if key := `"` + name + `":`; !strings.Contains(body, key) {
			slots = append(slots, splice("JSON /"+name, "{"+key, rest, asJSONValue))
		}
	}
	return slots
}

func headerSlots() (slots []slot) {
	for _, name := range []string{
		"Accept-Encoding", "Authorization", "Content-Type", "Cookie", "Idempotency-Key", "Origin", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto",
	} {
		prefix := map[string]string{"Authorization": "Bearer ", "Cookie": "shipgrade_session="}[name]
		slots = append(slots, slot{"header " + name, func(d *draft, value string) { d.header, d.headerValue = name, prefix+value }})
	}
	return slots
}

func splice(name, before, after string, encode func(string) string) slot {
	return slot{name, func(d *draft, value string) { d.body = before + encode(value) + after }}
}

func verbatim(value string) string { return value }

// asJSONValue quotes what is not JSON already.
func asJSONValue(value string) string {
	if jsontext.Value(value).IsValid() {
		return value
	}
	quoted, _ := jsontext.AppendQuote(nil, value) // it replaces what is not UTF-8, and says so
	return string(quoted)
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
