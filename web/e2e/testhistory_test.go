package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/testhistory"
	"shipgrade/web/app"
	apptests "shipgrade/web/app/tests"
	"shipgrade/web/wire"
)

// ran sends the job "unit" with a test for each letter of the outcomes, named t0, t1 and so on.
func (c *client) ran(commit, branch, outcomes string, adjust ...func(*wire.SubmitInput)) report.Report {
	c.site.t.Helper()
	listed, failing := testhistory.Suite{Outcomes: outcomes}, []string{}
	for i, outcome := range outcomes {
		listed.Tests, listed.Millis = append(listed.Tests, fmt.Sprint("t", i)), append(listed.Millis, 100)
		if outcome == 'f' {
			failing = append(failing, listed.Tests[i])
		}
	}
	m := suite(int64(len(outcomes)-strings.Count(outcomes, "s")), failing...)
	for i := range failing {
		m.Regression.Findings[i].Check, m.Regression.Findings[i].Detail = grader.CheckTestFailed, fmt.Sprintf("timed out after %d s", len(branch))
	}
	return c.push(commit, branch, "unit", m, append([]func(*wire.SubmitInput){func(in *wire.SubmitInput) { in.Tests = []testhistory.Suite{listed} }}, adjust...)...)
}

func (c *client) listedTests(query string) (list []string) {
	c.site.t.Helper()
	page := decode[struct {
		Tests []testhistory.Test `json:"tests"`
		Next  *string            `json:"next"`
	}](c.api(http.MethodGet, "/services/orders/tests?"+query, "").want(http.StatusOK))
	for _, test := range page.Tests {
		list = append(list, fmt.Sprintf("%s %d/%d", test.Name.Name, test.Failures, test.Runs))
	}
	return list
}

func historyLines(r report.Report) (lines []string) {
	for _, f := range r.Measurements.Regression.Findings {
		lines = append(lines, f.History)
	}
	return lines
}

func inPipeline(id string) func(*wire.SubmitInput) {
	return func(in *wire.SubmitInput) { in.Pipeline = id }
}

func TestAFlakyTestThatAChangeBrokeIsNotPutDownToChance(t *testing.T) {
	c := newDocumentedSite(t).token(app.Admin)
	c.ran("a", "main", "f")
	c.ran("a", "main", "p")
	failing := func(commit, branch, message string) string {
		return historyLines(c.ran(commit, branch, "f", func(in *wire.SubmitInput) { in.Measurements.Regression.Findings[0].Detail = message }))[0]
	}
	equal(t, "as before, but for a number", failing("p", "one", "timed out after 3 s"), "Flaky: 1 of 3 runs")
	equal(t, "twice", failing("p", "one", "timed out after 3 s"), "Flaky: 1 of 4 runs")
	equal(t, "three times", failing("q", "one", "timed out after 3 s"), "Flaky: 1 of 5 runs, but failed in the last 3 tries of this branch")
	equal(t, "in a new way", failing("r", "two", "no such column"), "Flaky: 1 of 6 runs, but not with this message")
	line := failing("r", "two", "no such column")
	equal(t, "in that way again", line, "Flaky: 1 of 7 runs, but not with this message")
	equal(t, "is it put down to flakiness", testhistory.SaysFlaky(line), false)
}

