package e2e

import (
	"net/http"
	"regexp"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/workflows"
	"shipgrade/web/benchdata"
	"shipgrade/web/wire"
)

func TestThePreviousReport(t *testing.T) {
	const none = -1
	ago := func(d time.Duration) time.Time { return epoch.Add(-d) }
	older, newer := ago(2*time.Hour), ago(time.Hour)
	for name, c := range map[string]struct {
		config  string
		history []run
		this    run
		want    int // an index into history
	}{
		"is the newest by its start":     {history: []run{{started: newer}, {started: older}}, want: 0},
		"may be at the window's edge":    {history: []run{{started: ago(14 * day)}}, want: 0},
		"is not past the window's edge":  {history: []run{{started: ago(14*day + time.Millisecond)}}, want: none},
		"may be at a wider edge":         {config: "trend_window_days: 30", history: []run{{started: ago(30 * day)}}, want: 0},
		"is not past a narrower edge":    {config: "trend_window_days: 1", history: []run{{started: ago(day + time.Millisecond)}}, want: none},
		"has a window from this start":   {history: []run{{started: ago(40 * day)}}, this: run{started: ago(30 * day)}, want: 0},
		"may start just before":          {history: []run{{started: ago(time.Millisecond)}}, want: 0},
		"does not start together":        {history: []run{{started: epoch}}, want: none},
		"does not start later":           {history: []run{{started: newer}}, this: run{started: older}, want: none},
		"is of the same service":         {history: []run{{service: "search", started: newer}}, want: none},
		"is of the same job":             {history: []run{{job: "e2e", started: older}, {job: "unit", started: newer}}, this: run{job: "e2e"}, want: 0},
		"has no job if this has none":    {history: []run{{job: "unit", started: newer}}, want: none},
		"is of the same build":           {history: []run{{build: "v1", started: older}, {build: "v2", started: newer}}, this: run{build: "v1"}, want: 0},
		"has no build if this has none":  {history: []run{{build: "v1", started: newer}}, want: none},
		"may be of any build on request": {config: "trend_across_builds: true", history: []run{{build: "v1", started: newer}}, this: run{build: "v2"}, want: 0},
		"is graded":                      {history: []run{{started: older}, {started: newer, ungraded: true}}, want: 0},
		"did not end in Error":           {history: []run{{started: older}, {started: newer, m: &grader.Measurements{}}}, want: 0},
		"may be Not ready":               {history: []run{{started: older}, {started: newer, m: tests(passF)}}, want: 1},
		"is of its own branch first":     {history: []run{{branch: "fix", started: older}, {branch: "main", started: newer}}, this: run{branch: "fix"}, want: 0},
		"is else of the default branch":  {history: []run{{branch: "main", started: older}, {branch: "other", started: newer}}, this: run{branch: "fix"}, want: 0},
		"falls back when its own is old": {history: []run{{branch: "fix", started: ago(15 * day)}, {started: newer}}, this: run{branch: "fix"}, want: 1},
		"falls back to the same build":   {history: []run{{started: older}, {branch: "fix", build: "v0", started: newer}}, this: run{branch: "fix"}, want: 0},
		"of main is never of a branch":   {history: []run{{branch: "fix", started: newer}}, this: run{branch: "main"}, want: none},
		"of main may have no branch":     {history: []run{{branch: "main", started: older}, {started: newer}}, this: run{branch: "main"}, want: 1},
		"of no branch may be of main":    {history: []run{{started: older}, {branch: "main", started: newer}}, want: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ci := newSite(t).configure("readiness: {" + c.config + "}").token(app.Submitter)
			var want string
			for i, r := range c.history {
				if r.m == nil {
					r.m = tests(passA)
				}
				if id := ci.submit(r).ID; i == c.want {
					want = id
				}
			}
			c.this.m = tests(passA)
			if c.this.started.IsZero() {
				c.this.started = epoch
			}
			card := ci.submit(c.this).Readiness
			equal(t, "previous report", card.Previous.ID, want)
			equal(t, "Trend has a letter", card.Row(grader.Trend).Letter.Graded(), c.want != none)
		})
	}
}

