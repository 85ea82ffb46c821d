package e2e

import (
	"net/http"
	"testing"

	"shipgrade/grader"
	"shipgrade/web/app"
)

func (c *client) settings(service string) *pageForm {
	c.site.t.Helper()
	return c.open("/services/"+service+"/settings", settingsForm)
}

func (c *client) shownVerdict() string {
	c.site.t.Helper()
	return text(c.page("/").Find("#services .verdict"))
}

func TestARenameKeepsHistoryAcceptancesAndTheOldName(t *testing.T) {
	admin := newSite(t).browser(app.Admin)
	first := admin.submit(run{m: tests(960)})
	admin.accept(first, terms(worst(first), 7))
	equal(t, "destination", admin.settings("orders").set("name", "shop").press("Save").redirect(), "/services/shop")
	next := admin.submit(run{service: "orders", m: tests(960)})
	equal(t, "a report under the old name", []string{next.Service, string(next.Readiness.Verdict), next.Readiness.Previous.ID}, []string{"shop", "ready", first.ID})
	equal(t, "an old link", admin.get("/services/orders?days=7").redirect(), "/services/shop?days=7")
	equal(t, "the trend", trendColumns(admin.page("/services/shop")), []string{first.ID, next.ID})
	equal(t, "Home", texts(admin.page("/").Find("#services .title")), []string{"shop"})
	admin.wantWhy(first, next, "acceptances")

	admin.submit(run{service: "search", m: tests(passA)})
	for name, words := range map[string]string{"shop": "another service", "orders": "another service", "a b": "only letters", "": "is required"} {
		contains(t, beside(admin.settings("search").set("name", name).press("Save").want(http.StatusUnprocessableEntity).page(), "name"), words)
	}
	equal(t, "back to its own old name", admin.settings("shop").set("name", "orders").press("Save").redirect(), "/services/orders")
}

func TestAnArchivedServiceLeavesHomeUntilItIsBroughtBackOrReports(t *testing.T) {
	admin := newSite(t).browser(app.Admin)
	admin.submit(run{m: tests(passA)})
	admin.settings("orders").set("archived", "true").press("Save").redirect()
	equal(t, "Home", []string{admin.shownVerdict(), text(admin.page("/").Find("#archived"))}, []string{"", "Archived: orders"})
	admin.settings("orders").set("archived", "false").press("Save").redirect()
	equal(t, "brought back", admin.shownVerdict(), "Ready")
	admin.settings("orders").set("archived", "true").press("Save").redirect()
	admin.submit(run{m: tests(passC)})
	equal(t, "after a report", admin.shownVerdict(), "Not ready")
}

func TestTheDefaultBranchDecidesWhichVerdictHomeShows(t *testing.T) {
	admin := newSite(t).browser(app.Admin)
	admin.submit(run{branch: "trunk", m: tests(passC)})
	admin.submit(run{branch: "main", m: tests(passA)})
	equal(t, "on main", admin.shownVerdict(), "Ready")
	admin.settings("orders").set("default_branch", " trunk ").press("Save").redirect()
	equal(t, "on trunk", admin.shownVerdict(), "Not ready")
}

func TestAMemberChoosesTheConfigAndNoOtherSetting(t *testing.T) {
	member := newSite(t).browser(app.Member)
	before := member.submit(run{m: tests(passB)})
	member.api(http.MethodPut, "/configs/strict", floorA).want(http.StatusOK)
	member.settings("orders").set("config", "strict").press("Save").redirect()
	equal(t, "the next report", member.verdictOf(tests(passB)), grader.NotReady)
	equal(t, "the report before", member.report(before.ID), before)
	for _, change := range []string{`{"name": "shop"}`, `{"default_branch": "trunk"}`, `{"archived": true, "config": "default"}`} {
		member.api(http.MethodPatch, "/services/orders", change).problem(http.StatusForbidden)
	}
	member.api(http.MethodPatch, "/services/orders", `{"config": "unknown"}`).blames("config")
}

func TestAWithdrawnReportIsLeftOutUntilItIsRestored(t *testing.T) {
	admin := newSite(t).browser(app.Admin)
	kept, mistake := admin.submit(run{m: tests(passC)}), admin.submit(run{m: tests(passA)})
	tab := "/reports/" + mistake.ID
	form, elsewhere := admin.open(tab, ".withdraw form"), admin.open(tab, ".withdraw form")
	contains(t, beside(form.set("reason", " ").press("Withdraw").want(http.StatusUnprocessableEntity).page(), "reason"), "is required")
	contains(t, text(admin.land(form.set("reason", "Wrong service").press("Withdraw")).Find("#withdrawn")), "by admin", "Wrong service")
	contains(t, alert(elsewhere.set("reason", "Wrong service").press("Withdraw").want(http.StatusConflict).page()), "withdrawn already")

	equal(t, "Home", admin.shownVerdict(), "Not ready")
	equal(t, "the trend", trendColumns(admin.page("/services/orders")), []string{kept.ID})
	equal(t, "the preview", attrs(admin.page("/configs/default").Find("#preview-rows a"), "href"), []string{"/reports/" + kept.ID})
	contains(t, text(admin.page("/reports").Find("tbody tr").First()), "withdrawn")
	later := admin.submit(run{m: tests(passC)})
	equal(t, "a later report's previous one", later.Readiness.Previous.ID, kept.ID)
	contains(t, text(admin.page(familyPath(later, grader.Regression)).Find("#findings .pills")), "New 0", "Still there 1")
	admin.withdraw(later)

	restore, elsewhere := admin.open(tab, `form[action$="/restore"]`), admin.open(tab, `form[action$="/restore"]`)
	equal(t, "notices once it is restored", admin.land(restore.press("Restore")).Find("#withdrawn").Length(), 0)
	elsewhere.press("Restore").want(http.StatusConflict)
	equal(t, "the report", admin.report(mistake.ID), mistake)
	equal(t, "Home", admin.shownVerdict(), "Ready")
	equal(t, "the trend", trendColumns(admin.page("/services/orders")), []string{kept.ID, mistake.ID})
	equal(t, "previewed", len(admin.previewOf("{}", "").Reports), 2)
	equal(t, "the next report's previous one", admin.submit(run{m: tests(passA)}).Readiness.Previous.ID, mistake.ID)
}
