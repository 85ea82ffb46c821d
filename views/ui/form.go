package ui

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"

	"shipgrade/grader/fields"
	"shipgrade/views/links"
)

// Form is what was typed into a form and what is wrong with it.
type Form struct {
	Values   url.Values
	Problems fields.Errors
}

// Get returns what was typed into a field.
func (f Form) Get(name string) string { return f.Values.Get(name) }

// IsFilled reports whether any field holds a value.
func (f Form) IsFilled() bool { return links.WithQuery("", f.Values) != "" }

// With returns the form's values with one changed.
func (f Form) With(name, value string) url.Values {
	values := url.Values{}
	maps.Copy(values, f.Values)
	values.Set(name, value)
	return values
}

// Only returns the form's values under some names.
func (f Form) Only(names ...string) url.Values {
	values := url.Values{}
	for _, name := range names {
		values.Set(name, f.Get(name))
	}
	return values
}

// problem returns what is wrong with a field, as a sentence that follows its label.
func (f Form) problem(name, label string) string {
	return problemText(fields.Error{Field: name, Message: f.Problems.For(name)}, label)
}

func problemText(p fields.Error, label string) string {
	message := withoutFlags(p.Message)
	for _, verb := range []string{"is ", "are ", "must ", "may "} {
		if strings.HasPrefix(message, verb) && p.Field != "" {
			return Sentence(label + " " + message)
		}
	}
	if p.Field == "" || p.Field == "evidence" || p.Field == "files" || message == "" {
		return message // it may start with a file's name or a key, whose case matters
	}
	return Sentence(message)
}

// listPlace ends the path of an entry of a list.
var listPlace = regexp.MustCompile(`\.\d+$`)

// fieldWords names a field that has no label at hand by the last step of its path.
func fieldWords(path string) string {
	path = listPlace.ReplaceAllString(path, "")
	return strings.ReplaceAll(path[strings.LastIndex(path, ".")+1:], "_", " ")
}

// Blame returns the problems, with each one of a field that a form does not have put beside one that it has.
func Blame(problems fields.Errors, field string, has func(name string) bool) (moved fields.Errors) {
	for _, p := range problems {
		if p.Field != "" && !has(p.Field) {
			p = fields.Error{Field: field, Message: problemText(p, fieldWords(p.Field))}
		}
		moved.Add(p.Field, p.Message)
	}
	return moved
}

// otherProblems returns the problems that belong to none of the fields shown.
func (f Form) otherProblems(shown []string) (messages []string) {
	for _, p := range f.Problems {
		if !slices.Contains(shown, p.Field) {
			messages = append(messages, problemText(p, fieldWords(p.Field)))
		}
	}
	return messages
}

// Sentence gives text a capital and a full stop.
func Sentence(text string) string { return Capitalize(strings.TrimSuffix(text, ".") + ".") }

// Capitalize puts the first letter in upper case.
func Capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// A Control is one labelled input.
type Control struct {
	Name, Label, Hint string
	Type              string // the input's type; text if empty
	Placeholder       string
	Autocomplete      string
	Min, Max          string
	suggestions       []string
	Required          bool
}

// An Option is one choice of a select.
type Option struct{ Value, Label string }

// Options offers each value under its own name, after a first choice of none if that has a label.
func Options[S ~string](none string, values []S) []Option {
	return NamedOptions(none, values, func(value S) string { return string(value) })
}

// NamedOptions is Options with the label that name gives each value.
func NamedOptions[S ~string](none string, values []S, name func(S) string) (list []Option) {
	if none != "" {
		list = append(list, Option{Label: none})
	}
	for _, value := range values {
		list = append(list, Option{Value: string(value), Label: name(value)})
	}
	return list
}

// Including adds an option unless one has its value, so that a form shows whatever is in force.
func Including(list []Option, value, label string) []Option {
	if slices.ContainsFunc(list, func(o Option) bool { return o.Value == value }) {
		return list
	}
	return append(list, Option{Value: value, Label: label})
}

// Attributes are those that any kind of control takes from its form.
func (f Form) Attributes(c Control) templ.OrderedAttributes { return f.DescribedBy(c, "n-"+c.Name) }

// DescribedBy is Attributes for a control whose notes are in the element with the given id.
func (f Form) DescribedBy(c Control, id string) templ.OrderedAttributes {
	return templ.OrderedAttributes{
		{Key: "id", Value: "f-" + c.Name},
		{Key: "name", Value: c.Name},
		{Key: "required", Value: c.Required},
		{Key: "aria-describedby", Value: id},
		{Key: "aria-invalid", Value: templ.KV("true", f.Problems.For(c.Name) != "")},
		{Key: "placeholder", Value: templ.KV(c.Placeholder, c.Placeholder != "")},
		{Key: "autocomplete", Value: templ.KV(c.Autocomplete, c.Autocomplete != "")},
		{Key: "min", Value: templ.KV(c.Min, c.Min != "")},
		{Key: "max", Value: templ.KV(c.Max, c.Max != "")},
		{Key: "list", Value: templ.KV("l-"+c.Name, len(c.suggestions) > 0)},
	}
}
