package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/quality"
	"shipgrade/grader/reference"
	"shipgrade/grader/release"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/app/reports"
	"shipgrade/web/app/retention"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

const keepDays = retention.MinKeepDays

// An archive is a site whose service "orders" gets old.
type archive struct {
	*site
	admin *client
}

func newArchive(t *testing.T) *archive {
	s := newDocumentedSite(t)
	return &archive{s, s.token(app.Admin)}
}

func (a *archive) send(r run) string {
	a.t.Helper()
	a.advance(time.Minute)
	return a.admin.submit(r).ID
}

// moveOn makes all that was sent old, and fills Home with a job that compares with none of it.
func (a *archive) moveOn() {
	a.advance((keepDays + 1) * day)
	a.fillHome()
}

func (a *archive) fillHome() {
	for range 20 {
		a.send(run{build: "new", job: "new", m: tests(passA)})
	}
}

func (a *archive) retain() retention.Dropped {
	a.t.Helper()
	dropped, err := a.app.Retention.Retain(a.t.Context(), keepDays)
	check(a.t, err)
	return dropped
}

// kept says of each result whether the API still has it.
func (a *archive) kept(path string, ids ...string) (kept []bool) {
	a.t.Helper()
	for _, id := range ids {
		r := a.admin.api(http.MethodGet, path+id, "")
		kept = append(kept, r.status == http.StatusOK)
		if r.status != http.StatusOK {
			r.want(http.StatusNotFound)
		}
	}
	return kept
}

func (a *archive) accept(id string) {
	a.t.Helper()
	_, err := a.app.Acceptances.Accept(a.t.Context(), app.Operator(), id, acceptances.Input{
		Choice: grader.Choice{Kind: grader.AcceptBaseline}, Owner: "sample team", Reason: "Known", Until: a.now().Format(time.DateOnly),
	})
	check(a.t, err)
}

func (a *archive) sendIteration(build, more string, issues ...string) *reply {
	a.advance(time.Minute)
	return a.admin.api(http.MethodPost, "/quality/iterations",
		`{"service": "orders", "build": "`+build+`", `+more+`"issues": [`+strings.Join(issues, ",")+`]}`)
}

func (a *archive) iterate(build, more string, issues ...string) quality.Result {
	return decode[quality.Result](a.sendIteration(build, more, issues...).want(http.StatusCreated))
}

func (a *archive) sendRollout(build string) *reply {
	a.advance(time.Minute)
	return a.admin.api(http.MethodPost, "/rollouts", strings.NewReplacer("$newName", "orders", "v1", build).Replace(rolloutJSON))
}

// wantNoDeadLink follows every link to a result, from each list.
func (a *archive) wantNoDeadLink() {
	a.t.Helper()
	todo, seen := []string{"/", "/reports", "/quality", "/rollouts", "/acceptances?state=all", "/services/orders?days=3650", "/audit"}, map[string]bool{}
	for ; len(todo) > 0; todo = todo[1:] {
		r := a.admin.get(todo[0])
		if strings.HasSuffix(todo[0], "/compare") && r.status == http.StatusUnprocessableEntity { // it asks with which report
			continue
		}
		for _, link := range attrs(r.want(http.StatusOK).page().Find("main a[href]"), "href") {
			link, _, _ = strings.Cut(link, "#")
			toResult := slices.ContainsFunc([]string{"/reports/", "/quality/", "/rollouts/", "/release"}, func(part string) bool { return strings.Contains(link, part) })
			if toResult && !seen[link] && !strings.Contains(link, "/accept") {
				seen[link], todo = true, append(todo, link)
			}
		}
	}
}

