package e2e

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

func (c *client) decision(build string) wire.Release {
	c.site.t.Helper()
	return decode[wire.Release](c.api(http.MethodGet, "/services/orders/release?build="+build, "").want(http.StatusOK))
}

func TestAGreenJobDoesNotHideARedOneOfTheSameBuild(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	ci.submit(run{build: "v1", job: "unit", m: tests(passC)})
	ci.submit(run{build: "v1", job: "e2e", m: tests(passA)})
	ci.submit(run{build: "v2", job: "unit", m: tests(passA)})
	d := ci.decision("v1")
	equal(t, "decision", []string{string(d.Verdict), d.Summary}, []string{"not_ready", "Readiness of the job unit is Not ready."})

	ci.submit(run{build: "v1", job: "unit", m: tests(passA)})
	equal(t, "once the job has passed", ci.decision("v1").Verdict, grader.Ready)
}

func TestAJobsLatestResultIsTheOneSentLastWhateverStartItClaims(t *testing.T) {
	admin := newSite(t).token(app.Admin)
	admin.submit(run{build: "v1", m: tests(passA)})
	red := admin.submit(run{build: "v1", started: epoch.Add(-time.Hour), m: tests(passC)})
	equal(t, "decision", admin.decision("v1").Verdict, grader.NotReady)
	admin.withdraw(red)
	equal(t, "once that is withdrawn", admin.decision("v1").Verdict, grader.Ready)
}

func TestABuildWithoutAVerdictIsNeverReady(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	equal(t, "of an unknown service", ci.decision("v1").Summary, "Readiness is required, and this build has none.")
	ci.submit(run{build: "v1", job: "unit", m: tests(passA)})
	running := ci.submit(run{build: "v1", job: "e2e"})
	equal(t, "while a job runs", ci.decision("v1").Verdict, grader.StillGrading)
	ci.finish(running.ID, wire.FinishInput{Status: report.Canceled}).want(http.StatusOK)
	equal(t, "once it is canceled", ci.decision("v1").Verdict, grader.NotGraded)

	s.configure("gate: {require_readiness: false}")
	d := ci.decision("v2")
	equal(t, "with nothing required and nothing sent", []string{string(d.Verdict), d.Summary}, []string{"not_graded", "This build has no result."})
	ci.api(http.MethodGet, "/services/orders/release", "").blames("build")
}

func TestTheReleasePageShowsEachJobAndWhatIsMissing(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	s.configure("gate: {require_rollout: true}")
	const build = "it's <b>1</b>"
	member.submit(run{build: build, job: "unit", m: tests(passA)})
	report := member.submit(run{build: build, job: "e2e", m: tests(passA)})
	page := member.page(member.page("/reports/"+report.ID).Find(`a:contains("Release")`).AttrOr("href", ""))

	equal(t, "decision", text(page.Find("#decision-word")), "No verdict")
	equal(t, "summary", text(page.Find("#decision .summary")), "Rollout is required, and this build has none.")
	equal(t, "jobs", texts(page.Find("#readiness .card .tag")), []string{"e2e", "unit"})
	equal(t, "columns", texts(page.Find(".scorecards h2")), []string{"Readiness required", "Quality", "Rollout required"})
	contains(t, text(page.Find("#gate code").First()), `--build 'it'\''s <b>1</b>'`)
	member.get(page.Find("a[download]").AttrOr("href", "")).want(http.StatusOK)
	equal(t, "recent builds", texts(member.page("/services/orders/release").Find("#releases tbody th")), []string{build})
}

// pushJobs sends a passing report of each job for each commit of main.
func (c *client) pushJobs(commits []string, jobs ...string) {
	c.site.t.Helper()
	for _, commit := range commits {
		for _, job := range jobs {
			c.push(commit, "main", job, suite(20))
		}
	}
}

func TestAWaitIsEndedFromTheReleasePageOnceHoweverOftenTheFormIsSent(t *testing.T) {
	const address = "/services/orders/release?build=c"
	for button, state := range map[string]string{"Retire": "retired by member on ", "Make optional": "optional by member"} {
		s, member := siteWithBrowser(t, app.Member)
		member.pushJobs([]string{"a", "b"}, "unit", "e2e")
		member.pushJobs([]string{"c"}, "unit")
		seen := s.browser(app.Viewer).page(address)
		equal(t, "what a viewer sees", texts(seen.Find("#waiting tbody tr > *")), []string{"Readiness of the job e2e", "It reported on earlier builds.", ""})

		form := member.open(address, "#waiting form")
		for range 2 {
			page := member.land(form.press(button))
			equal(t, "decision", text(page.Find("#decision-word")), "Ready")
			equal(t, "waits and refreshes", page.Find("#waiting, [data-running]").Length(), 0)
		}
		contains(t, text(member.page("/services/orders/release").Find(`#jobs tr:contains("e2e")`)), state)
		equal(t, "audited", strings.Count(s.token(app.Admin).api(http.MethodGet, "/audit", "").body, `"job.`), 1)
	}
}

