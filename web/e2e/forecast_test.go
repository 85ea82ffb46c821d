package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/web/app"
	"shipgrade/web/app/services"
)

// wantForecast fails unless Home, the service's page and the API all give the sentence.
func (c *client) wantForecast(sentence string) {
	c.site.t.Helper()
	var given string
	if f := decode[services.Overview](c.api(http.MethodGet, "/services/orders", "")).Forecast; f != nil {
		given = f.Sentence
	}
	equal(c.site.t, "the forecast", []string{text(c.page("/").Find(".forecast")), text(c.page("/services/orders").Find(".forecast")), given},
		[]string{sentence, sentence, sentence})
}

func TestTheForecastNamesTheFirstDayOnWhichTheSameResultsAreNotReady(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	m := failingWith(fault("GET /a", "a", 40), fault("GET /a", "b", 20), fault("GET /a", "c", 8), fault("GET /a", "d", 7))
	r := member.submit(run{m: m})
	member.wantForecast("")
	for n, days := range []int{85, 3, 81, 81} {
		member.accept(r, terms(grader.Choice{Finding: keyAt(r, grader.Regression, n)}, days))
	}
	member.wantForecast("Sent again today, the same results would be Ready, but Not ready from Jan 14, when 2 acceptances end.")
	member.submit(run{m: m})
	member.wantForecast("Ready today; the same results are Not ready from Jan 14, when 2 acceptances end.")

	s.advanceTo(82, -time.Millisecond)
	equal(t, "on Jan 13", member.verdictOf(m), grader.Ready)
	s.advanceTo(82, 0)
	member.wantForecast("Sent again today, the same results would be Not ready.")
	equal(t, "on Jan 14", member.verdictOf(m), grader.NotReady)
	member.wantForecast("")
}

func TestTheForecastFollowsEveryChangeAtOnce(t *testing.T) {
	s, member := siteWithToken(t, app.Admin)
	m := everyFamily()
	r := member.submit(run{m: m})
	made := member.accept(r, terms(worst(r), 7))
	member.submit(run{m: m})
	member.wantForecast("Ready today; the same results are Not ready from Nov 1, when 1 acceptance ends.")
	member.extend(made, 8).want(http.StatusOK)
	member.wantForecast("Ready today; the same results are Not ready from Nov 2, when 1 acceptance ends.")
	second := member.accept(r, terms(grader.Choice{Kind: "field", Finding: worst(r).Finding}, 20))
	member.wantForecast("Ready today; the same results are Not ready from Nov 14, when 1 acceptance ends.")
	s.configure("readiness: {families: {regression: {floor: C}}}")
	member.wantForecast("")
	s.configure("readiness: {latency_goal_ms: {p95: 400}}") // which the evidence lacks, so it would be refused
	member.wantForecast("Sent again today, the same results would be Not graded.")
	s.configure("{}")
	member.reopen(made).want(http.StatusOK)
	member.reopen(second).want(http.StatusOK)
	member.wantForecast("Sent again today, the same results would be Not ready.")
}

func TestAForecastAYearAwayNamesItsYear(t *testing.T) {
	for days, date := range map[int]string{362: "Oct 22", 365: "Oct 25, 2027"} {
		member := newSite(t).configure("readiness: {acceptance_policy: {max_days: 400}}").token(app.Member)
		r := member.submit(run{m: tests(960)})
		member.accept(r, terms(worst(r), days))
		member.submit(run{m: tests(960)})
		member.wantForecast("Ready today; the same results are Not ready from " + date + ", when 1 acceptance ends.")
	}
}

func TestTheForecastIsOfTheJobThatTurnsFirstAndNeverSaysReadyBesideANotReady(t *testing.T) {
	member := newSite(t).token(app.Member)
	for i, job := range []string{"unit", "load"} {
		sent := run{job: job, m: failingWith(fault("GET /"+job, "", 40))}
		r := member.submit(sent)
		member.accept(r, terms(worst(r), 7+i))
		member.submit(sent)
	}
	member.wantForecast("Ready today; the same results are Not ready from Nov 1, when 1 acceptance ends.")
	member.submit(run{job: "smoke", m: tests(passF)})
	member.wantForecast("")
}

func TestAnAcceptanceForAnotherBuildIsNotInTheForecast(t *testing.T) {
	member := newSite(t).token(app.Member)
	r := member.submit(run{build: "v1", m: tests(960)})
	in := terms(worst(r), 7)
	in.ThisBuildOnly = true
	member.accept(r, in)
	member.submit(run{build: "v2", m: tests(960)})
	member.wantForecast("")
}

func TestTheForecastStaysWhileAReportIsRunning(t *testing.T) {
	member := newSite(t).token(app.Member)
	r := member.submit(run{build: "v1", job: "unit", m: tests(960)})
	member.accept(r, terms(worst(r), 7))
	for _, build := range []string{"v2", "v3"} {
		member.submit(run{build: build, job: "unit", m: tests(960)})
		member.submit(run{build: build, job: "load", m: tests(passA)})
	}
	for _, running := range []run{{build: "v3", job: "unit"}, {build: "v4", job: "load"}, {build: "v4", job: "first"}} {
		member.submit(running)
		member.wantForecast("Ready today; the same results are Not ready from Nov 1, when 1 acceptance ends.")
	}
}

func TestTheForecastAndTheLedgersMarkStayWhileAJobIsWaitedFor(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	r := member.submit(run{build: "v1", job: "unit", m: tests(960)})
	member.accept(r, terms(worst(r), 7))
	for _, build := range []string{"v2", "v3"} {
		member.submit(run{build: build, job: "unit", m: tests(960)})
		member.submit(run{build: build, job: "load", m: tests(passA)})
	}
	member.submit(run{build: "v4", job: "load", m: tests(passA)})
	member.wantForecast("Ready today; the same results are Not ready from Nov 1, when 1 acceptance ends.")
	equal(t, "the ledger's mark", strings.Contains(text(member.page("/acceptances").Find("tbody")), "Not ready from"), true)

	s.configure("gate: {required_jobs: [smoke]}") // which has never reported, so these results were never Ready
	member.wantForecast("")
}

func TestAJobThatNeededNoAcceptanceJoinsTheForecastUnderAStricterConfig(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	r := member.submit(run{m: tests(990)})
	member.accept(r, terms(worst(r), 7))
	member.submit(run{m: failingWith(fault("GET /other", "", 10))})
	member.wantForecast("")
	s.configure("readiness: {families: {regression: {floor: A, boundaries: {a: 99.5}}}}")
	member.wantForecast("Sent again today, the same results would be Not ready.")
}