func TestRetentionGoesByWhenTheServerReceivedAResult(t *testing.T) {
	a := newArchive(t)
	older := a.send(run{build: "v1", job: "a", m: tests(passA)})
	newer := a.send(run{build: "v2", job: "b", m: tests(passA), started: epoch.AddDate(-1, 0, 0)})
	a.advance(keepDays*day - 20*time.Minute)
	a.fillHome()
	equal(t, "dropped", a.retain(), retention.Dropped{Reports: 1})
	equal(t, "kept at exactly the age", a.kept("/reports/", older, newer), []bool{false, true})
	a.advance(time.Millisecond)
	a.retain()
	equal(t, "kept past it", a.kept("/reports/", newer), []bool{false})
	equal(t, "dropped by another pass", a.retain(), retention.Dropped{})

	log, err := a.app.AuditLog(t.Context(), app.Operator(), app.HistoryQuery{})
	check(t, err)
	line := log.Items[0]
	equal(t, "audit", []string{line.Actor, line.Action, line.Subject, line.Detail}, []string{"retention", "retention.drop", "orders", "1 report, older than 30 days"})
	equal(t, "audit lines, with the token's", len(log.Items), 3)
	_, err = a.app.Retention.Retain(t.Context(), keepDays-1)
	equal(t, "too few days are refused", err != nil, true)
}

func TestRetentionKeepsAllOfABuildThatHasOneRecentResult(t *testing.T) {
	a := newArchive(t)
	var failed []string
	for _, build := range []string{"report", "iteration", "rollout", "none"} {
		failed = append(failed, a.send(run{build: build, job: build, m: tests(passF)}))
	}
	noGo, critical := a.admin.rollOut("", "", 99), a.iterate("v2", "", issue("quality", "critical", "Crash"))
	a.moveOn()
	for _, build := range []string{"report", "v1", "v2"} {
		a.send(run{build: build, job: "e2e", m: tests(passA)})
	}
	a.iterate("iteration", `"run": "another", `)
	a.sendRollout("rollout").want(http.StatusCreated)
	a.retain()
	equal(t, "reports", a.kept("/reports/", failed...), []bool{true, true, true, false})
	equal(t, "others", append(a.kept("/rollouts/", noGo.ID), a.kept("/quality/iterations/", critical.ID)...), []bool{true, true})
	for _, build := range []string{"report", "iteration", "rollout", "v1", "v2"} {
		equal(t, "the decision on "+build, a.admin.decision(build).Verdict, grader.NotReady)
	}
}

func TestALateResultCannotMakeADroppedBuildReady(t *testing.T) {
	a := newArchive(t)
	a.admin.rollOut("", "", 99)
	a.iterate("quality", "", issue("quality", "critical", "Crash"))
	a.send(run{build: "unit", m: tests(passF)})
	a.send(run{build: "ungraded", m: tests(passA), ungraded: true})
	a.send(run{build: "passed", m: tests(passF)})
	a.send(run{build: "passed", m: tests(passA)})
	a.moveOn()
	a.iterate("new", `"run": "another", `)
	a.sendRollout("new").want(http.StatusCreated)
	equal(t, "dropped", a.retain(), retention.Dropped{Reports: 4, Iterations: 1, Runs: 1, Rollouts: 1})
	for _, build := range []string{"v1", "quality", "unit", "ungraded"} {
		late := a.admin.api(http.MethodPost, "/reports", run{build: build, job: "e2e", m: tests(passA)}.json())
		contains(t, late.problem(http.StatusConflict).Detail, "Retention dropped the build", "new build")
		a.admin.sendShard(1, 1, tests(passA), func(in *wire.SubmitInput) { in.Build = build }).want(http.StatusConflict)
		a.sendIteration(build, "").want(http.StatusConflict)
		a.sendRollout(build).want(http.StatusConflict)
		equal(t, "the decision on "+build, a.admin.decision(build).Verdict, grader.NotGraded)
	}
	equal(t, "a dropped build that passed", a.admin.decision("passed").Verdict, grader.NotGraded)
	a.send(run{build: "passed", m: tests(passA)})
	equal(t, "sent again", a.admin.decision("passed").Verdict, grader.Ready)
	a.send(run{service: "another", build: "unit", m: tests(passA)})
}

func TestRetentionClosesABuildOnlyIfAFailedLegStillCounts(t *testing.T) {
	a := newArchive(t)
	leg := func(build, pipeline string, passed int64) *reply {
		labels := grader.Labels{Service: "orders", Build: build, Branch: "topic", Pipeline: pipeline}
		return a.admin.api(http.MethodPost, "/reports", asJSON(wire.SubmitInput{Labels: labels, Evidence: grader.Evidence{Measurements: tests(passed)}}))
	}
	for build, repeatedLegs := range map[string]int{"failed": 1, "mended": 2} {
		leg(build, "1", passF)
		leg(build, "1", passA)
		for range repeatedLegs {
			leg(build, "2", passA)
		}
	}
	a.moveOn()
	equal(t, "dropped", a.retain(), retention.Dropped{Reports: 7})
	leg("failed", "3", passA).want(http.StatusConflict)
	leg("mended", "3", passA).want(http.StatusCreated)
}

