package play

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"shipgrade/grader/compare/script"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

// cookieCheck is setupCheck for a session in a cookie. A service that does not know the session
// seldom answers 401: it redirects to its form, or answers 403.
type cookieCheck struct {
	// signIn words the first sign-in that went otherwise than recorded, and is "" while none has.
	signIn string
	// admitted counts the calls with a cookie, since then, that the recording saw succeed, and refused those that now do not.
	admitted, refused int
}

func (w *cookieCheck) observe(step *script.Step, live *evidence.Exchange) {
	if w.signIn == "" && isFailedSignIn(step, live) {
		how := fmt.Sprintf("answered %d, not %d as recorded", live.Status, step.Status)
		if live.Status == step.Status {
			how = "did not answer with the recorded cookie or redirect"
		}
		*w = cookieCheck{signIn: wording.Clip(mask.Text(step.Endpoint), 200) + " " + how}
		return
	}
	if step.HasCookie && step.Status/100 == 2 {
		w.admitted++
		if live.Status == http.StatusUnauthorized || live.Status == http.StatusForbidden || live.Response.Header["Location"] != nil && live.Status/100 == 3 {
			w.refused++
		}
	}
}

// isFailedSignIn reports whether a write that succeeded when recorded no longer sets its cookies, or sent
// a secret and has another outcome. A 5xx is the build's fault, and no matter of the set-up.
func isFailedSignIn(step *script.Step, live *evidence.Exchange) bool {
	if script.IsSafe(step.Method) || step.Status >= http.StatusBadRequest || !live.Answered() || live.Status >= http.StatusInternalServerError {
		return false
	}
	recorded, set := step.Recorded(), cookieNames(live)
	return slices.ContainsFunc(cookieNames(recorded), func(name string) bool { return !slices.Contains(set, name) }) ||
		live.Status != step.Status && evidence.HasPlaceholder(string(recorded.Request.Body))
}

func cookieNames(e *evidence.Exchange) (names []string) {
	for _, cookie := range (&http.Response{Header: e.Response.Header}).Cookies() {
		if cookie.Value != "" {
			names = append(names, cookie.Name)
		}
	}
	return names
}

// failure is asked at the end of the pass.
func (w *cookieCheck) failure() error {
	calls := wording.Plural(w.refused, "call")
	switch {
	case w.signIn != "" && w.refused > 0 && 5*w.refused >= 4*w.admitted:
		return errors.New("the sign-in failed: " + w.signIn + ", and the target then turned away " + calls + " that it let in when recorded. " +
			"Check that the account exists on the target, and its password in the " + SecretVariable + "* variables")
	case mostlyRefused(w.refused, w.admitted):
		return errors.New("the target turned away " + calls + " with a cookie that it let in when recorded, so it does not know the session. " +
			"Record the sign-in too, or give a current cookie with --header, or in the " + SecretVariable + "* variables")
	}
	return nil
}
