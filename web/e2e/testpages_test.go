package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

const (
	testsTab  = "/services/orders/tests"
	firstTest = "/services/orders/test?job=unit&name=t0"
)

func TestTheTestsTabListsEachViewWithSearchJobAndPages(t *testing.T) {
	s, b := siteWithBrowser(t, app.Viewer)
	c := s.token(app.Member)
	c.push("0", "main", "old", suite(1))
	contains(t, text(b.page(testsTab).Find(".empty")), "No report has listed its tests yet")
	rest := strings.Repeat("p", app.PageSize)
	c.ran("a", "main", "fpp"+rest)
	c.ran("a", "main", "ppp"+rest)
	c.ran("b", "main", "pfs"+rest)
	c.ran("b", "main", "p", func(in *wire.SubmitInput) { in.Job, in.Tests[0].Tests[0] = "", "<b>other</b>" })
	for query, want := range map[string][]string{
		"": {"t0"}, "show=failing": {"t1"}, "show=skipped": {"t2"}, "show=slowing": nil, "q=T10&job=": {"t10"}, "job=+": {"<b>other</b>"}, "q=other&job=unit": nil,
	} {
		equal(t, query, strings.Join(texts(b.page(testsTab+"?"+query).Find("#tests tbody th > a")), ","), strings.Join(want, ","))
	}
	contains(t, text(b.page(testsTab).Find("main")), "Flaky (1)", "Flaky: 1 of 3 runs", "Blocked 1 build")
	contains(t, text(b.page(testsTab+"?show=failing").Find("#tests")), "Fails on main since b")
	next := b.page(testsTab+"?show=all&job=unit").Find("[rel=next]").AttrOr("href", "")
	equal(t, "the last page", b.page(next).Find("#tests tbody tr").Length(), 3)
	b.get(testsTab + "?show=best").want(http.StatusUnprocessableEntity)
	equal(t, "a viewer's form", b.page(firstTest).Find("#quarantine").Length(), 0)
}

func TestAFailedTestLeadsToItsPageWhereverItIsShown(t *testing.T) {
	s, b := siteWithBrowser(t, app.Viewer)
	c := s.token(app.Member)
	c.ran("a", "main", "pp")
	r := "/reports/" + c.ran("b", "main", "fp").ID
	for _, path := range []string{r, r + "/families/regression", r + "/compare", "/services/orders/release?build=b"} {
		link := b.page(path).Find(".test-history a").Last()
		equal(t, path, text(link), "New: passed on the last build of main")
		equal(t, path+" leads to", b.get(link.AttrOr("href", "")).redirect(), firstTest)
	}
	page := b.page(firstTest)
	equal(t, "its strip", attrs(page.Find(".runs.large i"), "class"), []string{"ready", "bad"})
	equal(t, "its messages", texts(page.Find("#messages pre")), []string{"timed out after 4 s"})
	b.get(r + "/test").want(http.StatusNotFound)
}

func TestAQuarantinedTestBlocksNothingAndIsLetOutAfterTwentySteadyRunsInEveryJob(t *testing.T) {
	s, b := siteWithBrowser(t, app.Member)
	c := s.token(app.Member)
	c.ran("a", "main", "f")
	failed := c.ran("b", "main", "f")
	c.ran("b", "main", "p")
	form := b.page(firstTest).Find("#quarantine")
	hidden := func(name string) string { return form.Find("[name="+name+"]").AttrOr("value", "") }
	equal(t, "accepted from", hidden("report"), failed.ID)
	send := func(until string) *reply {
		return b.form(form.AttrOr("action", ""), "report", hidden("report"), "finding", hidden("finding"), "owner", "QA", "reason", "It races", "until", until)
	}
	equal(t, "what was typed", text(send("2001-01-01").want(http.StatusUnprocessableEntity).page().Find("#f-reason")), "It races")
	page := b.page(send(hidden("until")).redirect())
	equal(t, "a second form", page.Find("#quarantine").Length(), 0)
	contains(t, text(page.Find("#accepted")), "It races", "Steady for 1 of 20 runs")
	contains(t, text(b.page(testsTab).Find("#tests")), "quarantined")
	equal(t, "a failure in quarantine", c.ran("c", "main", "f").Readiness.Verdict, grader.Ready)
	ledger := func() string { return text(b.page("/acceptances").Find(".unmatched")) }
	for i := range 19 {
		c.ran(fmt.Sprint(i), "main", "p")
	}
	equal(t, "one run short", ledger(), "Steady for 19 of 20 runs")
	c.ran("d", "main", "p")
	equal(t, "steady", ledger(), "Steady for 20 runs: it can be let out")
	c.ran("d", "main", "f", func(in *wire.SubmitInput) { in.Job = "windows" })
	equal(t, "failing in another job", ledger(), "Steady for 0 of 20 runs")
	b.form(b.page("/acceptances").Find("form[action*=reopen]").AttrOr("action", "")).redirect()
	s.advance(time.Second)
	contains(t, text(b.page(firstTest).Find("main")), "reopened by member", "This accepts its failure")
}
