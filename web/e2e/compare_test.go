package e2e

import (
	"net/http"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/whatif"
	"shipgrade/web/app"
)

func comparePath(to, from report.Report) string {
	return "/reports/" + to.ID + "/compare?with=" + from.ID
}

// wantWhy fails unless the API and the page blame just these factors.
func (c *client) wantWhy(from, to report.Report, factors ...string) whatif.Comparison {
	c.site.t.Helper()
	comparison := decode[whatif.Comparison](c.api(http.MethodGet, comparePath(to, from), "").want(http.StatusOK))
	var named []string
	for _, factor := range comparison.Why.Factors {
		named = append(named, string(factor))
	}
	equal(c.site.t, "factors", named, factors)
	page := c.page(comparePath(to, from))
	equal(c.site.t, "sections marked", attrs(page.Find("section:has(h2 .tag)"), "id"), append([]string{}, factors...))
	equal(c.site.t, "sentence", text(page.Find("#why")), comparison.Why.Sentence)
	return comparison
}

func TestAComparisonBlamesTheResultsAndNotAConfigChangeThatMovedNothing(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	from := member.submit(run{m: failingWith(fault("GET /old", "", 1), fault("GET /both", "", 1))})
	s.configure("readiness: {families: {regression: {weight: 2}}}")
	to := member.submit(run{m: failingWith(fault("GET /new", "", 40), fault("GET /both", "", 1))})
	equal(t, "sentence", member.wantWhy(from, to, "results").Why.Sentence, "The verdict went from Ready to Not ready because the results changed.")
	page := member.page(comparePath(to, from))
	equal(t, "new, then gone", texts(page.Find("#results .cited a")), []string{"GET /new", "GET /old"})
	equal(t, "config", texts(page.Find("#config li")), []string{"Regression weight 1 → 2"})
	for _, address := range attrs(page.Find("main section a"), "href") {
		member.visit(address)
	}
	equal(t, "with itself", member.wantWhy(to, to).Why.Sentence, "Both are Not ready.")
}

func TestAComparisonBlamesTheConfigOrBothWhereEitherOrOnlyBothTurnIt(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	a, b, c := member.submit(run{m: tests(passA)}), member.submit(run{m: tests(passB)}), member.submit(run{m: tests(passC)})
	s.configure(floorA)
	strictB, strictC := member.submit(run{m: tests(passB)}), member.submit(run{m: tests(passC)})
	member.wantWhy(b, strictB, "config")
	member.wantWhy(strictB, b, "config")
	member.wantWhy(a, strictB, "results", "config")
	member.wantWhy(b, strictC, "results", "config")
	member.wantWhy(a, strictC, "results")
	member.wantWhy(c, strictC)
}

func TestAComparisonBlamesAnAcceptanceThatStartedWasReopenedOrEnded(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	frozen := member.submit(run{m: tests(960)})
	made := member.accept(frozen, terms(worst(frozen), 0))
	ready := member.submit(run{m: tests(960)})
	started := member.wantWhy(frozen, ready, "acceptances")
	equal(t, "started and stopped", []int{len(started.Started), len(started.Stopped)}, []int{1, 0})
	contains(t, text(member.page(comparePath(ready, frozen)).Find(".standing")), "The verdict does not move")

	s.advance(day)
	lapsed := member.submit(run{m: tests(960)})
	member.extend(made, 7).want(http.StatusOK)
	member.wantWhy(ready, lapsed, "acceptances")
	member.reopen(made).want(http.StatusOK)
	reopened := member.submit(run{m: tests(960)})
	stopped := member.wantWhy(ready, reopened, "acceptances")
	equal(t, "started and stopped", []int{len(stopped.Started), len(stopped.Stopped)}, []int{0, 1})
}

func TestAnAcceptanceThatWasThereAllAlongIsNotBlamed(t *testing.T) {
	member := newSite(t).token(app.Member)
	r := member.submit(run{m: failingWith(fault("GET /known", "", 40))})
	made := member.accept(r, terms(worst(r), 7))
	clean := member.submit(run{m: tests(passA)})
	worse := member.submit(run{m: failingWith(fault("GET /known", "", 40), fault("GET /new", "", 30))})
	member.reopen(made).want(http.StatusOK)
	comparison := member.wantWhy(clean, worse, "results")
	equal(t, "acceptances apart", len(comparison.Started)+len(comparison.Stopped), 0)
}

func TestAReopenedSelectionIsBlamedForAFindingThatOnlyTheLaterReportHas(t *testing.T) {
	member := newSite(t).token(app.Member)
	large, small := fault("GET /large", "", 40), fault("GET /small", "", 1)
	r := member.submit(run{m: failingWith(large, small)})
	made := member.accept(r, terms(grader.Choice{Findings: []string{keyAt(r, grader.Regression, 0), keyAt(r, grader.Regression, 1)}}, 7))
	from := member.submit(run{m: failingWith(small)})
	member.reopen(made).want(http.StatusOK)
	member.wantWhy(from, member.submit(run{m: failingWith(large)}), "results", "acceptances")
}

