package openapi

import (
	"regexp"
	"slices"
	"strings"
)

type operation struct {
	parameters   []*parameter
	body         content
	bodyRequired bool
	// responses is by "200", "4XX" or "DEFAULT".
	responses map[string]*response
	guard     Guard
	servers   *servers
}

type response struct {
	headers []*parameter
	content content
}

// Guard is what a spec says about who may make a call.
type Guard struct {
	// Required is set where every way to make the call needs a credential that shows in a request.
	Required bool
	// Headers, Queries and Cookies name the places of the operation's API keys.
	Headers, Queries, Cookies []string
}

var statusKey = regexp.MustCompile(`^(?:[1-5](?:\d\d|XX)|DEFAULT)$`)

func (l *loader) operation(template string, item, n *node) *operation {
	body := l.resolved(n.at("requestBody"))
	op := &operation{
		parameters: l.parameters(template, n, item), guard: l.guard(n),
		body: l.content(body, inRequest), bodyRequired: body.is("required"), responses: map[string]*response{},
	}
	for in, keys := range map[string][]string{"path": nil, "query": op.guard.Queries, "cookie": op.guard.Cookies} {
		reserveNames(slices.DeleteFunc(slices.Clone(op.parameters), func(p *parameter) bool { return p.in != in }), keys)
	}
	for entry := range l.resolved(n.at("responses")).children() {
		if key := strings.ToUpper(entry.key); statusKey.MatchString(key) {
			op.responses[key] = l.response(l.resolved(entry))
		} else if !strings.HasPrefix(key, "X-") {
			l.notice(entry, "is no status, so it documents none")
		}
	}
	if len(op.responses) == 0 {
		l.notice(n, "documents no response, so every status is undocumented")
	}
	return op
}

// parameters lists an operation's own parameters, then those of its path that it does not replace.
func (l *loader) parameters(template string, owners ...*node) (list []*parameter) {
	inPath := braces.FindAllString(template, -1)
	seen := map[string]bool{}
	for _, owner := range owners {
		for entry := range l.resolved(owner.at("parameters")).children() {
			n := l.resolved(entry)
			p := l.parameter(n, n.at("in").text(), n.at("name").text(), inRequest)
			p.position = slices.Index(inPath, "{"+p.name+"}") - len(inPath)
			switch {
			case p.name == "" || !slices.Contains([]string{"path", "query", "header", "cookie"}, p.in):
				l.notice(entry, "needs a name and a place of path, query, header or cookie, so it is not checked")
			case p.in == "path" && p.position < -len(inPath):
				l.notice(entry, "is not in the path, so it is not checked")
			case !seen[p.field()] && !p.isIgnoredHeader():
				seen[p.field()] = true
				list = append(list, p)
			}
		}
	}
	return list
}

func (l *loader) response(n *node) *response {
	return &response{content: l.content(n, inResponse), headers: l.headers(n, inResponse)}
}

// headers lists those of a response or an encoding.
func (l *loader) headers(owner *node, way direction) (list []*parameter) {
	for entry := range owner.at("headers").children() {
		if p := l.parameter(l.resolved(entry), "header", entry.key, way); p.name != "Content-Type" {
			list = append(list, p)
		}
	}
	return list
}

func (l *loader) guard(op *node) Guard {
	ways := op.at("security")
	if ways.value == nil {
		ways = l.root.at("security")
	}
	guard := Guard{Required: len(ways.list()) > 0}
	for way := range ways.children() {
		visible := false
		for need := range way.children() {
			scheme := l.resolved(l.resolved(l.root.at("components").at("securitySchemes")).at(need.key))
			if scheme.value == nil {
				l.notice(need, "names no security scheme, so any credential is taken to meet it")
			}
			visible = visible || scheme.at("type").text() != "mutualTLS"
			switch name := scheme.at("name").text(); scheme.at("in").text() {
			case "header":
				guard.Headers = append(guard.Headers, name)
			case "query":
				guard.Queries = append(guard.Queries, name)
			case "cookie":
				guard.Cookies = append(guard.Cookies, name)
			}
		}
		guard.Required = guard.Required && visible
	}
	return guard
}
