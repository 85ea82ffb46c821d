package e2e

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
)

func familyPath(r report.Report, family grader.Family) string {
	return "/reports/" + r.ID + "/families/" + string(family)
}

func listedFindings(page *goquery.Document) []string {
	return texts(page.Find("#findings .finding-title strong"))
}

func TestEveryFamilyHasAPageThatSaysHowItsLetterWasReached(t *testing.T) {
	member := newSite(t).browser(app.Member)
	member.submit(run{m: tests(passA)})
	r := member.submit(run{m: everyFamily()})
	explained := map[grader.Family]string{
		grader.Regression: "960 of 1,000 assertions", grader.Performance: "Over 1,204 transactions", grader.Resilience: "24 of 24 faulted requests",
		grader.SpecAdherence: "99 of 100 calls", grader.Security: "Open: 1 high finding", grader.MockFidelity: "99 of 100 outbound calls",
		grader.Coverage: "75 of 100 production calls", grader.RuntimeHealth: "Open: 2 restarts", grader.DataLayer: "50 of 50 statements",
		grader.Trend: "Regression fell from A to C",
	}
	for _, info := range grader.StandardFamilies() {
		page, row := member.page(familyPath(r, info.Family)), r.Readiness.Row(info.Family)
		equal(t, info.Name+": letter", text(page.Find(".family-head .chip")), string(row.Letter))
		contains(t, text(page.Find("#grade")), row.Measured, explained[info.Family])
		equal(t, info.Name+": steps", page.Find("#steps .shortfalls > li").Length(), grader.A.Points()-row.Letter.Points())
		equal(t, info.Name+": lists findings", page.Find("#findings").Length() == 1, info.HasFindings() && info.Family != grader.Performance)
		equal(t, info.Name+": history", page.Find("#history tbody tr").Length(), 2)
	}
	step := member.page(familyPath(r, grader.Regression)).Find("#steps .shortfalls > li").First()
	contains(t, text(step), "Fix 1 finding, 40 assertions, to reach 98%")
	equal(t, "where the step leads", listedFindings(member.follow(step.Find("a"))), []string{"$.total"})
}

func TestAFamilyWithoutALetterSaysWhy(t *testing.T) {
	member := newSite(t).browser(app.Member)
	onlyTests, noTests := member.submit(run{m: tests(passA)}), member.submit(run{job: "scan", m: &grader.Measurements{Security: &grader.Scan{Scanned: 1}}})
	ungraded, running := member.submit(run{m: tests(passC), ungraded: true}), member.submit(run{})
	for _, info := range grader.StandardFamilies() {
		r := onlyTests
		if info.Family == grader.Regression {
			r = noTests
		}
		page, row := member.page(familyPath(r, info.Family)), r.Readiness.Row(info.Family)
		contains(t, text(page.Find("#grade")), "n/a", row.Measured, row.Remedy(), "never blocks")
		for _, r := range []report.Report{ungraded, running} {
			page := member.page(familyPath(r, info.Family))
			contains(t, text(page.Find("main")), info.Name+" has no letter", r.Readiness.Summary)
			equal(t, "ways to accept without a grade", page.Find(`[href*="/accept?"], input[name=findings]`).Length(), 0)
		}
	}
	member.get(familyPath(onlyTests, "speed")).want(http.StatusNotFound)
}

