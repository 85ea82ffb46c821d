package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/services"
)

func trendColumns(page *goquery.Document) (ids []string) {
	for _, address := range attrs(page.Find("#trend .verdicts a"), "href") {
		ids = append(ids, strings.TrimPrefix(address, "/reports/"))
	}
	return ids
}

func TestTheTrendHasAColumnPerGradedReportAndEveryCellLeadsToIt(t *testing.T) {
	member := newSite(t).token(app.Member)
	reports := []report.Report{member.submit(run{m: tests(passA)}), member.submit(run{m: everyFamily()}), member.submit(run{m: tests(passC), build: "v2"})}
	member.submit(run{})
	page := member.page("/services/orders")
	equal(t, "headline", text(page.Find("#headline")), "Ready on 1 of 3 reports; the latest is Not ready, 2 in a row; Regression blocked most often (2 times).")
	equal(t, "columns", trendColumns(page), []string{reports[0].ID, reports[1].ID, reports[2].ID})
	equal(t, "verdicts", texts(page.Find("#trend .verdicts a")), []string{"Ready", "Not ready", "Not ready"})
	rows := page.Find("#trend tbody tr")
	equal(t, "rows", rows.Length(), 11)
	for i, info := range grader.StandardFamilies() {
		for j, cell := range rows.Eq(i).Find("td").EachIter() {
			equal(t, "link", cell.Find("a").AttrOr("href", ""), familyPath(reports[j], info.Family))
			equal(t, info.Name+" where the cell leads", text(member.follow(cell.Find("a")).Find(".family-head .chip")), text(cell))
		}
	}
	equal(t, "confidence", texts(rows.Last().Find("td > a")), []string{"1", ".74", "1"})
	for _, address := range attrs(page.Find("#trend thead a, .confidence a, .marks a"), "href") {
		if strings.HasPrefix(address, "#") {
			address = "/services/orders" + address
		}
		member.visit(address)
	}
	equal(t, "charts", page.Find(".plots figure").Length(), 7)
}

func TestTheTrendNamesItsBuildsAndJobs(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	for _, r := range []run{{build: "v1", job: "unit", m: tests(passC)}, {build: "v1", job: "e2e", m: tests(passA)}, {build: "nightly-2026-10-24", job: "unit", m: tests(passC)}} {
		s.advance(time.Minute)
		member.submit(r)
	}
	page, builds := member.page("/services/orders"), []string{"v1", "v1", "…-2026-10-24"}
	contains(t, text(page.Find("#headline")), "the latest, of the job unit, is Not ready, 2 in a row")
	equal(t, "builds", texts(page.Find("#trend .builds td")), builds)
	equal(t, "jobs", texts(page.Find("#trend .jobs td")), []string{"unit", "e2e", "unit"})
	equal(t, "x labels", texts(page.Find(".plots .x-label")), builds)
}

func TestTheTrendsFiltersPickItsColumns(t *testing.T) {
	member := newSite(t).token(app.Member)
	send := func(r run, age time.Duration) string {
		r.m, r.started = tests(passA), epoch.Add(-age)
		return member.submit(r).ID
	}
	sinceMidnight := epoch.Sub(epoch.Truncate(day))
	tooOld, oldest := send(run{}, 30*day+time.Millisecond), send(run{build: "v1"}, 30*day)
	yesterday, today := send(run{branch: "main", job: "load"}, sinceMidnight+time.Millisecond), send(run{build: "v1", branch: "feature"}, sinceMidnight)
	for _, c := range []struct{ filter, want []string }{
		{nil, []string{oldest, yesterday, today}},
		{[]string{"days", "90"}, []string{tooOld, oldest, yesterday, today}},
		{[]string{"days", "7", "to", daysOn(-1)}, []string{yesterday}},
		{[]string{"build", "v1"}, []string{oldest, today}},
		{[]string{"branch", "main"}, []string{oldest, yesterday}},
		{[]string{"branch", "feature"}, []string{today}},
		{[]string{"job", "load"}, []string{yesterday}},
		{[]string{"build", "v9"}, nil},
	} {
		form := member.open("/services/orders", "form.filters").set(c.filter...)
		page := form.press("Filter").want(http.StatusOK).page()
		equal(t, "columns for "+strings.Join(c.filter, " "), trendColumns(page), c.want)
		equal(t, "the filter in force", member.formOn(page, "form.filters").values(), form.values())
	}
	contains(t, beside(member.get("/services/orders?to=soon").want(http.StatusUnprocessableEntity).page(), "to"), "YYYY-MM-DD")
}

func TestALongTrendShowsItsNewestReportsAndSaysSo(t *testing.T) {
	member := newSite(t).token(app.Member)
	var ids []string
	for range 120 {
		ids = append(ids, member.submit(run{m: tests(passA)}).ID)
	}
	equal(t, "cut at 120", decode[services.Trend](member.api(http.MethodGet, "/services/orders/trend", "")).Cut, false)
	ids = append(ids, member.submit(run{m: tests(passA)}).ID)
	page := member.page("/services/orders")
	equal(t, "columns", trendColumns(page), ids[1:])
	contains(t, text(page.Find("main")), "the newest 120 in the range")
}

func TestMarksNumberWhatChangedBeforeEachReport(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	sent := run{build: "v1", m: failingWith(fault("GET /a", "", 40), fault("GET /b", "", 30))}
	member.submit(sent)
	r := member.submit(sent)
	lapsing, reopened := member.accept(r, terms(worst(r), 0)), member.accept(r, terms(grader.Choice{Finding: keyAt(r, grader.Regression, 1)}, 7))
	member.submit(sent)
	member.reopen(reopened).want(http.StatusOK)
	member.submit(sent)
	s.advance(day)
	s.configure(floorA)
	sent.build = "v2"
	member.submit(sent)
	member.reopen(lapsing).want(http.StatusOK) // it had ended, and that is what moved a letter
	member.submit(sent)
	page := member.page("/services/orders")
	equal(t, "marks by column", texts(page.Find("#trend thead tr:has(.mark) td")), []string{"", "1", "", "2", "3", ""})
	equal(t, "marks", texts(page.Find(".marks li")), []string{
		"1 token member accepted GET /a until 2026-10-24. token member accepted GET /b until 2026-10-31.",
		"2 token member reopened GET /b.",
		"3 Graded with default version 2, after default version 1. Build v2. The acceptance of GET /a ended.",
	})
}

func TestAnAcceptanceForOneBuildLeavesNoMarkOnAnother(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	member.submit(run{build: "v2", m: tests(960)})
	r := member.submit(run{build: "v1", m: tests(960)})
	in := terms(worst(r), 0)
	in.ThisBuildOnly = true
	member.accept(r, in)
	s.advance(day)
	member.submit(run{build: "v2", m: tests(960)})
	equal(t, "marks", texts(member.page("/services/orders?build=v2").Find(".marks li")), []string{})
}
