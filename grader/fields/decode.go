package fields

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// DecodeJSON reads exactly one JSON value into dst. An unknown or repeated key, a value of the
// wrong type and broken syntax all come back as Errors; a failure of r comes back as it is.
// So does a text past the bounds on nesting and size, as soon as it is reached.
// No message repeats a value from the input, which may be a secret.
func DecodeJSON[T any](r io.Reader, dst *T, options ...json.Options) error {
	return decodeWithin(standardBounds(), r, dst, options...)
}

func decodeWithin[T any](limits bounds, r io.Reader, dst *T, options ...json.Options) error {
	text := &boundedJSON{r: r, bounds: limits}
	err := json.UnmarshalRead(text, dst, json.RejectUnknownMembers(true), json.JoinOptions(options...))
	if problems, ok := errors.AsType[Errors](err); ok {
		return problems
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if text.problem != "" && syntax.ByteOffset >= text.valueStart {
			return Invalid(pointerPath(syntax.JSONPointer), text.problem)
		}
		return Invalid(pointerPath(syntax.JSONPointer), explainSyntax(syntax))
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		return Invalid(pointerPath(meaning.JSONPointer), explainSemantic(meaning))
	}
	return err
}

func pointerPath(pointer jsontext.Pointer) string {
	return fmt.Sprintf("%.400s", strings.Join(slices.Collect(pointer.Tokens()), "."))
}

func explainSyntax(e *jsontext.SyntacticError) string {
	switch {
	case errors.Is(e, jsontext.ErrDuplicateName):
		return "is given twice"
	case errors.Is(e, io.ErrUnexpectedEOF):
		return fmt.Sprintf("the JSON is cut short after %d bytes", e.ByteOffset)
	}
	return fmt.Sprintf("broken JSON at byte %d: %v", e.ByteOffset, e.Err)
}

func explainSemantic(e *json.SemanticError) string {
	if errors.Is(e, json.ErrUnknownName) {
		return "unknown key; the keys here are " + strings.Join(keysOf(e.GoType), ", ")
	}
	return "must be " + describe(e.GoType)
}

func keysOf(t reflect.Type) (keys []string) {
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			keys = append(keys, name)
		}
	}
	return keys
}

func describe(t reflect.Type) string {
	if t == nil {
		return "a value of another type"
	}
	if t == reflect.TypeFor[time.Time]() {
		return "a time with its zone, such as 2026-10-24T14:02:00Z"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	}
	return "an object"
}
