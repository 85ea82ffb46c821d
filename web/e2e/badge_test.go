package e2e

import (
	"encoding/xml"
	"net/http"
	"testing"

	"shipgrade/web/app"
)

const badgePath = "/api/v1/services/orders/badge.svg"

func (s *site) badgeSays() string {
	s.t.Helper()
	r := s.anonymous().with("If-None-Match", "*").get(badgePath).want(http.StatusOK)
	equal(s.t, "type", r.header.Get("Content-Type"), "image/svg+xml")
	contains(s.t, r.header.Get("Cache-Control"), "no-store", "no-cache")
	var image struct {
		Title string `xml:"title"`
	}
	check(s.t, xml.Unmarshal([]byte(r.body), &image))
	return image.Title
}

func TestAPrivateServiceLooksLikeAnUnknownOne(t *testing.T) {
	s := newSite(t)
	admin, unknown := s.browser(app.Admin), s.anonymous().get(badgePath).want(http.StatusNotFound)
	wantPrivate := func() {
		t.Helper()
		private := s.anonymous().get(badgePath).want(http.StatusNotFound)
		equal(t, "body", private.body, unknown.body)
		equal(t, "headers", private.header, unknown.header)
		equal(t, "Markdown", admin.page("/services/orders/settings").Find("#badge").Length(), 0)
	}
	admin.submit(run{m: tests(passA)})
	wantPrivate()
	page := admin.land(admin.settings("orders").set("public_badge", "true").press("Save"))
	equal(t, "Markdown", text(page.Find("#badge code")), "[![Readiness]("+origin+badgePath+")]("+origin+"/services/orders)")
	equal(t, "badge", s.badgeSays(), "orders: Ready")
	contains(t, admin.get("/audit").body, "Public badge")
	admin.settings("orders").set("public_badge", "false").press("Save").redirect()
	wantPrivate()
}

func TestTheBadgeSaysWhatHomeShows(t *testing.T) {
	s, admin := siteWithToken(t, app.Admin)
	admin.submit(run{branch: "feature", m: tests(passA)})
	admin.api(http.MethodPatch, "/services/orders", `{"public_badge": true}`).want(http.StatusOK)
	equal(t, "with no report on the default branch", s.badgeSays(), "orders: No verdict")
	for _, step := range []struct {
		run  run
		want string
	}{
		{run{build: "v1", job: "api", m: tests(passC)}, "Not ready"},
		{run{build: "v1", job: "ui", m: tests(passA)}, "Not ready"},
		{run{build: "v2"}, "Still grading"},
		{run{build: "v2", ungraded: true, m: tests(passA)}, "No verdict"},
		{run{build: "v2", m: tests(passA)}, "No verdict"},
		{run{build: "v2", job: "api", m: tests(passA)}, "Ready"},
	} {
		admin.submit(step.run)
		equal(t, "badge", s.badgeSays(), "orders: "+step.want)
	}
	admin.api(http.MethodPatch, "/services/orders", `{"archived": true}`).want(http.StatusOK)
	equal(t, "archived", s.badgeSays(), "orders: Archived")
}