func TestFindingsAreNewStillThereGoneOrAcceptedAndTheCountsMatchTheLists(t *testing.T) {
	member := newSite(t).browser(app.Member)
	of := func(field string, count int64) grader.Finding { return fault("GET /orders", field, count) }
	first := member.submit(run{build: "v1", m: failingWith(of("gone-accepted", 9), of("kept-accepted", 8), of("kept", 7), of("gone", 6))})
	equal(t, "tabs with nothing to compare with", texts(member.page(familyPath(first, grader.Regression)).Find("#findings .pills a")), []string{"Open 4", "Accepted 0"})
	member.accept(first, terms(grader.Choice{Findings: []string{keyAt(first, grader.Regression, 0), keyAt(first, grader.Regression, 1)}}, 7))
	r := member.submit(run{build: "v2", m: failingWith(of("new-accepted", 9), of("kept-accepted", 8), of("kept", 7), of("new", 6), of("newer", 5))})
	member.accept(r, terms(worst(r), 7))

	page, lists := member.page(familyPath(r, grader.Regression)), map[string][]string{}
	for _, tab := range page.Find("#findings .pills a").EachIter() {
		lists[text(tab)] = listedFindings(member.follow(tab))
	}
	equal(t, "tabs and their lists", lists, map[string][]string{
		"Open 3": {"kept", "new", "newer"}, "New 2": {"new", "newer"}, "Still there 1": {"kept"},
		"Gone 2": {"gone-accepted", "gone"}, "Accepted 2": {"new-accepted", "kept-accepted"},
	})
	equal(t, "the Accepted group", texts(page.Find("#accepted .finding-title strong")), []string{"new-accepted", "kept-accepted"})
	contains(t, text(page.Find("#accepted")), "Known rounding change", "owner payments team", "until Oct 31, 2026 UTC", "accepted by member")
	gone := decode[reports.FamilyDetail](member.api(http.MethodGet, familyPath(r, grader.Regression)+"?state=gone", "")).Findings
	equal(t, "the cover of a finding that is gone", gone[0].Cover, grader.Cover{})
}

func TestFindingsOfAFamilyThatWasNotMeasuredAreNotCalledFixed(t *testing.T) {
	member := newSite(t).browser(app.Member)
	member.submit(run{m: everyFamily()})
	page := member.page(familyPath(member.submit(run{m: tests(passA)}), grader.Security) + "?state=gone")
	contains(t, text(page.Find("#findings")), "Not looked for 1", "cookie_flags", "did not measure Security")
}

