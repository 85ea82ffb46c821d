package e2e

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
)

const (
	extendForm = `form[action*="/extend"]`
	reopenForm = `form[action*="/reopen"]`
)

func (c *client) ledgerTitles(query string) []string {
	c.site.t.Helper()
	return texts(c.page("/acceptances" + query).Find("#acceptances tbody th > a"))
}

func (c *client) unmatched() []string {
	c.site.t.Helper()
	return attrs(c.page("/acceptances").Find(".unmatched a"), "href")
}

func TestReopeningEndsAnAcceptanceAndChangesNoStoredReport(t *testing.T) {
	member := newSite(t).browser(app.Member)
	r := member.submit(run{m: tests(960)})
	made := member.accept(r, terms(worst(r), 7))
	ready := member.submit(run{m: tests(960)})
	form, elsewhere := member.open("/acceptances", reopenForm), member.open("/acceptances", reopenForm)
	contains(t, text(member.visit(form.press("Reopen").redirect()).Find("#acceptances")), "Reopened by member")
	contains(t, text(member.page("/acceptances").Find("main")), "No acceptances here")
	equal(t, "the next report", member.verdictOf(tests(960)), grader.NotReady)
	equal(t, "the lifted report", member.report(r.ID), *made.Report)
	equal(t, "the Ready report", member.report(ready.ID), ready)
	contains(t, text(member.page(familyPath(ready, grader.Regression)).Find("#accepted")), "reopened by member on Oct 24, 2026")

	contains(t, alert(elsewhere.press("Reopen").want(http.StatusConflict).page()), "reopened already")
	member.extend(made, 8).problem(http.StatusConflict)
	equal(t, "forms once it is reopened", member.page("/acceptances?state=ended").Find("#acceptances form").Length(), 0)
}

func TestTheAuthorOrAnAdminMayReopenOrExtendAndAWiderKindNeedsAnAdmin(t *testing.T) {
	s := newSite(t)
	author, other, admin := s.person("author", app.Admin), s.browser(app.Member), s.browser(app.Admin)
	r := author.submit(run{m: manyFaults(3)})
	own, second, wide := author.accept(r, terms(nth(r, 0), 7)), author.accept(r, terms(nth(r, 1), 7)), author.accept(r, terms(grader.Choice{Kind: "baseline"}, 7))
	admin.api(http.MethodPatch, "/users/author", `{"role": "member"}`).want(http.StatusOK)
	for c, want := range map[*client]int{other: 0, author: 2, admin: 3} {
		equal(t, "buttons to reopen", c.page("/acceptances").Find(reopenForm).Length(), want)
	}
	for _, c := range []struct {
		by     *client
		made   acceptances.Accepted
		status int
	}{{other, own, 403}, {author, wide, 403}, {author, own, 200}, {admin, second, 200}, {admin, wide, 200}} {
		c.by.extend(c.made, 8).want(c.status)
		c.by.reopen(c.made).want(c.status)
	}
}

func TestAnExtensionIsHeldToThePolicyOfToday(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	r := member.submit(run{m: tests(960)})
	made := member.accept(r, terms(worst(r), 5))
	s.configure(weekPolicy)
	s.advance(2 * day)
	for days, words := range map[int]string{5: "must be later", 10: "the policy allows 7 days"} {
		page := member.open("/acceptances", extendForm).set("until", daysOn(days)).press("Save").want(http.StatusUnprocessableEntity).page()
		contains(t, alert(page), words)
		equal(t, "what was typed", page.Find("details[open] [name=until]").AttrOr("value", ""), daysOn(days))
	}
	member.extend(made, 6).want(http.StatusOK)
	contains(t, text(member.land(member.open("/acceptances", extendForm).set("until", daysOn(9)).press("Save")).Find("#acceptances")), "Until Nov 2, 2026 UTC")
	s.advanceTo(10, -time.Second)
	equal(t, "on the new last day", member.verdictOf(tests(960)), grader.Ready)
	s.configure("readiness: {acceptance_policy: {admins_only: true}}")
	member.extend(made, 11).problem(http.StatusForbidden)
	member.reopen(made).want(http.StatusOK)
}

