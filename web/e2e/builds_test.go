package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/services"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

// suite is some tests, of which the named ones fail.
func suite(total int64, failing ...string) *grader.Measurements {
	passed := total - int64(len(failing))
	rate := &grader.Rate{Passed: passed, Total: total, Parts: []grader.Part{{Name: grader.PartTests, Passed: passed, Total: total}}}
	for _, name := range failing {
		rate.Findings = append(rate.Findings, grader.Finding{Part: grader.PartTests, Check: "test", Field: name, Count: 1})
	}
	return &grader.Measurements{Regression: rate}
}

// push sends a job's report of a commit, which is also its build.
func (c *client) push(commit, branch, job string, m *grader.Measurements, adjust ...func(*wire.SubmitInput)) report.Report {
	c.site.t.Helper()
	in := wire.SubmitInput{Labels: grader.Labels{Service: "orders", Build: commit, Commit: commit, Branch: branch, Job: job}, Evidence: grader.Evidence{Measurements: m}}
	for _, change := range adjust {
		change(&in)
	}
	c.site.advance(time.Second)
	return decode[report.Report](c.api(http.MethodPost, "/reports", asJSON(in)).want(http.StatusCreated))
}

func (c *client) decideJob(job, action string) *reply {
	return c.api(http.MethodPost, "/services/orders/jobs",
		fmt.Sprintf(`{"scorecard": "readiness", "job": %q, "on_default_branch": true, "action": %q}`, job, action))
}

func newFields(r report.Report) (fields []string) {
	for _, f := range r.NewFindings.First {
		fields = append(fields, f.Field)
	}
	return fields
}

func against(target grader.Target) func(*wire.SubmitInput) {
	return func(in *wire.SubmitInput) { in.Target = target }
}

func TestABaseIsOnTheTargetBranchAtTheMergeBaseAndNeverOfTheSameCommit(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	c.push("a", "main", "unit", suite(20, "old"))
	c.push("b", "main", "unit", suite(20, "later"))
	c.push("r", "release", "unit", suite(20, "mine"))
	all := suite(20, "later", "mine", "old")
	equal(t, "a first push", newFields(c.push("p1", "fix", "unit", all)), []string{"mine", "old"})
	equal(t, "a second push", newFields(c.push("p2", "fix", "unit", all)), []string{"mine", "old"})
	equal(t, "at a merge base", newFields(c.push("p3", "fix", "unit", all, against(grader.Target{MergeBase: "a"}))), []string{"later", "mine"})
	equal(t, "at one with no report", newFields(c.push("p4", "fix", "unit", all, against(grader.Target{MergeBase: "z"}))), []string{"mine", "old"})
	equal(t, "to another branch", newFields(c.push("p5", "fix", "unit", all, against(grader.Target{BaseBranch: "release"}))), []string{"later", "old"})
	equal(t, "main again", newFields(c.push("b", "main", "unit", suite(20, "later"))), []string{"later"})
	equal(t, "an old build again", newFields(c.push("a", "main", "unit", suite(20, "old"))), nil)
	c.push("c", "main", "unit", suite(20))
	equal(t, "a tag of a commit on main", newFields(c.push("b", "tag:v1", "unit", suite(20, "later", "old"))), []string{"later"})
}

func TestASecondTryKeepsItsBaseThoughTheTargetHasMoved(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	c.push("a", "main", "unit", suite(100))
	equal(t, "the first try", c.push("p", "cut", "unit", suite(85)).Readiness.Verdict, grader.NotReady)
	c.push("b", "main", "unit", suite(91))
	equal(t, "the second", c.push("p", "cut", "unit", suite(85)).Readiness.Verdict, grader.NotReady)
	equal(t, "a new push", c.push("q", "cut", "unit", suite(85)).Readiness.Verdict, grader.Ready)
}

func TestEachLegAndEachKindOfEvidenceIsHeldToItsLike(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	for _, commit := range []string{"a", "b"} {
		for _, total := range []int64{60, 100} {
			r := c.push(commit, "main", "unit", suite(total), func(in *wire.SubmitInput) { in.Pipeline = commit })
			equal(t, "a leg", r.Readiness.Verdict, grader.Ready)
		}
	}
	c.push("b", "main", "unit", &grader.Measurements{Security: &grader.Scan{Scanned: 1}})
	equal(t, "tests after a scan", c.push("c", "main", "unit", suite(30)).Readiness.Verdict, grader.NotReady)
}

