package e2e

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/grader"
	"shipgrade/web/app"
)

func (c *client) roleForm(name string) *pageForm {
	c.site.t.Helper()
	return c.open("/people", `form.inline[action="/people/`+name+`"]`)
}

func (c *client) accountForm(name string) *pageForm {
	c.site.t.Helper()
	return c.open("/people", `form.row-actions[action="/people/`+name+`"]`)
}

// shownSecret returns the token, or the path of the link, that a page shows this once.
func shownSecret(r *reply) string {
	r.t.Helper()
	return strings.TrimPrefix(text(r.want(http.StatusOK).page().Find("#secret code")), origin)
}

func auditLines(page *goquery.Document) []string {
	return page.Find("#audit tbody tr").Map(func(_ int, row *goquery.Selection) string { return strings.Join(texts(row.Find("td"))[1:], " | ") })
}

func TestALinkSaysHowLongItWorks(t *testing.T) {
	admin := newSite(t).browser(app.Admin)
	contains(t, admin.open("/people", "#invite").set("name", "invited", "role", "member").press("Make a link").body, "within 7 days")
	contains(t, admin.form("/people/invited/reset").body, "within 24 hours")
}

func TestAnInvitationWorksOnceAndGivesItsRole(t *testing.T) {
	s := newSite(t)
	admin, guest := s.browser(app.Admin), s.anonymous()
	form := admin.open("/people", "#invite")
	link := shownSecret(form.set("name", " Teammate@Example.com ", "role", "viewer").press("Make a link"))
	contains(t, text(admin.page("/people").Find("#people")), "teammate@example.com invited")
	guest.form(link, "password", password).redirect()
	contains(t, text(guest.page("/").Find(".menu")), "Signed in as viewer")
	s.anonymous().get(link).want(http.StatusNotFound)

	admin.roleForm("teammate@example.com").set("role", "member").press("Change").redirect()
	contains(t, text(guest.page("/").Find(".menu")), "Signed in as member")
	for name, words := range map[string]string{"TEAMMATE@example.com": "is taken", "a b": "space", "..": "dots alone", "": "is required"} {
		page := form.set("name", name).press("Make a link").want(http.StatusUnprocessableEntity).page()
		contains(t, beside(page, "name"), words)
		equal(t, "the form", admin.formOn(page, "#invite").values(), form.values())
	}
}

func TestAPersonWithAnOddNameCanStillBeDisabled(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	for _, name := range []string{"a%2fb", "a?b#c", "a+b", "ü;é", "100%"} {
		person := s.person(name, app.Member)
		admin.open("/people", `form:has([aria-label="Disable `+name+`"])`).press("Disable").redirect()
		equal(t, name+" is signed in", person.signedIn(), false)
	}
}

func TestTheLastAdminWhoCanSignInStaysOne(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	s.token(app.Admin)
	s.person("disabled", app.Admin)
	admin.accountForm("disabled").press("Disable").redirect()
	link := shownSecret(admin.open("/people", "#invite").set("name", "invited", "role", "admin").press("Make a link"))
	for _, r := range []*reply{admin.roleForm("admin").set("role", "member").press("Change"), admin.accountForm("admin").press("Disable")} {
		contains(t, alert(r.want(http.StatusConflict).page()), "admin is the last admin")
	}
	s.anonymous().form(link, "password", password).redirect()
	admin.land(admin.roleForm("admin").set("role", "member").press("Change"))
	admin.get("/people").want(http.StatusForbidden)
}

func TestTwoAdminsCannotRemoveEachOtherAtOnce(t *testing.T) {
	s := newSite(t)
	names, token := []string{"first", "second"}, s.token(app.Admin)
	for _, name := range names {
		s.person(name, app.Admin)
	}
	replies := together(2, func(i int) *reply { return token.api(http.MethodPatch, "/users/"+names[i], `{"disabled": true}`) })
	equal(t, "statuses", countStatuses(replies), map[int]int{http.StatusOK: 1, http.StatusConflict: 1})
}

func TestDisablingEndsSessionsAndLinksForGood(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	member := s.browser(app.Member)
	s.browser(app.Viewer)
	link := s.resetLink("viewer")
	admin.accountForm("viewer").press("Disable").redirect()
	admin.accountForm("viewer").press("Enable").redirect()
	admin.accountForm("member").press("Disable").redirect()
	equal(t, "signed in while disabled", member.signedIn(), false)
	s.anonymous().signIn("member", password).want(http.StatusUnauthorized)
	admin.api(http.MethodPost, "/users/member/reset", "").problem(http.StatusConflict)

	admin.accountForm("member").press("Enable").redirect()
	equal(t, "the old session came back", member.signedIn(), false)
	s.anonymous().get(link).want(http.StatusNotFound)
	member.signIn("member", password).redirect()
}

func TestAResetLinkFromThePeoplePageEndsSessionsAndEarlierLinks(t *testing.T) {
	s := newSite(t)
	admin, member := s.browser(app.Admin), s.browser(app.Member)
	earlier, link := shownSecret(admin.accountForm("member").press("Reset link")), shownSecret(admin.accountForm("member").press("Reset link"))
	equal(t, "signed in, of member and admin", []bool{member.signedIn(), admin.signedIn()}, []bool{false, true})
	member.get(earlier).want(http.StatusNotFound)
	member.form(link, "password", "another password").redirect()
	s.anonymous().signIn("member", password).want(http.StatusUnauthorized)
	equal(t, "signed in through the link", member.signedIn(), true)
}

