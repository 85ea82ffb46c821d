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

func refuse(kind error, format string, args ...any) error {
	return refusal{kind: kind, message: fmt.Sprintf(format, args...)}
}

// reword gives err a sentence if it is of the given kind.
func reword(err, kind error, format string, args ...any) error {
	if errors.Is(err, kind) {
		return refuse(kind, format, args...)
	}
	return err
}
