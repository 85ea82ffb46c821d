//go:build browser

package e2e

import (
	"context"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

// upload sends 3 tests that pass and 1 that fails through the form, and lands on their report.
func (b *tab) upload() {
	b.t.Helper()
	ready, err := filepath.Abs(readyFile)
	clitest.Check(b.t, err)
	failed, err := filepath.Abs(failedFile)
	clitest.Check(b.t, err)
	b.follow(`header a[href="/reports/new"]`)
	b.typeIn("service", "orders")
	b.do("choose the files", chromedp.SetUploadFiles(chromedp.CSS(named("evidence")), []string{ready, failed}))
	b.follow("main button.primary")
}

// The states that only a walk reaches are audited on the way.
func TestBrowserWalksFromSignInToAReopenedAcceptance(t *testing.T) {
	d := newDashboard(t)
	b := newTab(t, d.url)
	b.open(d.setupLink(t))
	b.audit("the setup link")
	b.signIn()
	b.audit("Home with no reports")
	b.do("open the menu", chromedp.Click(chromedp.CSS("header summary")))
	b.follow(`form[action="/sign-out"] button`)
	b.open("/configs")
	b.awaitText("h1", "Sign in")
	b.signIn()
	b.awaitText("main", "default")

	b.upload()
	b.awaitText("#verdict-word", "Not ready")
	b.awaitText("#verdict", "Regression at F")
	b.awaitText("#path .finding", "rounds to the cent")
	b.do("open the fold", chromedp.Click(chromedp.CSS("#unmeasured summary")))
	b.audit("a report of tests alone, unfolded")

	editRungs(b)
	b.upload()
	b.awaitText("#verdict", "Regression at C (needs B)")

	b.follow(`#path a[href$="/families/regression"]`)
	b.awaitText(".finding", "rounds to the cent")
	b.follow(".finding a.button")
	b.awaitText("#next-verdict", "would be Ready")
	b.typeIn("reason", "A rounding fix is on its way.")
	b.follow("#confirm button.primary")
	b.awaitText("#accepted", "A rounding fix is on its way.")
	b.awaitText("#frozen", "Not ready")

	b.upload()
	b.awaitText("#verdict-word", "Ready")

	b.follow(`header a[href="/acceptances"]`)
	b.do("ask to reopen", chromedp.Click(chromedp.CSS(`#acceptances form[action*="/reopen"] summary`)))
	b.follow(`#acceptances form[action*="/reopen"] button`)
	b.awaitText("#acceptances tr:target", "Reopened by "+adminName)
	b.upload()
	b.awaitText("#verdict-word", "Not ready")
}

// editRungs tries rungs under which 75% is a B, and saves ones under which it is a C.
func editRungs(b *tab) {
	const rung = "readiness.families.regression.boundaries."
	b.follow(`header a[href="/configs"]`)
	b.follow(`main a[href="/configs/default"]`)
	b.do("mark the page", chromedp.Evaluate[chromedp.Void]("window.notReloaded = true"))
	clitest.Equal(b.t, "flips before any edit", b.count("#preview-rows .flip"), 0)

	b.typeIn(rung+"d", "most")
	b.awaitText("#n-regression .problem", "Rung D")
	b.awaitText("#preview-headline", "Mend the marked fields")
	clitest.Equal(b.t, "marks on the field", b.count(named(rung+"d")+`[aria-invalid="true"]`), 1)
	b.audit("the editor with an error")

	b.do("go by the rungs alone", chromedp.Click(chromedp.CSS(`[type="checkbox"]`+named("readiness.any_failure_blocks.tests"))))
	b.typeIn(rung+"d", "50")
	b.typeIn(rung+"c", "60 %")
	b.typeIn(rung+"b", "70,5")
	b.awaitText("#preview-headline", "70.5")
	b.awaitText("#preview-headline", "1 of 1 would turn Ready")
	b.awaitText("#preview-rows .flip", "orders")
	clitest.Equal(b.t, "errors left", b.count(`.problem, [aria-invalid="true"]`), 0)
	b.audit("the editor with a flip")

	b.typeIn(rung+"b", "80")
	b.awaitText("#preview-rows .same .letter-change", "C")
	clitest.Equal(b.t, "the page stayed", evaluate[bool](b, "window.notReloaded === true"), true)
	b.follow(`button[value="save"]`)
	b.awaitText(".notice", "Saved as version 2")
}

func TestBrowserRefreshesARunningReportWhenItEnds(t *testing.T) {
	d := newDashboard(t)
	b := newTab(t, d.url)
	b.open(d.setupLink(t))
	b.signIn()
	rep, err := d.app.Grading.Submit(t.Context(), app.Operator(), &wire.SubmitInput{Labels: grader.Labels{Service: "orders"}}, app.Retry{})
	clitest.Check(t, err)
	b.open("/reports/" + rep.ID)
	b.awaitText("#verdict-word", "Still grading")

	b.load("end the run", http.StatusOK, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		passed := grader.Evidence{Measurements: &grader.Measurements{Regression: &grader.Rate{Passed: 4, Total: 4}}}
		_, err := d.app.Grading.Finish(ctx, app.Operator(), rep.ID, &wire.FinishInput{Status: report.Completed, Evidence: passed}, app.Retry{})
		return err
	}))
	b.awaitText("#verdict-word", "Ready")
}
