package e2e

import (
	"net/http"
	"testing"
	"time"

	"shipgrade/grader"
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
	form := member.open("/acceptances", reopenForm)
	contains(t, text(member.land(form.press("Reopen")).Find("main")), "No acceptances here")
	equal(t, "the next report", member.verdictOf(tests(960)), grader.NotReady)
	equal(t, "the lifted report", member.report(r.ID), *made.Report)
	equal(t, "the Ready report", member.report(ready.ID), ready)
	contains(t, text(member.page(familyPath(ready, grader.Regression)).Find("#accepted")), "reopened by member on Oct 24, 2026")

	contains(t, alert(form.press("Reopen").want(http.StatusConflict).page()), "reopened already")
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
		equal(t, "what was typed", page.Find("details[open] input").AttrOr("value", ""), daysOn(days))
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
	equal(t, "before midnight", member.ledgerTitles(""), []string{"lasts", "ends"})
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
	oldest := member.accept(r, terms(nth(r, 50), 7))
	for n := range 50 {
		member.accept(r, terms(nth(r, n), 7))
	}
	next := member.follow(member.page("/acceptances").Find(`a[href*="after="]`))
	equal(t, "the second page", attrs(next.Find("#acceptances tbody tr"), "id"), []string{"a-" + oldest.Acceptance.ID})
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
