package render

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/linemap"
	"shipgrade/grader/release"
	"shipgrade/grader/testkit"
)

// decisionWith has jobs that each have the same new, blocking finding some times.
func decisionWith(jobs, findings int, f grader.Finding) *release.Explained {
	e := &release.Explained{Service: "orders", Build: "v1", URL: "https://ship.test/release"}
	for i := range jobs {
		id := fmt.Sprint(i)
		e.Results = append(e.Results, release.Result{Scorecard: release.Readiness, ID: id, Job: id, Reason: f.Detail})
		open := release.OpenFindings{ResultID: id, Base: &release.BaseName{Branch: "main"}, New: int64(findings)}
		for range findings {
			open.First = append(open.First, release.OpenFinding{Family: grader.Regression, New: true, Blocking: true, Finding: f})
		}
		e.Findings = append(e.Findings, open)
	}
	return e
}

func TestACommentFitsGitHubWhateverItIsGiven(t *testing.T) {
	long := strings.Repeat("@#", 500)
	text := Comment(decisionWith(300, 20, grader.Finding{Field: long, Detail: long, File: long, History: long}), "", CommentLinks{Source: "https://git.test/"})
	testkit.Same(t, "it fits", len(text) < 65_000, true)
	testkit.Same(t, "its end", strings.HasSuffix(text, "The rest is left out.\n\n[Open the release](https://ship.test/release)\n"), true)
}

func TestACommentCountsWhatItDoesNotList(t *testing.T) {
	text := Comment(decisionWith(2, 15, grader.Finding{Field: "adds"}), "", CommentLinks{})
	testkit.Same(t, "listed", strings.Count(text, "`adds`"), listedPerOrigin)
	testkit.Same(t, "counted in "+text, strings.Contains(text, "Not listed: 10 new findings and 0 others."), true)
}

func TestOnlyAPathInTheRepositoryIsALink(t *testing.T) {
	for file, want := range map[string]string{
		"a b/(c)#.go": "[`a b/(c)#.go:7`](https://git.test/a%20b/%28c%29%23.go#L7)",
		"../../x":     "`../../x:7`", "/usr/x": "`/usr/x:7`", `C:\x`: "`C:\\x:7`",
	} {
		testkit.Same(t, file, markdownPlace(&grader.Finding{File: file, Line: 7}, "https://git.test/"), want)
	}
}

func TestASentenceHoldsNoQuickActionOrReference(t *testing.T) {
	got := strings.ReplaceAll(escapeMarkdown("/merge !12 %v2 ~bug GH-3 :tada: {+x+} at 96%."), "&#8288;", "·")
	testkit.Same(t, "a sentence", got, `·/merge !·12 %·v2 \~·bug GH-·3 :·tada: {·+x+} at 96%.`)
}

func TestAnnotationsAreEscapedAndBounded(t *testing.T) {
	text := Annotations(decisionWith(1, 15, grader.Finding{Field: "a,b::c", Detail: "100%\n::stop-commands::x", File: "x,line=1.go", Line: 7}))
	testkit.Same(t, "annotations", text, strings.Repeat("::error file=x%2Cline=1.go,line=7,title=a%2Cb%3A%3Ac::100%25%0A: :stop-commands::x\n", maxAnnotations))
}

func TestARunnerFindsNoCommandInText(t *testing.T) {
	testkit.Same(t, "text", InertText("::a\n \u00a0:::b\r::c std::d ###[e] ##vso[f]"), ": :a\n \u00a0: ::b\r: :c std::d ### [e] ##vso [f]")
}

func TestUncoveredRangesAreInTheCommentAndTheAnnotations(t *testing.T) {
	file := &linemap.File{}
	for _, line := range []int{4, 5, 9} {
		file.Mark(line, false)
	}
	e := decisionWith(1, 1, grader.CodeCoverageOf(&linemap.Map{Files: map[string]*linemap.File{"a.go": file}}).Findings[0])
	const rest = ",title=a.go::Lines that no test ran: 4-5, 9\n"
	testkit.Same(t, "annotations", Annotations(e), "::error file=a.go,line=4,endLine=5"+rest+"::error file=a.go,line=9,endLine=9"+rest)
	e.Findings[0].CodeCoverage = "0% of changed lines covered"
	for _, want := range []string{"- `a.go:4` (", "`Lines that no test ran: 4-5, 9`", "  - Code coverage: 0% of changed lines covered\n"} {
		testkit.Same(t, "the comment has "+want, strings.Contains(Comment(e, "", CommentLinks{}), want), true)
	}
}
