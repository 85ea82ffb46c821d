package e2e

import (
	"testing"

	"shipgrade/grader"
	"shipgrade/web/app"
)

func TestABlockedBuildLeadsToItsFindingAndItsFloor(t *testing.T) {
	s := newSite(t)
	member := s.browser(app.Member)
	r := member.submit(run{m: everyFamily()})
	tab := member.page("/reports/" + r.ID)
	equal(t, "tabs that block", texts(tab.Find(".tabs a:has(.chip)")), []string{"Regression C"})

	finding := member.follow(tab.Find("#path .cited a").First())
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
