package testkit

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"shipgrade/grader/fields"
)

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Same compares values, with nil equal to empty.
func Same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Refused checks that err blames the field, in a message that holds the words.
func Refused(t testing.TB, err error, field, words string) {
	t.Helper()
	problems, _ := errors.AsType[fields.Errors](err)
	if message := problems.For(field); message == "" || !strings.Contains(message, words) {
		t.Errorf("want %q refused with %q, got: %v", field, words, err)
	}
}
