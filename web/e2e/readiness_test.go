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
	"shipgrade/web/wire"
)

// tab submits a run and opens its Readiness tab.
func (c *client) tab(r run) (id string, page *goquery.Document) {
	c.site.t.Helper()
	id = c.submit(r).ID
	return id, c.page("/reports/" + id)
}

func TestANotReadyTabSaysWhyAndWhatToDo(t *testing.T) {
	id, page := newSite(t).token(app.Member).tab(run{build: "v1.4.2", m: everyFamily()})
	equal(t, "title", text(page.Find("title")), "Not ready · orders v1.4.2 · Shipgrade")
	equal(t, "verdict", text(page.Find("#verdict-word")), "Not ready")
	equal(t, "summary", text(page.Find("#verdict .summary")),
		"Blocked by Regression at C (needs B). No previous graded report in the trend window to compare with.")
	equal(t, "score", text(page.Find("#score .figure")), "3.20 of 4")
	contains(t, text(page.Find("#confidence")), "0.74", "mock fidelity 0.99 x coverage 0.75 x rerun agreement 1")

	equal(t, "heading", text(page.Find("#path h2")), "What gets this build to ready")
	equal(t, "blockers", texts(page.Find("#path .title")), []string{"Regression"})
	contains(t, text(page.Find("#path")), "is at C (96% pass)", "B at >= 98%", "Fix 1 finding")
	contains(t, page.Find("#path .finding-title a").AttrOr("href", ""), "/reports/"+id+"/families/regression?key=")
	equal(t, "heading", text(page.Find("#worth-knowing h2")), "Worth knowing before you ship")
	equal(t, "advisories", texts(page.Find("#worth-knowing .title")), []string{"Runtime health"})
}

func TestAReadyTabSaysWhatItDoesNotVouchFor(t *testing.T) {
	member := newSite(t).token(app.Member)
	m := tests(passB)
	m.Security = everyFamily().Security
	id, page := member.tab(run{m: m})
	equal(t, "verdict", text(page.Find("#verdict-word")), "Ready")
	equal(t, "paths to ready", page.Find("#path").Length(), 0)
	equal(t, "open failures", texts(page.Find("#verdict .open_failures")), []string{"20 tests failed; floor B allows 2%."})
	equal(t, "their link", page.Find("#verdict .open_failures a").AttrOr("href", ""), "/reports/"+id+"/families/regression")
	equal(t, "notes on mocks, with no traffic", page.Find("#verdict .not_checked").Length(), 0)
	contains(t, text(page.Find("#verdict .not_counted")), "Security is at D", "not counted")

	m.Performance = everyFamily().Performance
	_, page = member.tab(run{service: "cart", m: m})
	contains(t, text(page.Find("#verdict .not_checked")), "Mock fidelity was not checked")

	whole := tests(passA)
	whole.MockFidelity = &grader.Rate{Passed: 1, Total: 1}
	_, page = member.tab(run{service: "search", m: whole})
	equal(t, "caveats of a whole Ready", page.Find("#verdict .caveats").Length(), 0)
}

func TestLostEvidenceIsNamedAcrossBuilds(t *testing.T) {
	for total, want := range map[int64]int{500: 1, 499: 2} {
		member := newSite(t).token(app.Member)
		member.submit(run{build: "v1", m: everyFamily()})
		m := everyFamily()
		m.MockFidelity, m.Regression = nil, &grader.Rate{Passed: total, Total: total}
		_, page := member.tab(run{build: "v2", m: m})
		lost := page.Find("#verdict .lost_evidence")
		equal(t, "warnings", lost.Length(), want)
		contains(t, text(lost), "Mock fidelity was not checked, though its base graded it A")
	}
}

