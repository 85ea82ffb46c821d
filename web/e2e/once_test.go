package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
)

// keyed returns a call as a page's form sends it: with a key, and with a boundary that differs at each sending.
func (sc *scene) keyed(c call) func(boundary string) *reply {
	_, path, _ := strings.Cut(sc.expand(c.request), " ")
	body, key := sc.expand(c.body), "once.KEY"+sc.suffix
	return func(boundary string) *reply {
		browser := sc.caller.with("Accept", "text/html") // a copy, which takes no cookie from an earlier reply
		if !strings.HasPrefix(body, "--") {
			return browser.do(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(key+"=&"+body))
		}
		_, old, _ := strings.Cut(multipartType, "boundary=")
		keyPart := "--" + old + "\r\nContent-Disposition: form-data; name=\"" + key + "\"\r\n\r\n\r\n"
		return browser.do(http.MethodPost, path, multipartType+boundary, strings.NewReader(strings.ReplaceAll(keyPart+body, "--"+old, "--"+old+boundary)))
	}
}

func TestEveryFormTakesEffectOnceAndGivesEachSendingTheSameReply(t *testing.T) {
	t.Parallel()
	s := newStage(newSite(t))
	commits := s.watchCommits()
	for _, c := range pageCalls {
		if c.effect != writes && c.effect != setsPassword {
			continue
		}
		send := s.newScene(caller{app.Admin, true}).keyed(c)
		first := send("A").want(c.status)
		before := commits()
		again := send("B")
		if again.status != first.status || again.body != first.body || commits() != before {
			t.Errorf("%s again: status %d, wrote %t\n%.300s", c.request, again.status, commits() != before, again.body)
		}
		equal(t, c.request+": headers", []string{again.header.Get("Location"), again.header.Get("Set-Cookie")}, []string{first.header.Get("Location"), first.header.Get("Set-Cookie")})
	}
}

func TestEveryPostedFormOfEveryPageStartsWithAKey(t *testing.T) {
	t.Parallel()
	s := newStage(newSite(t))
	for _, c := range pageCalls {
		if strings.HasPrefix(c.request, "GET ") {
			for _, form := range s.newScene(caller{app.Admin, true}).prepare(c)().page().Find("form[method=post]").EachIter() {
				contains(t, form.Children().First().AttrOr("name", c.request), "once.")
			}
		}
	}
}

func TestSendingsAtOnceToTwoServersMakeOneTokenAndAllShowIt(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	other := siteOn(t, s.db).anonymous().with("Cookie", admin.header.Get("Cookie"))
	values := admin.open("/tokens", "#create").set("name", "ci").sent()
	secrets := make([]string, 6)
	var all sync.WaitGroup
	for i := range secrets {
		form := &pageForm{client: []*client{admin, other}[i%2]}
		all.Go(func() {
			secrets[i] = text(form.sendTo("/tokens", values).page().Find("#secret code, #secret pre").First())
		})
	}
	all.Wait()
	equal(t, "secrets shown", len(slices.Compact(secrets)), 1)
	contains(t, secrets[0], "sg_")
	equal(t, "tokens", admin.page("/tokens").Find("#tokens tbody tr").Length(), 1)
	equal(t, "the secret is on disk", strings.Contains(s.onDisk(), secrets[0]), false)

	for _, stranger := range []*client{s.anonymous(), s.person("another", app.Admin)} {
		r := (&pageForm{client: stranger}).sendTo("/tokens", values).want(http.StatusConflict)
		equal(t, "someone else sees it", strings.Contains(r.body, secrets[0]), false)
	}
}

func TestAFormThatWasRefusedOrIsChangedOrIsOpenedAgainIsANewOne(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	form := admin.open("/tokens", "#create")
	form.set("name", " ").press("Create").want(http.StatusUnprocessableEntity)
	form.set("name", "ci").press("Create").want(http.StatusOK)
	form.set("name", "deploy").press("Create").want(http.StatusOK)
	admin.open("/tokens", "#create").set("name", "ci").press("Create").want(http.StatusOK)

	gone, leave := context.WithCancel(t.Context())
	leave()
	r := httptest.NewRequestWithContext(gone, http.MethodPost, origin+"/tokens", strings.NewReader(form.set("name", "left").sent().Encode()))
	admin.with("Content-Type", "application/x-www-form-urlencoded").send(r)
	contains(t, form.press("Create").want(http.StatusOK).body, "sg_")

	tokens, err := s.app.Tokens.List(t.Context(), app.Operator())
	check(t, err)
	equal(t, "tokens", len(tokens), 4)
}