func TestANotReadyReportOffersTheLastReadyOneOfItsJob(t *testing.T) {
	admin := newSite(t).token(app.Admin)
	first := admin.submit(run{m: tests(passC)})
	equal(t, "offers with no Ready before", admin.page("/reports/"+first.ID).Find("#last-ready").Length(), 0)
	admin.submit(run{m: tests(passA)})
	last := admin.submit(run{m: tests(passB)})
	admin.withdraw(admin.submit(run{m: tests(passA)}))
	for _, other := range []run{{job: "load"}, {branch: "feature"}, {service: "search"}} {
		other.m = tests(passA)
		admin.submit(other)
	}
	r := admin.submit(run{m: tests(passC)})
	admin.submit(run{m: tests(passA)})
	equal(t, "the offer", admin.page("/reports/"+r.ID).Find("#last-ready").AttrOr("href", ""), comparePath(r, last))
	equal(t, "the API's choice", decode[whatif.Comparison](admin.api(http.MethodGet, "/reports/"+r.ID+"/compare", "")).From.ID, last.ID)
	contains(t, text(admin.page("/reports/"+first.ID+"/compare").Find("main")), "no earlier Ready report")
}

func TestAnyGradedReportCanBeChosenToCompareWith(t *testing.T) {
	member := newSite(t).token(app.Member)
	listed, elsewhere := member.submit(run{m: tests(passC)}), member.submit(run{service: "search", m: tests(passA)})
	r, running := member.submit(run{m: tests(passC)}), member.submit(run{})
	form := member.open("/reports/"+r.ID+"/compare", "form.filters")
	equal(t, "from the list", text(form.set("with", listed.ID).press("Compare").page().Find("#why")), "Both are Not ready.")
	for _, link := range []string{elsewhere.ID, elsewhere.URL + "/families/trend?q=x"} {
		contains(t, text(member.land(form.set("link", link).press("Compare")).Find("#why")), "from Ready to Not ready")
	}
	member.api(http.MethodGet, comparePath(r, running), "").blames("with")
	member.api(http.MethodGet, comparePath(running, r), "").problem(http.StatusConflict)
}

func (c *client) changes(to, from report.Report) []string {
	c.site.t.Helper()
	return texts(c.page(comparePath(to, from)).Find(".changed-findings > .tag"))
}

func TestAFindingIsGoneOrNewOnlyWhereBothReportsLookedForIt(t *testing.T) {
	member := newDocumentedSite(t).token(app.Member)
	full, bare := member.submit(run{build: "v1", m: everyFamily()}), member.submit(run{build: "v2", m: tests(passA)})
	equal(t, "with families lost", member.changes(bare, full), []string{"1 gone", "1 not looked for in the later report", "1 not looked for in the later report"})
	page := member.page(familyPath(bare, grader.Security) + "?state=gone")
	equal(t, "green marks on the family's page", page.Find("#findings .tag.ready").Length(), 0)
	contains(t, text(page.Find("#findings")), "Not looked for 1")

	inPart := func(part string, findings ...grader.Finding) report.Report {
		m := failingWith(findings...)
		m.Regression.Parts = []grader.Part{{Name: part, Passed: m.Regression.Passed, Total: m.Regression.Total}}
		for i := range findings {
			findings[i].Part = part
		}
		return member.submit(run{m: m})
	}
	traffic, unit := inPart(grader.PartTraffic, fault("GET /a", "", 1)), inPart(grader.PartTests, fault("adds", "", 1))
	equal(t, "with another part", member.changes(unit, traffic), []string{"1 not looked for in the earlier report", "1 not looked for in the later report"})
	member.wantWhy(traffic, unit, "results")
}

func TestAComparisonListsAFindingThatGrewAndAllThatItCounts(t *testing.T) {
	member := newDocumentedSite(t).token(app.Member)
	from := member.submit(run{m: failingWith(fault("GET /a", "", 1), fault("GET /b", "", 5), fault("GET /c", "", 2))})
	to := member.submit(run{m: failingWith(fault("GET /a", "", 200), fault("GET /b", "", 4), fault("GET /c", "", 2))})
	equal(t, "changes", texts(member.page(comparePath(to, from)).Find(".changed-findings > *")), []string{"1 grew", "GET /a ×1 → ×200", "1 shrank", "GET /b ×5 → ×4"})
	equal(t, "the count before", member.wantWhy(from, to, "results").Findings[0].Grew.Findings[0].Was, 1)

	many, clean := member.submit(run{m: manyFaults(30)}), member.submit(run{m: tests(passA)})
	for _, path := range []string{comparePath(clean, many), comparePath(many, clean)} {
		more := member.page(path).Find(`.changed-findings a:contains("and 25 more")`)
		equal(t, "findings behind the link", member.follow(more).Find(".changed-findings li a").Length(), 30)
	}
}

func TestAComparisonRunsFromTheEarlierReportAndNamesJobsAndBranches(t *testing.T) {
	member := newSite(t).token(app.Member)
	first := member.submit(run{build: "v1", job: "unit", branch: "main", m: tests(passA)})
	later := member.submit(run{build: "v2", job: "load", branch: "feature", m: tests(passC)})
	page := member.page(comparePath(first, later))
	equal(t, "columns", texts(page.Find("#results thead th")), []string{"Family", "This report", "Later report"})
	contains(t, text(page.Find("#why")), "from Ready to Not ready")
	equal(t, "changes", member.changes(first, later), []string{"1 new"})
	contains(t, text(page.Find(`option[value="`+later.ID+`"]`)), "v2 · load · feature · Not ready")
}
