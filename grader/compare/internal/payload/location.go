package payload

import (
	"slices"
	"strings"
)

// Location is what a value is called where it stands. Order 5 and customer 5 are different things,
// and only their locations tell them apart.
type Location struct {
	// Owner is the name of the object that holds the value, and key its name there.
	Owner, Key string
	// ownerHasID makes "items" the items of something, where it would else be a page of anything.
	ownerHasID bool
	InList     bool
	// Unkeyed marks an id that is not under a key of its own: in a path, a link or a map's key.
	Unkeyed bool
}

// wrappers are keys that say nothing about what they hold.
var wrappers = []string{"data", "items", "item", "results", "result", "content", "records", "rows", "list", "entries", "payload", "edges", "node", "nodes", "value"}

// Members returns the location of the members of the object at p, but for their key.
func (p Location) Members(v *Value) Location {
	inner := Location{Owner: p.Key, ownerHasID: v.has("id")}
	if p.Key == "" || !p.ownerHasID && slices.Contains(wrappers, p.Key) {
		inner.Owner = p.Owner
	}
	return inner
}

// Element returns the location of the elements of the list at p.
func (p Location) Element() Location {
	p.InList = true
	return p
}

// IDAfter is the location of an id that follows a word, as in /orders/5.
func IDAfter(word string) Location { return Location{Owner: word, Key: "id", Unkeyed: true} }

// IDPrefix returns "order" for orderId, order_id and orderIds, and "" for id.
func (p Location) IDPrefix() (prefix string, isID bool) {
	key := strings.TrimSuffix(p.Key, "s")
	if len(key) < 2 || !strings.EqualFold(key[len(key)-2:], "id") {
		return "", false
	}
	prefix = key[:len(key)-2]
	if prefix == "" || !IsAlphanumeric(prefix[len(prefix)-1]) {
		return strings.Trim(prefix, "_-. "), true
	}
	return prefix, key[len(prefix)] == 'I' && !isUpper(prefix[len(prefix)-1])
}

// IsID reports whether the key is id, or ends in it as orderId does.
func (p Location) IsID() bool {
	_, isID := p.IDPrefix()
	return isID
}

// NamesIDOrToken reports whether the key says that its value is an id or a token.
func (p Location) NamesIDOrToken() bool {
	return !p.Unkeyed && (p.IsID() || hasSuffix(p.Key, "token", "uuid", "guid", "secret", "session", "apikey", "nonce"))
}

// Name is "order" for the id of an order however it is spelled, and else such as "order.number".
func (p Location) Name() string {
	switch prefix, isID := p.IDPrefix(); {
	case !isID:
		return Stem(p.Owner) + "." + withoutSeparators(p.Key)
	case prefix != "":
		return Stem(prefix)
	}
	return Stem(p.Owner)
}

func withoutSeparators(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(word))
}

// hasSuffix takes endings of ASCII letters, and heeds neither case nor separators.
func hasSuffix(key string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool {
		for i := len(key) - 1; i >= 0 && ending != ""; i-- {
			if key[i]|0x20 == ending[len(ending)-1] {
				ending = ending[:len(ending)-1]
			} else if key[i] != '_' && key[i] != '-' {
				break
			}
		}
		return ending == ""
	})
}

// Stem gives a word's singular and plural the same stem, which need not be a word.
func Stem(word string) string {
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

// ResourceOf returns the last fixed segment of an endpoint's path.
func ResourceOf(endpoint string) string {
	for _, segment := range slices.Backward(strings.Split(endpoint, "/")[1:]) {
		if segment != "" && segment[0] != '{' && !strings.HasPrefix(segment, "by-") {
			return strings.TrimSuffix(segment, ".json")
		}
	}
	return ""
}

// Suggests reports whether the location suggests that an integer in it is of the sequence with this name.
func (p Location) Suggests(sequence, integer string) bool {
	const distinctive = len("1000")
	if p.IsID() || p.Unkeyed && len(integer) >= distinctive {
		return true
	}
	if _, key, isSerial := strings.Cut(sequence, "."); isSerial {
		return strings.HasSuffix(withoutSeparators(p.Key), key)
	}
	// "orders": [5] lists ids, and "orders": 5 counts them.
	if p.InList {
		return !hasSuffix(p.Key, "counts", "totals", "quantities", "amounts", "scores", "values")
	}
	return !strings.HasSuffix(p.Key, "s") && (Stem(p.Key) == sequence || hasSuffix(p.Key, roleSuffixes...))
}

// roleSuffixes end the keys that refer to something without naming its kind.
var roleSuffixes = []string{
	"by", "owner", "author", "creator", "assignee", "reporter", "manager", "parent", "sender", "recipient", "user", "customer", "buyer", "seller",
}
