package e2e

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

func (c *client) homeVerdicts() []string {
	c.site.t.Helper()
	return texts(c.page("/").Find("#services tbody .verdict"))
}

func TestHomePutsTheBlockedServicesFirst(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{service: "a-branch-only", branch: "fix", m: tests(passF)})
	member.submit(run{service: "b-ready", m: tests(passA)})
	member.submit(run{service: "c-running"})
	member.submit(run{service: "d-empty", m: &grader.Measurements{}})
	member.submit(run{service: "f-blocked", m: tests(passC)})
	blocked := member.submit(run{service: "e-blocked", m: tests(passC)})
	page := member.page("/")
	equal(t, "order", texts(page.Find("#services .title")), []string{"e-blocked", "f-blocked", "d-empty", "c-running", "b-ready", "a-branch-only"})
	equal(t, "verdicts", member.homeVerdicts(), []string{"Not ready", "Not ready", "No verdict", "Still grading", "Ready"})
	rows := page.Find("#services tbody tr")
	equal(t, "links to the blocked report", rows.First().Find(`a[href="/reports/`+blocked.ID+`"]`).Length(), 1)
	contains(t, text(rows.First()), "Blocked by Regression at C (needs B).")
	contains(t, text(rows.Last()), "No report on main yet.")
}

func TestHomeShowsTheLatestVerdictOfTheDefaultBranch(t *testing.T) {
	member := newSite(t).token(app.Member)
	for _, step := range []struct {
		what string
		run  run
		want string
	}{
		{"a report on main", run{branch: "main", m: tests(passC)}, "Not ready"},
		{"a pass on a branch", run{branch: "fix", m: tests(passA)}, "Not ready"},
		{"a pass imported from history", run{started: epoch.Add(-25 * time.Hour), m: tests(passA)}, "Not ready"},
		{"a pass with no branch", run{m: tests(passA)}, "Ready"},
		{"a run that began", run{branch: "main"}, "Still grading"},
	} {
		member.submit(step.run)
		equal(t, "after "+step.what, member.homeVerdicts(), []string{step.want})
	}
	equal(t, "history, oldest first", attrs(member.page("/").Find(".history i"), "class"), []string{"ready", "not_ready", "ready", "still_grading"})
}

func TestOneJobsReadyDoesNotHideAnothersNotReady(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{build: "v1", job: "e2e", m: tests(passC)})
	member.submit(run{build: "v1", job: "unit", m: tests(passA)})
	equal(t, "beside a passing job", member.homeVerdicts(), []string{"Not ready"})

	again := member.submit(run{build: "v1", job: "e2e"})
	equal(t, "while the job runs again", member.homeVerdicts(), []string{"Still grading"})
	member.finish(again.ID, completed(tests(passA))).want(http.StatusOK)
	equal(t, "once it passes", member.homeVerdicts(), []string{"Ready"})
}

func TestManyReadyJobsDoNotPushANotReadyOffHome(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{build: "v1", job: "e2e", m: tests(passC)})
	for shard := range 120 {
		member.submit(run{build: "v1", job: "shard " + strconv.Itoa(shard), m: tests(passA)})
	}
	equal(t, "verdict", member.homeVerdicts(), []string{"Not ready"})
}

func TestAReadyFromAFastClockDoesNotHideALaterNotReady(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	member.submit(run{started: epoch.Add(9 * time.Minute), m: tests(passA)})
	s.advance(time.Minute)
	member.submit(run{m: tests(passC)})
	s.advance(day)
	equal(t, "verdict", member.homeVerdicts(), []string{"Not ready"})
}

func TestOfReportsThatStartedTogetherTheLastSentIsTheLatest(t *testing.T) {
	member := newSite(t).token(app.Member)
	for i := range 20 {
		started := epoch.Add(time.Duration(i-20) * time.Minute)
		member.submit(run{started: started, m: tests(passA)})
		member.submit(run{started: started, m: tests(passC)})
		equal(t, "verdict", member.homeVerdicts(), []string{"Not ready"})
	}
}

func TestAGreenLegOfAMatrixDoesNotHideARedOneOnHome(t *testing.T) {
	member := newSite(t).token(app.Member)
	leg := func(branch, run string, passed int64) {
		member.api(http.MethodPost, "/reports", asJSON(wire.SubmitInput{
			Labels:   grader.Labels{Service: "orders", Build: "v1", Branch: branch, Job: "test", JobURL: "https://ci.test/" + run},
			Evidence: grader.Evidence{Measurements: tests(passed)},
		})).want(http.StatusCreated)
	}
	leg("main", "1", passF)
	leg("main", "1", passA)
	equal(t, "beside a passing leg", member.homeVerdicts(), []string{"Not ready"})
	leg("fix", "2", passA)
	leg("fix", "2", passA)
	equal(t, "after a run on a branch", member.homeVerdicts(), []string{"Not ready"})
	leg("main", "3", passA)
	leg("main", "3", passA)
	equal(t, "once all have run again", member.homeVerdicts(), []string{"Ready"})
}

