package fields

import (
	"fmt"
	"strings"
)

// Error is one thing wrong with one field. Field is a dotted JSON path, such as
// "readiness.families.regression.floor"; it is empty when the whole input is at fault.
type Error struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

// Errors is everything found wrong with one input.
type Errors []Error

// maxErrors keeps the reply to a thoroughly wrong input short.
const maxErrors = 50

// Invalid returns an error about a single field.
func Invalid(field, message string) error {
	return Errors{{Field: field, Message: message}}
}

func (e Errors) Error() string {
	lines := make([]string, len(e))
	for i, problem := range e {
		lines[i] = strings.TrimPrefix(problem.Field+": "+problem.Message, ": ")
	}
	return strings.Join(lines, "; ")
}

// Add records a problem with a field.
func (e *Errors) Add(field, message string) {
	if len(*e) < maxErrors {
		*e = append(*e, Error{Field: field, Message: message})
	}
}

// Addf is Add with a formatted message.
func (e *Errors) Addf(field, format string, args ...any) {
	e.Add(field, fmt.Sprintf(format, args...))
}

// Err returns e as an error, or nil when nothing is wrong.
func (e Errors) Err() error {
	if len(e) == 0 {
		return nil
	}
	return e
}

// For returns the first message about a field, or "".
func (e Errors) For(field string) string {
	for _, problem := range e {
		if problem.Field == field {
			return problem.Message
		}
	}
	return ""
}