func TestRetentionSparesAnAcceptedReportAndWhatItWasComparedWith(t *testing.T) {
	a := newArchive(t)
	a.configure(`readiness: {trend_across_builds: true}`)
	var ids []string
	for i, passed := range []int64{passA, passF, passB, passB, passB, passB, passC, passA} {
		ids = append(ids, a.send(run{build: fmt.Sprint("v", i), m: tests(passed)}))
	}
	a.accept(ids[6])
	a.moveOn()
	pages := func() string {
		return a.admin.get("/reports/" + ids[6] + "/families/regression?state=gone").want(http.StatusOK).page().Find("#findings").Text()
	}
	before := pages()
	a.retain()
	// Its previous report held its letters since the third.
	equal(t, "kept", a.kept("/reports/", ids...), []bool{false, false, true, false, false, true, true, false})
	equal(t, "its findings", pages(), before)
	equal(t, "dropped by another pass", a.retain(), retention.Dropped{})
	a.wantNoDeadLink()

	contains(t, text(a.admin.page("/reports/"+ids[5]).Find("#provenance")), "no longer kept")
	family, err := a.app.Reports.Family(t.Context(), app.Operator(), ids[5], grader.Regression, reports.FindingQuery{})
	check(t, err)
	equal(t, "findings gone since a dropped report", family.Counts.Gone, 0)
	a.admin.page("/reports/" + ids[6] + "/compare?with=" + ids[5])
	a.accept(ids[5])
	rows, err := a.app.Configs.Preview(t.Context(), app.Operator(), db.DefaultConfig, &config.Config{}, configs.PreviewQuery{Limit: 200})
	check(t, err)
	equal(t, "previewed", len(rows), 23)
	for _, build := range []string{"v2", "v5", "v6"} {
		bundle, err := a.app.Releases.Bundle(t.Context(), app.Operator(), "orders", wire.ReleaseQuery{Build: build})
		check(t, err)
		equal(t, "reports in the bundle", len(bundle.Readiness), 1)
		equal(t, "differences in the bundle", bundle.Verify(""), []release.Difference(nil))
	}
}

func TestAnUnbrokenHistoryShrinksAndItsNextTrendIsTheSame(t *testing.T) {
	a := newArchive(t)
	var ids []string
	for i := range 40 {
		a.advance(day)
		ids = append(ids, a.send(run{m: tests([]int64{passB, passA}[i%2])}))
	}
	// Ten are old, and the last of those is the previous report of one that is not.
	equal(t, "dropped", a.retain(), retention.Dropped{Reports: 9})
	equal(t, "kept", a.kept("/reports/", ids[8], ids[9], ids[10]), []bool{false, true, true})
	a.advance(time.Minute)
	next := a.admin.submit(run{m: tests(passB)}).Readiness
	equal(t, "previous report", next.Previous.ID, ids[39])
	equal(t, "Trend", next.Row(grader.Trend).Letter, grader.C)
}

func TestRetentionStaysOutOfTheTrendWindow(t *testing.T) {
	a := newArchive(t)
	a.configure(`readiness: {trend_window_days: 60}`)
	outside := a.send(run{job: "a", m: tests(passA)})
	a.advance(2 * day)
	inside := a.send(run{job: "b", m: tests(passA)})
	a.advance(59 * day)
	a.fillHome()
	a.retain()
	equal(t, "kept", a.kept("/reports/", outside, inside), []bool{false, true})
	next := a.admin.submit(run{job: "b", m: tests(passF)}).Readiness
	equal(t, "Trend", next.Row(grader.Trend).Letter, grader.F)
}

