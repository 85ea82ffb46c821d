package compare

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// part is the part of a call that a leaf is from.
type part byte

const (
	inTarget part = iota
	inBody
	inCredential
	// inHeader is any other header or cookie. Two capture tools seldom agree on these.
	inHeader
)

// leaf is one scalar of a request or a response.
type leaf struct {
	text string
	at   place
	// slot is a hash of the way to it.
	slot uint64
	kind kind
	part part
}

// leafWalk gathers leaves.
type leafWalk struct {
	*archive
	leaves []leaf
	part   part
	// indexed keeps the elements of a list in slots of their own.
	indexed bool
}

func (w *leafWalk) add(s string, at place, slot uint64) {
	w.leaves = append(w.leaves, leaf{s, at, slot, text, w.part})
}

func (w *leafWalk) value(v *value, at place, slot uint64) {
	if len(v.items) == 0 {
		w.leaves = append(w.leaves, leaf{v.text, at, slot, v.kind, w.part})
		return
	}
	inner := at.inside(v)
	for i := range v.items {
		switch item := &v.items[i]; {
		case v.kind == list && w.indexed:
			w.value(item, at.element(), mix(slot, uint64(i)))
		case v.kind == list:
			w.value(item, at.element(), mix(slot, 0))
		case isData(item.key):
			w.add(item.key, idOf(inner.owner), w.hash(slot, "key"))
			w.value(item, inner, w.hash(slot, "*"))
		default:
			inner.key = item.key
			w.value(item, inner, w.hash(slot, item.key))
			inner.key = ""
		}
	}
}

// request returns all that identifies a call's request, which its host does not.
func (r *Run) request(c *call, h *head) []leaf {
	w := leafWalk{archive: r.archive, indexed: true, leaves: make([]leaf, 0, 8)}
	w.add(h.method, place{}, 0)
	before := ""
	for i, segment := range strings.Split(strings.Trim(h.path, "/"), "/") {
		segment = unescaped(segment, url.PathUnescape)
		w.add(segment, idOf(before), mix(1, uint64(i)))
		before = segment
	}
	if h.query != "" {
		w.value(new(parseForm(h.query)), place{owner: c.resource}, 2)
	}
	w.part = inBody
	body, first := r.parser.parse(h.request, h.requestType), len(w.leaves)
	w.value(&body, place{owner: c.resource}, 3)
	nameVariables(&body, w.leaves[first:])
	for _, sent := range h.sent {
		w.header(sent)
	}
	return w.leaves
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

// handedOut returns what a response gives its caller beside the body.
func (r *Run) handedOut(h *head) []leaf {
	w := leafWalk{archive: r.archive}
	for _, received := range h.received {
		w.header(received)
	}
	return w.leaves
}

func (r *Run) response(c *call, h *head) []leaf {
	w := leafWalk{archive: r.archive, part: inBody, leaves: r.leaves[:0]}
	w.value(new(r.parser.parse(r.bodies.get(c.body), h.responseType)), place{owner: c.resource}, r.hash(0, c.name))
	r.leaves = w.leaves
	return w.leaves
}

// cookieKey is the key of every cookie's place.
const cookieKey = "session"

var credentialHeaders = []string{"Authorization", "X-Api-Key", "Api-Key", "X-Auth-Token", "X-Access-Token"}

func (w *leafWalk) header(h header) {
	slot := w.hash(4, h.name)
	w.part = inHeader
	switch {
	case h.name == "Cookie" || h.name == "Set-Cookie":
		for cookie := range strings.SplitSeq(h.value, ";") {
			name, content, _ := strings.Cut(strings.TrimSpace(cookie), "=")
			w.add(content, place{key: cookieKey}, w.hash(slot, name))
			if h.name == "Set-Cookie" {
				break
			}
		}
	case slices.Contains(credentialHeaders, h.name):
		w.part = inCredential
		scheme, token, hasScheme := strings.Cut(h.value, " ")
		if hasScheme {
			slot = w.hash(slot, strings.ToLower(scheme))
		} else {
			token = h.value
		}
		w.add(token, place{key: "token"}, slot)
	case h.name == "Location":
		target, _, _ := strings.Cut(strings.TrimRight(h.value, "/"), "?")
		if segments := strings.Split(target, "/"); len(segments) > 1 {
			// The last segment is the new resource's id as much as one under the key is.
			w.add(segments[len(segments)-1], place{owner: segments[len(segments)-2], key: "id"}, mix(slot, 0))
		}
		fallthrough
	default:
		w.add(h.value, place{key: strings.TrimPrefix(h.name, "X-")}, slot)
	}
}