func TestASearchTakesEveryWordLiterally(t *testing.T) {
	member := newSite(t).browser(app.Member)
	detailed := fault("POST /carts", "plain", 1)
	detailed.Detail = "Expected a Voucher"
	r := member.submit(run{m: failingWith(fault("GET /a", "100%", 6), fault("GET /a", "1000", 5), fault("GET /a", "a_b", 4),
		fault("GET /a", "axb", 3), fault("GET /a", `c\d?`, 2), detailed)})
	for typed, want := range map[string][]string{
		"%": {"100%"}, "0%": {"100%"}, "_": {"a_b"}, "a_b": {"a_b"}, `\`: {`c\d?`}, "? get": {`c\d?`}, "100": {"100%", "1000"},
		"VOUCHER post": {"plain"}, "voucher get": {}, "'": {},
	} {
		page := member.open(familyPath(r, grader.Regression), "form[role=search]").set("q", typed).press("Search").want(http.StatusOK).page()
		equal(t, "found for "+typed, listedFindings(page), want)
	}
}

func TestFindingsArePagedWithinTheirSearchAndNoneIsSkipped(t *testing.T) {
	member := newSite(t).browser(app.Member)
	for count, wantPages := range map[int]int{50: 1, 51: 2, 101: 3} {
		var findings []grader.Finding
		var want, got []string
		for n := range count {
			want = append(want, "wanted-"+strconv.Itoa(100+n))
			findings = append(findings, fault("GET /"+want[n], want[n], 1), fault("GET /x", strconv.Itoa(n), 1))
		}
		page, pages := member.page(familyPath(member.submit(run{m: failingWith(findings...)}), grader.Regression)+"?q=wanted"), 1
		for got = listedFindings(page); page.Find(`a[href*="after="]`).Length() > 0; pages++ {
			page = member.follow(page.Find(`a[href*="after="]`))
			got = append(got, listedFindings(page)...)
		}
		equal(t, "findings", got, want)
		equal(t, "pages", pages, wantPages)
	}
}

func TestAnAcceptedGroupLeadsToAllOfItsFindings(t *testing.T) {
	admin := newSite(t).browser(app.Admin)
	findings := []grader.Finding{fault("GET /other", "apart", 9)}
	for n := range 6 {
		findings = append(findings, fault("GET /legacy", strconv.Itoa(n), 1))
	}
	r := admin.submit(run{m: failingWith(findings...)})
	admin.accept(r, terms(worst(r), 7))
	admin.accept(r, terms(grader.Choice{Kind: grader.AcceptGlob, Family: grader.Regression, Glob: "/legacy"}, 7))
	all := admin.page(familyPath(r, grader.Regression)).Find("#accepted .bar-below a")
	equal(t, "link", text(all), "All 6 findings")
	equal(t, "findings", listedFindings(admin.follow(all)), []string{"0", "1", "2", "3", "4", "5"})
}

func TestAFamilysHistoryIsOfItsJobAndEndsWithTheReport(t *testing.T) {
	member := newSite(t).browser(app.Member)
	var reports []report.Report
	for _, r := range []run{{build: "v1"}, {build: "load", job: "load"}, {build: "side", branch: "feature"}, {build: "v2"}, {build: "v3"}} {
		r.m = tests(passA)
		reports = append(reports, member.submit(r))
	}
	equal(t, "history", attrs(member.page(familyPath(reports[3], grader.Regression)).Find("#history tbody a"), "href"),
		[]string{familyPath(reports[3], grader.Regression), familyPath(reports[0], grader.Regression)})
}

func TestASlowerEndpointIsAcceptedOnThePerformancePage(t *testing.T) {
	slower := func() run {
		m := tests(1000)
		m.Performance = &grader.Timing{
			Transactions: 9, Latency: grader.Latency{P99: new(310.0)}, RecordedP99: new(300.0), Allowance: 50,
			Findings: []grader.Finding{{Check: grader.CheckSlower, Endpoint: "GET /a", Count: 8}},
		}
		return run{m: m}
	}
	member := newSite(t).browser(app.Member)
	page := member.page(familyPath(member.submit(slower()), grader.Performance))
	contains(t, text(page.Find("#grade")), "plus 50 ms for chance", "With 1 slower endpoint open, the letter is at best C.")
	contains(t, text(member.confirm(member.follow(page.Find(".finding a.button"))).Find("#grade")), "lifted from C")
	next := member.submit(slower())
	equal(t, "the next report", next.Readiness.Row(grader.Performance).Letter, grader.A)
}

func TestChangingAFloorOpensTheConfigThatTheServiceUsesNow(t *testing.T) {
	admin := newSite(t).browser(app.Admin)
	r := admin.submit(run{m: tests(passC)})
	admin.api(http.MethodPut, "/configs/other", "{}").want(http.StatusOK)
	admin.api(http.MethodPatch, "/services/orders", `{"config": "other"}`).want(http.StatusOK)
	equal(t, "the link", admin.page(familyPath(r, grader.Regression)).Find("#change-floor").AttrOr("href", ""), "/configs/other#family-regression")
}

func TestFindingsAreSearchedByTheirRecordedAndReplayedValues(t *testing.T) {
	member := newSite(t).token(app.Member)
	changed := fault("GET /a", "$.state", 1)
	changed.Recorded, changed.Replayed = "shipped", "pending"
	r := member.submit(run{m: failingWith(changed, fault("GET /b", "$.total", 1))})
	for query, want := range map[string]int{"Shipped": 1, "pending+state": 1, "pending+total": 0} {
		found := decode[reports.FamilyDetail](member.api(http.MethodGet, familyPath(r, grader.Regression)+"?q="+query, "").want(http.StatusOK))
		equal(t, query, len(found.Findings), want)
	}
}

func TestAnUndocumentedServerErrorIsFixedInCode(t *testing.T) {
	member := newSite(t).token(app.Member)
	for field, want := range map[string]string{"500": "Fix in code", "$.note, 503": "Fix in code", "404": "Update the spec", "$.a500, 404": "Update the spec"} {
		r := member.submit(run{m: &grader.Measurements{SpecAdherence: rateWith(grader.Finding{Check: grader.CheckUndocumentedStatus, Endpoint: "GET /a", Field: field, Count: 1})}})
		equal(t, field, texts(member.page(familyPath(r, grader.SpecAdherence)).Find(".group-title")), []string{want})
	}
}
