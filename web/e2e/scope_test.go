package e2e

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
)

var (
	// ofServer matches the calls that are about the server and no service.
	ofServer = regexp.MustCompile(`^\w+ (/api/v1)?/(people|users|tokens|webhooks|audit)\b`)
	// ofNoService matches the fixtures that belong to no service.
	ofNoService = regexp.MustCompile(`\$(config|strictConfig|version|person|link|publicService)\b`)
)

// isOfConfigs reports whether a call's $newName is a config's.
func (c call) isOfConfigs() bool { return strings.Contains(c.request, "/configs") }

// namesAService reports whether a call is about a service, or about something of one.
func (c call) namesAService() bool {
	text := c.request + " " + c.body
	if c.isOfConfigs() {
		text = c.request
	}
	return strings.Contains(ofNoService.ReplaceAllString(text, ""), "$")
}

func TestALimitedTokenHasItsRoleOverItsOwnServicesAndNoneOverTheServer(t *testing.T) {
	t.Parallel()
	s := newStage(newDocumentedSite(t))
	for _, c := range slices.Concat(pageCalls, apiCalls) {
		by := caller{role: app.Admin}
		sc := s.newScene(by)
		sc.caller = s.token(app.Admin, "service"+sc.suffix, "new"+sc.suffix)
		want, _ := c.outcomeFor(by)
		if ofServer.MatchString(c.request) {
			want = http.StatusForbidden
		}
		if r := sc.prepare(c)(); r.status != want {
			t.Errorf("%s with %q: status %d, want %d\n%.300s", c.request, c.body, r.status, want, r.body)
		}
	}
}

func TestNoRouteShowsOrChangesAnotherServiceForALimitedToken(t *testing.T) {
	t.Parallel()
	s := newStage(newSite(t))
	commits := s.watchCommits()
	// Every list has something of another service to show, and the leaderboard is cached with it.
	hidden := s.newScene(caller{role: app.Admin})
	hidden.expand("$acceptance $usedConfig $spec")
	hidden.must(s.other, http.MethodPost, "/quality/runs/$run/finish", "")
	hidden.must(s.other, http.MethodPatch, "/services/$service", `{"team": "hidden-team"}`)
	hidden.must(s.other, http.MethodPost, "/rollouts", strings.Replace(rolloutJSON, "{", `{"runtime": {"resolved_lane": "hidden-lane"}, `, 1))
	hidden.must(s.other, http.MethodGet, "/quality/leaderboard", "")
	others := regexp.MustCompile(`\b(service|new)-\d+\b|\bconfig-1\b|hidden-`)

	for _, c := range slices.Concat(pageCalls, apiCalls, []call{
		{request: "POST /api/v1/configs/default/preview", body: draftJSON},
		{request: "POST /api/v1/configs/default/preview/quality", body: draftJSON},
		{request: "POST /api/v1/configs/default/preview/rollout", body: draftJSON},
		{request: "GET /configs/default"},
		{request: "GET /api/v1/reports"},
		{request: "GET /api/v1/reports.csv"},
		{request: "GET /api/v1/configs/$usedConfig/versions"},
		{request: "GET /api/v1/configs/$usedConfig/versions/$version"},
	}) {
		sc := s.newScene(caller{role: app.Admin})
		if c.isOfConfigs() {
			sc.made["newName"] = "copy" + sc.suffix
		}
		send := sc.prepare(c)
		sc.caller = s.token(app.Admin, "mine")
		before := commits()
		r := send()
		refused := (r.status == http.StatusForbidden || r.status == http.StatusNotFound) && commits() == before
		if !refused && (c.namesAService() || ofServer.MatchString(c.request)) {
			t.Errorf("%s with %q: status %d, want a refusal that writes nothing", c.request, c.body, r.status)
		}
		for _, name := range others.FindAllString(r.body, -1) {
			if !strings.Contains(sc.expand(c.request+c.body), name) {
				t.Errorf("%s shows %s", c.request, name)
			}
		}
	}
	s.token(app.Admin, "mine").get("/metrics").want(http.StatusForbidden)
}

func TestALimitedTokenChangesOnlyConfigsThatNoOtherServiceUses(t *testing.T) {
	s, admin := siteWithToken(t, app.Admin)
	limited := s.token(app.Admin, "orders")
	for service, config := range map[string]string{"orders": "ours", "billing": "theirs"} {
		admin.api(http.MethodPut, "/configs/"+config, "{}").want(http.StatusOK)
		admin.api(http.MethodPost, "/services", `{"name": "`+service+`", "config": "`+config+`"}`).want(http.StatusCreated)
	}
	limited.api(http.MethodPut, "/configs/ours", draftJSON).want(http.StatusOK)
	limited.api(http.MethodPut, "/configs/default", draftJSON).want(http.StatusForbidden)
	limited.api(http.MethodPost, "/configs", `{"name": "copy", "from": "theirs"}`).want(http.StatusUnprocessableEntity)
	limited.api(http.MethodPatch, "/services/orders", `{"config": "theirs"}`).want(http.StatusUnprocessableEntity)

	admin.api(http.MethodPatch, "/services/billing", `{"config": "ours"}`).want(http.StatusOK)
	contains(t, limited.api(http.MethodPut, "/configs/ours", "{}").problem(http.StatusForbidden).Detail, "limited to orders", "another service uses")
}

