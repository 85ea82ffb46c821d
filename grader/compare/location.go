package compare

import (
	"slices"
	"strings"
)

// location is what a value is called where it stands. Order 5 and customer 5 are different things,
// and only their locations tell them apart.
type location struct {
	// owner is the name of the object that holds the value, and key its name there.
	owner, key string
	// ownerHasID makes "items" the items of something, where it would else be a page of anything.
	ownerHasID bool
	inList     bool
	// unkeyed marks an id that is not under a key of its own: in a path, a link or a map's key.
	unkeyed bool
}

// wrappers are keys that say nothing about what they hold.
var wrappers = []string{"data", "items", "item", "results", "result", "content", "records", "rows", "list", "entries", "payload", "edges", "node", "nodes", "value"}

// members returns the location of the members of the object at p, but for their key.
func (p location) members(v *value) location {
	inner := location{owner: p.key, ownerHasID: v.has("id")}
	if p.key == "" || !p.ownerHasID && slices.Contains(wrappers, p.key) {
		inner.owner = p.owner
	}
	return inner
}

func (p location) element() location {
	p.inList = true
	return p
}

// idAfter is the location of an id that follows a word, as in /orders/5.
func idAfter(word string) location { return location{owner: word, key: "id", unkeyed: true} }

// idPrefix returns "order" for orderId, order_id and orderIds, and "" for id.
func (p location) idPrefix() (prefix string, isID bool) {
	key := strings.TrimSuffix(p.key, "s")
	if len(key) < 2 || !strings.EqualFold(key[len(key)-2:], "id") {
		return "", false
	}
	prefix = key[:len(key)-2]
	if prefix == "" || !isAlphanumeric(prefix[len(prefix)-1]) {
		return strings.Trim(prefix, "_-. "), true
	}
	return prefix, key[len(prefix)] == 'I' && !isUpper(prefix[len(prefix)-1])
}

func (p location) isID() bool {
	_, isID := p.idPrefix()
	return isID
}

// namesIDOrToken reports whether the key says that its value is an id or a token.
func (p location) namesIDOrToken() bool {
	return !p.unkeyed && (p.isID() || hasSuffix(p.key, "token", "uuid", "guid", "secret", "session", "apikey", "nonce"))
}

// name is "order" for the id of an order however it is spelled, and else such as "order.number".
func (p location) name() string {
	switch prefix, isID := p.idPrefix(); {
	case !isID:
		return stem(p.owner) + "." + withoutSeparators(p.key)
	case prefix != "":
		return stem(prefix)
	}
	return stem(p.owner)
}

func withoutSeparators(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(word))
}

func hasSuffix(key string, endings ...string) bool {
	key = withoutSeparators(key)
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(key, ending) })
}

// stem gives a word's singular and plural the same stem, which need not be a word.
func stem(word string) string {
	for _, verb := range verbs {
		if rest, ok := strings.CutPrefix(word, verb); ok && rest != "" && (isUpper(rest[0]) || rest[0] == '_' || rest[0] == '-') {
			word = rest
			break
		}
	}
	return strings.TrimRight(withoutSeparators(word), "seiy")
}

// verbs start the name of an operation, such as addBook, and not that of what it is about.
var verbs = []string{"create", "add", "insert", "new", "place", "register", "get", "update", "delete", "remove", "cancel"}

// resourceOf returns the last fixed segment of an endpoint's path.
func resourceOf(endpoint string) string {
	for _, segment := range slices.Backward(strings.Split(endpoint, "/")[1:]) {
		if segment != "" && segment[0] != '{' && !strings.HasPrefix(segment, "by-") {
			return strings.TrimSuffix(segment, ".json")
		}
	}
	return ""
}

// suggests reports whether the location suggests that an integer in it is of the sequence with this name.
func (p location) suggests(sequence, integer string) bool {
	const distinctive = len("1000")
	if p.isID() || p.unkeyed && len(integer) >= distinctive {
		return true
	}
	if _, key, isSerial := strings.Cut(sequence, "."); isSerial {
		return strings.HasSuffix(withoutSeparators(p.key), key)
	}
	// "orders": [5] lists ids, and "orders": 5 counts them.
	if p.inList {
		return !hasSuffix(p.key, "counts", "totals", "quantities", "amounts", "scores", "values")
	}
	return !strings.HasSuffix(p.key, "s") && (stem(p.key) == sequence || hasSuffix(p.key, roleSuffixes...))
}

// roleSuffixes end the keys that refer to something without naming its kind.
var roleSuffixes = []string{
	"by", "owner", "author", "creator", "assignee", "reporter", "manager", "parent", "sender", "recipient", "user", "customer", "buyer", "seller",
}
