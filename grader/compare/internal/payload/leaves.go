package payload

import "strings"

// Part is the part of a call that a leaf is from.
type Part byte

// The parts. The target is the method, the path and the query.
const (
	InTarget Part = iota
	InBody
	InCredential
	// InHeader is any other header or cookie. Two capture tools seldom agree on these.
	InHeader
)

// Leaf is one scalar of a request or a response.
type Leaf struct {
	Text string
	At   Location
	// Slot is a hash of the way to it.
	Slot uint64
	Kind kind
	Part Part
}

// leafWalk gathers leaves.
type leafWalk struct {
	leaves []Leaf
	part   Part
	// indexed keeps the elements of a list in slots of their own.
	indexed bool
}

func (w *leafWalk) add(s string, at Location, slot uint64) {
	w.leaves = append(w.leaves, Leaf{s, at, slot, Text, w.part})
}

func (w *leafWalk) value(v *Value, at Location, slot uint64) {
	if len(v.Items) == 0 {
		w.leaves = append(w.leaves, Leaf{v.Text, at, slot, v.Kind, w.part})
		return
	}
	inner := at.Members(v)
	for i := range v.Items {
		switch item := &v.Items[i]; {
		case v.Kind == List && w.indexed:
			w.value(item, at.Element(), Mix(slot, uint64(i)))
		case v.Kind == List:
			w.value(item, at.Element(), Mix(slot, 0))
		case IsDataKey(item.Key):
			w.add(item.Key, IDAfter(inner.Owner), Hash(slot, "key"))
			w.value(item, inner, Hash(slot, "*"))
		default:
			inner.Key = item.Key
			w.value(item, inner, Hash(slot, item.Key))
			inner.Key = ""
		}
	}
}

// roomForHeaders spares a list of leaves from growing when those of the usual headers are added.
const roomForHeaders = 2

// countLeaves leaves out the keys that are data.
func (v *Value) countLeaves() (count int) {
	for i := range v.Items {
		count += v.Items[i].countLeaves()
	}
	return max(count, 1)
}

// BodyLeaves returns the leaves of a body, or of a part of one. The elements of a list share their slots.
func BodyLeaves(v *Value, at Location, slot uint64) []Leaf {
	w := leafWalk{part: InBody, leaves: make([]Leaf, 0, v.countLeaves()+roomForHeaders)}
	w.value(v, at, slot)
	return w.leaves
}

// ResponseLeaves returns the leaves of a response body, as TextOrDigest gave it, from an endpoint about a resource.
func ResponseLeaves(body, contentType, endpoint, resource string) []Leaf {
	return BodyLeaves(new(Parse(body, contentType)), Location{Owner: resource}, Hash(0, endpoint))
}

// MayBeNewID reports whether the leaf is an integer under the key id, or at the end of a Location.
// GraphQL and JSON:API put it in quotes. A long one is then a token, which is known at any location.
func (l *Leaf) MayBeNewID() bool {
	return !l.At.Unkeyed && strings.EqualFold(l.At.Key, "id") && (l.Kind == Number || l.Part == InHeader || len(l.Text) < MinRandomLength)
}

// MayDiffer reports whether a request's value is of a kind that no script spells out.
func (l *Leaf) MayDiffer(callStart int64) bool {
	if l.Kind == Digested || l.Kind == Document || l.Text == "" {
		return false
	}
	return ReadsAsTime(l.Text, l.At, callStart) || l.Part == InCredential || l.At.Key == CookieKey || LooksRandom(l.Text) ||
		hasSuffix(l.At.Key, "cursor", "token", "after", "before", "nonce")
}