func TestADraftOutlivesItsSession(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	s.advance(accounts.SessionLife - time.Second)
	form := member.editor().set(goalField, "400")
	s.advance(time.Second)
	contains(t, member.get("/configs").redirect(), "/sign-in?next=")

	page := form.press("Save").want(http.StatusUnauthorized).page()
	contains(t, alert(page), "Your session has ended, so nothing was saved.")
	member.form(page.Find("[role=alert] a").AttrOr("href", ""), "name", "member", "password", password).redirect()
	member.formOn(page, "main form").press("Send it again").redirect()
	s.wantConfig("readiness: {latency_goal_ms: {p99: 400}}")
}

func TestAPasswordIsNotKeptAsADraft(t *testing.T) {
	r := newSite(t).anonymous().form("/account", "current_password", password, "password", password).want(http.StatusUnauthorized)
	equal(t, "the page holds it", strings.Contains(r.body, password), false)
}

func TestAnExportAfterSignOutLeadsThroughSignInToItsList(t *testing.T) {
	program := newSite(t).anonymous()
	program.get("/api/v1/reports.csv?service=orders").problem(http.StatusUnauthorized)
	equal(t, "a browser goes to", program.with("Accept", "text/html,*/*").get("/api/v1/reports.csv?service=orders").redirect(), "/sign-in?next=%2Freports%3Fservice%3Dorders")
}

func TestASettingsPageLeftOpenUndoesNothing(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	teammate := s.token(app.Admin)
	teammate.submit(run{service: "orders", m: tests(passA)})
	teammate.api(http.MethodPut, "/configs/strict", draftJSON).want(http.StatusOK)
	form := admin.open("/services/orders/settings", "form.settings")
	teammate.api(http.MethodPatch, "/services/orders", `{"name": "shop", "config": "strict", "team": "theirs"}`).want(http.StatusOK)

	page := form.set("team", "mine", "default_branch", "trunk").press("Save").want(http.StatusConflict).page()
	contains(t, alert(page), "Someone else changed the team to “theirs”")
	admin.formOn(page, "form.settings").press("Save").redirect()
	form.set("team", "", "default_branch", "main", "archived", "true").press("Save").redirect()
	contains(t, teammate.get("/api/v1/services/shop").body, `"shop"`, `"strict"`, `"mine"`, `"trunk"`)
}

func TestAListOfPeopleLeftOpenUndoesNoRole(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	s.person("ada", app.Member)
	form := admin.open("/people", `form.inline[action="/people/ada"]`)
	admin.api(http.MethodPatch, "/users/ada", `{"role": "viewer"}`).want(http.StatusOK)
	contains(t, text(admin.land(form.press("Change")).Find(`[action="/people/ada"] option[selected]`)), "viewer")
	contains(t, alert(form.set("role", "admin").press("Change").want(http.StatusConflict).page()), "the role to “viewer”")
}

func TestEditsGoAlongThroughEveryTab(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	equal(t, "with no edit", member.editor().press("Quality").redirect(), "/configs/default?section=quality")
	contains(t, beside(member.editor().set(goalField, "soon").press("Quality").want(http.StatusUnprocessableEntity).page(), goalField), "goal")

	form := member.editor().set(goalField, "400", "note", "Three tabs")
	turn := func(tab string) *pageForm { return member.formOn(form.press(tab).want(http.StatusOK).page(), "#draft") }
	form = turn("Replay").set("replay.seed", "3")
	form = turn("YAML")
	form.set("text", form.values().Get("text")+"quality: {threshold: 70}\n")
	for _, tab := range []string{"History", "JSON", "Readiness"} {
		form = turn(tab)
	}
	equal(t, "versions so far", s.stored("default").Version, 1)
	form.press("Save").redirect()
	s.wantConfig("readiness: {latency_goal_ms: {p99: 400}}\nreplay: {seed: 3}\nquality: {threshold: 70}")
	equal(t, "note", s.stored("default").Note, "Three tabs")
}

