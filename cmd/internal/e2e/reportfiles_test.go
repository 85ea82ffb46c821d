package e2e

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/cmd/internal/clitest"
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
	page, err := goquery.NewDocumentFromReader(strings.NewReader(clitest.Read(t, p.html)))
	clitest.Check(t, err)
	return page
}

func (p reportPaths) want(t *testing.T, verdict grader.Verdict, failures int) {
	t.Helper()
	clitest.Contains(t, clitest.Read(t, p.markdown), "## Shipgrade: "+verdict.Label()+"\n")
	clitest.Equal(t, "the page's verdict", strings.TrimSpace(p.page(t).Find("#verdict-word").Text()), verdict.Label())
	var report struct {
		Suite struct {
			Failures int        `xml:"failures,attr"`
			Cases    []struct{} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	clitest.Check(t, xml.Unmarshal([]byte(clitest.Read(t, p.junit)), &report))
	clitest.Equal(t, "cases and failures", []int{len(report.Suite.Cases), report.Suite.Failures, strings.Count(clitest.Read(t, p.junit), "<failure")},
		[]int{len(grader.StandardFamilies()), failures, failures})
}

func TestEveryFileFollowsTheVerdict(t *testing.T) {
	p := newReportPaths(t)
	clitest.Run(t, p.after("grade", readyFile)...).Want(exitReady)
	p.want(t, grader.Ready, 0)
	clitest.Run(t, p.after("grade", failedFile)...).Want(exitNotReady)
	p.want(t, grader.NotReady, 1)
	clitest.Contains(t, clitest.Read(t, p.markdown), "Regression at F (needs B)", "`Checkout · rounds to the cent`")
	clitest.Run(t, p.after("grade", nothingFile)...).Want(exitNoVerdict)
	p.want(t, grader.NotGraded, 10)

	advises := clitest.Write(t, t.TempDir(), "config", "readiness: {families: {regression: {role: advises}, mock_fidelity: {role: advises}}}")
	clitest.Run(t, p.after("grade", failedFile, "--config", advises)...).Want(exitReady)
	p.want(t, grader.Ready, 0)

	newBackend(t, nil)
	submit(t, p.after(readyFile, "--run-key", "5", "--shard", "1/2")...).Want(exitNoVerdict)
	p.want(t, grader.StillGrading, 10)
}

func TestNoEarlierReadySurvivesAnError(t *testing.T) {
	p := newReportPaths(t)
	for _, args := range [][]string{
		{"grade", "absent.xml"}, {"grade", readyFile, "--jsno"}, {"grade"}, {"submit", readyFile}, {"grade", readyFile, "--version"},
		{"submit", readyFile, "--server", "http://127.0.0.1:8080", "--service", "orders", "--config", "mine.yaml"},
	} {
		clitest.Run(t, p.after("grade", readyFile)...).Want(exitReady)
		clitest.Run(t, p.after(args...)...).Want(exitError)
		p.want(t, grader.NotGraded, 10)
	}
}

func TestAReportFileNeverReplacesOrBecomesEvidence(t *testing.T) {
	b, dir := newBackend(t, nil), t.TempDir()
	results := clitest.Write(t, dir, "results.xml", clitest.Read(t, failedFile))
	clitest.Run(t, "grade", "--junit", results).Refused("evidence")
	clitest.Run(t, "grade", "--junit", results, "--", "true").Refused("that file is evidence")
	clitest.Run(t, "grade", results, "--html", results).Refused("--html")
	clitest.Run(t, "grade", dir, "--junit", filepath.Join(dir, "out.xml")).Refused("outside the evidence")
	clitest.Run(t, "grade", filepath.Join(dir, "*.xml"), "--junit", filepath.Join(dir, "out.xml")).Refused("outside the evidence")
	clitest.Run(t, "grade", results, "--html", filepath.Join(dir, "out"), "--markdown", filepath.Join(dir, "out")).Refused("same file")
	submit(t, results, "--markdown", filepath.Join(dir, "absent", "out.md")).Refused("--markdown")
	clitest.Equal(t, "the evidence", clitest.Read(t, results), clitest.Read(t, failedFile))
	clitest.Equal(t, "reports", len(b.stored()), 0)
	clitest.Run(t, "grade", dir, "--html", filepath.Join(dir, "out.html"), "--markdown", filepath.Join(dir, "out.md"), "--junit", os.DevNull).Want(exitNotReady)
}

func TestThePageNeedsNoServer(t *testing.T) {
	p := newReportPaths(t)
	links := func() []string {
		page := p.page(t)
		clitest.Equal(t, "what it loads or posts", page.Find("script, link, img, form").Length(), 0)
		clitest.Equal(t, "rows of the ledger", page.Find("#ledger tbody tr").Length(), 1)
		clitest.Equal(t, "folded families", page.Find("#unmeasured dt").Length(), len(grader.StandardFamilies())-1)
		clitest.Equal(t, "shows a reason", page.Find("#path .why").Length() > 0, true)
		clitest.Contains(t, page.Find("style").Text(), ".failures")
		return page.Find("[href]").Map(func(_ int, a *goquery.Selection) string { return a.AttrOr("href", "") })
	}
	clitest.Run(t, p.after("grade", failedFile)...)
	clitest.Equal(t, "links", len(links()), 0)
	newBackend(t, nil)
	stored := submit(t, p.after(failedFile, "--json", "--job-url", "https://ci.test/5")...).Report()
	clitest.Equal(t, "links", links(), []string{"https://ci.test/5", stored.URL})
}

func TestThePageHoldsTheFailuresThatItCannotLeadTo(t *testing.T) {
	p, cases := newReportPaths(t), ""
	for _, name := range strings.Fields("a b c d e f g") {
		cases += `<testcase name="` + name + `"><failure message="no ` + name + `"/></testcase>`
	}
	run := clitest.Run(t, p.after("grade", clitest.Write(t, t.TempDir(), "seven.xml", "<testsuite name='cart'>"+cases+"</testsuite>"))...)
	clitest.Equal(t, "reasons", p.page(t).Find("#path .why").Text(), "no ano bno cno dno eno fno g")
	beforeLedger, _, _ := strings.Cut(run.Stdout, "Threshold")
	clitest.Contains(t, beforeLedger, "cart · a (test_failed, 1)\n      no a\n")
	clitest.Contains(t, clitest.Read(t, p.markdown), "`no a`")
}

func TestTheSummaryNamesNewFindingsAsText(t *testing.T) {
	newBackend(t, nil)
	p := newReportPaths(t)
	odd := clitest.Write(t, t.TempDir(), "odd.xml", "<testsuite name='@all'><testcase name='a `b` &lt;img&gt;&#10;# c'><failure/></testcase></testsuite>")
	submit(t, failedFile)
	stored := submit(t, p.after(failedFile, odd, "--json", "--branch", "[x](y)")...).Report()
	_, news, _ := strings.Cut(clitest.Read(t, p.markdown), "### 1 new finding\n")
	clitest.Contains(t, news, "- Regression: `` @all · a `b` <img> # c `` (", "[Open the report]("+stored.URL+")")
	clitest.Contains(t, clitest.Read(t, p.markdown), "branch `[x](y)`")
	p.want(t, grader.NotReady, 1)
}

func TestEveryOutputHasTheCaveatsAndTheNotices(t *testing.T) {
	p, dir := newReportPaths(t), t.TempDir()
	clitest.Write(t, dir, "unit.xml", `<testsuite name="cart"><testcase name="adds"/><testcase name="later"><skipped/></testcase></testsuite>`)
	clitest.Write(t, dir, "notes.txt", "Nothing to read here.")
	terminal := clitest.Run(t, p.after("grade", dir)...).Want(exitReady).Stdout
	for _, output := range []string{terminal, clitest.Read(t, p.markdown), clitest.Read(t, p.junit), p.page(t).Text()} {
		clitest.Contains(t, output, "Left out of Regression: skipped tests (1).", "Skipped 1 file of no known kind")
	}
}
