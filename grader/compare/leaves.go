package compare

import "strings"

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
	at   location
	// slot is a hash of the way to it.
	slot uint64
	kind kind
	part part
}

// leafWalk gathers leaves.
type leafWalk struct {
	leaves []leaf
	part   part
	// indexed keeps the elements of a list in slots of their own.
	indexed bool
}

func (w *leafWalk) add(s string, at location, slot uint64) {
	w.leaves = append(w.leaves, leaf{s, at, slot, text, w.part})
}

func (w *leafWalk) value(v *value, at location, slot uint64) {
	if len(v.items) == 0 {
		w.leaves = append(w.leaves, leaf{v.text, at, slot, v.kind, w.part})
		return
	}
	inner := at.members(v)
	for i := range v.items {
		switch item := &v.items[i]; {
		case v.kind == list && w.indexed:
			w.value(item, at.element(), mix(slot, uint64(i)))
		case v.kind == list:
			w.value(item, at.element(), mix(slot, 0))
		case isDataKey(item.key):
			w.add(item.key, idAfter(inner.owner), hash(slot, "key"))
			w.value(item, inner, hash(slot, "*"))
		default:
			inner.key = item.key
			w.value(item, inner, hash(slot, item.key))
			inner.key = ""
		}
	}
}

// bodyLeaves returns the leaves of a body, or of a part of one. The elements of a list share their slots.
func bodyLeaves(v *value, at location, slot uint64) []leaf {
	w := leafWalk{part: inBody}
	w.value(v, at, slot)
	return w.leaves
}

// responseLeaves returns the leaves of a response body, as textOrDigest gave it, from an endpoint about a resource.
func responseLeaves(body, contentType, endpoint, resource string) []leaf {
	return bodyLeaves(new(parse(body, contentType)), location{owner: resource}, hash(0, endpoint))
}

// mayBeNewID reports whether the leaf is an integer under the key id, or at the end of a Location.
// GraphQL and JSON:API put it in quotes. A long one is then a token, which is known at any location.
func (l *leaf) mayBeNewID() bool {
	return !l.at.unkeyed && strings.EqualFold(l.at.key, "id") && (l.kind == number || l.part == inHeader || len(l.text) < minRandomLength)
}

// mayDiffer reports whether a request's value is of a kind that no script spells out.
func (l *leaf) mayDiffer(callStart int64) bool {
	if l.kind == digested || l.kind == document || l.text == "" {
		return false
	}
	return readsAsTime(l.text, l.at, callStart) || l.part == inCredential || l.at.key == cookieKey || looksRandom(l.text) ||
		hasSuffix(l.at.key, "cursor", "token", "after", "before", "nonce")
}
