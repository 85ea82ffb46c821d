package e2e

import (
	"net/http"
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

func (c *client) sendShard(number, count int, m *grader.Measurements, adjust ...func(*wire.SubmitInput)) *reply {
	in := wire.SubmitInput{
		Labels:     grader.Labels{Service: "orders", Commit: "8f3c"},
		ShardInput: wire.ShardInput{RunKey: "5", Shard: number, ShardCount: count}, Evidence: grader.Evidence{Measurements: m},
	}
	for _, change := range adjust {
		change(&in)
	}
	return c.api(http.MethodPost, "/reports", asJSON(in))
}

func (c *client) shard(number, count int, passed int64, adjust ...func(*wire.SubmitInput)) report.Report {
	c.site.t.Helper()
	return decode[report.Report](c.sendShard(number, count, tests(passed), adjust...).want(http.StatusCreated))
}

func TestShardsFeedOneReportAndARepeatedOneReplacesItself(t *testing.T) {
	s := newDocumentedSite(t)
	ci := s.token(app.Submitter)
	first := ci.shard(3, 3, passF, func(in *wire.SubmitInput) { in.JobURL = "https://ci.test/5" })
	ci.shard(3, 3, 990)
	equal(t, "readiness", ci.shard(1, 3, 995).Readiness, grader.Ungraded(grader.StillGrading, "2 of 3 shards arrived. Missing: shard 2."))
	page := s.browser(app.Viewer).page("/reports/" + first.ID)
	equal(t, "missing", texts(page.Find("#shards .missing")), []string{"Shard 2 waiting"})
	equal(t, "link", attrs(page.Find("#job-link"), "href"), []string{"https://ci.test/5"})
	ci.finish(first.ID, completed(tests(passA))).problem(http.StatusConflict)

	last := ci.shard(2, 3, passA)
	rate := last.Measurements.Regression
	equal(t, "id", last.ID, first.ID)
	equal(t, "counts", []int64{rate.Passed, rate.Total, int64(len(rate.Findings)), rate.Findings[0].Count}, []int64{2985, 3000, 1, 15})
	equal(t, "verdict", last.Readiness.Verdict, grader.Ready)
	equal(t, "the stored report", ci.report(last.ID), last)
}

func TestSimultaneousShardsAreGradedOnce(t *testing.T) {
	ci := newSite(t).token(app.Member)
	var all sync.WaitGroup
	for n := 1; n <= 8; n++ {
		all.Go(func() { ci.sendShard(n, 8, tests(passA)) })
	}
	all.Wait()
	list := decode[struct {
		Reports []report.Report `json:"reports"`
	}](ci.api(http.MethodGet, "/reports", "")).Reports
	equal(t, "reports", len(list), 1)
	equal(t, "total", ci.report(list[0].ID).Measurements.Regression.Total, 8000)
}

func TestAMissingShardEndsInNotGradedAndALateOneCannotMendIt(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	id := ci.shard(1, 3, passA).ID
	after := func(d time.Duration, want grader.Verdict) {
		s.advance(d)
		check(t, s.app.Sweep(t.Context()))
		equal(t, "verdict", ci.report(id).Readiness.Verdict, want)
	}
	after(workflows.DefaultRunTimeout, grader.StillGrading)
	ci.shard(2, 3, passA)
	after(workflows.DefaultRunTimeout, grader.StillGrading)
	after(time.Second, grader.NotGraded)
	equal(t, "missing", texts(s.browser(app.Viewer).page("/reports/"+id).Find("#shards .missing")), []string{"Shard 3 never arrived"})
	contains(t, text(s.browser(app.Member).page("/").Find("#services")), "nothing was heard from it for 2 hours. 2 of 3 shards arrived. Missing: shard 3.")

	equal(t, "the late shard's report", ci.shard(3, 3, passA).Readiness.Summary, "1 of 3 shards arrived. Missing: shards 1 and 2.")
	after(0, grader.NotGraded)
}

func TestAShardThatRunsAgainMakesANewReportWithTheOthers(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	ci.shard(1, 2, passF)
	first := ci.shard(2, 2, passF)
	second, third := ci.shard(1, 2, passA), ci.shard(2, 2, passA)
	equal(t, "verdicts", []grader.Verdict{second.Readiness.Verdict, third.Readiness.Verdict}, []grader.Verdict{grader.NotReady, grader.Ready})
	equal(t, "reruns of", []string{second.RerunOf, third.RerunOf}, []string{first.ID, second.ID})
	equal(t, "the first report", ci.report(first.ID), first)

	s.token(app.Admin).api(http.MethodPost, "/reports/"+third.ID+"/withdraw", `{"reason": "Wrong files"}`).want(http.StatusOK)
	equal(t, "after a withdrawal", ci.shard(1, 2, passA).Status, report.Running)
}

func TestShardsOfUnnamedCodeAreNotReused(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	unnamed := func(in *wire.SubmitInput) { in.Commit = "" }
	ci.shard(1, 2, passA, unnamed)
	ci.shard(2, 2, passA, unnamed)
	equal(t, "status", ci.shard(1, 2, passA, unnamed).Status, report.Running)
}

func TestAShardThatDoesNotBelongIsRefused(t *testing.T) {
	s, ci := siteWithToken(t, app.Submitter)
	first := ci.shard(1, 2, passA)
	for name, change := range map[string]func(*wire.SubmitInput){
		"build": func(in *wire.SubmitInput) { in.Build = "v2" }, "branch": func(in *wire.SubmitInput) { in.Branch = "fix" },
		"commit": func(in *wire.SubmitInput) { in.Commit = "" }, "job": func(in *wire.SubmitInput) { in.Job = "e2e" },
		"shard_count": func(in *wire.SubmitInput) { in.ShardCount = 3 }, "shard_count 0": func(in *wire.SubmitInput) { in.ShardCount = 0 },
		"shard": func(in *wire.SubmitInput) { in.Shard = 3 }, "shard 0": func(in *wire.SubmitInput) { in.Shard = 0 },
		"run_key": func(in *wire.SubmitInput) { in.RunKey = "" }, "measurements": func(in *wire.SubmitInput) { in.Measurements = nil },
		"grade": func(in *wire.SubmitInput) { in.Grade = new(false) }, "job_url": func(in *wire.SubmitInput) { in.JobURL = "data:text/html,x" },
		"measurements.performance.latency_ms.p99": func(in *wire.SubmitInput) {
			in.Measurements.Performance = &grader.Timing{Transactions: 5, RecordedP99: new(10.0)}
		},
	} {
		field, _, _ := strings.Cut(name, " ")
		equal(t, "field", ci.sendShard(2, 2, tests(passA), change).problem(http.StatusUnprocessableEntity).Errors[0].Field, field)
	}
	s.token(app.Submitter).sendShard(2, 2, tests(passA)).problem(http.StatusForbidden)
	equal(t, "another service", ci.shard(2, 2, passA, func(in *wire.SubmitInput) { in.Service = "cart" }).Status, report.Running)
	equal(t, "the report", ci.report(first.ID), first)
}

func TestAShardThatMeasuredNothingCannotMakeAReportReady(t *testing.T) {
	s := newDocumentedSite(t)
	ci := s.token(app.Submitter)
	ci.sendShard(1, 2, &grader.Measurements{}).want(http.StatusCreated)
	hollow := ci.shard(2, 2, passA)
	equal(t, "readiness", hollow.Readiness, grader.Ungraded(grader.NotGraded, "Nothing was measured in shard 1."))
	contains(t, text(s.browser(app.Viewer).page("/reports/"+hollow.ID).Find("main")), "Nothing was measured in shard 1.")
	s.token(app.Member).api(http.MethodPost, "/reports/"+hollow.ID+"/reanalyze", "").problem(http.StatusConflict)
	equal(t, "once it is sent again", ci.shard(1, 2, passA).Readiness.Verdict, grader.Ready)
}

func TestAWithdrawnRerunDoesNotKeepAGateRed(t *testing.T) {
	admin := newSite(t).token(app.Admin)
	inPipeline := func(in *wire.SubmitInput) { in.Build, in.JobURL = "v1", "https://ci.test/5" }
	admin.shard(1, 1, passF, inPipeline)
	mistake := admin.shard(1, 1, passF, inPipeline)
	admin.api(http.MethodPost, "/reports/"+mistake.ID+"/withdraw", `{"reason": "Wrong files"}`).want(http.StatusOK)
	admin.shard(1, 1, passA, inPipeline)
	equal(t, "the gate", decode[wire.Release](admin.api(http.MethodGet, "/services/orders/release?build=v1", "")).Verdict, grader.Ready)
}