func TestRetentionSparesWhatAnUngradedReportWillBeComparedWith(t *testing.T) {
	a := newArchive(t)
	var ids []string
	for _, job := range []string{"running", "running", "imported", "imported"} {
		ids = append(ids, a.send(run{job: job, m: tests(passA)}))
	}
	running := a.send(run{job: "running"})
	a.moveOn()
	imported := a.send(run{job: "imported", m: tests(passF), ungraded: true, started: epoch.Add(time.Hour)})
	a.retain()
	equal(t, "kept", a.kept("/reports/", ids[1], ids[3], running), []bool{true, true, true})
	finished := decode[report.Report](a.admin.finish(running, completed(tests(passF))).want(http.StatusOK))
	analyzed, err := a.app.Grading.Reanalyze(t.Context(), app.Operator(), imported)
	check(t, err)
	equal(t, "Trend", []grader.Letter{finished.Readiness.Row(grader.Trend).Letter, analyzed.Readiness.Row(grader.Trend).Letter}, []grader.Letter{grader.F, grader.F})
	a.moveOn()
	a.retain()
	equal(t, "kept once they are graded and old", a.kept("/reports/", ids[1], ids[3], running), []bool{false, false, false})
}

func TestRetentionLeavesHomeAsItWas(t *testing.T) {
	a := newArchive(t)
	forgotten := a.send(run{job: "renamed", m: tests(passF)})
	a.advance(20 * day)
	replaced := a.send(run{job: "unit", m: tests(passA), branch: "topic"})
	failing := a.send(run{job: "unit", m: tests(passF)})
	for range 20 {
		a.send(run{job: "e2e", m: tests(passA)})
	}
	elsewhere := a.send(run{service: "branches", branch: "topic", m: tests(passA)})
	a.advance(365 * day)
	home := func() string { return text(a.admin.page("/").Find("#services")) }
	before := home()
	contains(t, before, "Not ready")
	a.retain()
	equal(t, "kept", a.kept("/reports/", forgotten, replaced, failing, elsewhere), []bool{false, false, true, true})
	equal(t, "Home", home(), before)
}

func TestRerunsAndTheirShardsStayOrGoTogether(t *testing.T) {
	a := newArchive(t)
	sharded := func(key string) (first, rerun string) {
		keyed := func(in *wire.SubmitInput) { in.RunKey, in.Job, in.Commit = key, key, key }
		a.admin.shard(1, 2, passF, keyed)
		return a.admin.shard(2, 2, passA, keyed).ID, a.admin.shard(2, 2, passA, keyed).ID
	}
	accepted, itsRerun := sharded("kept")
	a.accept(accepted)
	first, rerun := sharded("5")
	root := a.send(run{build: "v1", job: "chain", m: tests(passA)})
	middle := a.send(run{build: "v2", job: "chain", rerunOf: root, m: tests(passA)})
	a.moveOn()
	a.send(run{build: "v3", job: "chain", rerunOf: middle, m: tests(passA)})
	a.retain()
	equal(t, "kept", a.kept("/reports/", accepted, itsRerun, root, middle, first, rerun), []bool{true, true, true, true, false, false})
	late := a.admin.shard(2, 2, passA, func(in *wire.SubmitInput) { in.RunKey, in.Job, in.Commit = "kept", "kept", "kept" })
	equal(t, "tests with a late shard of the kept run", late.Measurements.Regression.Total, 2000)
	equal(t, "a late shard of the dropped run", a.admin.shard(2, 2, passA).Readiness.Verdict, grader.StillGrading)
}

func TestAQualityRunShrinksAndGoesWithItsLastIteration(t *testing.T) {
	a := newArchive(t)
	minor := issue("quality", "minor", "Nit")
	first, second := a.iterate("v1", "", minor), a.iterate("v2", "", minor)
	gone, noted := a.iterate("v3", `"run": "gone", `, minor), a.iterate("v4", `"run": "noted", `)
	note := func(r quality.Result) {
		_, err := a.app.Quality.AddNote(t.Context(), app.Operator(), r.Run.ID, qualityruns.NoteInput{Text: "A note"})
		check(t, err)
	}
	note(gone)
	a.moveOn()
	note(noted)
	third := a.iterate("v5", "")
	equal(t, "dropped", a.retain(), retention.Dropped{Iterations: 2, Runs: 1})
	equal(t, "iterations", a.kept("/quality/iterations/", first.ID, second.ID, gone.ID, noted.ID), []bool{false, true, false, true})
	equal(t, "runs", a.kept("/quality/runs/", first.Run.ID, gone.Run.ID, noted.Run.ID), []bool{true, false, true})
	equal(t, "the recent iteration", decode[quality.Result](a.admin.api(http.MethodGet, "/quality/iterations/"+third.ID, "")).Trend, third.Trend)
	equal(t, "the next of the dropped run's name", a.iterate("v6", `"run": "gone", `).Iteration, 1)
	a.wantNoDeadLink()
}