func TestHomeNamesTheFailedJobAndTheAwaitedOneAndLeadsToTheRelease(t *testing.T) {
	_, member := siteWithBrowser(t, app.Member)
	hash := strings.Repeat("c0ffee42", 5)
	member.pushJobs([]string{"a", "b"}, "unit", "e2e", "load")
	member.push(hash, "main", "unit", suite(20))
	member.push(hash, "main", "e2e", suite(20, "x"))
	for _, where := range [][2]string{{"/", "#services"}, {"/services/orders", ".standing"}} {
		shown := member.page(where[0]).Find(where[1])
		equal(t, "reasons", texts(shown.Find(".reasons li")),
			[]string{"e2e: Blocked by Regression at C (needs B).", "Waiting for Readiness of the job load, which reported on earlier builds."})
		contains(t, text(shown), " c0ffee42 ")
		equal(t, "link", shown.Find("a:has(.verdict)").AttrOr("href", ""), "/services/orders/release?build="+hash)
	}
	equal(t, "the worst job's letter", text(member.page("/").Find("#services tbody .chip").First()), "C")
}

func TestHomeIsSearchedFilteredAndPagedByItsAddress(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	for i := range app.PageSize {
		member.submit(run{service: "green-" + strconv.Itoa(100+i), m: tests(passA)})
	}
	member.submit(run{service: "red", m: tests(passC)})
	s.update(func(tx *db.Tx) error {
		service, err := tx.Service(t.Context(), "green-100")
		service.Team = "Checkout"
		return cmp.Or(err, tx.SaveService(t.Context(), service))
	})
	found := func(pairs ...string) []string {
		return texts(member.open("/", "form.filters").set(pairs...).press("Filter").want(http.StatusOK).page().Find("#services .title"))
	}
	equal(t, "by name", found("q", " RED "), []string{"red"})
	equal(t, "by team", found("team", "Checkout"), []string{"green-100"})
	equal(t, "by verdict", found("verdict", "not_ready"), []string{"red"})
	equal(t, "no match", text(member.page("/?q=blue").Find(".empty h2")), "No service matches")
	second := member.follow(member.page("/").Find("a[rel=next]"))
	equal(t, "the second page", texts(second.Find("#services .title")), []string{"green-" + strconv.Itoa(99+app.PageSize)})
	contains(t, text(second.Find(".heading")), "1 Not ready and "+strconv.Itoa(app.PageSize)+" Ready")
}

func TestHomeGivesNoColumnToAFamilyThatNoListedServiceMeasured(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{service: "tested", m: tests(passA)})
	member.submit(run{service: "scanned", m: &grader.Measurements{Security: &grader.Scan{Scanned: 1}}})
	page := member.page("/")
	equal(t, "columns", attrs(page.Find("#services .key abbr"), "title"), []string{"Regression", "Security"})
	equal(t, "chips", texts(page.Find("#services tbody .chip")), []string{"–", "A", "A", "–"})
	equal(t, "columns of one service", attrs(member.page("/?q=tested").Find("#services .key abbr"), "title"), []string{"Regression"})
}

func TestAServiceThatReportsOnlyOnAnotherBranchSaysSoAndLeadsToTheSetting(t *testing.T) {
	_, admin := siteWithBrowser(t, app.Admin)
	admin.submit(run{branch: "develop", m: tests(passA)})
	admin.submit(run{branch: "fix", m: tests(passC)})
	contains(t, text(admin.page("/services/orders").Find("#other-branch")), "It has results on develop.")
	cell := admin.page("/").Find("#services tbody td")
	contains(t, text(cell), "No report on main yet. It has results on develop.")
	admin.formOn(admin.follow(cell.Find("a")), "form.settings").set("default_branch", "develop").press("Save").redirect()
	equal(t, "verdict", admin.homeVerdicts(), []string{"Ready"})
}

func TestHomeDrawsNoRowOfDashesForABuildWithoutLetters(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{service: "tested", m: tests(passA)})
	member.submit(run{service: "running"})
	equal(t, "chips", texts(member.page("/").Find("#services tbody .chip")), []string{"A"})
}
