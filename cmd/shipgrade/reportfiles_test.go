package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/grader"
)

type reportPaths struct{ markdown, junit, html string }

func newReportPaths(t *testing.T) reportPaths {
	dir := t.TempDir()
	return reportPaths{filepath.Join(dir, "r.md"), filepath.Join(dir, "r.xml"), filepath.Join(dir, "r.html")}
}

func (p reportPaths) after(args ...string) []string {
	return append(args, "--markdown", p.markdown, "--junit="+p.junit, "--html", p.html)
}

func (p reportPaths) page(t *testing.T) *goquery.Document {
	page, err := goquery.NewDocumentFromReader(strings.NewReader(read(t, p.html)))
	check(t, err)
	return page
}

func (p reportPaths) want(t *testing.T, verdict grader.Verdict, failures int) {
	t.Helper()
	contains(t, read(t, p.markdown), "## Shipgrade: "+verdict.Label()+"\n")
	equal(t, "the page's verdict", strings.TrimSpace(p.page(t).Find("#verdict-word").Text()), verdict.Label())
	var report struct {
		Suite struct {
			Failures int        `xml:"failures,attr"`
			Cases    []struct{} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	check(t, xml.Unmarshal([]byte(read(t, p.junit)), &report))
	equal(t, "cases and failures", []int{len(report.Suite.Cases), report.Suite.Failures, strings.Count(read(t, p.junit), "<failure")},
		[]int{len(grader.Families()), failures, failures})
}

func TestEveryFileFollowsTheVerdict(t *testing.T) {
	p := newReportPaths(t)
	shipgrade(t, p.after("grade", readyFile)...).want(exitReady)
	p.want(t, grader.Ready, 0)
	shipgrade(t, p.after("grade", failedFile)...).want(exitNotReady)
	p.want(t, grader.NotReady, 1)
	contains(t, read(t, p.markdown), "Regression at F (needs B)", "`Checkout · rounds to the cent`")
	shipgrade(t, p.after("grade", nothingFile)...).want(exitNoVerdict)
	p.want(t, grader.NotGraded, 10)

	advises := write(t, t.TempDir(), "config", "readiness: {families: {regression: {role: advises}, mock_fidelity: {role: advises}}}")
	shipgrade(t, p.after("grade", failedFile, "--config", advises)...).want(exitReady)
	p.want(t, grader.Ready, 0)

	newBackend(t, nil)
	submit(t, p.after(readyFile, "--run-key", "5", "--shard", "1/2")...).want(exitNoVerdict)
	p.want(t, grader.StillGrading, 10)
}

func TestNoEarlierReadySurvivesAnError(t *testing.T) {
	p := newReportPaths(t)
	for _, args := range [][]string{
		{"grade", "absent.xml"}, {"grade", readyFile, "--jsno"}, {"grade"}, {"submit", readyFile}, {"grade", readyFile, "--version"},
		{"submit", readyFile, "--server", "http://127.0.0.1:8080", "--service", "orders", "--config", "mine.yaml"},
	} {
		shipgrade(t, p.after("grade", readyFile)...).want(exitReady)
		shipgrade(t, p.after(args...)...).want(exitError)
		p.want(t, grader.NotGraded, 10)
	}
}

func TestAReportFileNeverReplacesOrBecomesEvidence(t *testing.T) {
	b, dir := newBackend(t, nil), t.TempDir()
	results := write(t, dir, "results.xml", read(t, failedFile))
	shipgrade(t, "grade", "--junit", results).refused("evidence")
	shipgrade(t, "grade", results, "--html", results).refused("--html")
	shipgrade(t, "grade", dir, "--junit", filepath.Join(dir, "out.xml")).refused("outside the evidence")
	shipgrade(t, "grade", filepath.Join(dir, "*.xml"), "--junit", filepath.Join(dir, "out.xml")).refused("outside the evidence")
	shipgrade(t, "grade", results, "--html", filepath.Join(dir, "out"), "--markdown", filepath.Join(dir, "out")).refused("same file")
	submit(t, results, "--markdown", filepath.Join(dir, "absent", "out.md")).refused("--markdown")
	equal(t, "the evidence", read(t, results), read(t, failedFile))
	equal(t, "reports", len(b.stored()), 0)
	shipgrade(t, "grade", dir, "--html", filepath.Join(dir, "out.html"), "--markdown", filepath.Join(dir, "out.md"), "--junit", os.DevNull).want(exitNotReady)
}

func TestThePageNeedsNoServer(t *testing.T) {
	p := newReportPaths(t)
	links := func() []string {
		page := p.page(t)
		equal(t, "what it loads or posts", page.Find("script, link, img, form").Length(), 0)
		equal(t, "rows of the ledger", page.Find("#ledger tbody tr").Length(), len(grader.Families()))
		contains(t, page.Find("style").Text(), ".tile")
		return page.Find("[href]").Map(func(_ int, a *goquery.Selection) string { return a.AttrOr("href", "") })
	}
	shipgrade(t, p.after("grade", failedFile)...)
	equal(t, "links", len(links()), 0)
	newBackend(t, nil)
	stored := submit(t, p.after(failedFile, "--json", "--job-url", "https://ci.test/5")...).report()
	equal(t, "links", links(), []string{"https://ci.test/5", stored.URL})
}

func TestTheSummaryNamesNewFindingsAsText(t *testing.T) {
	newBackend(t, nil)
	p := newReportPaths(t)
	odd := write(t, t.TempDir(), "odd.xml", "<testsuite name='@all'><testcase name='a `b` &lt;img&gt;&#10;# c'><failure/></testcase></testsuite>")
	submit(t, failedFile)
	stored := submit(t, p.after(failedFile, odd, "--json", "--branch", "[x](y)")...).report()
	_, news, _ := strings.Cut(read(t, p.markdown), "### 1 new finding\n")
	contains(t, news, "- Regression: `` @all · a `b` <img> # c `` (", "[Open the report]("+stored.URL+")")
	contains(t, read(t, p.markdown), "branch `[x](y)`")
	p.want(t, grader.NotReady, 1)
}

func TestEveryOutputHasTheCaveatsAndTheNotices(t *testing.T) {
	p, dir := newReportPaths(t), t.TempDir()
	write(t, dir, "unit.xml", `<testsuite name="cart"><testcase name="adds"/><testcase name="later"><skipped/></testcase></testsuite>`)
	write(t, dir, "notes.txt", "Nothing to read here.")
	terminal := shipgrade(t, p.after("grade", dir)...).want(exitReady).stdout
	for _, output := range []string{terminal, read(t, p.markdown), read(t, p.junit), p.page(t).Text()} {
		contains(t, output, "Left out of Regression: skipped tests (1).", "Skipped 1 file of no known kind")
	}
}