func TestMissingTestsCanBeAcceptedEvenWhereNoneRan(t *testing.T) {
	s := newDocumentedSite(t).configure("readiness: {families: {security: {role: blocks}}}")
	c, scanned := s.browser(app.Member), func(m *grader.Measurements) *grader.Measurements { m.Security = &grader.Scan{Scanned: 1}; return m }
	c.push("a", "main", "unit", scanned(suite(100)))
	none := c.push("b", "main", "unit", scanned(&grader.Measurements{}))
	equal(t, "with no test", none.Readiness.Verdict, grader.NotReady)
	for _, page := range []string{"", "/families/regression"} {
		contains(t, text(c.page("/reports/"+none.ID+page).Find("main")), "100 fewer tests")
	}
	c.accept(none, terms(worst(none), 30))
	equal(t, "once accepted", c.push("b", "main", "unit", scanned(&grader.Measurements{})).Readiness.Verdict, grader.Ready)
	equal(t, "the build", c.decision("b").Verdict, grader.Ready)
}

func TestAcceptingADropOfTestsDoesNotAcceptTheNextOfTheSameSize(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	c.push("a", "main", "unit", suite(100))
	cut := c.push("p", "cut", "unit", suite(60))
	c.accept(cut, terms(worst(cut), 30))
	for _, commit := range []string{"b", "b", "c"} {
		equal(t, "the accepted drop", c.push(commit, "main", "unit", suite(60)).Readiness.Verdict, grader.Ready)
	}
	next := c.push("d", "main", "unit", suite(20))
	equal(t, "the next", next.Readiness.Verdict, grader.NotReady)
	c.accept(next, terms(worst(next), 30))
	equal(t, "once accepted", c.push("e", "main", "unit", suite(20)).Readiness.Verdict, grader.Ready)
}

func TestANeutralReportStandsNeitherForAJobsTestsNorForItsRunningReport(t *testing.T) {
	s := newDocumentedSite(t)
	c, scan := s.token(app.Member), &grader.Measurements{Security: &grader.Scan{Scanned: 1}}
	for _, commit := range []string{"a", "b", "c"} {
		c.push(commit, "main", "unit", suite(20))
		c.push(commit, "main", "scan", scan)
		c.push(commit, "main", "e2e", scan)
		if commit != "c" {
			c.push(commit, "main", "e2e", suite(20))
			equal(t, "with every test", c.decision(commit).Verdict, grader.Ready)
		}
	}
	equal(t, "without those of e2e", c.decision("c").WaitingFor,
		[]release.Expectation{{Why: release.WhyRegular, Scorecard: release.Readiness, Job: "e2e", NotNeutral: true}})

	c.push("p", "fix", "unit", suite(20))
	c.push("p", "fix", "e2e", nil)
	c.push("p", "fix", "e2e", scan)
	equal(t, "while they run", c.decision("p").Summary, "Readiness of the job e2e is Still grading.")

	s.configure("readiness: {families: {regression: {role: advises}}}")
	equal(t, "once tests no longer block", c.decision("c").Verdict, grader.Ready)
}

func (c *client) defaultBranch() string {
	return decode[services.Overview](c.api(http.MethodGet, "/services/orders", "").want(http.StatusOK)).DefaultBranch
}

func TestAServiceWhoseBuildsAreOnMasterAdoptsItUntilOneIsOnMain(t *testing.T) {
	s, c := siteWithToken(t, app.Admin)
	c.push("p", "fix", "unit", suite(100))
	c.push("q", "trunk", "unit", suite(100), against(grader.Target{BaseBranch: "master"}))
	s.browser(app.Admin).settings("orders").set("team", "shop").press("Save").redirect()
	c.push("a", "master", "unit", suite(100))
	equal(t, "tests that vanish", c.push("b", "master", "unit", suite(60)).Readiness.Verdict, grader.NotReady)
	equal(t, "Home", c.homeVerdicts(), []string{"Not ready"})
	c.push("c", "", "unit", suite(100))
	c.push("d", "trunk", "unit", suite(100))
	equal(t, "adopted", c.defaultBranch(), "master")
	c.push("e", "main", "unit", suite(100))
	c.push("f", "master", "unit", suite(100))
	equal(t, "after a rename", c.defaultBranch(), "main")
	contains(t, c.api(http.MethodGet, "/audit", "").body, "Default branch from main to master", "Default branch from master to main")
}

