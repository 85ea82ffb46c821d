package readiness

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect/collecttest"
)

func TestALostRefusalAndABrokenEndpointHaveTheirOwnChecks(t *testing.T) {
	rate := mustRun(t, against(
		collecttest.Capture("GET /admin 403", "GET /login 401", "GET /dead/1 200", "GET /dead/2 404", "GET /shaky/1 200", "GET /shaky/2 200", "GET /never 404"),
		collecttest.Capture("GET /admin 200", "GET /login 302", "GET /dead/1 500", "GET /dead/2 404", "GET /shaky/1 500", "GET /shaky/2 200", "GET /never 500"),
	)).Measurements.Regression
	collecttest.WantRateOf(t, rate, 2, 7, "1 endpoint_broken: GET /dead/{id} · 200 → 500", "1 refusal_lost: GET /admin · 403 → 200",
		"1 refusal_lost: GET /login · 401 → 302", "1 status_changed: GET /never · 404 → 500", "1 status_changed: GET /shaky/{id} · 200 → 500")
	collecttest.Equal(t, rate.Findings[0].Aliases, []grader.Alias{{Check: "status_changed", Count: 1}})
}

func TestAChangedHeaderIsOneFindingOnAllEndpoints(t *testing.T) {
	entry := func(path, frame, cache, body string) string {
		return fmt.Sprintf(`{"startedDateTime": "2026-03-01T10:00:00Z", "time": 1, "request": {"method": "GET", "url": "http://localhost%s"}, "response": {"status": 200,
			"headers": [{"name": "x-frame-options", "value": %q}, {"name": "cache-control", "value": %q}], "content": {"text": %q}}}`, path, frame, cache, body)
	}
	rate := mustRun(t, against(
		collecttest.HAR(entry("/a", "DENY", "private", "1"), entry("/b", "DENY", "private", "1"), entry("/c", "DENY", "private", "1")),
		collecttest.HAR(entry("/a", "SAMEORIGIN", "private", "1"), entry("/b", "SAMEORIGIN", "public", "2"), entry("/c", "DENY", "private", "1")),
	)).Measurements.Regression
	collecttest.WantRateOf(t, rate, 1, 5, "1 header_changed: Cache-Control", "1 value_changed: GET /b · $", "2 header_changed: X-Frame-Options")
}

func TestARedirectToASignInIsARefusal(t *testing.T) {
	capture := func(answer string) string {
		status, location, _ := strings.Cut(answer, " ")
		return collecttest.HAR(fmt.Sprintf(`{"startedDateTime": "2026-03-01T10:00:00Z", "time": 1, "request": {"method": "GET", "url": "http://localhost/sso"},
			"response": {"status": %s, "headers": [{"name": "location", "value": %q}], "content": {"text": ""}}}`, status, location))
	}
	for _, c := range []struct{ recorded, replayed, check string }{
		{"302 /accounts/login/?next=/sso", "200", grader.CheckRefusalLost},
		{"303 https://id.example/oauth2/authorize?state=1", "200", grader.CheckRefusalLost},
		{"302 wp-login.php", "200", grader.CheckRefusalLost},
		{"401", "302 /home", grader.CheckRefusalLost},
		{"200", "302 /users/sign_in", grader.CheckEndpointBroken},
		{"401", "302 /login", "status_changed"},
		{"302 /login", "401", "status_changed"},
		{"302 /catalogin?from=/login", "200", "status_changed"},
		{"301 /sso/", "200", "status_changed"},
	} {
		found := mustRun(t, against(capture(c.recorded), capture(c.replayed))).Measurements.Regression.Findings
		collecttest.Equal(t, c.recorded+" → "+c.replayed+": "+found[0].Check, c.recorded+" → "+c.replayed+": "+c.check)
	}
}