func TestTheLedgerRunsFromBlockingThroughAdvisoryToOff(t *testing.T) {
	_, page := newSite(t).configure(`{"readiness": {"families": {"coverage": {"role": "blocks", "floor": "C"}, "performance": {"role": "off"}}}}`).token(app.Member).tab(run{m: everyFamily()})
	equal(t, "rows", attrs(page.Find("#ledger tbody .chip"), "aria-label"), []string{
		"Regression: C, blocking", "Mock fidelity: A", "Coverage: C",
		"Runtime health: C", "Data layer: A",
		"Performance: A, off", "Resilience: A, off", "Spec adherence: A, off", "Security: D, off",
	})
}

func TestATestsOnlyTabLeadsWithItsFailuresAndFoldsTheRest(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	path := member.upload(field("service", "orders"), file("unit.xml", `<testsuite name="cart"><testcase name="adds"/>
		<testcase name="totals" file="cart.py" line="7"><failure message="got &lt;b>3">self = Cart</failure></testcase></testsuite>`)).redirect()
	page := member.page(path)
	equal(t, "what follows the verdict", page.Find("#verdict").Next().AttrOr("id", ""), "path")
	equal(t, "the failure", texts(page.Find("#path .finding-title, #path .why, #path details pre")), []string{"cart totals cart.py:7", "got <b>3", "self = Cart"})
	contains(t, text(member.follow(page.Find("#path .finding .button")).Find("main")), "Accept", "cart · totals")
	equal(t, "a viewer's buttons", s.browser(app.Viewer).page(path).Find("#path .button").Length(), 0)
	equal(t, "tabs", texts(page.Find(".tabs a")), []string{"Readiness", "Regression F"})
	equal(t, "rows", texts(page.Find("#ledger tbody th a")), []string{"Regression"})

	fold := page.Find("details#unmeasured:not([open])")
	equal(t, "folded families", fold.Find("dt a").Length(), 9)
	contains(t, text(fold), "Nothing was mocked in this replay.", "The calls that a mock server saw would grade it.", "wiremock.json")
	equal(t, "the tab of a folded family", text(member.follow(fold.Find("dt a").First()).Find(".tabs [aria-current]")), "Performance")
	fold.Remove()
	rest := text(page.Find("main"))
	equal(t, "words of what never happened", strings.Contains(rest, "n/a") || strings.Contains(rest, "replay") || strings.Contains(rest, "mock"), false)
}

func TestAFamilyThatTheJobMeasuredBeforeKeepsItsRow(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	scanned := tests(passA)
	scanned.Security = everyFamily().Security
	member.submit(run{job: "unit", m: scanned})
	for job, want := range map[string][]string{"unit": {"Security"}, "lint": {}} {
		for _, build := range []string{"v2", "v3"} {
			s.advance(time.Minute)
			_, page := member.tab(run{job: job, build: build, m: tests(passA)})
			equal(t, "n/a rows of "+job, texts(page.Find("#ledger .quiet th a")), want)
		}
	}
}

func TestAReadyTabListsTheFailuresThatItLetsThrough(t *testing.T) {
	_, page := newSite(t).token(app.Member).tab(run{m: failingWith(fault("GET /a", "$.total", 2))})
	equal(t, "verdict", text(page.Find("#verdict-word")), "Ready")
	equal(t, "failures", texts(page.Find("#tolerated .finding-title a")), []string{"GET /a $.total"})
}

func TestLetItBlockOpensAPreviewAndSavesNothing(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	m := tests(passA)
	m.Security, m.Resilience = everyFamily().Security, &grader.Rate{Passed: 1, Total: 1}
	id, page := member.tab(run{m: m})
	equal(t, "offers", texts(page.Find(".let-it-block")), []string{"Let it block: Security"})
	equal(t, "a viewer's offers", s.browser(app.Viewer).page("/reports/"+id).Find(".let-it-block").Length(), 0)
	before := s.stored("default").Version
	editor := member.follow(page.Find(".let-it-block"))
	contains(t, text(editor.Find(".preview")), "would turn Not ready", "Security role off → blocks")
	equal(t, "the version", s.stored("default").Version, before)
	member.formOn(editor, "form.editor").press("Save as a new version").redirect()
	equal(t, "the next verdict", member.verdictOf(m), grader.NotReady)
}

