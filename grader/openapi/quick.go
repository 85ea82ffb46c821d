package openapi

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// quick recognizes values that plainly conform to the common keywords, as most do, at a fraction of
// the library's cost. It never finds fault: whatever it is not sure of goes to the library.
type quick struct {
	types    typeSet
	nullable bool
	enum     []any
	format   *jsonschema.Format
	ref      *schema
	all, any []*quick

	pattern             jsonschema.Regexp
	value, length, size bounds
	items, additional   *quick
	properties          map[string]*quick
	required            []any
}

// typeSet has a bit for each of typeNames.
type typeSet uint8

const (
	nullType typeSet = 1 << iota
	booleanType
	objectType
	arrayType
	numberType
	integerType
	stringType
	anyType = stringType<<1 - 1
)

type bounds struct{ lowest, highest float64 }

func (b bounds) hold(n float64) bool { return b.lowest <= n && n <= b.highest }

// exactDigits is how many digits a float64 tells apart.
const exactDigits = 15

// newQuick takes a translated schema. For one with an uncommon keyword it accepts nothing.
func (s *schemaSet) newQuick(document any) *quick {
	open := bounds{math.Inf(-1), math.Inf(1)}
	q := &quick{types: anyType, value: open, length: open, size: open}
	keywords, _ := document.(object)
	if condition, _ := keywords["if"].(object); len(keywords) == 2 && len(condition) == 1 && condition["type"] == "null" && keywords["else"] != nil {
		q = s.newQuick(keywords["else"])
		q.nullable = true
		return q
	}
	if document == false {
		return &quick{}
	}
	for keyword, value := range keywords {
		if !s.addKeyword(q, keyword, value) {
			return &quick{}
		}
	}
	return q
}

func (s *schemaSet) addKeyword(q *quick, keyword string, value any) (known bool) {
	switch keyword {
	case "type":
		q.types = 0
		for i, name := range typeNames {
			if names, _ := value.([]any); slices.Contains(names, any(name)) {
				q.types |= 1 << i
			}
		}
	case "enum":
		q.enum = value.([]any)
	case "format":
		q.format = s.format(value.(string))
	case "$ref":
		q.ref = s.byURL[value.(string)]
	case "allOf":
		q.all = s.newQuicks(value)
	case "anyOf":
		q.any = s.newQuicks(value)
	case "pattern":
		q.pattern = s.patterns[value.(string)]
	case "items":
		q.items = s.newQuick(value)
	case "additionalProperties":
		q.additional = s.newQuick(value)
	case "required":
		q.required = value.([]any)
	case "properties":
		q.properties = map[string]*quick{}
		for name, property := range value.(object) {
			q.properties[name] = s.newQuick(property)
		}
	default:
		return q.addBound(keyword, value)
	}
	return true
}

func (s *schemaSet) newQuicks(list any) (quicks []*quick) {
	for _, document := range list.([]any) {
		quicks = append(quicks, s.newQuick(document))
	}
	return quicks
}

func (q *quick) addBound(keyword string, value any) (known bool) {
	digits, _ := value.(number)
	n, _ := digits.Float64()
	// A bound that was rounded is itself in doubt.
	doubtful := strings.HasPrefix(keyword, "exclusive") || len(digits) > exactDigits
	inward := func(towards int) float64 {
		if doubtful {
			return math.Nextafter(n, math.Inf(towards))
		}
		return n
	}
	switch keyword {
	case "minimum", "exclusiveMinimum":
		q.value.lowest = max(q.value.lowest, inward(1))
	case "maximum", "exclusiveMaximum":
		q.value.highest = min(q.value.highest, inward(-1))
	case "minLength":
		q.length.lowest = n
	case "maxLength":
		q.length.highest = n
	case "minItems":
		q.size.lowest = n
	case "maxItems":
		q.size.highest = n
	default:
		return false
	}
	return true
}

// glance is one use of a quick.
type glance struct{ steps, depth int }

func (g *glance) accepts(q *quick, value any) bool {
	if value == nil && q.nullable {
		return true
	}
	if !g.acceptsItself(q, value) || q.enum != nil && !isListed(q.enum, value) || q.format != nil && q.format.Validate(value) != nil {
		return false
	}
	for _, part := range q.all {
		if !g.accepts(part, value) {
			return false
		}
	}
	if q.any != nil && !slices.ContainsFunc(q.any, func(choice *quick) bool { return g.accepts(choice, value) }) {
		return false
	}
	return q.ref == nil || g.follow(q.ref, value)
}

// follow gives up on references that go round in a circle.
func (g *glance) follow(ref *schema, value any) bool {
	g.steps--
	if g.steps < 0 || g.depth == maxDepth {
		g.steps = -1
		return false
	}
	g.depth++
	ok := g.accepts(ref.quick, value)
	g.depth--
	return ok
}

func isListed(enum []any, value any) bool {
	switch value.(type) {
	case object, []any:
		return false
	}
	return slices.Contains(enum, value)
}

func (g *glance) acceptsItself(q *quick, value any) bool {
	switch value := value.(type) {
	case nil:
		return q.types&nullType != 0
	case bool:
		return q.types&booleanType != 0
	case string:
		return q.types&stringType != 0 && q.length.hold(float64(utf8.RuneCountInString(value))) && (q.pattern == nil || q.pattern.MatchString(value))
	case number:
		n, _ := value.Float64()
		rounded := len(value) > exactDigits && (n == q.value.lowest || n == q.value.highest)
		return (q.types&numberType != 0 || q.types&integerType != 0 && !strings.Contains(string(value), ".")) && q.value.hold(n) && !rounded
	case []any:
		return q.types&arrayType != 0 && q.size.hold(float64(len(value))) &&
			(q.items == nil || !slices.ContainsFunc(value, func(item any) bool { return !g.accepts(q.items, item) }))
	case object:
		return q.types&objectType != 0 && g.acceptsMembers(q, value)
	}
	return false
}

func (g *glance) acceptsMembers(q *quick, members object) bool {
	for _, name := range q.required {
		if _, given := members[name.(string)]; !given {
			return false
		}
	}
	for name, member := range members {
		described := q.properties[name]
		if described == nil {
			described = q.additional
		}
		if described != nil && !g.accepts(described, member) {
			return false
		}
	}
	return true
}
