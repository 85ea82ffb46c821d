package render

import (
	"errors"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/report"
	"shipgrade/grader/testkit"
	"shipgrade/web/wire"
)

func TestJUnitNamesTheShardThatNeverArrived(t *testing.T) {
	text, err := JUnit(&report.Report{
		Header: report.Header{Status: report.Error}, Readiness: report.Ended(report.Error, ""), Shards: report.Shards{Count: 1},
	})
	testkit.Must(t, err)
	testkit.Same(t, "the shard is named in "+text, strings.Contains(text, "Missing: shard 1."), true)
}

func TestASentenceHoldsNoMarkdown(t *testing.T) {
	testkit.Same(t, "a sentence", escapeMarkdown("<b> [x]\n@all"), `&lt;b&gt; \[x\] @&#8288;all`)
}

func TestEveryOutputGivesAFailedTestItsHistory(t *testing.T) {
	step := grader.Step{Cited: grader.Cited{Findings: []grader.Citation{{Title: "t0", History: "Also fails on main since a_b"}}}}
	r := &report.Report{Readiness: grader.Scorecard{
		Verdict: grader.NotReady, Score: new(2.0), Families: []grader.FamilyGrade{{Family: grader.Regression, Letter: "C"}},
		PathToReady: []grader.Shortfall{{Family: grader.Regression, Step: step}},
	}}
	gate := &wire.Release{Explained: release.Explained{Decision: release.Decision{Results: []release.Result{{ID: "r"}}}, Causes: []release.Cause{{ResultID: "r", Step: step}}}}
	junit, err1 := JUnit(r)
	gateJUnit, err2 := ReleaseJUnit(gate)
	testkit.Must(t, errors.Join(err1, err2))
	for _, text := range []string{ReportText(r, false), junit, ReleaseText(gate, false), gateJUnit} {
		testkit.Same(t, "the line in "+text, strings.Contains(text, "Also fails on main since a_b"), true)
	}
	for _, text := range []string{Markdown(r), ReleaseMarkdown(gate)} {
		testkit.Same(t, "the line in "+text, strings.Contains(text, `- Also fails on main since a\_b`), true)
	}
}