func TestACommitHashIsShortButGivenOnceInFull(t *testing.T) {
	hash := strings.Repeat("0123456789", 4)
	member := newSite(t).token(app.Member)
	member.submit(run{build: "v1", m: tests(passA)})
	_, page := member.tab(run{build: hash, job: "unit", m: tests(passA)})
	equal(t, "title", text(page.Find("title")), "Ready · orders 01234567 · unit · Shipgrade")
	equal(t, "whole hashes on the tab", strings.Count(text(page.Find("main")), hash), 1)
	for _, path := range []string{"/reports", "/services/orders"} {
		equal(t, "whole hashes on "+path, strings.Count(text(member.page(path).Find("main")), hash), 0)
	}
}

func TestTheLedgerShowsEachMeasureAgainstItsThreshold(t *testing.T) {
	s := newSite(t).configure(`{"readiness": {"families": {"regression": {"weight": 2.5}}}}`)
	member := s.token(app.Member)
	first := member.submit(run{m: tests(997)})
	s.advance(day)
	m := tests(997)
	m.DataLayer = &grader.Rate{Passed: 91, Total: 100}
	_, page := member.tab(run{m: m})
	rows := page.Find("#ledger tbody tr")
	equal(t, "families", texts(rows.Find("th a")), []string{"Regression", "Data layer", "Trend"})
	equal(t, "Regression", texts(rows.Eq(0).Find("td")), []string{"99.7% pass", "B at >= 98%", "Blocks below B", "2.5", "Oct 24, 2026 2 reports"})
	equal(t, "held since", rows.Eq(0).Find("td a").AttrOr("href", ""), "/reports/"+first.ID)
	equal(t, "Data layer", texts(rows.Eq(1).Find("td")), []string{"91% matched", "C at >= 90%", "Advises", "1", "This report"})
}

func TestTheTabSaysWhatFedTheGrades(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	previous := member.submit(run{m: tests(passA)})
	s.configure(`{}`)
	id, end := member.submit(run{}).ID, completed(tests(passA))
	end.Sources = []grader.Source{{Name: "unit.xml", Kind: "JUnit XML", Bytes: 2000, Families: []grader.Family{grader.Regression}}}
	end.Notices = []string{"Skipped 1 file."}
	member.finish(id, end).want(http.StatusOK)
	page := member.page("/reports/" + id)
	contains(t, text(page.Find("#provenance")), "default, version 2", "unit.xml", "JUnit XML", "Regression", "Skipped 1 file.", "by token member")
	compared := "report " + previous.ID[:4] + "... of Oct 24, 2026 14:02 UTC"
	equal(t, "the previous report", text(page.Find(`#provenance a[href="/reports/`+previous.ID+`"]`)), compared)
	contains(t, text(page.Find("#verdict .summary")), "Compared with "+compared+".")
}

func TestATabRefreshesOnlyWhileItIsStillGrading(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	id := member.submit(run{}).ID
	s.advance(5 * time.Minute)
	page := member.page("/reports/" + id)
	equal(t, "verdict", text(page.Find("#verdict-word")), "Still grading")
	equal(t, "steps", texts(page.Find(".steps strong")), []string{"Replay", "Trend"})
	contains(t, text(page.Find(".steps [aria-current]")), "5 minutes ago")
	equal(t, "letters and scores", page.Find(".chip, #score, #ledger").Length(), 0)
	equal(t, "marks for the script", page.Find("[data-running]").Length(), 1)
	contains(t, page.Find("noscript").Text(), `http-equiv="refresh"`)

	member.finish(id, completed(tests(passA))).want(http.StatusOK)
	equal(t, "refreshes once it has ended", member.page("/reports/"+id).Find("[data-running], noscript, .steps").Length(), 0)
}

