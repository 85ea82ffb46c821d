package app

import (
	"errors"
	"fmt"

	"shipgrade/db"
	"shipgrade/grader/fields"
)

// The kinds of refusal. A workflow's error is one of these, FieldErrors, or a fault of the server.
var (
	ErrNotFound     = db.ErrNotFound
	ErrConflict     = db.ErrConflict
	ErrUnauthorized = errors.New("not signed in")
	ErrForbidden    = errors.New("not allowed")
	ErrThrottled    = errors.New("too many attempts")
)

// FieldErrors says what is wrong with an input, field by field.
type FieldErrors = fields.Errors

// refusal is one of the kinds above with a sentence for the person refused.
type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

// Errorf returns an error of one of the kinds above, whose text is the formatted sentence alone.
func Errorf(kind error, format string, args ...any) error {
	return refusal{kind: kind, message: fmt.Sprintf(format, args...)}
}

// Explain gives err a sentence if it is of the given kind, and returns any other unchanged.
func Explain(err, kind error, format string, args ...any) error {
	if errors.Is(err, kind) {
		return Errorf(kind, format, args...)
	}
	return err
}
