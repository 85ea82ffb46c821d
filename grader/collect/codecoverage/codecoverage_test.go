package codecoverage_test

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/change"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/collect/readiness"
	"shipgrade/grader/testkit"
)

// lcov has the first of two lines of each file covered.
func lcov(paths ...string) (text string) {
	for _, path := range paths {
		text += "SF:" + path + "\nDA:1,1\nDA:2,0\nend_of_record\n"
	}
	return text
}

// request has a report, a change of both lines of some files, and a checkout of these and others if there are any.
func request(name, report, changed, others string) collect.Request {
	req := collecttest.Request(collecttest.Tree(name, report), name)
	var diff string
	for path := range strings.FieldsSeq(changed) {
		diff += fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -0,0 +1,2 @@\n+a()\n+b()\n", path)
	}
	req.Change = func() (*change.Change, error) { return change.Parse([]byte(diff)) }
	files := []string{".git", ""}
	for path := range strings.FieldsSeq(changed + " " + others) {
		files = append(files, path, "a()\nb()\n")
	}
	if others != "" {
		req.Checkout = &collect.Checkout{FS: collecttest.Tree(files...), WorkDir: "."}
	}
	return req
}

func measure(t *testing.T, req collect.Request) *grader.Rate {
	t.Helper()
	e, err := readiness.Run(t.Context(), req)
	testkit.Must(t, err)
	return e.Measurements.CodeCoverage
}

func TestPathsAreMatchedByTheWholeReport(t *testing.T) {
	const missed, absent = "lines_not_covered ", "file_not_measured "
	for _, c := range []struct{ why, name, report, changed, others, want string }{
		{"a runner's paths", "c", lcov("/ci/w/src/a.py", "/ci/w/src/b.py"), "src/a.py", "src/b.py", missed + "src/a.py"},
		{"a module in a folder", "c", lcov("x.test/m/v2/a.py", "x.test/m/v2/p/b.py"), "svc/a.py", "svc/p/b.py", missed + "svc/a.py"},
		{"a namesake", "c", lcov("/w/s/util.py", "/w/s/b.py"), "s/jobs/util.py", "s/util.py s/b.py", absent + "s/jobs/util.py"},
		{"a namesake with no checkout", "c", lcov("util.py"), "jobs/util.py", "", absent + "jobs/util.py"},
		{"a namesake at the top", "c", lcov("/w/s/util.py", "/w/s/b.py", "/w/s/c.py"), "util.py s/b.py s/c.py", "", absent + "util.py," + missed + "s/b.py," + missed + "s/c.py"},
		{"a dependency's file", "c", lcov("/w/a.py", "/w/b.py", "/lib/x/util.py"), "util.py", "a.py b.py", absent + "util.py"},
		{"a tie that the report's place breaks", "pk/b/out/c", lcov("src/i.js"), "pk/a/src/i.js pk/b/src/i.js", "README", absent + "pk/a/src/i.js," + missed + "pk/b/src/i.js"},
		{"a tie", "c", lcov("top.js", "src/i.js"), "a/src/i.js", "top.js b/src/i.js", absent + "a/src/i.js"},
		{"another language", "c", lcov("a.py"), "web/a.js", "a.py", ""},
	} {
		var got []string
		for _, f := range measure(t, request(c.name, c.report, c.changed, c.others)).Findings {
			got = append(got, f.Check+" "+f.File)
		}
		testkit.Same(t, c.why, strings.Join(got, ","), c.want)
	}
}

func TestAReportOfOtherCodeIsAnError(t *testing.T) {
	for report, words := range map[string]string{lcov("/x/other.py"): "matches no file of the repository", "mode: set\n": "names no file"} {
		if _, err := readiness.Run(t.Context(), request("c", report, "a.py", "b.py")); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestTheRateIsOfTheChangeBesideTheProject(t *testing.T) {
	req := request("c", lcov("a.py", "b.py", "gen/c.py"), "a.py gen/c.py gen/d.py", "b.py")
	req.Config.Collection.IgnoredFiles = []string{"gen"}
	rate := measure(t, req)
	testkit.Same(t, "counts", []int64{rate.Passed, rate.Total, rate.Lines.Project.Passed, rate.Lines.Project.Total, int64(len(rate.Findings))}, []int64{1, 2, 2, 4, 1})
	testkit.Same(t, "detail", rate.Findings[0].Detail, "Lines that no test ran: 2")
	req.Change = nil
	testkit.Same(t, "with no change", measure(t, req).Total, 4)
	testkit.Same(t, "a change of prose", measure(t, request("c", lcov("a.py"), "README.md", "a.py")).Cause, grader.NothingToCover)
}

func TestAReportOfOtherCodeIsAnErrorWhereverTheRepositoryIsKnown(t *testing.T) {
	other := func() collect.Request { return request("c", lcov("/x/other.py"), "a.py", "b.py") }
	noChange, noGit, ignored := other(), other(), other()
	noChange.Change, noGit.Checkout.FS = nil, collecttest.Tree("a.py", "a()\nb()\n")
	for why, req := range map[string]collect.Request{"with no change": noChange, "with the changed files and no .git": noGit} {
		_, err := readiness.Run(t.Context(), req)
		testkit.Same(t, why, strings.Contains(fmt.Sprint(err), "matches no file of the repository"), true)
	}
	ignored.Config.Collection.IgnoredFiles = []string{"other.py"}
	testkit.Same(t, "with its files ignored", measure(t, ignored).Findings[0].Check, grader.CheckFileNotMeasured)
}