func TestTheMergeAfterAConflictKeepsTheOthersLists(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	form := member.editor().set("collection.ignored_paths", "$.mine", "collection.dependencies", "a.test = a")
	form = member.formOn(form.press("Replay").page(), "#draft").set("replay.chaos.0.fault", "reset")
	s.configure("collection: {ignored_paths: [$.theirs], dependencies: {b.test: b}}\nreplay: {chaos: [{fault: status}]}")
	member.formOn(form.press("Save").want(http.StatusConflict).page(), "#draft").press("Save").redirect()
	s.wantConfig("collection: {ignored_paths: [$.theirs, $.mine], dependencies: {a.test: a, b.test: b}}\nreplay: {chaos: [{fault: status}, {fault: reset}]}")
}

func TestFinishRefusesAnotherLabelThanItPromised(t *testing.T) {
	sc := newStage(newSite(t)).newScene(caller{app.Member, true})
	form := sc.caller.open(sc.expand("/quality/runs/$run"), `form[action$="/finish"]`)
	sc.must(sc.other, http.MethodPost, "/quality/iterations", strings.Replace(iterationJSON, "minor", "critical", 1))
	page := form.press("Finish").want(http.StatusConflict).page()
	contains(t, alert(page), "would now end as")
	contains(t, text(sc.caller.land(sc.caller.formOn(page, `form[action$="/finish"]`).press("Finish")).Selection), "Finished by")
}

func TestAFindingCanBeAcceptedAgainFromItsReportAfterAReopen(t *testing.T) {
	sc := newStage(newSite(t)).newScene(caller{app.Member, true})
	member, family := sc.caller, sc.expand("/reports/$report/families/$family")
	sc.fixture("ownAcceptance")
	equal(t, "offers while it is in effect", member.page(family).Find("#accepted a.button").Length(), 0)
	reopen := member.open("/acceptances", `form[action*="/reopen"]`)
	equal(t, "buttons behind a confirmation", reopen.form.Find("details:not([open]) button").Length(), 1)
	reopen.press("Reopen").redirect()

	page := member.follow(member.page(family).Find("#accepted a.button"))
	page = member.land(member.formOn(page, "#confirm").set("reason", "A second try").press("Accept"))
	contains(t, text(page.Find("#accepted")), "A second try")
}

func TestFiltersAndBoxesAreTrimmed(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	sent := admin.submit(run{service: "orders", build: "v1", m: tests(passA)})
	contains(t, admin.get("/reports?service=+orders&build=v1%09").body, sent.ID)
	admin.open("/services/orders/settings", "form.settings").set("name", " shop ").press("Save").redirect()
	equal(t, "the service", decode[report.Report](admin.get("/api/v1/reports/"+sent.ID)).Service, "shop")
	s.anonymous().form("/sign-in", "name", "admin", "password", password+" ").want(http.StatusUnauthorized)
}

func TestErrorsUseTheFormsWordsBesideTheirField(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	equal(t, "a list", beside(admin.open("/tokens", "#create").set("name", "ci", "services", "a, b/c").press("Create").page(), "services")[:13], "Services may ")
	upload := func(name, content string) string {
		body := multipartBody(field("service", "orders"), file(name, content))
		return beside(admin.do(http.MethodPost, "/reports/new", multipartType, strings.NewReader(body)).want(http.StatusUnprocessableEntity).page(), "evidence")
	}
	contains(t, upload("spec.json", emptySpec), "give it with the field “OpenAPI document”")
	s.configure("readiness: {latency_goal_ms: {p99: 400}}")
	contains(t, upload("own.json", `{"measurements": {"performance": {"transactions": 100, "latency_ms": {"p50": 10}}}}`), "P99 is missing from the evidence")
}

func TestAnInvitationThatHasExpiredSaysSo(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	admin.open("/people", "#invite").set("name", "ada").press("Make").want(http.StatusOK)
	tags := func() []string { return texts(admin.page("/people").Find("#people .tag")) }
	s.advance(accounts.InviteLife - time.Second)
	equal(t, "in its last second", tags(), []string{"invited"})
	s.advance(time.Second)
	equal(t, "after it", tags(), []string{"invitation expired"})
	admin.open("/people", `form.row-actions[action="/people/ada"]`).press("Reset").want(http.StatusOK)
	equal(t, "with a new link", tags(), []string{"invited"})
}
