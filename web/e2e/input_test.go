package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

func TestBadInputNamesItsFieldAndStoresNothing(t *testing.T) {
	with := func(rest string) string { return `{"service": "orders", ` + rest + `}` }
	rate := func(rest string) string { return with(`"measurements": {"regression": {` + rest + `}}`) }
	s, ci := siteWithToken(t, app.Submitter)
	for _, c := range []struct{ field, body string }{
		{"service", `{}`},
		{"service", `{"service": "a/b"}`},
		{"service", `{"service": ".."}`},
		{"service", with(`"service": "search"`)},
		{"config", with(`"config": {}`)},
		{"readiness", with(`"readiness": {"verdict": "ready"}`)},
		{"build", run{build: strings.Repeat("é", 201)}.json()},
		{"branch", with(`"branch": "a\u0000b"`)},
		{"started_at", with(`"started_at": "yesterday"`)},
		{"started_at", run{started: epoch.Add(10*time.Minute + time.Millisecond)}.json()},
		{"started_at", run{started: time.Unix(0, 0)}.json()},
		{"rerun_of", run{rerunOf: "unknown", m: tests(passA)}.json()},
		{"measurements", run{ungraded: true}.json()},
		{"measurements.regresion", with(`"measurements": {"regresion": {"passed": 0, "total": 9}}`)},
		{"measurements.regression", with(`"measurements": {"regression": null}`)},
		{"measurements.regression.total", rate(`"passed": 0`)},
		{"measurements.regression.failed", rate(`"passed": 9, "total": 9, "failed": 3`)},
		{"measurements.regression.passed", rate(`"passed": 10, "total": 9`)},
		{"measurements.regression.passed", rate(`"passed": -1, "total": 9`)},
		{"measurements.regression.passed", rate(`"passed": 8.5, "total": 9`)},
		{"measurements.regression.findings", rate(`"passed": 8, "total": 9, "findings": [{"check": "body", "count": 2}]`)},
		{"measurements.regression.findings.0.cuont", rate(`"passed": 8, "total": 9, "findings": [{"check": "body", "cuont": 1}]`)},
		{"measurements.regression.parts", rate(`"passed": 9, "total": 9, "parts": [{"name": "a", "passed": 1, "total": 1}]`)},
		{"measurements.security.findings.0.severity", with(`"measurements": {"security": {"findings": [{"check": "x", "severity": "CRITICAL"}]}}`)},
		{"measurements.runtime_health.findings.0.check", with(`"measurements": {"runtime_health": {"findings": [{"check": "oom"}]}}`)},
		// This one is found only while grading, after the service and the report were written.
		{"measurements.performance.latency_ms.p99", with(`"measurements": {"performance": {"transactions": 1, "recorded_p99_ms": 9}}`)},
	} {
		ci.api(http.MethodPost, "/reports", c.body).blames(c.field)
	}
	s.wantNothingStored()
}

func TestInputAtItsBoundsIsTaken(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	label := strings.Repeat("é", 200)
	r := ci.report(ci.submit(run{service: "A.b_c-9", build: label, branch: label, job: label, started: epoch.Add(10 * time.Minute)}).ID)
	equal(t, "labels", r.Labels, grader.Labels{Service: "A.b_c-9", Build: label, Branch: label, Job: label})

	elsewhere := epoch.Add(-time.Hour).In(time.FixedZone("", 5*3600))
	equal(t, "start", ci.report(ci.submit(run{started: elsewhere}).ID).StartedAt.Format(time.RFC3339), "2026-10-24T13:02:00Z")
}

func TestABodyCutAnywhereOrFollowedByMoreStoresNothing(t *testing.T) {
	s := newSite(t)
	ci, whole := s.token(app.Submitter), run{m: tests(passC)}.json()
	for end := range len(whole) {
		contains(t, ci.api(http.MethodPost, "/reports", whole[:end]).problem(http.StatusUnprocessableEntity).Detail, "cut short")
	}
	ci.api(http.MethodPost, "/reports", whole+whole).problem(http.StatusUnprocessableEntity)
	s.wantNothingStored()
}

