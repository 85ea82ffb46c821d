package openapi

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// direction matters to a schema because readOnly and writeOnly lift "required" on one side.
type direction bool

const inRequest, inResponse direction = true, false

type schemaKey struct {
	identity uintptr
	way      direction
	scope    *dynamicScope
}

type pendingSchema struct {
	*schema
	node  *node
	way   direction
	scope *dynamicScope
}

// schema returns the schema at n, or nil if there is none. translatePending fills it in.
func (l *loader) schema(n *node, way direction) *schema {
	if n.value == nil {
		return nil
	}
	// Operations that only name a schema share it.
	if len(n.object()) == 1 && n.at("$ref").text() != "" {
		if target, err := l.target(n); err == nil {
			n = target
		}
	}
	key := schemaKey{n.identity(), way, l.scope}
	if known := l.translated[key]; known != nil && key.identity != 0 {
		return known
	}
	l.translated[key] = l.spec.schemas.add()
	l.pending = append(l.pending, pendingSchema{l.translated[key], n, way, l.scope})
	return l.translated[key]
}

func (l *loader) translatePending() {
	for i := 0; i < len(l.pending); i++ {
		next := l.pending[i]
		l.scope = next.scope
		next.document = l.translate(next.node, next.way)
		next.fast = l.spec.schemas.newFastSchema(next.document)
	}
}

// translate restates a schema as JSON Schema 2020-12, with only the keywords that check
// something and are well formed.
func (l *loader) translate(n *node, way direction) any {
	if always, ok := n.value.(bool); ok {
		return always
	}
	if n.object() == nil {
		l.notice(n, "is no schema, so it is not checked")
		return true
	}
	outer := l.scope
	l.scope = l.enter(n)
	defer func() { l.scope = outer }()
	t := translation{l, n, way, object{}}
	if reference(n) != "" {
		t.reference()
	}
	if reference(n) == "" || !l.isVersion30 {
		t.keywords()
	}
	if n.is("nullable") {
		return orNull(t.out)
	}
	return t.out
}

// orNull lets null pass whatever else the schema says, which is what authors mean by nullable
// beside an enum, a $ref or an allOf.
func orNull(out object) any {
	for _, keyword := range []string{"$ref", "enum", "const", "allOf", "anyOf", "oneOf", "not", "if"} {
		if _, ok := out[keyword]; ok {
			return object{"if": object{"type": "null"}, "else": out}
		}
	}
	if types, ok := out["type"].([]any); ok && !slices.Contains(types, "null") {
		out["type"] = append(types, "null")
	}
	return out
}

// translation is the restating of one schema object.
type translation struct {
	*loader
	in  *node
	way direction
	out object
}

func (t translation) reference() {
	target, err := t.target(t.in)
	if err != nil {
		t.err = err
		return
	}
	t.out["$ref"] = t.schema(t.dynamicTarget(t.in, target), t.way).url
}

func (t translation) keywords() {
	for keyword := range t.in.children() {
		if !t.keyword(keyword) {
			t.notice(keyword, "does not have the form that this keyword takes, so it is not checked")
		}
	}
	t.exclusiveBound("minimum", "exclusiveMinimum")
	t.exclusiveBound("maximum", "exclusiveMaximum")
	t.discriminator()
	if patterns, _ := t.out["patternProperties"].(object); len(patterns) < len(t.in.at("patternProperties").object()) {
		// The properties of a pattern that is not checked would count as unexpected.
		delete(t.out, "additionalProperties")
		delete(t.out, "unevaluatedProperties")
	}
}

// keyword restates one keyword and reports whether it was well formed.
func (t translation) keyword(n *node) bool {
	value, ok := n.value, true
	switch n.key {
	case "items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames",
		"unevaluatedItems", "unevaluatedProperties":
		_, ok = value.(bool)
		if n.object() != nil {
			value, ok = t.translate(n, t.way), true
		}
	case "allOf", "anyOf", "oneOf", "prefixItems":
		value, ok = t.schemaList(n), len(n.list()) > 0
	case "properties", "dependentSchemas", "patternProperties":
		value, ok = t.schemaMap(n), n.object() != nil
	case "required":
		value, ok = t.required(n), n.list() != nil
	case "dependentRequired":
		value, ok = t.dependentRequired(n), n.object() != nil
	case "type":
		value, ok = typeList(n)
	case "pattern":
		if value, ok = t.pattern(n, n.text()); !ok {
			return true
		}
	case "format":
		if !slices.Contains(checkedFormats, n.text()) {
			return true
		}
	case "enum":
		ok = len(n.list()) > 0
	case "const":
	case "uniqueItems":
		_, ok = value.(bool)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		if _, flag := value.(bool); flag && strings.HasPrefix(n.key, "exclusive") {
			return true
		}
		if text, quoted := value.(string); quoted && isJSONNumber(text) {
			value = boundedNumber(text)
		}
		ok = isBound(n.key, value)
	default:
		return true
	}
	if ok {
		t.out[n.key] = value
	}
	return ok
}