func TestABranchFallsBackToTheServicesOwnDefaultBranch(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	trunk := ci.submit(run{branch: "trunk", m: tests(passA)})
	ci.submit(run{branch: "main", m: tests(passA)})
	s.update(func(tx *db.Tx) error {
		service, err := tx.Service(t.Context(), "orders")
		check(t, err)
		service.DefaultBranch = "trunk"
		return tx.SaveService(t.Context(), service)
	})
	equal(t, "previous report", ci.submit(run{branch: "fix", m: tests(passA)}).Readiness.Previous.ID, trunk.ID)
}

func TestThePreviousReportIsChosenOnce(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	ci.submit(run{started: epoch.Add(-2 * time.Hour), m: tests(passA)})
	r := ci.submit(run{m: tests(passA)})
	ci.submit(run{started: epoch.Add(-time.Hour), m: tests(passF)})
	equal(t, "the stored report", ci.report(r.ID), r)
}

func TestReportsSentTogetherFormOneChain(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	previous := map[string]bool{}
	for _, r := range together(8, func(int) *reply { return ci.api(http.MethodPost, "/reports", run{m: tests(passA)}.json()) }) {
		previous[decode[report.Report](r.want(http.StatusCreated)).Readiness.Previous.ID] = true
	}
	equal(t, "distinct previous reports", len(previous), 8)
}

func TestALetterIsHeldSinceItLastChanged(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	var ids []string
	for _, c := range []struct {
		passed         int64
		heldFor, since int
	}{{passB, 1, 0}, {passB + 1, 2, 0}, {passB, 3, 0}, {passC, 1, 3}, {passB, 1, 4}, {passB, 2, 4}} {
		s.advance(10 * day) // the streak outlasts the trend window
		r := ci.submit(run{m: tests(c.passed)})
		ids = append(ids, r.ID)
		row := r.Readiness.Row(grader.Regression)
		equal(t, "held for", row.HeldFor, c.heldFor)
		equal(t, "held since", row.HeldSince.ID, ids[c.since])
	}
}

func TestRerunAgreementFollowsTheWholeChain(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	rerun := func(of string, passed int64) report.Report {
		m := tests(passed)
		m.DataLayer = &grader.Rate{Passed: 1, Total: 1}
		return ci.submit(run{rerunOf: of, m: m})
	}
	first := rerun("", passC)
	equal(t, "confidence of a single run", first.Readiness.Confidence.Value, 1)
	equal(t, "confidence of runs that agree", rerun(first.ID, passC).Readiness.Confidence.Value, 1)

	second := rerun(first.ID, passA)
	canceled := ci.submit(run{rerunOf: second.ID})
	ci.finish(canceled.ID, wire.FinishInput{Status: report.Canceled}).want(http.StatusOK)
	last := rerun(canceled.ID, passA)
	equal(t, "confidence when the first run disagrees", last.Readiness.Confidence.Value, 0.5)
	equal(t, "verdict", last.Readiness.Verdict, grader.Ready)
	contains(t, text(ci.site.token(app.Viewer).page("/reports/"+last.ID).Find("#confidence")), "rerun agreement 0.5", "Regression")

	foreign := ci.api(http.MethodPost, "/reports", run{service: "search", rerunOf: first.ID}.json())
	contains(t, foreign.problem(http.StatusUnprocessableEntity).Errors.For("rerun_of"), "same service")
}

func TestAServerGradesAlikeWhetherOrNotItRemembersThePreviousGrade(t *testing.T) {
	anyID := regexp.MustCompile(`[0-9a-f]{24}|[0-9a-f]{4}\.\.\.`)
	var graded [2][]string
	for i, forgets := range []bool{false, true} {
		s, ci := siteWithToken(t, app.Member)
		for n := 20; n >= 0; n-- {
			s.advance(time.Minute)
			if forgets {
				s.restart(workflows.Options{})
			}
			in := benchdata.Report(1, n)
			if n%5 == 0 {
				in.Measurements.Coverage = nil // which the next warns of
			}
			graded[i] = append(graded[i], anyID.ReplaceAllString(ci.api(http.MethodPost, "/reports", asJSON(in)).want(http.StatusCreated).body, "id"))
		}
	}
	equal(t, "reports", graded[0], graded[1])
}