func TestAnOptionalJobIsExpectedAgainFromTheListOfJobs(t *testing.T) {
	_, member := siteWithBrowser(t, app.Member)
	member.pushJobs([]string{"a", "b"}, "e2e")
	member.open("/services/orders/release", "#jobs form").press("Make optional").redirect()
	page := member.land(member.open("/services/orders/release", "#jobs form").press("Expect again"))
	equal(t, "state", text(page.Find("#jobs .tag")), "expected")
}

func TestWhatTheConfigRequiresLeadsThereAndEachArrivalRefreshesThePage(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	s.configure("gate: {required_jobs: [e2e]}")
	member.pushJobs([]string{"a"}, "unit")
	before := member.page("/services/orders/release?build=a")
	equal(t, "forms", before.Find("#waiting form").Length(), 0)
	equal(t, "the setting", text(member.follow(before.Find("#waiting a")).Find(`[name="gate.required_jobs"]`)), "e2e")
	member.pushJobs([]string{"a"}, "lint")
	states := attrs(before.Find("[data-running]").AddSelection(member.page("/services/orders/release?build=a").Find("[data-running]")), "data-running")
	equal(t, "different states", len(slices.Compact(states)), 2)
}

func TestTheReleasePageShowsWhatWasReplacedAndByWhat(t *testing.T) {
	_, member := siteWithBrowser(t, app.Member)
	red, green := member.push("a", "main", "unit", suite(20, "x")), member.push("a", "main", "unit", suite(20))
	row := member.page("/services/orders/release?build=a").Find("#replaced tbody tr")
	equal(t, "links", attrs(row.Find("a"), "href"), []string{"/reports/" + red.ID, "/reports/" + green.ID})
	equal(t, "what it was", text(row.Find(".verdict")), "Not ready")
}

func TestResultsThatNameNoBuildHaveAReleasePageToo(t *testing.T) {
	_, member := siteWithBrowser(t, app.Member)
	member.submit(run{job: "e2e", m: tests(passC)})
	member.submit(run{job: "unit", m: tests(passA)})
	page := member.follow(member.page("/").Find("#services a:has(.verdict)"))
	equal(t, "summary", text(page.Find("#decision .summary")), "Readiness of the job e2e is Not ready.")
}

func TestTheReleasesTabPagesThroughEveryBuildAndFiltersByBranch(t *testing.T) {
	_, member := siteWithBrowser(t, app.Member)
	for i := range 21 {
		member.pushJobs([]string{"c" + strconv.Itoa(i)}, "unit")
	}
	member.push(strings.Repeat("c0ffee42", 5), "fix", "unit", suite(20))
	const address = "/services/orders/release"
	equal(t, "the second page", texts(member.follow(member.page(address).Find("a[rel=next]")).Find("#releases tbody th")), []string{"c1", "c0"})
	onBranch := member.open(address, "form.filters").set("branch", "fix").press("Filter").page()
	equal(t, "a branch", texts(onBranch.Find("#releases tbody tr > *").Slice(0, -1)), []string{"c0ffee42", "Ready", "fix"})
}

func TestAReportLinksItsBaseAndABranchSaysWhichFailuresTheBaseHasToo(t *testing.T) {
	_, member := siteWithBrowser(t, app.Member)
	base := member.push("a", "", "unit", suite(20, "old"))
	tags := func(r report.Report) []string {
		return texts(member.page("/reports/" + r.ID + "/families/regression").Find(".finding .tag:last-of-type"))
	}
	branch := member.push("p", "fix", "unit", suite(20, "mine", "old"))
	equal(t, "base", member.page("/reports/"+branch.ID).Find("#base a").AttrOr("href", ""), "/reports/"+base.ID)
	equal(t, "on a branch", tags(branch), []string{"new", "Also fails on main"})
	equal(t, "on main", tags(member.push("b", "main", "unit", suite(20, "old"))), []string{"still there"})
}
