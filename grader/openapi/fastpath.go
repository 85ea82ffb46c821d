package openapi

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// fastSchema accepts values that conform to the common keywords, as most do. It never reports a flaw:
// whatever it does not accept goes to the library. With the library alone, grading 20,000 calls
// against a spec takes nearly twice the processor time.
type fastSchema struct {
	types    typeSet
	nullable bool
	enum     []any
	format   *jsonschema.Format
	ref      *schema
	all, any []*fastSchema

	pattern             jsonschema.Regexp
	value, length, size bounds
	items, additional   *fastSchema
	properties          map[string]*fastSchema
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

// newFastSchema takes a translated schema. For one with an uncommon keyword it accepts nothing.
func (s *schemaSet) newFastSchema(document any) *fastSchema {
	open := bounds{math.Inf(-1), math.Inf(1)}
	f := &fastSchema{types: anyType, value: open, length: open, size: open}
	keywords, _ := document.(object)
	if condition, _ := keywords["if"].(object); len(keywords) == 2 && len(condition) == 1 && condition["type"] == "null" && keywords["else"] != nil {
		f = s.newFastSchema(keywords["else"])
		f.nullable = true
		return f
	}
	if document == false {
		return &fastSchema{}
	}
	for keyword, value := range keywords {
		if !s.addKeyword(f, keyword, value) {
			return &fastSchema{}
		}
	}
	return f
}

func (s *schemaSet) addKeyword(f *fastSchema, keyword string, value any) (known bool) {
	switch keyword {
	case "type":
		f.types = 0
		for i, name := range typeNames {
			if names, _ := value.([]any); slices.Contains(names, any(name)) {
				f.types |= 1 << i
			}
		}
	case "enum":
		f.enum = value.([]any)
	case "format":
		f.format = s.format(value.(string))
	case "$ref":
		f.ref = s.byURL[value.(string)]
	case "allOf":
		f.all = s.newFastSchemas(value)
	case "anyOf":
		f.any = s.newFastSchemas(value)
	case "pattern":
		f.pattern = s.patterns[value.(string)]
	case "items":
		f.items = s.newFastSchema(value)
	case "additionalProperties":
		f.additional = s.newFastSchema(value)
	case "required":
		f.required = value.([]any)
	case "properties":
		f.properties = map[string]*fastSchema{}
		for name, property := range value.(object) {
			f.properties[name] = s.newFastSchema(property)
		}
	default:
		return f.addBound(keyword, value)
	}
	return true
}

func (s *schemaSet) newFastSchemas(list any) (schemas []*fastSchema) {
	for _, document := range list.([]any) {
		schemas = append(schemas, s.newFastSchema(document))
	}
	return schemas
}

func (f *fastSchema) addBound(keyword string, value any) (known bool) {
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
		f.value.lowest = max(f.value.lowest, inward(1))
	case "maximum", "exclusiveMaximum":
		f.value.highest = min(f.value.highest, inward(-1))
	case "minLength":
		f.length.lowest = n
	case "maxLength":
		f.length.highest = n
	case "minItems":
		f.size.lowest = n
	case "maxItems":
		f.size.highest = n
	default:
		return false
	}
	return true
}

// fastCheck holds one value to a fastSchema, and bounds the references that it follows.
type fastCheck struct{ steps, depth int }

func (c *fastCheck) accepts(f *fastSchema, value any) bool {
	if value == nil && f.nullable {
		return true
	}
	if !c.acceptsItself(f, value) || f.enum != nil && !isListed(f.enum, value) || f.format != nil && f.format.Validate(value) != nil {
		return false
	}
	for _, part := range f.all {
		if !c.accepts(part, value) {
			return false
		}
	}
	if f.any != nil && !slices.ContainsFunc(f.any, func(choice *fastSchema) bool { return c.accepts(choice, value) }) {
		return false
	}
	return f.ref == nil || c.follow(f.ref, value)
}

// follow gives up on references that go round in a circle.
func (c *fastCheck) follow(ref *schema, value any) bool {
	c.steps--
	if c.steps < 0 || c.depth == maxDepth {
		c.steps = -1
		return false
	}
	c.depth++
	ok := c.accepts(ref.fast, value)
	c.depth--
	return ok
}

func isListed(enum []any, value any) bool {
	switch value.(type) {
	case object, []any:
		return false
	}
	return slices.Contains(enum, value)
}

func (c *fastCheck) acceptsItself(f *fastSchema, value any) bool {
	switch value := value.(type) {
	case nil:
		return f.types&nullType != 0
	case bool:
		return f.types&booleanType != 0
	case string:
		return f.types&stringType != 0 && f.length.hold(float64(utf8.RuneCountInString(value))) && (f.pattern == nil || f.pattern.MatchString(value))
	case number:
		n, _ := value.Float64()
		rounded := len(value) > exactDigits && (n == f.value.lowest || n == f.value.highest)
		return (f.types&numberType != 0 || f.types&integerType != 0 && !strings.Contains(string(value), ".")) && f.value.hold(n) && !rounded
	case []any:
		return f.types&arrayType != 0 && f.size.hold(float64(len(value))) &&
			(f.items == nil || !slices.ContainsFunc(value, func(item any) bool { return !c.accepts(f.items, item) }))
	case object:
		return f.types&objectType != 0 && c.acceptsMembers(f, value)
	}
	return false
}

func (c *fastCheck) acceptsMembers(f *fastSchema, members object) bool {
	for _, name := range f.required {
		if _, given := members[name.(string)]; !given {
			return false
		}
	}
	for name, member := range members {
		described := f.properties[name]
		if described == nil {
			described = f.additional
		}
		if described != nil && !c.accepts(described, member) {
			return false
		}
	}
	return true
}
