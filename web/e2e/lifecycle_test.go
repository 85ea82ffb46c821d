package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

func TestAReportWithMeasurementsIsGradedAtOnce(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	for passed, want := range map[int64]grader.Verdict{passB: grader.Ready, passC: grader.NotReady} {
		r := ci.submit(run{m: tests(passed)})
		equal(t, "verdict", r.Readiness.Verdict, want)
		equal(t, "status", r.Status, report.Completed)
		equal(t, "link", r.URL, origin+"/reports/"+r.ID)
		equal(t, "families", len(r.Readiness.Families), 10)
		equal(t, "the stored report", ci.report(r.ID), r)
	}
}

func TestARunningReportIsStillGradingUntilItFinishes(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	r := ci.submit(run{})
	equal(t, "status", r.Status, report.Running)
	equal(t, "the stored report", ci.report(r.ID), r)
	bare := decode[struct {
		Readiness map[string]string `json:"readiness"`
	}](ci.api(http.MethodGet, "/reports/"+r.ID, ""))
	equal(t, "readiness", bare.Readiness, map[string]string{"verdict": "still_grading", "summary": r.Readiness.Summary})

	done := decode[report.Report](ci.finish(r.ID, completed(tests(passC))).want(http.StatusOK))
	equal(t, "verdict", done.Readiness.Verdict, grader.NotReady)
	equal(t, "the stored report", ci.report(r.ID), done)
}

func TestAReportEndsOnce(t *testing.T) {
	for name, c := range map[string]struct {
		first   wire.FinishInput
		status  report.Status
		verdict grader.Verdict
		says    string
	}{
		"graded":           {completed(tests(passC)), report.Completed, grader.NotReady, "Blocked by Regression at C (needs B)."},
		"canceled":         {wire.FinishInput{Status: report.Canceled}, report.Canceled, grader.NotGraded, "ended in Canceled"},
		"error":            {wire.FinishInput{Status: report.Error, Error: "out of disk"}, report.Error, grader.NotGraded, "ended in Error: out of disk"},
		"nothing to grade": {completed(&grader.Measurements{}), report.Error, grader.NotGraded, "nothing to grade"},
	} {
		t.Run(name, func(t *testing.T) {
			member := newSite(t).token(app.Member)
			id := member.submit(run{}).ID
			ended := decode[report.Report](member.finish(id, c.first).want(http.StatusOK))
			equal(t, "status", ended.Status, c.status)
			equal(t, "verdict", ended.Readiness.Verdict, c.verdict)
			contains(t, ended.Readiness.Summary, c.says)

			member.finish(id, completed(tests(passA))).problem(http.StatusConflict)
			member.finish(id, wire.FinishInput{Status: report.Canceled}).problem(http.StatusConflict)
			member.api(http.MethodPost, "/reports/"+id+"/heartbeat", "").problem(http.StatusConflict)
			member.api(http.MethodPost, "/reports/"+id+"/reanalyze", "").problem(http.StatusConflict)
			equal(t, "the stored report", member.report(id), ended)
		})
	}
}

// together sends n requests at once and returns their replies.
func together(n int, send func(i int) *reply) []*reply {
	replies := make([]*reply, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { replies[i] = send(i) })
	}
	all.Wait()
	return replies
}

func countStatuses(replies []*reply) map[int]int {
	counts := map[int]int{}
	for _, r := range replies {
		counts[r.status]++
	}
	return counts
}

func TestOfFinishesSentTogetherOneWins(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	id := ci.submit(run{}).ID
	replies := together(8, func(i int) *reply { return ci.finish(id, completed(tests(int64(976+i)))) })
	equal(t, "statuses", countStatuses(replies), map[int]int{http.StatusOK: 1, http.StatusConflict: 7})
	winner := replies[slices.IndexFunc(replies, func(r *reply) bool { return r.status == http.StatusOK })]
	equal(t, "the stored report", ci.report(id), decode[report.Report](winner))
}

