package fields

import (
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/go-playground/validator/v10"
)

// inlined stands in the validator's paths for an embedded struct, which has no name in JSON.
const inlined = "~"

var (
	namePattern = regexp.MustCompile(`^[A-Za-z0-9._-]*[A-Za-z0-9_-][A-Za-z0-9._-]*$`)
	jsonPath    = strings.NewReplacer(inlined+".", "", "[", ".", "]", "")
)

// ownRules are the tags that Check adds to the validator's.
var ownRules = map[string]func(string) bool{
	"name":   namePattern.MatchString,
	"filled": func(s string) bool { return strings.TrimSpace(s) != "" },
	"line":   func(s string) bool { return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl) },
	"text":   func(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) },
	"link":   isLink,
}

func isLink(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil &&
		utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
}

var validate = sync.OnceValue(func() *validator.Validate {
	v := validator.New(validator.WithRequiredStructEnabled())
	v.RegisterTagNameFunc(func(f reflect.StructField) string {
		if f.Anonymous {
			return inlined
		}
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		return name
	})
	for tag, holds := range ownRules {
		// Registering fails only for an empty tag or a nil function.
		_ = v.RegisterValidation(tag, func(f validator.FieldLevel) bool { return holds(f.Field().String()) })
	}
	return v
})

// Check applies the `validate` tags of a struct. Beside the validator's own tags there are
// name (letters, digits and ._-), filled (not blank), line (no control characters),
// text (valid UTF-8 with no NUL) and link (http or https, with no user or password).
func Check[T any](value T) Errors {
	err := validate().Struct(value)
	if err == nil {
		return nil
	}
	failures, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return Errors{{Message: err.Error()}}
	}
	// The validator starts each path with the struct's name, unless it has none.
	root := reflect.Indirect(reflect.ValueOf(value)).Type().Name() + "."
	var problems Errors
	for _, failure := range failures {
		path := strings.TrimPrefix(failure.Namespace(), root)
		problems.Add(jsonPath.Replace(path), explain(failure))
	}
	return problems
}

// CheckEach is Check for each item of a list whose length has no bound. It stops when it has as
// many problems as are shown, where the tag dive would hold one for each item.
func CheckEach[T any](path string, items []T) (problems Errors) {
	for i := 0; i < len(items) && len(problems) < maxErrors; i++ {
		for _, problem := range Check(&items[i]) {
			problems.Add(fmt.Sprintf("%s.%d.%s", path, i, problem.Field), problem.Message)
		}
	}
	return problems
}

func explain(failure validator.FieldError) string {
	limit := failure.Param()
	switch failure.Kind() {
	case reflect.String:
		limit += " characters"
	case reflect.Slice, reflect.Map:
		limit += " entries"
	}
	switch failure.Tag() {
	case "required", "filled":
		return "is required"
	case "min", "gte":
		return "must be at least " + limit
	case "max", "lte":
		return "must be at most " + limit
	case "gt":
		return "must be more than " + limit
	case "oneof":
		return "must be one of " + strings.ReplaceAll(failure.Param(), " ", ", ")
	case "name":
		return "may hold only letters, digits and . _ - (and not dots alone)"
	case "line":
		return "must be one line of plain text"
	case "text":
		return "must be plain text"
	case "link":
		return "must be an http or https address, with no user or password in it"
	case "excludesall":
		return "may not hold a space or a slash"
	case "startswith":
		return "must start with " + failure.Param()
	case "datetime":
		return "must be a date written as YYYY-MM-DD"
	}
	return "is not valid (" + failure.Tag() + ")"
}
