package play

import (
	"errors"
	"fmt"
	"net/http"

	"shipgrade/grader/compare/script"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// setupCheck watches the first pass for a failure that is the same for all calls. That is a fault of the
// set-up: as findings it would bury the cause, and invite accepting them.
type setupCheck struct {
	calls, made, answered int
	// admitted counts the calls that the recording did not see refused, and refused those of them that now are.
	// The second pair is for the calls with a credential.
	admitted, refused, admittedWith, refusedWith int
	cookies                                      cookieCheck
}

// observe takes a call, and why it got no answer if it did not. It fails if the first calls all
// got no answer, or if at the end of the pass most of those that should be let in were turned away.
func (w *setupCheck) observe(step *script.Step, live *evidence.Exchange, noAnswer error) error {
	maxUnanswered := 10
	if errors.Is(noAnswer, errTimedOut) {
		maxUnanswered = 3 // each costs the whole time-out
	}
	w.made++
	if live.Answered() {
		w.answered++
	}
	if w.answered == 0 && w.made >= min(w.calls, maxUnanswered) {
		return fmt.Errorf("the target answered none of the first %s: %w", wording.Plural(w.made, "call"), noAnswer)
	}
	if step.Status != http.StatusUnauthorized {
		with := step.HasCredential
		w.admitted++
		if with {
			w.admittedWith++
		}
		if live.Status == http.StatusUnauthorized {
			w.refused++
			if with {
				w.refusedWith++
			}
		}
	}
	w.cookies.observe(step, live)
	if w.made < w.calls {
		return nil
	}
	if err := w.cookies.failure(); err != nil || !mostlyRefused(w.refused, w.admitted) && !mostlyRefused(w.refusedWith, w.admittedWith) {
		return err
	}
	return fmt.Errorf("the target answered 401 to %s that it let in when recorded, so it does not take the replay's credentials. "+
		"They have probably expired or are another environment's; give current ones with --header, or in the %s variables",
		wording.Plural(w.refused, "call"), SecretVariable+"*")
}

// mostlyRefused leaves room for the few calls that any service lets through.
func mostlyRefused(refused, of int) bool { return refused >= 3 && 5*refused >= 4*of }