func TestASilentReportEndsInErrorAfterTheTimeOut(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	silent, alive := ci.submit(run{service: "silent"}), ci.submit(run{service: "alive"})
	graded := ci.submit(run{m: tests(passA)})
	after := func(d time.Duration, want ...report.Status) {
		t.Helper()
		s.advance(d)
		check(t, s.app.Sweep(t.Context()))
		equal(t, "statuses", []report.Status{ci.report(silent.ID).Status, ci.report(alive.ID).Status}, want)
	}
	after(workflows.DefaultRunTimeout, report.Running, report.Running)
	ci.api(http.MethodPost, "/reports/"+alive.ID+"/heartbeat", "").want(http.StatusNoContent)
	after(time.Millisecond, report.Error, report.Running)
	after(workflows.DefaultRunTimeout-time.Millisecond, report.Error, report.Running)
	after(time.Millisecond, report.Error, report.Error)

	card := ci.report(silent.ID).Readiness
	equal(t, "verdict", card.Verdict, grader.NotGraded)
	contains(t, card.Summary, "nothing was heard")
	ci.finish(silent.ID, completed(tests(passA))).problem(http.StatusConflict)
	equal(t, "the graded report", ci.report(graded.ID), graded)
}

func TestTheTimeOutCountsFromArrivalAndNotFromTheStart(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	r := ci.submit(run{started: epoch.Add(-day)})
	check(t, s.app.Sweep(t.Context()))
	equal(t, "status", ci.report(r.ID).Status, report.Running)
}

func TestAnUngradedReportWaitsForOneReanalysis(t *testing.T) {
	member := newSite(t).token(app.Member)
	r := member.submit(run{m: tests(passC), ungraded: true})
	equal(t, "verdict", r.Readiness.Verdict, grader.NotGraded)
	contains(t, r.Readiness.Summary, "needs a reanalysis")
	member.finish(r.ID, completed(tests(passA))).problem(http.StatusConflict)

	graded := decode[report.Report](member.api(http.MethodPost, "/reports/"+r.ID+"/reanalyze", "").want(http.StatusOK))
	equal(t, "verdict", graded.Readiness.Verdict, grader.NotReady)
	equal(t, "measurements", graded.Measurements, r.Measurements)
	member.api(http.MethodPost, "/reports/"+r.ID+"/reanalyze", "").problem(http.StatusConflict)

	running := member.submit(run{})
	member.api(http.MethodPost, "/reports/"+running.ID+"/reanalyze", "").problem(http.StatusConflict)
}

func TestNoEvidenceIsNeverReady(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	ci.submit(run{m: tests(passA)}) // so that Trend has something to compare with
	for _, m := range []*grader.Measurements{{}, {Regression: &grader.Rate{}}, {Security: &grader.Scan{}}} {
		r := ci.report(ci.submit(run{m: m}).ID)
		equal(t, "status", r.Status, report.Error)
		equal(t, "verdict", r.Readiness.Verdict, grader.NotGraded)
		contains(t, r.Readiness.Summary, "nothing to grade")
	}
	s.configure(`{"readiness": {"families": {"security": {"required": true}}}}`)
	card := ci.submit(run{m: tests(passA)}).Readiness
	equal(t, "verdict without a required family", card.Verdict, grader.NotGraded)
	contains(t, card.Summary, "Security is required")
}

func TestAReportIsGradedWithTheConfigOfItsCreation(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	running, waiting := member.submit(run{}), member.submit(run{m: tests(passC), ungraded: true})
	s.configure(`{"readiness": {"families": {"regression": {"floor": "C"}}}}`)
	member.finish(running.ID, completed(tests(passC))).want(http.StatusOK)
	member.api(http.MethodPost, "/reports/"+waiting.ID+"/reanalyze", "").want(http.StatusOK)
	for _, id := range []string{running.ID, waiting.ID} {
		r := member.report(id)
		equal(t, "verdict under the first version", r.Readiness.Verdict, grader.NotReady)
		equal(t, "version", r.Config.Version, 1)
	}
	later := member.submit(run{m: tests(passC)})
	equal(t, "verdict under the second version", later.Readiness.Verdict, grader.Ready)
	equal(t, "version", later.Config.Version, 2)
}

func TestMeasurementsReadBackAsRecorded(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	sent := everyFamily()
	sent.Regression.Parts = []grader.Part{{Name: "tests", Passed: 960, Total: 1000}}
	sent.Regression.LeftOut = []grader.LeftOut{{Reason: "skipped", Count: 3}}
	sent.Regression.Findings = []grader.Finding{
		{Part: "tests", Check: "failure", Endpoint: "Größe", Field: "rounds", Count: 30, Detail: "first line\n\tsecond line"},
		{Part: "tests", Check: "failure", Endpoint: "Cart", Field: "adds", Count: 10},
	}
	got := ci.report(ci.submit(run{m: sent}).ID).Measurements
	for _, info := range grader.StandardFamilies() {
		for i := range got.Findings(info.Family) {
			f := &got.Findings(info.Family)[i]
			if f.Key == "" {
				t.Errorf("%s has a finding without a key: %+v", info.Name, f)
			}
			f.Key = ""
		}
	}
	equal(t, "measurements", asJSON(got), asJSON(sent))
}

