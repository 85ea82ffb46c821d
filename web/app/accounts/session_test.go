package accounts

import (
	"errors"
	"testing"

	"shipgrade/web/app"
)

// There is no database, so an attempt that was counted would panic.
func TestASignInPastTheQueueIsNeitherHashedNorCounted(t *testing.T) {
	a := &Workflows{hashing: app.NewQueue("sign-ins", 0, 0)}
	if _, err := a.SignIn(t.Context(), "someone", "sample password", "192.0.2.1"); !errors.Is(err, app.ErrBusy) {
		t.Errorf("got %v", err)
	}
}