const passingReport = `", "measurements": {"regression": {"passed": 1, "total": 1}}}`

func TestALimitHoldsThroughARenameAndCannotBeWidenedByOne(t *testing.T) {
	s, admin := siteWithToken(t, app.Admin)
	limited := s.token(app.Admin, "Orders")
	limited.submit(run{service: "orders", m: tests(passA)})
	admin.api(http.MethodPatch, "/services/orders", `{"name": "shop"}`).want(http.StatusOK)
	equal(t, "the service", limited.submit(run{service: "shop", m: tests(passA)}).Service, "shop")
	limited.api(http.MethodPatch, "/services/shop", `{"name": "billing"}`).want(http.StatusForbidden)
}

func TestALimitedTokenNeitherFindsNorTakesAnothersIdempotencyKey(t *testing.T) {
	s := newSite(t)
	for _, service := range []string{"orders", "billing"} {
		ci := s.token(app.Submitter, service).with("Idempotency-Key", "run-1")
		first := ci.api(http.MethodPost, "/reports", `{"service": "`+service+passingReport).want(http.StatusCreated)
		equal(t, "the retry", ci.api(http.MethodPost, "/reports", `{"service": "`+service+passingReport).body, first.body)
	}
}

func TestTheListOfTokensShowsPrefixServicesAndLastUse(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	admin.open("/tokens", "#create").set("name", "ci").set("services", " orders, billing ").press("Create")
	contains(t, text(admin.page("/tokens").Find("#tokens")), "orders, billing", "Never")

	token := decode[accounts.NewToken](admin.api(http.MethodPost, "/tokens", `{"name": "reader", "role": "viewer"}`))
	reader, commits := s.anonymous().with("Authorization", "Bearer "+token.Secret), s.watchCommits()
	for _, step := range []struct {
		after  time.Duration
		writes bool
	}{{0, true}, {9 * time.Minute, false}, {time.Minute, true}} {
		s.advance(step.after)
		before := commits()
		reader.get("/api/v1/services").want(http.StatusOK)
		equal(t, "wrote after "+step.after.String(), commits() != before, step.writes)
	}
	contains(t, text(admin.page("/tokens").Find("#tokens")), token.Secret[:7]+"…", "14:12")
}

func TestAServiceIsCreatedWithItsConfigAndTeamBeforeItsFirstReport(t *testing.T) {
	_, member := siteWithBrowser(t, app.Member)
	member.api(http.MethodPut, "/configs/strict", draftJSON).want(http.StatusOK)
	create := func(name string) *reply {
		return member.open("/services/new", "main form").set("name", name).set("config", "strict").set("team", "Checkout").press("Create")
	}
	equal(t, "the page of a service named new", text(member.land(create("new")).Find("h1")), "new")
	equal(t, "the config", member.submit(run{service: "new", m: tests(passA)}).Config.Name, "strict")
	contains(t, text(create("NEW").want(http.StatusUnprocessableEntity).page().Find("#n-name")), "Name is taken by the service new.")

	member.open("/services/new/settings", "form.settings").set("team", "Search").press("Save").redirect()
	equal(t, "the team", decode[db.Service](member.get("/api/v1/services/new")).Team, "Search")
}

func TestNamesThatDifferOnlyInCaseAreOne(t *testing.T) {
	_, admin := siteWithToken(t, app.Admin)
	admin.api(http.MethodPost, "/services", `{"name": "orders", "team": "Équipe"}`).want(http.StatusCreated)
	equal(t, "the service", admin.submit(run{service: "ORDERS", m: tests(passA)}).Service, "orders")
	admin.api(http.MethodPost, "/quality/iterations", `{"service": "billing", "build": "v1", "team": " éQUIPE", "issues": []}`).want(http.StatusCreated)
	contains(t, admin.get("/api/v1/quality/runs?team=%C3%A9quipe").body, `"Équipe"`)
}

func TestServicesThatWereStoredApartStayApart(t *testing.T) {
	s, admin := siteWithToken(t, app.Admin)
	admin.submit(run{service: "orders", m: tests(passA)})
	admin.submit(run{service: "other", m: tests(passA)})
	for _, table := range []string{"services", "service_names"} {
		_, err := dbtest.SQL(t, s.db).ExecContext(t.Context(), `UPDATE `+table+` SET name = 'Orders' WHERE name = 'other'`)
		check(t, err)
	}
	for _, name := range []string{"orders", "Orders"} {
		equal(t, "the service", admin.submit(run{service: name, m: tests(passA)}).Service, name)
		admin.api(http.MethodPatch, "/services/"+name, `{"team": "checkout"}`).want(http.StatusOK)
	}
	s.token(app.Viewer, "Orders").get("/api/v1/services/orders").want(http.StatusForbidden)
}