func TestProductionCountsAreKeptForTheCoverageWindow(t *testing.T) {
	a := newArchive(t)
	a.configure(`readiness: {coverage_window_days: 40}`)
	daysAgo := func(n int) string { return epoch.AddDate(0, 0, -n).Format(time.DateOnly) }
	for service, ages := range map[string][]int{"orders": {0, 41, 42}, "quiet": {100, 101}} {
		var counts reference.Production
		for _, age := range ages {
			counts.Days = append(counts.Days, reference.ProductionDay{Day: daysAgo(age), Log: "log", NotHTTP: 1})
		}
		_, err := a.app.References.SaveProduction(t.Context(), app.Operator(), service, &counts)
		check(t, err)
	}
	equal(t, "dropped", a.retain(), retention.Dropped{ProductionLogs: 2})
	traffic, err := a.app.References.Traffic(t.Context(), app.Operator(), "quiet")
	check(t, err)
	equal(t, "the last day", traffic.LastDay, daysAgo(100))
}

func TestAnIdempotencyKeyGoesWithItsResult(t *testing.T) {
	a := newArchive(t)
	keyed := func(key string) *client { return a.admin.with("Idempotency-Key", key) }
	old, kept := keyed("old").submit(run{build: "v1"}), keyed("kept").submit(run{build: "new", m: tests(passA)})
	keyed("finish").finish(old.ID, completed(tests(passA))).want(http.StatusOK)
	a.moveOn()
	a.retain()
	equal(t, "a retry of the kept one", keyed("kept").submit(run{build: "new", m: tests(passA)}).ID, kept.ID)
	equal(t, "a retry of the dropped one is the same report", keyed("old").submit(run{build: "v1"}).ID == old.ID, false)
	keyed("finish").submit(run{build: "v2"})
}

func TestALargeReportVanishesAtOnceAndIsDeletedInSteps(t *testing.T) {
	a := newArchive(t)
	m := &grader.Measurements{Regression: &grader.Rate{Total: 2500}}
	for i := range 2500 {
		m.Regression.Findings = append(m.Regression.Findings, grader.Finding{Check: "test_failed", Field: fmt.Sprint("case ", i), Count: 1})
	}
	id := a.send(run{build: "v1", m: m})
	a.update(func(tx *db.Tx) error {
		return tx.Drop(t.Context(), &db.Result{Scorecard: release.Readiness, ID: id}, a.now())
	})
	var steps []int64
	for range 5 {
		equal(t, "kept", a.kept("/reports/", id), []bool{false})
		equal(t, "listed", len(a.admin.reports("").Reports), 0)
		equal(t, "results of its build", len(a.admin.decision("v1").Results), 0)
		var n int64
		a.update(func(tx *db.Tx) (err error) {
			n, err = tx.Purge(t.Context(), 1000)
			return err
		})
		steps = append(steps, n)
	}
	equal(t, "rows in each step: the findings and two sets, then its grade, its evidence and its own", steps, []int64{1000, 1000, 502, 3, 0})
}

func TestTwoServersDropEachResultOnce(t *testing.T) {
	a := newArchive(t)
	for i := range 250 {
		a.send(run{build: fmt.Sprint("v", i), m: tests(passC)})
	}
	a.moveOn()
	var dropped [2]retention.Dropped
	var failures [2]error
	var servers sync.WaitGroup
	for i := range dropped {
		servers.Go(func() {
			dropped[i], failures[i] = workflows.New(a.store, workflows.Options{Now: a.now}).Retention.Retain(t.Context(), keepDays)
		})
	}
	servers.Wait()
	check(t, failures[0])
	check(t, failures[1])
	equal(t, "dropped", dropped[0].Reports+dropped[1].Reports, 250)
	var left map[grader.Verdict]int64
	a.update(func(tx *db.Tx) (err error) {
		left, err = tx.CountReports(t.Context())
		return err
	})
	equal(t, "rows left", left, map[grader.Verdict]int64{grader.Ready: 20})
}