func TestADefaultBranchThatWasUsedOrChosenStaysForLaterBuilds(t *testing.T) {
	for name, first := range map[string]func(*client){
		"a result on main":   func(c *client) { c.push("a", "main", "unit", suite(20)) },
		"one with no branch": func(c *client) { c.push("a", "", "unit", suite(20)) },
		"chosen at creation": func(c *client) { c.api(http.MethodPost, "/services", `{"name": "orders", "default_branch": "main"}`) },
		"chosen by an admin": func(c *client) {
			c.push("a", "fix", "unit", suite(20))
			c.api(http.MethodPatch, "/services/orders", `{"default_branch": "main"}`)
		},
	} {
		_, c := siteWithToken(t, app.Admin)
		first(c)
		c.push("b", "master", "unit", suite(20))
		equal(t, name, c.defaultBranch(), "main")
	}
}

func TestAJobIsExpectedAfterTwoBuildsInARowUntilAMemberSaysOtherwise(t *testing.T) {
	s, c, h := newHook(t)
	c.push("old", "main", "unit", suite(20))
	for _, commit := range []string{"a", "b"} {
		c.push(commit, "main", "unit", suite(20))
		c.push(commit, "main", "e2e", suite(20))
	}
	c.push("c", "main", "unit", suite(20))
	c.push("c", "fix", "e2e", suite(20))
	c.push("p", "fix", "unit", suite(20))
	equal(t, "what c waits for", c.decision("c").WaitingFor, []release.Expectation{{Why: release.WhyRegular, Scorecard: release.Readiness, Job: "e2e"}})
	equal(t, "a build from before the job, and a branch", []grader.Verdict{c.decision("old").Verdict, c.decision("p").Verdict}, []grader.Verdict{grader.Ready, grader.Ready})
	late := c.hook("late", unsentURL, "")
	h.wantNews("a wait", firstReady)

	c.decideJob("e2e", "make_optional").want(http.StatusOK)
	equal(t, "optional", c.decision("c").Verdict, grader.Ready)
	late.wantNews("the end of a wait that changed nothing")
	c.decideJob("e2e", "make_expected").want(http.StatusOK)
	s.advance(workflows.DefaultRunTimeout + time.Minute)
	check(t, s.app.Sweep(t.Context()))
	h.wantNews("a wait as long as the run timeout", turnedSilent)

	for range 2 {
		c.decideJob("e2e", "retire").want(http.StatusOK)
	}
	equal(t, "retired", c.decision("c").Verdict, grader.Ready)
	equal(t, "audited", strings.Count(c.api(http.MethodGet, "/audit", "").body, "job.retire"), 1)
	c.decideJob("unknown", "retire").problem(http.StatusNotFound)
}

func TestAJobThatFailedOnTheDefaultBranchIsExpectedToGradeThatAgain(t *testing.T) {
	_, c, h := newHook(t)
	c.push("a", "main", "unit", suite(20))
	red := c.push("a", "main", "e2e", suite(20, "slow"))
	c.push("b", "main", "unit", suite(20))
	c.push("b", "main", "e2e", &grader.Measurements{Security: &grader.Scan{Scanned: 1}})
	contains(t, c.decision("b").Summary, "Waiting for Readiness of the job e2e, which last failed on Regression.")
	h.wantNews("a build without the failed tests", firstReady, turnedBad)
	c.api(http.MethodPost, "/reports/"+red.ID+"/withdraw", `{"reason": "Sent by mistake"}`).want(http.StatusOK)
	h.wantNews("its withdrawal", turnedReady)
}