func TestARepeatedKeyGivesTheFirstReport(t *testing.T) {
	s := newSite(t)
	ci, body := s.token(app.Submitter).with("Idempotency-Key", "k"), run{m: tests(passC)}
	first := ci.submit(body)
	s.advance(time.Hour)
	equal(t, "the repeat", ci.submit(body), first)

	otherBody := ci.api(http.MethodPost, "/reports", run{m: tests(passA)}.json())
	otherToken := s.token(app.Admin).with("Idempotency-Key", "k").api(http.MethodPost, "/reports", body.json())
	for _, refusal := range []*reply{otherBody, otherToken} {
		contains(t, refusal.problem(http.StatusUnprocessableEntity).Errors.For("Idempotency-Key"), "already used")
		if strings.Contains(refusal.body, first.ID) {
			t.Errorf("the refusal gives away the first report: %s", refusal.body)
		}
	}
	ci.with("Idempotency-Key", "another").submit(body)
	equal(t, "reports", len(s.token(app.Viewer).reports("").Reports), 2)
}

func TestARefusedRequestDoesNotUseUpItsKey(t *testing.T) {
	ci := newSite(t).token(app.Submitter).with("Idempotency-Key", "k")
	ci.api(http.MethodPost, "/reports", run{rerunOf: "unknown"}.json()).problem(http.StatusUnprocessableEntity)
	equal(t, "verdict", ci.submit(run{m: tests(passA)}).Readiness.Verdict, grader.Ready)
}

func TestRepeatsSentTogetherStoreOneReport(t *testing.T) {
	s := newSite(t)
	ci := s.token(app.Submitter).with("Idempotency-Key", "k")
	replies := together(16, func(int) *reply { return ci.api(http.MethodPost, "/reports", run{m: tests(passC)}.json()) })
	stored := s.token(app.Viewer).reports("").Reports
	equal(t, "reports", len(stored), 1)
	for _, r := range replies {
		equal(t, "id", decode[report.Report](r.want(http.StatusCreated)).ID, stored[0].ID)
	}
}

func TestARunningReportShowsItsLastProgressUntilItEnds(t *testing.T) {
	member := newSite(t).token(app.Member)
	id := member.submit(run{}).ID
	beat := func(body string) *reply { return member.api(http.MethodPost, "/reports/"+id+"/heartbeat", body) }
	beat(`{"progress": {"stage": "Replaying", "done": 120, "total": 1950}}`).want(http.StatusNoContent)
	beat("").want(http.StatusNoContent)
	beat(`{"progress": {"done": 2, "total": 1}}`).problem(http.StatusUnprocessableEntity)
	beat(`{"progres": {}}`).problem(http.StatusUnprocessableEntity)
	equal(t, "the step", text(member.page("/reports/"+id).Find("#progress")), "Replaying: 120 of 1,950 calls")
	member.finish(id, completed(tests(passA))).want(http.StatusOK)
	equal(t, "the progress afterwards", member.report(id).Progress, report.Progress{})
}

func TestAReportThatLacksItsGoalsPercentileIsReanalyzedOnceTheGoalIsChanged(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	s.configure("readiness: {latency_goal_ms: {p95: 400}}")
	r := member.submit(run{m: everyFamily(), ungraded: true})
	contains(t, r.Readiness.Summary, `sent with "grade": false`)
	contains(t, alert(member.form("/reports/"+r.ID+"/reanalyze").want(http.StatusUnprocessableEntity).page()), "p95", "test config default, then reanalyze")
	s.configure("readiness: {latency_goal_ms: {p99: 400}}")
	member.form("/reports/" + r.ID + "/reanalyze").redirect()
	graded := member.report(r.ID)
	equal(t, "Performance", lettersOf(graded.Readiness)[grader.Performance], grader.A)
	equal(t, "the version that graded it", graded.Config.Version, r.Config.Version+1)
}