func TestTheLedgerFiltersByStateAndService(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	accept := func(service, title string, days int) acceptances.Accepted {
		r := member.submit(run{service: service, m: failingWith(fault(title, "", 1))})
		return member.accept(r, terms(worst(r), days))
	}
	accept("orders", "ends", 0)
	member.reopen(accept("orders", "reopened", 7)).want(http.StatusOK)
	s.advance(time.Second)
	accept("search", "lasts", 1)
	s.advanceTo(1, -time.Millisecond)
	equal(t, "before midnight", member.ledgerTitles(""), []string{"ends", "lasts"})
	s.advanceTo(1, 0)
	for query, want := range map[string][]string{
		"": {"lasts"}, "?state=ended": {"reopened", "ends"}, "?state=all": {"lasts", "reopened", "ends"}, "?state=all&service=search": {"lasts"},
	} {
		equal(t, "ledger"+query, member.ledgerTitles(query), want)
	}
}

func TestTheLedgerPagesWithoutRepeats(t *testing.T) {
	member := newSite(t).token(app.Member)
	r := member.submit(run{m: manyFaults(51)})
	oldest := member.accept(r, terms(nth(r, 0), 8))
	for n := range 50 {
		member.accept(r, terms(nth(r, n+1), 1+n%7))
	}
	for _, query := range []string{"", "?sort=newest"} {
		next := member.follow(member.page("/acceptances" + query).Find(`a[href*="after="]`))
		equal(t, "the second page", attrs(next.Find("#acceptances tbody tr"), "id"), []string{"a-" + oldest.Acceptance.ID})
	}
	link := member.page(familyPath(r, grader.Regression)).Find(`#accepted a[href$="#a-` + oldest.Acceptance.ID + `"]`)
	equal(t, "rows behind a link to it", member.follow(link).Find("#acceptances tbody tr").Length(), 51)
}

func TestTheLedgerFlagsAnAcceptanceThatMatchesNothingOnItsJobsLatestReport(t *testing.T) {
	admin := newSite(t).token(app.Admin)
	r := admin.submit(run{m: tests(960)})
	admin.accept(r, terms(worst(r), 7))
	for _, elsewhere := range []run{{job: "load", m: tests(passA)}, {branch: "feature", m: tests(passA)}, {}} {
		admin.submit(elsewhere)
		equal(t, "after another job, another branch or a report with no grade", admin.unmatched(), []string{})
	}
	fixed := admin.submit(run{m: tests(passA)})
	equal(t, "once it is fixed", admin.unmatched(), []string{"/reports/" + fixed.ID})
	admin.submit(run{m: tests(960)})
	equal(t, "once it is back", admin.unmatched(), []string{})
}

func TestAnAcceptanceExtendedAfterItLapsedStillMatches(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	r := member.submit(run{m: tests(960)})
	made := member.accept(r, terms(worst(r), 0))
	s.advance(day)
	equal(t, "while it has lapsed", member.verdictOf(tests(960)), grader.NotReady)
	member.extend(made, 7).want(http.StatusOK)
	equal(t, "flags", member.unmatched(), []string{})
	equal(t, "the next report", member.verdictOf(tests(960)), grader.Ready)
}

func TestTheLedgerSortsAndFiltersByEndDateAndMarksWhatTurnsTheVerdict(t *testing.T) {
	member := newDocumentedSite(t).token(app.Member)
	m := failingWith(fault("large", "", 40), fault("small", "", 1))
	m.SpecAdherence = rateWith(fault("advisory", "", 300))
	r := member.submit(run{m: m})
	large := member.accept(r, terms(nth(r, 0), 9))
	member.accept(r, terms(nth(r, 1), 2))
	member.accept(r, terms(grader.Choice{Finding: keyAt(r, grader.SpecAdherence, 0)}, 9))
	member.submit(run{m: m})
	for query, want := range map[string][]string{
		"": {"small", "large", "advisory"}, "?sort=newest": {"advisory", "small", "large"}, "?ends_by=" + daysOn(2): {"small"}, "?ends_by=" + daysOn(1): {},
	} {
		equal(t, "ledger"+query, member.ledgerTitles(query), want)
	}
	contains(t, beside(member.get("/acceptances?ends_by=soon").want(http.StatusUnprocessableEntity).page(), "ends_by"), "date")
	marked := member.follow(member.page("/").Find("a.forecast")).Find("tr:has(.turns)")
	equal(t, "marked", attrs(marked, "id"), []string{"a-" + large.Acceptance.ID})
	contains(t, text(marked), "Not ready from Nov 3")
	contains(t, member.api(http.MethodGet, "/acceptances?sort=ending", "").want(http.StatusOK).body, `"turns_verdict":true`)
}