func TestAReleaseListsWhatWasReplacedAndIsFoundByItsCommit(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	labelled := func(in *wire.SubmitInput) { in.Build = "41" }
	red, green := c.push("a", "main", "unit", suite(20, "x"), labelled), c.push("a", "main", "unit", suite(20), labelled)
	c.push("a", "fix", "unit", suite(20, "x"), func(in *wire.SubmitInput) { in.Build = "42" })
	found := decode[wire.Release](c.api(http.MethodGet, "/services/orders/release?build=v1&commit=a", "").want(http.StatusOK))
	equal(t, "found", []string{found.Build, string(found.Verdict), found.Replaced[0].ID, found.Replaced[0].ReplacedBy}, []string{"41", "ready", red.ID, green.ID})
}

func TestACleanReplayDoesNotReplaceFailedTestsButDoesACrash(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	replay := &grader.Measurements{Regression: &grader.Rate{Passed: 9, Total: 9, Parts: []grader.Part{{Name: grader.PartTraffic, Passed: 9, Total: 9}}}}
	crash := suite(1, "exit code 2")
	crash.Regression.Findings[0].Check = grader.CheckSuiteError
	for _, step := range []struct {
		sent *grader.Measurements
		want grader.Verdict
	}{{crash, grader.NotReady}, {replay, grader.Ready}, {suite(20, "x"), grader.NotReady}, {replay, grader.NotReady}, {suite(20), grader.Ready}} {
		c.push("a", "main", "", step.sent)
		equal(t, "the decision", c.decision("a").Verdict, step.want)
	}
}

func TestAChangeWithNothingToCoverHasItsRequiredCodeCoverage(t *testing.T) {
	s, c := siteWithToken(t, app.Member)
	s.configure("gate: {required_families: [code_coverage]}")
	m := suite(20)
	m.CodeCoverage = &grader.Rate{Cause: grader.NothingToCover}
	m.CodeCoverage.Lines = &grader.LineDetails{OfChange: true, Project: grader.Part{Passed: 1, Total: 2}}
	c.push("a", "main", "unit", m)
	equal(t, "the decision", c.decision("a").Verdict, grader.Ready)
}

func TestQualityFromTheDefaultBranchReplacesThatOfAnother(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	c.push("a", "main", "unit", suite(20))
	c.sendLeg(&jobRun{"a", "fix", "lint", []*grader.Measurements{suite(1, "x")}, true}, 0, 1)
	equal(t, "with the branch's", c.decision("a").Verdict, grader.NotReady)
	c.sendLeg(&jobRun{"a", "main", "lint", []*grader.Measurements{suite(1)}, true}, 0, 2)
	equal(t, "with main's", c.decision("a").Verdict, grader.Ready)
}

// A jobRun is what one job sends of one commit, the same each time that it runs.
type jobRun struct {
	commit, branch, job string
	legs                []*grader.Measurements
	quality             bool
}

func drawRuns(t *rapid.T) (runs []jobRun) {
	outcomes := []*grader.Measurements{suite(100), suite(100), suite(100), suite(100, "x"), suite(60), {Security: &grader.Scan{Scanned: 1}}}
	for i := range rapid.IntRange(2, 5).Draw(t, "commits") {
		branch := rapid.SampledFrom([]string{"main", "main", "", "fix"}).Draw(t, "branch")
		for _, job := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"unit", "e2e", "lint"}), 1, 3, rapid.ID).Draw(t, "jobs") {
			legs := rapid.SliceOfN(rapid.SampledFrom(outcomes), 1, 2).Draw(t, "legs")
			runs = append(runs, jobRun{fmt.Sprint("c", i), branch, job, legs, job == "lint"})
		}
	}
	return rapid.Permutation(runs).Draw(t, "order")
}

func (c *client) sendLeg(r *jobRun, leg, pipeline int) {
	if !r.quality {
		c.push(r.commit, r.branch, r.job, r.legs[leg], func(in *wire.SubmitInput) { in.Pipeline = fmt.Sprint(pipeline) })
		return
	}
	issues := ""
	if len(r.legs[leg].Findings(grader.Regression)) > 0 {
		issues = issue("quality", "critical", "Bad")
	}
	c.api(http.MethodPost, "/quality/iterations", fmt.Sprintf(`{"service": "orders", "build": %q, "commit": %[1]q, "branch": %q, "job": %q, "pipeline": "%d", "issues": [%s]}`,
		r.commit, r.branch, r.job, pipeline, issues)).want(http.StatusCreated)
}