func TestChangingOnesPasswordNeedsTheOldOneAndEndsOtherSessions(t *testing.T) {
	s := newSite(t)
	viewer, elsewhere := s.browser(app.Viewer), s.anonymous()
	elsewhere.signIn("viewer", password).redirect()
	form := viewer.open("/account", "main form")
	for _, c := range []struct{ current, next, field string }{{"a wrong guess", "another password", "current_password"}, {password, "too short", "password"}} {
		r := form.set("current_password", c.current, "password", c.next).press("Change password").want(http.StatusUnprocessableEntity)
		equal(t, "marked", attrs(r.page().Find("[aria-invalid]"), "name"), []string{c.field})
		equal(t, "a password is sent back", strings.Contains(r.body, c.current) || strings.Contains(r.body, c.next), false)
	}
	equal(t, "the other session after a refusal", elsewhere.signedIn(), true)
	contains(t, text(viewer.land(form.set("password", "another password").press("Change password")).Find("main")), "Your password is changed")
	equal(t, "the other session", elsewhere.signedIn(), false)
	elsewhere.signIn("viewer", password).want(http.StatusUnauthorized)
	elsewhere.signIn("viewer", "another password").redirect()
}

func TestATokenIsShownOnceAndWorksUntilItIsRevoked(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	form := admin.open("/tokens", "#create")
	contains(t, beside(form.set("name", " ").press("Create").want(http.StatusUnprocessableEntity).page(), "name"), "is required")
	secret := shownSecret(form.set("name", "pipeline").press("Create"))
	pipeline := s.anonymous().with("Authorization", "Bearer "+secret)
	pipeline.submit(run{m: tests(passA)})
	pipeline.get("/").want(http.StatusForbidden) // a submitter unless another role is chosen
	for _, path := range []string{"/tokens", "/audit", "/api/v1/tokens"} {
		equal(t, path+" shows the secret", strings.Contains(admin.get(path).want(http.StatusOK).body, secret), false)
	}
	contains(t, text(admin.land(admin.open("/tokens", "#tokens form").press("Revoke")).Find("#tokens")), "Revoked Oct 24, 2026")
	pipeline.api(http.MethodPost, "/reports", run{}.json()).problem(http.StatusUnauthorized)
}

func TestTheAuditLogHasEveryChangeAndNoRefusal(t *testing.T) {
	s := newSite(t)
	admin, member := s.browser(app.Admin), s.browser(app.Member)
	r := member.submit(run{m: failingWith(fault("GET /a", "", 40))})
	member.editor().set(regressionField+"floor", "A", "note", "Stricter").press("Save").redirect()
	member.api(http.MethodPut, "/configs/default", weekPolicy).want(http.StatusForbidden)
	member.tryAccept(r, terms(grader.Choice{Finding: "unknown"}, 7)).blames("finding")
	made := member.accept(r, terms(worst(r), 7))
	member.extend(made, 8).want(http.StatusOK)
	admin.reopen(made).want(http.StatusOK)
	admin.withdraw(r)
	admin.api(http.MethodPost, "/reports/"+r.ID+"/restore", "").want(http.StatusOK)
	admin.api(http.MethodPatch, "/services/orders", `{"name": "shop"}`).want(http.StatusOK)
	admin.open("/tokens", "#create").set("name", "pipeline").press("Create")
	admin.open("/tokens", "#tokens form").press("Revoke")
	admin.accountForm("member").press("Reset link")
	admin.accountForm("member").press("Disable")
	admin.accountForm("admin").press("Disable").want(http.StatusConflict)
	lines := auditLines(admin.page("/audit"))
	slices.Reverse(lines)
	equal(t, "the log, oldest first", lines[2:], []string{
		"command line | user.add member | As member",
		"member | password.set member | Through a one-time link",
		"member | config.save default version 2 | Stricter: Regression floor from B to A",
		"member | acceptance.create orders | GET /a until 2026-10-31, owned by payments team: Known rounding change",
		"member | acceptance.extend orders | GET /a, from 2026-10-31 to 2026-11-01",
		"admin | acceptance.reopen orders | GET /a",
		"admin | report.withdraw orders | Report " + r.ID + ": Sent by mistake",
		"admin | report.restore orders | Report " + r.ID,
		"admin | service.change shop | Name from orders to shop",
		"admin | token.create pipeline | As submitter",
		"admin | token.revoke pipeline | ",
		"admin | password.reset member | Made a one-time link, and ended their password and sessions",
		"admin | user.change member | From member to member (disabled)",
	})
}

func TestTheAuditLogPagesWithoutAGap(t *testing.T) {
	admin := newSite(t).token(app.Admin)
	for n := range 51 {
		admin.api(http.MethodPost, "/tokens", `{"name": "job-`+strconv.Itoa(n)+`", "role": "viewer"}`).want(http.StatusCreated)
	}
	first := admin.page("/audit")
	equal(t, "the last of the first page", auditLines(first)[49:], []string{"token admin | token.create job-1 | As viewer"})
	equal(t, "the second page", auditLines(admin.follow(first.Find(`a[href*="after="]`))),
		[]string{"token admin | token.create job-0 | As viewer", "command line | token.create admin | As admin"})
}
