package openapi

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"shipgrade/grader"
	"shipgrade/grader/endpoint"
)

// flaw is a problem in our own words. The validator's would quote the value.
type flaw struct{ check, place, message string }

// validate returns the flaws of a value, whose own place is root.
func (c *checker) validate(s *schema, value any, root string) []flaw {
	if s == nil || (&fastCheck{steps: c.steps}).accepts(s.fast, value) {
		return nil
	}
	err := c.schemas.validate(s, value, c.steps)
	switch failure, failed := errors.AsType[*jsonschema.ValidationError](err); {
	case failed:
		return flawWriter{c.schemas.names, value, root}.flaws(failure)
	case errors.Is(err, errTooCostly):
		return []flaw{{grader.CheckResponseSchema, root, "could not be checked: the spec's alternatives multiply past the limit, which a discriminator would prevent"}}
	case err != nil:
		c.err = fmt.Errorf("a schema cannot be compiled: %w", err)
	}
	return nil
}

// flawWriter turns the validator's errors about one value into flaws.
type flawWriter struct {
	names map[string]bool
	value any
	root  string
}

func (w flawWriter) flaws(e *jsonschema.ValidationError) (flaws []flaw) {
	switch e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			flaws = append(flaws, w.flaws(cause)...)
		}
		return flaws
	case *kind.RefCycle, *kind.InvalidJsonValue:
		// A subtype that extends the schema which chose it adds nothing by that, and an unparsed
		// value breaks no rule.
		return nil
	case *kind.PropertyNames:
		// The validator's location for this error is overwritten as it goes on.
		return []flaw{{grader.CheckResponseSchema, w.root, "holds a key that breaks the spec's propertyNames"}}
	}
	place := w.place(e.InstanceLocation)
	switch k := e.ErrorKind.(type) {
	case *kind.Type:
		return []flaw{{grader.CheckTypeMismatch, place, "is of type " + k.Got + " where the spec says " + strings.Join(k.Want, " or ")}}
	case *kind.Required:
		return w.members(grader.CheckMissingRequiredField, place, k.Missing, "is missing")
	case *kind.DependentRequired:
		return w.members(grader.CheckMissingRequiredField, place, k.Missing, "is missing")
	case *kind.AdditionalProperties:
		return w.members(grader.CheckResponseSchema, place, k.Properties, "is a field that the spec does not allow")
	case *kind.AnyOf, *kind.OneOf:
		return w.alternatives(place, e.Causes)
	}
	return []flaw{{grader.CheckResponseSchema, place, describeRule(e.ErrorKind)}}
}

func describeRule(rule jsonschema.ErrorKind) string {
	switch k := rule.(type) {
	case *kind.Enum, *kind.Const:
		return "is not one of the values that the spec lists"
	case *kind.Format:
		return "is not in the format " + k.Want
	case *kind.Not, *kind.FalseSchema:
		return "is ruled out by the spec"
	}
	return "breaks the spec's " + strings.Join(rule.KeywordPath(), " ")
}

func (w flawWriter) members(check, place string, keys []string, words string) []flaw {
	flaws := make([]flaw, len(keys))
	for i, key := range keys {
		if !w.names[key] && endpoint.IsIdentifier(key) {
			key = "*"
		}
		flaws[i] = flaw{check, place + "." + key, words}
	}
	return flaws
}

// alternatives reports the flaws of the one alternative that has the value's type, as with a
// schema or null. Among several, nobody knows which was meant.
func (w flawWriter) alternatives(place string, failures []*jsonschema.ValidationError) []flaw {
	if len(failures) == 0 {
		return []flaw{{grader.CheckResponseSchema, place, "matches more than one alternative of a oneOf"}}
	}
	var candidates [][]flaw
	for _, failure := range failures {
		flaws := w.flaws(failure)
		if len(flaws) == 0 {
			return nil
		}
		if !slices.ContainsFunc(flaws, func(f flaw) bool { return f.check == grader.CheckTypeMismatch && f.place == place }) {
			candidates = append(candidates, flaws)
		}
	}
	switch len(candidates) {
	case 0:
		return []flaw{{grader.CheckTypeMismatch, place, "is of a type that no alternative in the spec allows"}}
	case 1:
		return candidates[0]
	}
	return []flaw{{grader.CheckResponseSchema, place, "matches none of the alternatives in the spec"}}
}

// place writes a location without its indexes and without the keys that are data.
func (w flawWriter) place(location []string) string {
	var path strings.Builder
	path.WriteString(w.root)
	value := w.value
	for _, key := range location {
		if items, ok := value.([]any); ok {
			index, _ := strconv.Atoi(key)
			value = items[index]
			path.WriteString("[*]")
			continue
		}
		members, _ := value.(object)
		value = members[key]
		if !w.names[key] {
			key = "*"
		}
		path.WriteString("." + key)
	}
	return path.String()
}