// wantOneDecision compares all that shows the newest build of the default branch with the gate.
func (c *client) wantOneDecision(t *testing.T, h *hook, newest string) {
	gate := c.decision(newest)
	overview := decode[services.Overview](c.api(http.MethodGet, "/services/orders", "").want(http.StatusOK))
	shown := map[string]bool{
		"the API":       overview.Release.Build == newest && overview.Latest.Verdict == gate.Verdict,
		"Home":          slices.Equal(c.homeVerdicts(), []string{gate.Label()}),
		"Home's filter": strings.Contains(c.api(http.MethodGet, "/services?verdict="+string(gate.Verdict), "").body, `"orders"`),
		"the badge":     c.site.badgeSays() == "orders: "+gate.Label(),
	}
	if log := h.log(); gate.Pending() {
		shown["the webhook, which must be silent"] = len(log) == h.read
	} else {
		shown["the webhook"] = len(log) > 0 && strings.Contains(strings.ToLower(log[len(log)-1].Headline), strings.ToLower(" "+gate.Label()+" on main"))
		h.read = len(log)
	}
	for what, agrees := range shown {
		if !agrees {
			t.Fatalf("%s does not agree with the gate on %s: %s", what, newest, gate.Summary)
		}
	}
}

func TestAllThatShowsABuildAgreesAndTryingAgainImprovesNothing(t *testing.T) {
	scenario := rapid.Custom(drawRuns)
	for seed := range 25 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { playScenario(t, scenario.Example(seed), seed) })
	}
}

func playScenario(t *testing.T, runs []jobRun, seed int) {
	s := newSite(t).configure("readiness: {trend_across_builds: true, families: {trend: {role: blocks}}}")
	c, random := s.token(app.Admin), rand.New(rand.NewPCG(uint64(seed), 0))
	h := c.hook("chat", unsentURL, "")
	var onMain []string
	send := func(r *jobRun, leg, pipeline int) {
		c.sendLeg(r, leg, pipeline)
		if r.branch != "fix" && !slices.Contains(onMain, r.commit) {
			onMain = append(onMain, r.commit)
			c.api(http.MethodPatch, "/services/orders", `{"public_badge": true}`).want(http.StatusOK)
		}
		if len(onMain) > 0 {
			c.wantOneDecision(t, h, onMain[len(onMain)-1])
		}
	}
	for i := range runs {
		for leg := range runs[i].legs {
			send(&runs[i], leg, i)
		}
	}
	ready := func() (commits []string) {
		for i := range runs {
			if c.decision(runs[i].commit).Verdict == grader.Ready {
				commits = append(commits, runs[i].commit)
			}
		}
		return commits
	}
	before := ready()
	for pipeline := len(runs); pipeline < 2*len(runs); pipeline++ {
		r := &runs[random.IntN(len(runs))]
		for _, leg := range random.Perm(len(r.legs))[random.IntN(len(r.legs)):] {
			send(r, leg, pipeline)
		}
		if improved := slices.DeleteFunc(ready(), func(commit string) bool { return slices.Contains(before, commit) }); len(improved) > 0 {
			t.Fatalf("running %s of %s again made %v Ready", r.job, r.commit, improved)
		}
	}
}

func TestResultsWithNoBuildNameStayOnTheirOwnBranch(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{branch: "feature", job: "unit", m: tests(passF)})
	contains(t, text(member.page("/").Find("main")), "It has results on feature")
	member.submit(run{branch: "main", job: "unit", m: tests(passA)})
	member.submit(run{branch: "other", job: "load", m: tests(passF)})
	equal(t, "beside failing branches", member.shownVerdict(), "Ready")
	member.submit(run{job: "load", m: tests(passF)})
	equal(t, "with a failure that names no branch", member.shownVerdict(), "Not ready")
}
