package views

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"

	"shipgrade/grader/fields"
)

// Form is what was typed into a form and what is wrong with it.
type Form struct {
	Values   url.Values
	Problems fields.Errors
}

// Get returns what was typed into a field.
func (f Form) Get(name string) string { return f.Values.Get(name) }

// filled reports whether any field holds a value.
func (f Form) filled() bool { return WithQuery("", f.Values) != "" }

// with returns the form's values with one changed.
func (f Form) with(name, value string) url.Values {
	values := url.Values{}
	maps.Copy(values, f.Values)
	values.Set(name, value)
	return values
}

// only returns the form's values under some names.
func (f Form) only(names ...string) url.Values {
	values := url.Values{}
	for _, name := range names {
		values.Set(name, f.Get(name))
	}
	return values
}

// problem returns what is wrong with a field, as a sentence that follows its label.
func (f Form) problem(name, label string) string {
	message := f.Problems.For(name)
	for _, verb := range []string{"is ", "are ", "must ", "may "} {
		if strings.HasPrefix(message, verb) {
			return sentence(label + " " + message)
		}
	}
	if name == "evidence" || message == "" {
		return message // it starts with a file's name, whose case matters
	}
	return sentence(message)
}

// unplaced returns the problems that belong to none of the fields shown.
func (f Form) unplaced(shown []string) (messages []string) {
	for _, p := range f.Problems {
		if !slices.Contains(shown, p.Field) {
			messages = append(messages, fields.Errors{p}.Error())
		}
	}
	return messages
}

func sentence(text string) string { return capital(strings.TrimSuffix(text, ".") + ".") }

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// A control is one labelled input.
type control struct {
	name, label, hint string
	kind              string // the input's type; text if empty
	placeholder       string
	autocomplete      string
	min, max          string
	suggestions       []string
	required          bool
}

// An option is one choice of a select.
type option struct{ value, label string }

// options offers each value under its own name, after a first choice of none if that has a label.
func options[S ~string](none string, values []S) []option {
	return namedOptions(none, values, func(value S) string { return string(value) })
}

// namedOptions is options with the label that name gives each value.
func namedOptions[S ~string](none string, values []S, name func(S) string) (list []option) {
	if none != "" {
		list = append(list, option{label: none})
	}
	for _, value := range values {
		list = append(list, option{value: string(value), label: name(value)})
	}
	return list
}

// including adds an option unless one has its value, so that a form shows whatever is in force.
func including(list []option, value, label string) []option {
	if slices.ContainsFunc(list, func(o option) bool { return o.value == value }) {
		return list
	}
	return append(list, option{value: value, label: label})
}

// attributes are those that any kind of control takes from its form.
func (f Form) attributes(c control) templ.OrderedAttributes { return f.describedBy(c, "n-"+c.name) }

// describedBy is attributes for a control whose notes are in the element with the given id.
func (f Form) describedBy(c control, id string) templ.OrderedAttributes {
	return templ.OrderedAttributes{
		{Key: "id", Value: "f-" + c.name},
		{Key: "name", Value: c.name},
		{Key: "required", Value: c.required},
		{Key: "aria-describedby", Value: id},
		{Key: "aria-invalid", Value: templ.KV("true", f.Problems.For(c.name) != "")},
		{Key: "placeholder", Value: templ.KV(c.placeholder, c.placeholder != "")},
		{Key: "autocomplete", Value: templ.KV(c.autocomplete, c.autocomplete != "")},
		{Key: "min", Value: templ.KV(c.min, c.min != "")},
		{Key: "max", Value: templ.KV(c.max, c.max != "")},
		{Key: "list", Value: templ.KV("l-"+c.name, len(c.suggestions) > 0)},
	}
}
