package payload

import (
	"bytes"
	"mime"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

// Request is all that identifies a request, which its host does not.
type Request struct {
	Method, Path, Query, ContentType, Body string
	Headers                                []Header
}

// RequestOf returns an exchange's request without its headers.
func RequestOf(e *evidence.Exchange) Request {
	return Request{
		Method: e.Method, Path: e.URL.EscapedPath(), Query: e.URL.RawQuery,
		ContentType: e.Request.Header.Get("Content-Type"), Body: string(TextOrDigest(withoutBoundary(&e.Request))),
	}
}

// Leaves takes apart a request to a resource.
func (r *Request) Leaves(resource string) []Leaf {
	body := Parse(r.Body, r.ContentType)
	w := leafWalk{indexed: true, leaves: make([]Leaf, 0, 1+strings.Count(r.Path, "/")+body.countLeaves()+len(r.Headers))}
	w.add(r.Method, Location{}, 0)
	before := ""
	for i, segment := range strings.Split(strings.Trim(r.Path, "/"), "/") {
		segment = Unescaped(segment, url.PathUnescape)
		w.add(segment, IDAfter(before), Mix(1, uint64(i)))
		before = segment
	}
	if r.Query != "" {
		w.value(new(parseForm(r.Query)), Location{Owner: resource}, 2)
	}
	w.part = InBody
	first := len(w.leaves)
	w.value(&body, Location{Owner: resource}, 3)
	nameVariables(&body, w.leaves[first:])
	for _, h := range r.Headers {
		w.header(h)
	}
	return w.leaves
}

var firstGraphQLField = regexp.MustCompile(`^[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)`)

// nameVariables gives the variables of a GraphQL request to the field that it asks for, since
// $id is a book's in one query and an author's in the next.
func nameVariables(body *Value, leaves []Leaf) {
	query := slices.IndexFunc(body.Items, func(member Value) bool { return member.Key == "query" })
	if query < 0 || !body.has("variables") {
		return
	}
	if field := firstGraphQLField.FindStringSubmatch(body.Items[query].Text); field != nil {
		for i := range leaves {
			if owner := leaves[i].At.Owner; owner == "variables" || owner == "input" {
				leaves[i].At.Owner = field[1]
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