// checkedFormats have one agreed meaning. Specs use the others, such as time and uri, too loosely.
var checkedFormats = []string{"date", "date-time", "uuid", "email", "ipv4", "ipv6", "int32", "int64"}

func isBound(keyword string, value any) bool {
	digits, ok := value.(number)
	bound, _ := digits.Float64()
	switch {
	case strings.HasSuffix(keyword, "imum"):
		return ok
	case keyword == "multipleOf":
		return bound > 0
	}
	return ok && bound >= 0 && bound <= math.MaxInt64/2 && !strings.Contains(strings.TrimSuffix(string(digits), ".0"), ".")
}

var typeNames = []string{"null", "boolean", "object", "array", "number", "integer", "string"}

func typeList(n *node) (types []any, ok bool) {
	given := n.list()
	if given == nil {
		given = []any{n.value}
	}
	for _, each := range given {
		name, _ := each.(string)
		name = strings.ToLower(name)
		if each == nil { // YAML's [string, null]
			name = "null"
		}
		if !slices.Contains(typeNames, name) {
			return nil, false
		}
		if !slices.Contains(types, any(name)) {
			types = append(types, name)
		}
	}
	return types, len(types) > 0
}

func (t translation) pattern(n *node, ecma string) (string, bool) {
	restated, ok := t.spec.schemas.pattern(ecma)
	if !ok {
		t.notice(n, "is no regular expression, so it is not checked")
	}
	return restated, ok
}

func (t translation) schemaList(n *node) (list []any) {
	for item := range n.children() {
		list = append(list, t.translate(item, t.way))
	}
	return list
}

func (t translation) schemaMap(n *node) object {
	members := object{}
	for member := range n.children() {
		key, ok := member.key, true
		if n.key == "patternProperties" {
			key, ok = t.pattern(member, key)
		} else {
			t.spec.schemas.names[key] = true
		}
		if ok {
			members[key] = t.translate(member, t.way)
		}
	}
	return members
}

func (t translation) required(n *node) []any {
	marker := "writeOnly"
	if t.way == inRequest {
		marker = "readOnly"
	}
	// In an allOf, one part may require what another describes.
	owner := t.in
	if up := owner.parent; up != nil && up.key == "allOf" && up.list() != nil {
		owner = up.parent
	}
	parts, names := t.parts(owner, "allOf"), map[string]bool{}
	for item := range n.children() {
		oneSided := slices.ContainsFunc(parts, func(part *node) bool {
			return slices.ContainsFunc(t.parts(part.at("properties").at(item.text()), "allOf"), func(p *node) bool { return p.is(marker) })
		})
		if !oneSided && item.text() != "" {
			names[item.text()], t.spec.schemas.names[item.text()] = true, true
		}
	}
	list := []any{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		list = append(list, name)
	}
	return list
}

func (t translation) dependentRequired(n *node) object {
	members := object{}
	for member := range n.children() {
		members[member.key] = t.required(member)
	}
	return members
}

// parts returns a schema with those that its references and the given keywords bring in.
func (l *loader) parts(n *node, keywords ...string) []*node {
	const most = 200
	if n.object() == nil {
		return nil
	}
	parts := []*node{n}
	add := func(part *node) {
		if len(parts) < most && !slices.ContainsFunc(parts, func(p *node) bool { return p.identity() == part.identity() }) {
			parts = append(parts, part)
		}
	}
	for i := 0; i < len(parts); i++ {
		if reference(parts[i]) != "" {
			if target, err := l.target(parts[i]); err == nil {
				add(target)
			}
		}
		for _, keyword := range keywords {
			list := parts[i].at(keyword)
			for j := range min(len(list.list()), most) {
				add(list.at(strconv.Itoa(j)))
			}
		}
	}
	return parts
}

// exclusiveBound restates 3.0's flag beside a bound as 3.1's bound of its own.
func (t translation) exclusiveBound(bound, exclusive string) {
	if limit, ok := t.out[bound]; ok && t.in.is(exclusive) {
		t.out[exclusive] = limit
		delete(t.out, bound)
	}
}