func TestABadFinishLeavesTheReportRunning(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	r := ci.submit(run{})
	for _, c := range []struct{ field, body string }{
		{"status", `{}`},
		{"status", `{"status": "running"}`},
		{"verdict", `{"status": "error", "verdict": "ready"}`},
		{"measurements", `{"status": "completed"}`},
		{"measurements", `{"status": "error", "measurements": {}}`},
		{"measurements.security", `{"status": "completed", "measurements": {"regression": {"passed": 1, "total": 1}, "security": null}}`},
		{"error", `{"status": "completed", "error": "it broke", "measurements": {"regression": {"passed": 1, "total": 1}}}`},
		{"measurements.performance.latency_ms.p99", `{"status": "completed", "measurements": {"performance": {"transactions": 1, "recorded_p99_ms": 9}}}`},
	} {
		ci.api(http.MethodPost, "/reports/"+r.ID+"/finish", c.body).blames(c.field)
	}
	equal(t, "the stored report", ci.report(r.ID), r)
	ci.finish(r.ID, completed(tests(passA))).want(http.StatusOK)
}

func TestABodyDeclaredOverTheLimitIsRefusedUnread(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	declare := func(length int64) *reply {
		r := httptest.NewRequest(http.MethodPost, origin+wire.Prefix+"/reports", strings.NewReader(run{m: tests(passA)}.json()))
		r.ContentLength = length
		return ci.send(r)
	}
	contains(t, declare(wire.MaxReportBody+1).problem(http.StatusRequestEntityTooLarge).Detail, "128 MiB")
	s.wantNothingStored()
	declare(wire.MaxReportBody).want(http.StatusCreated)
}

func TestABodyOfUnknownLengthIsCutOffAtTheLimit(t *testing.T) {
	c := newSite(t).anonymous()
	for size, want := range map[int]int{wire.MaxBody: http.StatusUnauthorized, wire.MaxBody + 1: http.StatusRequestEntityTooLarge} {
		body := io.MultiReader(strings.NewReader(strings.Repeat("x", size)))
		c.do(http.MethodPost, "/sign-in", "application/x-www-form-urlencoded", body).want(want)
	}
}

func TestABadQueryIsNotReadAsNoFilter(t *testing.T) {
	viewer := newSite(t).token(app.Viewer)
	for _, query := range []string{"servce=orders", "verdict=green", "from=24.10.2026", "to=2026-02-30", "after=x", "limit=201", "limit=-1", "limit=x"} {
		field, _, _ := strings.Cut(query, "=")
		viewer.api(http.MethodGet, "/reports?"+query, "").blames(field)
	}
	equal(t, "reports", len(viewer.reports("limit=200").Reports), 0)
}

func TestWhatDoesNotExistIsNotFound(t *testing.T) {
	admin := newSite(t).token(app.Admin)
	admin.api(http.MethodGet, "/reports/unknown", "").problem(http.StatusNotFound)
	admin.api(http.MethodGet, "/unknown", "").problem(http.StatusNotFound)
	admin.finish("unknown", completed(tests(passA))).problem(http.StatusNotFound)
	for _, path := range []string{"/reports/unknown", "/reports/%00", "/unknown"} {
		equal(t, path, text(admin.get(path).want(http.StatusNotFound).page().Find("h1")), "Not Found")
	}
}

func TestAFaultOfTheServerIsLoggedAndNotShown(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	check(t, s.store.Close())
	p := ci.api(http.MethodPost, "/reports", run{m: tests(passA)}.json()).problem(http.StatusInternalServerError)
	s.anonymous().get("/welcome/LINKSECRET").want(http.StatusInternalServerError)
	contains(t, s.log.String(), "database is closed", "/welcome/:secret")
	if strings.Contains(p.Detail, "database is closed") || strings.Contains(s.log.String(), "LINKSECRET") {
		t.Errorf("the reply gives the cause away, or the log the link:\n%s\n%s", p.Detail, s.log.String())
	}
}
