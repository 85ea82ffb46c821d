package e2e

import (
	"testing"

	"shipgrade/cmd/internal/clitest"
)

func TestTheOnlyCookieIsMissedWhereTheCaptureKeepsCookies(t *testing.T) {
	signIn := func(creator, header string) string {
		return clitest.Write(t, t.TempDir(), "run.har", `{"log": {"version": "1.2", "creator": `+creator+`, "entries": [{"startedDateTime": "2026-03-01T10:00:00Z", "time": 5,
			"request": {"method": "POST", "url": "http://localhost/login"}, "response": {"status": 204, "headers": [{"name": "`+header+`", "value": "sid=1"}]}}]}}`)
	}
	for creator, want := range map[string]int{`{"name": "shipgrade"}`: exitNotReady, `{"name": "WebInspector"}`: exitReady, `"mine"`: exitReady} {
		clitest.Run(t, "grade", signIn(creator, "Server"), "--recording", signIn(creator, "Set-Cookie")).Want(want)
	}
}
