package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/web/app"
)

func gridIDs(page *goquery.Document) []string {
	ids := []string{}
	for _, link := range attrs(page.Find("#reports tbody th a"), "href") {
		ids = append(ids, strings.TrimPrefix(link, "/reports/"))
	}
	return ids
}

func (l reportList) ids() []string {
	ids := []string{}
	for i := range l.Reports {
		ids = append(ids, l.Reports[i].ID)
	}
	return ids
}

func TestTheGridShowsVerdictScoreAndTheLettersThatWereMeasured(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{m: everyFamily()})
	member.submit(run{m: tests(passB)})
	member.submit(run{m: tests(passA), ungraded: true})
	member.submit(run{})
	rows := member.page("/reports").Find("#reports tbody tr")
	equal(t, "Readiness", texts(rows.Find(".readiness > span")), []string{"Still grading", "Not graded", "Ready", "3.50 of 4", "Not ready", "3.20 of 4"})
	equal(t, "letters without a grade", rows.Slice(0, 2).Find(".chip").Length(), 0)
	equal(t, "letters", strings.Join(texts(rows.Last().Find(".chip")), ""), "CAAADACCA–")
	member.submit(run{service: "search", m: tests(passA)})
	equal(t, "columns of a tests-only service", attrs(member.page("/reports?service=search").Find("#reports abbr"), "title"), []string{"Regression"})
}

func TestTheGridAndTheAPIFilterAlike(t *testing.T) {
	member := newSite(t).token(app.Member)
	midnight := epoch.Truncate(day)
	a := member.submit(run{build: "v1", branch: "main", started: midnight.Add(-day - time.Millisecond), m: tests(passA)}).ID
	b := member.submit(run{build: "v1", branch: "fix/a&b", job: "e2e", started: midnight.Add(-day), m: tests(passC)}).ID
	c := member.submit(run{service: "search", build: "v10", branch: "main", started: midnight.Add(-time.Millisecond), m: tests(passC)}).ID
	d := member.submit(run{service: "search", started: midnight}).ID
	for query, want := range map[string][]string{
		"":                                 {d, c, b, a},
		"service=&verdict=&build=&from=":   {d, c, b, a},
		"service=orders":                   {b, a},
		"service=unknown":                  {},
		"verdict=ready":                    {a},
		"verdict=not_ready":                {c, b},
		"verdict=still_grading":            {d},
		"verdict=not_graded":               {},
		"build=v1":                         {b, a},
		"build=v%25":                       {},
		"branch=fix%2Fa%26b":               {b},
		"job=e2e":                          {b},
		"from=2026-10-23":                  {d, c, b},
		"to=2026-10-23":                    {c, b, a},
		"from=2026-10-23&to=2026-10-23":    {c, b},
		"service=search&verdict=not_ready": {c},
	} {
		equal(t, "the grid for "+query, gridIDs(member.page("/reports?"+query)), want)
		equal(t, "the API for "+query, member.reports(query).ids(), want)
	}
}

func TestTheGridsFormShowsTheFilterInForce(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{m: tests(passA)})
	page := member.page("/reports?service=unknown&verdict=ready&build=v1")
	equal(t, "choices", texts(page.Find(".filters option[selected]")), []string{"unknown", "Ready"})
	equal(t, "build", page.Find("#f-build").AttrOr("value", ""), "v1")
	equal(t, "empty state", text(page.Find(".empty h2")), "No report matches")

	page = member.get("/reports?from=yesterday").want(http.StatusUnprocessableEntity).page()
	contains(t, text(page.Find("#n-from .problem")), "YYYY-MM-DD")
	equal(t, "reports under a bad filter", gridIDs(page), []string{})
}

func TestPagingNeitherSkipsNorRepeatsReportsThatStartedTogether(t *testing.T) {
	member := newSite(t).token(app.Member)
	together := run{started: epoch.Add(-time.Hour)}
	var want []string
	for range 50 {
		want = append(want, member.submit(together).ID)
	}
	member.submit(run{service: "search", started: together.started.Add(-time.Hour)})
	equal(t, "links after exactly one page", member.page("/reports?service=orders").Find("a[rel=next]").Length(), 0)
	want = append(want, member.submit(together).ID)
	slices.Reverse(want)

	var viaAPI []string
	for list := (reportList{Next: new("")}); list.Next != nil; {
		list = member.reports("service=orders&limit=7&after=" + *list.Next)
		viaAPI = append(viaAPI, list.ids()...)
	}
	equal(t, "the API's pages", viaAPI, want)

	first := member.page("/reports?service=orders")
	member.submit(run{}) // a newer report does not shift the second page
	second := member.page(first.Find("a[rel=next]").AttrOr("href", ""))
	equal(t, "the grid's pages", append(gridIDs(first), gridIDs(second)...), want)
	equal(t, "links on the last page", attrs(second.Find(".pager a"), "href"), []string{"/reports?service=orders"})
}

func TestEmptyPagesShowTheCommandThatFillsThem(t *testing.T) {
	viewer := newSite(t).token(app.Viewer)
	for _, path := range []string{"/", "/reports"} {
		contains(t, text(viewer.page(path).Find(".empty")), "shipgrade submit", "--server "+origin+" ")
	}
}