func TestHistoryTellsAnAuthorWhetherAFailureIsTheirs(t *testing.T) {
	c := newDocumentedSite(t).token(app.Admin)
	equal(t, "with no history", historyLines(c.ran("a", "main", "pfpp")), []string{""})
	equal(t, "the runs that Confidence compares", c.ran("a", "main", "pppp").Readiness.Confidence.Runs, 2)
	equal(t, "on main", historyLines(c.ran("b", "main", "ppfp")), []string{"New: passed on the last build of main"})
	equal(t, "again", historyLines(c.ran("c", "main", "ppfs"))[1:], []string{"Fails on main since b"}) // after tests_missing
	pull := c.ran("p", "fix", "fffff")
	want := []string{
		"New: passed on the last 3 builds of main", "Flaky: 1 of 5 runs", "Also fails on main since b", "Skipped on main since c", "New: this test has not run on main before",
	}
	equal(t, "on a branch", historyLines(pull), want)
	equal(t, "read back", historyLines(c.report(pull.ID)), want)
	equal(t, "its letter", pull.Readiness.Verdict, grader.NotReady)
	for query, want := range map[string][]string{
		"show=flaky": {"t1 2/5"}, "show=failing": {"t2 3/5"}, "show=skipped": {"t3 1/4"}, "q=T4": {"t4 1/1"}, "limit=1&after=1": {"t1 2/5"}, "job=other": nil,
	} {
		equal(t, query, c.listedTests(query), want)
	}
	detail := decode[apptests.Detail](c.api(http.MethodGet, "/services/orders/test?job=unit&name=t2", "").want(http.StatusOK))
	equal(t, "messages", []int{len(detail.Points), detail.Messages[0].Count, detail.Messages[1].Count}, []int{5, 1, 2})
	equal(t, "its key", detail.FindingKey, pull.Measurements.Regression.Findings[2].Key)
	c.api(http.MethodPost, "/reports/"+pull.ID+"/withdraw", `{"reason": "Sent by mistake"}`).want(http.StatusOK)
	equal(t, "without the withdrawn report", c.listedTests("q=t4"), nil)
}

func TestATestThatFailsOnOneLegIsNotFlakyUntilAllLegsPass(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	c.ran("a", "main", "f", inPipeline("1"))
	c.ran("a", "main", "p", inPipeline("1"))
	c.ran("a", "main", "p", inPipeline("2"))
	equal(t, "with one leg run again", c.listedTests("show=flaky"), nil)
	equal(t, "the runs that Confidence compares", c.ran("a", "main", "p", inPipeline("2")).Readiness.Confidence.Runs, 1)
	equal(t, "with both", c.listedTests("show=flaky"), []string{"t0 1/4"})
}

func TestATestIsSlowingOnceItsMedianHasRisenByHalf(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	for i := range 10 {
		c.ran(fmt.Sprint(i), "main", "ppp", func(in *wire.SubmitInput) {
			in.Tests[0].Millis = []int64{1000 + 300*int64(i/5), 1000 + 700*int64(i/5), 10 + 50*int64(i/5)}
		})
	}
	equal(t, "slowing", c.listedTests("show=slowing"), []string{"t1 0/10"})
	equal(t, "slowest", c.listedTests("show=slow"), []string{"t1 0/10", "t0 0/10", "t2 0/10"})
}

func TestMissingTestsAreNamedAlsoAfterAShortReport(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	c.ran("a", "main", "pppppppp")
	for _, commit := range []string{"b", "c"} {
		detail := c.ran(commit, "main", "spps").Measurements.Regression.Findings[0].Detail
		contains(t, detail, "Among the missing:\nt0\nt3\nt4\nt5\nt6\nt7")
	}
}

func missingTests(r report.Report) (count int64) {
	for _, f := range r.Measurements.Regression.Findings {
		if f.Check == grader.CheckTestsMissing {
			count += f.Count
		}
	}
	return count
}

func TestARunThatStopsAtAFailureMissesEvenOneTest(t *testing.T) {
	c, most := newDocumentedSite(t).token(app.Member), strings.Repeat("p", 38)
	c.ran("a", "main", most+"pp")
	equal(t, "a whole run", missingTests(c.ran("b", "whole", most+"fp")), 0)
	equal(t, "a deleted test", missingTests(c.ran("c", "tidy", "f"+most)), 0)
	equal(t, "a run that stopped", missingTests(c.ran("d", "main", most+"f")), 1)
	equal(t, "and the next", missingTests(c.ran("e", "main", most+"f")), 1)
}

