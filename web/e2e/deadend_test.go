package e2e

import (
	"net/http"
	"testing"

	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
)

func TestASubmitterIsLedToNoPageThatRefusesThem(t *testing.T) {
	s := newSite(t)
	s.browser(app.Admin).upload(field("service", "orders"), field("build", "v1"), file("unit.xml", junit(20))).redirect()
	link, err := s.app.Accounts.Invite(t.Context(), app.Operator(), accounts.InviteInput{Name: "sam", Role: app.Submitter})
	check(t, err)
	start := s.anonymous().form("/welcome/"+link, "password", "sample password").redirect()
	equal(t, "the first page", start, "/reports/new")
	equal(t, "after signing in", s.anonymous().form("/sign-in", "name", "sam", "password", "sample password", "next", "/").redirect(), start)

	sender := s.browser(app.Submitter)
	own := sender.upload(field("service", "orders"), field("build", "v1"), file("unit.xml", junit(19, "expected 1"))).redirect()
	for _, path := range []string{start, "/quality/new", "/rollouts/new", own, "/account", "/people"} {
		for _, href := range attrs(sender.get(path).page().Find(`a[href^="/"]`), "href") {
			equal(t, "the status of "+href+" from "+path, sender.get(href).status, http.StatusOK)
		}
	}
}

func TestALinkThatNoLongerWorksOffersToSignIn(t *testing.T) {
	page := newSite(t).anonymous().get("/welcome/USED").want(http.StatusNotFound).page()
	equal(t, "the way on", attrs(page.Find("main a"), "href"), []string{"/sign-in"})
}