func TestANotGradedTabSaysWhy(t *testing.T) {
	member := newSite(t).token(app.Member)
	for says, end := range map[string]wire.FinishInput{
		"Error: out of disk": {Status: report.Error, Error: "out of disk"},
		"Canceled":           {Status: report.Canceled},
		"nothing to grade":   completed(&grader.Measurements{}),
	} {
		id := member.submit(run{}).ID
		member.finish(id, end).want(http.StatusOK)
		page := member.page("/reports/" + id)
		equal(t, "verdict", text(page.Find("#verdict-word")), "Not graded")
		contains(t, text(page.Find("#verdict .summary")), says)
		equal(t, "letters, scores and buttons", page.Find(".chip, #score, #ledger, #verdict button").Length(), 0)
	}
}

func TestReanalyzeIsOfferedToThoseWhoMayPressIt(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	id, page := member.tab(run{m: tests(passC), ungraded: true})
	equal(t, "a viewer's buttons", s.browser(app.Viewer).page("/reports/"+id).Find("#verdict button").Length(), 0)
	equal(t, "a member's buttons", texts(page.Find("#verdict button")), []string{"Reanalyze"})

	action := page.Find("#verdict form").AttrOr("action", "")
	equal(t, "verdict", text(member.page(member.form(action).redirect()).Find("#verdict-word")), "Not ready")
	contains(t, text(member.form(action).want(http.StatusConflict).page().Find("[role=alert]")), "only once")
}

func TestAReportWithNoBlockingLetterKeepsItsLettersAndDecidesNothing(t *testing.T) {
	member := newSite(t).token(app.Member)
	scan := func() *grader.Measurements {
		return &grader.Measurements{Security: &grader.Scan{Scanned: 1, Findings: []grader.Finding{{Check: "rule", Severity: grader.Critical, Count: 1}}}}
	}
	release := func() grader.Verdict {
		return decode[struct {
			Verdict grader.Verdict `json:"verdict"`
		}](member.api(http.MethodGet, "/services/orders/release?build=v1", "").want(http.StatusOK)).Verdict
	}
	first := member.submit(run{build: "v1", job: "scan", m: scan()})
	page := member.page("/reports/" + first.ID)
	equal(t, "verdict", text(page.Find("#verdict-word")), "Not graded")
	contains(t, text(page.Find("#ledger")), "1 critical finding")
	equal(t, "nothing to reanalyze", page.Find(`form[action$="reanalyze"]`).Length(), 0)
	equal(t, "the build with the scan alone", release(), grader.NotGraded)

	second := member.submit(run{build: "v1", job: "scan", m: scan()})
	equal(t, "its history", second.Readiness.Row(grader.Security).HeldFor, 2)
	accepted := member.accept(second, terms(grader.Choice{Finding: keyAt(second, grader.Security, 0)}, 7)).Report.Readiness
	equal(t, "after an acceptance", []string{string(accepted.Verdict), string(accepted.Row(grader.Security).Letter)}, []string{"not_graded", "A"})

	member.submit(run{build: "v1", job: "unit", m: tests(1000)})
	equal(t, "the build beside passing tests", release(), grader.Ready)
	equal(t, "Home", text(member.page("/").Find("#services .verdict")), "Ready")
}

func TestAFailedSubtestSaysHowManyOfTheFailedTestsAreItsParents(t *testing.T) {
	member := newSite(t).browser(app.Member)
	page := member.page(member.upload(field("service", "orders"), field("commit", "abc123"), file("go.xml", `<testsuite name="cart">
		<testcase classname="cart" name="TestTotal"><failure message="Failed"/></testcase>
		<testcase classname="cart" name="TestTotal/eur"><failure message="Failed">got 3</failure></testcase></testsuite>`)).redirect())
	contains(t, text(page.Find("#path")), "2 tests failed", "with 1 parent test")
	equal(t, "times that the commit is named in the heading", strings.Count(text(page.Find("h1").Parent()), "abc123"), 1)
}
