package compare

import (
	"bytes"
	"mime"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

// request is all that identifies a request, which its host does not.
type request struct {
	method, path, query, contentType, body string
	headers                                []header
}

// requestOf returns an exchange's request without its headers.
func requestOf(e *evidence.Exchange) request {
	return request{
		method: e.Method, path: e.URL.EscapedPath(), query: e.URL.RawQuery,
		contentType: e.Request.Header.Get("Content-Type"), body: string(textOrDigest(withoutBoundary(&e.Request))),
	}
}

// leaves takes apart a request to a resource.
func (r *request) leaves(resource string) []leaf {
	w := leafWalk{indexed: true, leaves: make([]leaf, 0, 8)}
	w.add(r.method, location{}, 0)
	before := ""
	for i, segment := range strings.Split(strings.Trim(r.path, "/"), "/") {
		segment = unescaped(segment, url.PathUnescape)
		w.add(segment, idAfter(before), mix(1, uint64(i)))
		before = segment
	}
	if r.query != "" {
		w.value(new(parseForm(r.query)), location{owner: resource}, 2)
	}
	w.part = inBody
	body, first := parse(r.body, r.contentType), len(w.leaves)
	w.value(&body, location{owner: resource}, 3)
	nameVariables(&body, w.leaves[first:])
	return append(w.leaves, headerLeaves(r.headers...)...)
}

var firstGraphQLField = regexp.MustCompile(`^[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)`)

// nameVariables gives the variables of a GraphQL request to the field that it asks for, since
// $id is a book's in one query and an author's in the next.
func nameVariables(body *value, leaves []leaf) {
	query := slices.IndexFunc(body.items, func(member value) bool { return member.key == "query" })
	if query < 0 || !body.has("variables") {
		return
	}
	if field := firstGraphQLField.FindStringSubmatch(body.items[query].text); field != nil {
		for i := range leaves {
			if owner := leaves[i].at.owner; owner == "variables" || owner == "input" {
				leaves[i].at.owner = field[1]
			}
		}
	}
}

// withoutBoundary drops the random text that a client puts between the parts of a multipart body.
func withoutBoundary(m *evidence.Message) []byte {
	if kind := m.Header.Get("Content-Type"); strings.HasPrefix(kind, "multipart/") {
		if _, params, err := mime.ParseMediaType(kind); err == nil && params["boundary"] != "" {
			return bytes.ReplaceAll(m.Body, []byte("--"+params["boundary"]), []byte("--"))
		}
	}
	return m.Body
}