func TestAnAcceptanceIsNotFlaggedWhileABranchNeedsItOrItsFamilyIsNotMeasured(t *testing.T) {
	s, admin := siteWithToken(t, app.Admin)
	r := admin.submit(run{m: everyFamily()})
	admin.accept(r, terms(grader.Choice{Finding: keyAt(r, grader.Security, 0)}, 30))
	admin.submit(run{m: tests(passA)})
	equal(t, "with no scan", admin.unmatched(), []string{})

	mended := everyFamily()
	mended.Security.Findings = nil
	admin.submit(run{branch: "release", m: everyFamily()})
	fixed := admin.submit(run{m: mended})
	equal(t, "while a branch has the finding", admin.unmatched(), []string{})
	s.advance(14*day + time.Minute)
	equal(t, "once that branch is idle", admin.unmatched(), []string{"/reports/" + fixed.ID})
}

// A watchedContext counts how often it is asked whether it is done, which database/sql does for each query.
type watchedContext struct {
	context.Context
	asked int
}

func (c *watchedContext) Done() <-chan struct{} { c.asked++; return nil }

func TestTheLedgersQueriesDoNotGrowWithItsRows(t *testing.T) {
	queries := func(rows int) int {
		s, member := siteWithToken(t, app.Member)
		for n := range rows {
			r := member.submit(run{m: failingWith(fault("GET /"+strconv.Itoa(n), "", 1))})
			member.accept(r, terms(worst(r), 7))
		}
		member.submit(run{m: tests(passA)})
		equal(t, "flags", len(member.unmatched()), rows)
		ctx := &watchedContext{Context: context.Background()}
		_, err := s.app.Acceptances.Ledger(ctx, app.Operator(), acceptances.LedgerQuery{})
		check(t, err)
		return ctx.asked
	}
	if few, many := queries(2), queries(20); few == 0 || many != few {
		t.Errorf("%d for 2 rows, and %d for 20", few, many)
	}
}

func TestAnAcceptanceEndsAtMidnightInUTCEverywhereAtOnce(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	r := member.submit(run{m: tests(960)})
	member.accept(r, terms(worst(r), 1))
	// Where the runner is, the day of its report began hours ago.
	send := func() grader.Verdict {
		return member.submit(run{started: s.now().In(time.FixedZone("Auckland", 13*60*60)), m: tests(960)}).Readiness.Verdict
	}
	s.advanceTo(2, -time.Second)
	equal(t, "a second before", send(), grader.Ready)
	contains(t, text(member.page("/acceptances").Find("#acceptances")), "Until Oct 25, 2026 UTC", "ends today", "Not ready from Oct 26")
	contains(t, text(member.page("/reports/"+r.ID).Find("#frozen")), "Nothing else blocks")
	running := member.submit(run{})

	s.advanceTo(2, 0)
	member.wantForecast("Sent again today, the same results would be Not ready.")
	equal(t, "in effect", member.ledgerTitles(""), []string{})
	contains(t, text(member.page("/acceptances?state=ended").Find("#acceptances")), "Ended Oct 25, 2026 UTC")
	contains(t, text(member.page("/reports/"+r.ID).Find("#frozen")), "has since ended")
	equal(t, "a replay that spans midnight", decode[report.Report](member.finish(running.ID, completed(tests(960))).want(http.StatusOK)).Readiness.Verdict, grader.NotReady)
	equal(t, "on the stroke", send(), grader.NotReady)
}

func TestNoPagePromisesReadyOnceItsAcceptanceIsReopened(t *testing.T) {
	member := newSite(t).token(app.Member)
	r := member.submit(run{m: failingWith(fault("GET /a", "", 40), fault("GET /b", "", 1))})
	made := member.accept(r, terms(worst(r), 7))
	member.reopen(made).want(http.StatusOK)
	for _, path := range []string{"/reports/" + r.ID, familyPath(r, grader.Regression), "/reports/" + r.ID + "/accept?finding=" + nth(r, 1).Finding} {
		equal(t, "a promise on "+path, strings.Contains(text(member.page(path).Find("main")), "Nothing else blocks"), false)
	}
	contains(t, text(member.page("/reports/"+r.ID).Find("#frozen")), "1 acceptance that has since ended or been reopened")
}