func TestNewTestsDoNotMakeUpForSkippedOnesExceptAcrossLegs(t *testing.T) {
	c, swapped := newDocumentedSite(t).token(app.Member), "psssssppppp"
	c.ran("a", "main", "pppppp")
	equal(t, "missing", missingTests(c.ran("b", "topic", swapped)), 5)
	for _, leg := range []string{"pppppp", swapped} {
		c.ran("c", "main", leg, func(in *wire.SubmitInput) { in.Pipeline = "7" })
	}
	for _, leg := range []string{"pppppp", swapped} {
		equal(t, "in the leg "+leg, missingTests(c.ran("d", "matrix", leg)), 0)
	}
}

func TestHistoryOutlivesACatalogAndGoesWithRetention(t *testing.T) {
	a := newArchive(t)
	renamed := func(prefix string) func(*wire.SubmitInput) {
		return func(in *wire.SubmitInput) {
			for i := range in.Tests[0].Tests[1:] {
				in.Tests[0].Tests[i+1] += prefix
			}
		}
	}
	for _, commit := range []string{"a", "b", "c", "d", "e", "f"} {
		a.admin.ran(commit, "topic", strings.Repeat("p", 1000), renamed("-"+commit))
	}
	equal(t, "across catalogs", a.admin.listedTests("q=t0"), []string{"t0 0/6"})
	equal(t, "in the first", a.admin.listedTests("q=t999-a"), []string{"t999-a 0/1"})
	a.moveOn()
	a.retain()
	a.admin.api(http.MethodGet, "/services/orders/test?job=unit&name=t0", "").problem(http.StatusNotFound)
}

func TestShardsAddUpTheirTestsAndABadListIsRefused(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	listing := func(name, outcomes string) func(*wire.SubmitInput) {
		return func(in *wire.SubmitInput) {
			in.Tests = []testhistory.Suite{{Tests: []string{name}, Outcomes: outcomes}}
		}
	}
	contains(t, c.sendShard(1, 2, suite(1), listing("one", "x")).problem(http.StatusUnprocessableEntity).Errors.For("tests.0.outcomes"), "letters")
	c.shard(1, 2, passA, listing("one", "p"))
	equal(t, "the reply", c.shard(2, 2, passA, listing("login password=hunter2secret", "p")).Tests, nil)
	listed := c.listedTests("")
	equal(t, "listed", len(listed), 2)
	equal(t, "a secret in a name", strings.Contains(listed[0], "hunter2"), false)
}

func TestLegsThatAreRetriedAloneAreNoTriesOfEachOther(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	leg := func(name, job string) func(*wire.SubmitInput) {
		return func(in *wire.SubmitInput) { in.Pipeline, in.Leg, in.JobURL = "1", name, "https://ci.example/"+job }
	}
	c.ran("a", "main", "f", leg("linux", "1"))
	c.ran("a", "main", "p", leg("windows", "2"))
	equal(t, "flaky and failing", [][]string{c.listedTests("show=flaky"), c.listedTests("show=failing")}, [][]string{nil, {"t0 1/2"}})
	c.ran("a", "main", "p", leg("linux", "3"))
	equal(t, "after a retry", [][]string{c.listedTests("show=flaky"), c.listedTests("show=failing")}, [][]string{{"t0 1/3"}, nil})
}

func TestAFailureThatABranchTookFromMainIsNotNewOnceMainIsMended(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	c.ran("aaaaaaa", "main", "fp")
	c.ran("bbbbbbb", "main", "pp")
	pull := c.ran("p", "fix", "ff", func(in *wire.SubmitInput) { in.Target = grader.Target{BaseBranch: "main", MergeBase: "aaaaaaa"} })
	equal(t, "lines", historyLines(pull), []string{
		"Also failed on main where this branch left it; passes there since bbbbbbb", "New: passed on the last 2 builds of main",
	})
}

func TestAFailureOlderThanTheWindowSaysSo(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	for i := range testhistory.RecentRuns {
		c.ran(fmt.Sprint("c", i), "main", "ff"[:1+min(i/50, 1)])
	}
	equal(t, "lines", historyLines(c.ran("p", "fix", "ff")), []string{"Also fails on main since c1 or earlier", "Also fails on main since c50"})
}
