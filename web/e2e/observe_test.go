package e2e

import (
	"net/http"
	"strings"
	"testing"

	"shipgrade/web/app"
)

func TestEachRequestHasOneLineInTheLogAndNoSecret(t *testing.T) {
	s := newSite(t)
	link := s.setupLink()
	viewer := s.token(app.Viewer)
	viewer.get("/reports/unknown?code=SAMPLESECRET")
	for _, path := range []string{link, link + "/", link + "/more", "/elsewhere" + link, "/sign-in?next=" + link} {
		s.anonymous().get(path)
	}
	s.anonymous().do(http.MethodPut, link, "", nil)
	s.anonymous().with("Origin", "https://other.example").form(link, "password", "SAMPLESECRET")
	log := s.log.String()
	equal(t, "lines", strings.Count(log, "\n"), 8)
	contains(t, log, "method=GET route=/reports/:id path=/reports/unknown status=404", `client=192.0.2.1 by="token viewer"`,
		"method=POST route=/welcome/:secret status=403")
	for _, secret := range []string{"SAMPLESECRET", strings.TrimPrefix(link, "/welcome/"), "sg_"} {
		if strings.Contains(log, secret) {
			t.Errorf("%s is in the log:\n%s", secret, log)
		}
	}
}

func TestMetricsAreForThoseWhoMayRead(t *testing.T) {
	s := newSite(t)
	s.anonymous().get("/metrics").want(http.StatusUnauthorized)
	ci := s.token(app.Submitter)
	ci.get("/metrics").want(http.StatusForbidden)
	ci.submit(run{m: tests(passA)})
	ci.do("SAMPLEMETHOD", "/samplepath", "", nil)
	for _, c := range []*client{s.token(app.Viewer), s.browser(app.Viewer)} {
		body := c.get("/metrics").want(http.StatusOK).body
		contains(t, body, "# TYPE shipgrade_http_requests_total counter\n", "go_goroutines ", "shipgrade_build_info{",
			`shipgrade_http_requests_total{method="POST",route="/api/v1/reports",status="201"} 1`+"\n",
			`shipgrade_http_request_duration_seconds_bucket{route="/api/v1/reports",le="+Inf"} 1`+"\n",
			`shipgrade_reports{verdict="ready"} 1`+"\n", `shipgrade_reports{verdict="not_ready"} 0`+"\n")
		equal(t, "a request's own words are labels", strings.Contains(body, "SAMPLEMETHOD") || strings.Contains(body, "samplepath"), false)
	}
}

func TestReadinessFailsWhereLivenessDoesNot(t *testing.T) {
	for name, fail := range map[string]func(*site){
		"stopping": func(s *site) { s.server.Drain() }, "database": func(s *site) { check(t, s.store.Close()) },
	} {
		s := newSite(t)
		s.anonymous().get("/readyz").want(http.StatusOK)
		fail(s)
		contains(t, s.anonymous().get("/readyz").want(http.StatusServiceUnavailable).body, name)
		s.anonymous().get("/healthz").want(http.StatusOK)
	}
}
