package fields

import (
	"errors"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/go-playground/form/v4"
)

var valuesDecoder = sync.OnceValue(func() *form.Decoder {
	d := form.NewDecoder()
	d.SetTagName("json")
	return d
})

// DecodeValues fills a flat struct from a form or a query string, by the names of its JSON keys.
// Other names are passed over.
func DecodeValues[T any](values url.Values, dst *T) error {
	keys := keysOf(reflect.TypeFor[T]())
	known := maps.Clone(values)
	maps.DeleteFunc(known, func(name string, _ []string) bool { return !slices.Contains(keys, name) })
	err := valuesDecoder().Decode(dst, known)
	failures, ok := errors.AsType[form.DecodeErrors](err)
	if !ok {
		return err
	}
	var problems Errors
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); failures[name] != nil {
			problems.Add(name, "must be "+describe(f.Type))
		}
	}
	return problems.Err()
}

// DecodeQuery is DecodeValues for a program's query, in which a misspelt filter must not pass as none.
func DecodeQuery[T any](values url.Values, dst *T) error {
	keys := keysOf(reflect.TypeFor[T]())
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(keys, name) {
			return Invalid(name, "unknown parameter; the parameters here are "+strings.Join(keys, ", "))
		}
	}
	return DecodeValues(values, dst)
}
