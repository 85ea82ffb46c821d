package e2e

import (
	"net/http"
	"strconv"
	"testing"

	"shipgrade/grader"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

const (
	floorA       = "readiness: {families: {regression: {floor: A}}}"
	weekPolicy   = "readiness: {acceptance_policy: {max_days: 7}}"
	textForm     = "form:has(#text)"
	settingsForm = "form.settings"
)

func restoreForm(version string) string { return `form[action$="/versions/` + version + `/restore"]` }

func TestAConfigShownAsTextSavesAsItself(t *testing.T) {
	const document = "readiness: {families: {trend: {role: off}, regression: {weight: 0.0000001, boundaries: {d: 0}}}, " +
		"acceptance_policy: {wildcards: false}}\nquality: {weights: {quality: 0}}"
	s, member := siteWithBrowser(t, app.Member)
	for _, document := range []string{"{}", document} {
		s.configure(document)
		for _, tab := range []string{"YAML", "JSON"} {
			page := member.land(member.editor().press(tab))
			member.formOn(page, textForm).press("Save").redirect()
			s.wantConfig(document)
		}
	}
}

func TestBadTextNamesItsFieldAndIsKept(t *testing.T) {
	const typed = "readiness:\n  families:\n    regression: {flor: A}"
	s := newSite(t)
	page := s.browser(app.Member).open("/configs/default/text", textForm).set("text", typed).press("Save").want(http.StatusUnprocessableEntity).page()
	contains(t, alert(page), "readiness.families.regression.flor")
	equal(t, "the text", page.Find("#text").Text(), typed)
	equal(t, "version", s.stored("default").Version, 1)
}

func TestTextSavedOverANewerVersionIsAConflictFirst(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	form := member.open("/configs/default/text", textForm).set("text", floorA)
	s.configure("readiness: {trend_window_days: 3}")
	page := form.press("Save").want(http.StatusConflict).page()
	contains(t, text(page.Find("#conflict")), "Trend window 14 days → 3 days", "with your changes on top")
	s.wantConfig("readiness: {trend_window_days: 3}")
	member.formOn(page, textForm).press("Save").redirect()
	s.wantConfig("readiness: {trend_window_days: 3, families: {regression: {floor: A}}}")
}

func TestTheHistoryShowsAuthorAndChangesAndRestores(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	member.editor().set(regressionField+"floor", "A", regressionField+"weight", "1", "note", "Stricter").press("Save").redirect()
	s.token(app.Admin).api(http.MethodPut, "/configs/default", "quality: {threshold: 70}").want(http.StatusOK)
	versions := member.page("/configs/default/versions").Find(".version")
	equal(t, "version 3", texts(versions.Eq(0).Find("li")), []string{"Regression floor A → B", "quality.threshold not set → 70"})
	equal(t, "version 2, where a default written out is no change", texts(versions.Eq(1).Find("li")), []string{"Regression floor B → A"})
	contains(t, text(versions.Eq(1)), "Saved by member on Oct 24, 2026 14:02 UTC", "Stricter")
	contains(t, member.follow(versions.Eq(1).Find("h2 a")).Find("pre").Text(), "floor: A")

	member.open("/configs/default/versions", restoreForm("2")).press("Restore").redirect()
	s.wantConfig("readiness: {families: {regression: {floor: A, weight: 1}}}")
	equal(t, "the new version", s.stored("default").String()+": "+s.stored("default").Note, "default version 4: Restored version 2")
	for _, version := range []string{"0", "5", "last"} {
		member.get("/configs/default/versions/" + version).want(http.StatusNotFound)
	}
}

func TestALongHistoryPagesWithEachChangeAgainstTheVersionBefore(t *testing.T) {
	s := newSite(t)
	for days := 2; days <= 52; days++ {
		s.configure("readiness: {trend_window_days: " + strconv.Itoa(days) + "}")
	}
	viewer := s.browser(app.Viewer)
	first := viewer.page("/configs/default/versions")
	equal(t, "the last on the page", text(first.Find(".version").Eq(49).Find("li")), "Trend window 2 days → 3 days")
	equal(t, "the next page", texts(viewer.follow(first.Find(`a[href*="after="]`)).Find(".version h2")), []string{"Version 2", "Version 1"})
}

func TestARestoreOverANewerVersionIsAConflict(t *testing.T) {
	s := newSite(t).configure("readiness: {trend_window_days: 3}")
	form := s.browser(app.Member).open("/configs/default/versions", restoreForm("1"))
	s.configure(floorA)
	contains(t, alert(form.press("Restore").want(http.StatusConflict).page()), "version 3 while version 2")
	s.wantConfig(floorA)
}

func TestOfSavesOfOneVersionSentTogetherOneWins(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	fetched := member.api(http.MethodGet, "/configs/default", "").body
	replies := together(8, func(int) *reply { return member.api(http.MethodPut, "/configs/default", fetched) })
	equal(t, "statuses", countStatuses(replies), map[int]int{http.StatusOK: 1, http.StatusConflict: 7})
	member.api(http.MethodPut, "/configs/default", floorA).want(http.StatusOK)
	equal(t, "version after a save that names none", s.stored("default").Version, 3)
}

func TestAConfigIsCreatedOrCopiedUnderANameOfItsOwn(t *testing.T) {
	s := newSite(t).configure(floorA)
	member := s.browser(app.Member)
	copying := member.formOn(member.follow(member.page("/configs/default").Find("a:contains(Duplicate)")), "#create")
	equal(t, "destination", copying.set("name", "strict").press("Create").redirect(), "/configs/strict")
	equal(t, "the copy's floor", s.stored("strict").Readiness.Families[grader.Regression].Floor, grader.A)
	member.open("/configs", "#create").set("name", "plain").press("Create").redirect()
	equal(t, "a new config's overrides", len(s.stored("plain").Readiness.Families), 0)

	contains(t, alert(copying.set("name", "plain").press("Create").want(http.StatusConflict).page()), "already")
	contains(t, beside(copying.set("name", "a/b").press("Create").want(http.StatusUnprocessableEntity).page(), "name"), "only letters")
	equal(t, "version of the config that was there", s.stored("plain").Version, 1)
}

func TestOnlyAnAdminChangesAServicesPolicyByAnyRoad(t *testing.T) {
	for road, take := range map[string]func(*client) *reply{
		"text": func(c *client) *reply {
			return c.open("/configs/default/text", textForm).set("text", "{}").press("Save")
		},
		"API": func(c *client) *reply { return c.api(http.MethodPut, "/configs/default", "{}") },
		"form": func(c *client) *reply {
			return c.form("/configs/default", "version", "2", "action", "save", policyField+"max_days", "90")
		},
		"restore":     func(c *client) *reply { return c.open("/configs/default/versions", restoreForm("1")).press("Restore") },
		"API restore": func(c *client) *reply { return c.api(http.MethodPost, "/configs/default/versions/1/restore", "") },
		"assign a new config": func(c *client) *reply {
			c.api(http.MethodPut, "/configs/loose", "{}").want(http.StatusOK)
			return c.open("/services/orders/settings", settingsForm).set("config", "loose").press("Save")
		},
		"copy, assign, then edit": func(c *client) *reply {
			c.api(http.MethodPost, "/configs", `{"name": "copy", "from": "default"}`)
			c.api(http.MethodPatch, "/services/orders", `{"config": "copy"}`).want(http.StatusOK)
			return c.api(http.MethodPut, "/configs/copy", "{}")
		},
	} {
		t.Run(road, func(t *testing.T) {
			s := newSite(t).configure(weekPolicy)
			member := s.browser(app.Member)
			member.submit(run{m: tests(passA)})
			maxDays := func() int {
				rules := decode[wire.Rules](member.api(http.MethodGet, "/services/orders/rules", ""))
				return rules.Config.Settings().Policy.MaxDays
			}
			contains(t, take(member).want(http.StatusForbidden).body, "Only an admin may change the acceptance policy")
			equal(t, "the policy after a member tried", maxDays(), 7)
			take(s.browser(app.Admin))
			equal(t, "the policy after an admin did", maxDays(), 90)
		})
	}
}

func TestTheDefaultConfigsPolicyIsGuardedBeforeThereIsAService(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.api(http.MethodPut, "/configs/default", weekPolicy).problem(http.StatusForbidden)
	member.api(http.MethodPut, "/configs/default", "readiness: {acceptance_policy: {max_days: 90}}").want(http.StatusOK)
	member.api(http.MethodPut, "/configs/unused", weekPolicy).want(http.StatusOK)
}
