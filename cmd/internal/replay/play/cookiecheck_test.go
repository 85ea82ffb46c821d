package play

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/grader/testkit"
)

func TestAFailedCookieSignInIsOneCauseUnlessTheBuildBrokeIt(t *testing.T) {
	replay := func(signInStatus int) error {
		signIn, page := replaytest.Inbound("POST /login", "password={{secret:PASSWORD}}", ""), replaytest.Inbound("GET /home", "", "")
		signIn.Status, signIn.Response = http.StatusFound, replaytest.Message("", "Set-Cookie", "sid={{secret:SID}}")
		page.Request.Header.Set("Cookie", "sid={{secret:SID}}")
		_, err := played(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				w.WriteHeader(signInStatus)
			} else {
				http.Redirect(w, r, "/login", http.StatusFound)
			}
		}, signIn, page)
		return err
	}
	replaytest.Contains(t, fmt.Sprint(replay(http.StatusOK)), "the sign-in failed: POST /login answered 200, not 302", "turned away 1 call")
	testkit.Must(t, replay(http.StatusInternalServerError))
}
