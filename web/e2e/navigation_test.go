package e2e

import (
	"net/http"
	"testing"

	"shipgrade/grader"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
)

func TestABlockedBuildLeadsToItsFindingAndItsFloor(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	r := member.submit(run{m: everyFamily()})
	tab := member.page("/reports/" + r.ID)
	equal(t, "tabs that block", texts(tab.Find(".tabs a:has(.chip)")), []string{"Regression C"})

	finding := member.follow(tab.Find("#path .finding-title a").First())
	equal(t, "the way to all findings", text(member.follow(finding.Find("#one-finding a")).Find(".pills [aria-current]")), "Open 1")
	equal(t, "the floor's row", text(member.follow(finding.Find("#change-floor")).Find("#family-regression h3")), "Regression")
	equal(t, "a viewer's way to the floor", s.browser(app.Viewer).page(familyPath(r, grader.Regression)).Find("#change-floor").Length(), 0)
}

func TestAListOfOneServiceLeadsBackToIt(t *testing.T) {
	member := newSite(t).browser(app.Member)
	member.submit(run{m: tests(passA)})
	for _, list := range []string{"/reports", "/quality", "/rollouts", "/acceptances"} {
		equal(t, list, member.page(list+"?service=orders").Find(`.heading a[href="/services/orders"]`).Length(), 1)
		equal(t, list+" of all services", member.page(list).Find(`.heading a[href^="/services/"]`).Length(), 0)
	}
}

func TestTheTrendNamesTheFamiliesThatGetNoRow(t *testing.T) {
	member := newSite(t).browser(app.Member)
	member.submit(run{m: tests(passA)})
	page := member.page("/services/orders")
	equal(t, "rows", texts(page.Find("#trend tbody th")), []string{"Regression", "Confidence"})
	contains(t, text(page.Find("#never-graded")), "Performance, Resilience", "Data layer and Trend.")
}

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
