package e2e

import (
	"net/http"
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
