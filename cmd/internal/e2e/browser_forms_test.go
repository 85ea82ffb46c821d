//go:build browser

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader/config"
	"shipgrade/web/app"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/reports"
)

func signedInTab(t *testing.T) (*dashboard, *tab) {
	d := newDashboard(t)
	b := newTab(t, d.url)
	b.open(d.setupLink(t))
	b.signIn()
	return d, b
}

func (b *tab) run(script string) {
	b.t.Helper()
	b.do(script, chromedp.Evaluate[chromedp.Void](script))
}

func (b *tab) value(name string) string {
	return evaluate[string](b, fmt.Sprintf("document.querySelector(%q).value", named(name)))
}

func TestBrowserBackNeverSavesOldFieldsOverANewVersion(t *testing.T) {
	const goal, floor = "readiness.latency_goal_ms.p99", "readiness.families.regression.floor"
	d, b := signedInTab(t)
	leaveAndReturn := func(teammates string) {
		b.open("/configs/default")
		b.typeIn(goal, "400")
		b.follow(`header a[href="/reports"]`)
		theirs, err := config.Parse([]byte("readiness: {families: {regression: {floor: " + teammates + "}}}"))
		clitest.Check(t, err)
		_, err = d.app.Configs.Save(t.Context(), app.Operator(), configs.SaveInput{Name: "default", Config: theirs})
		clitest.Check(t, err)
		b.run("history.back()")
		b.awaitText("h1", "Test config")
	}
	leaveAndReturn("A")
	// By script, since chromedp loses track of the nodes of a page that Back has brought back alive.
	b.load("save", http.StatusConflict, chromedp.Evaluate[chromedp.Void](`document.querySelector("[value=save]").click()`))
	clitest.Equal(t, "the merge", []string{b.value(floor), b.value(goal)}, []string{"A", "400"})
	b.audit("a conflict")
	b.typeIn("note", "By Enter")
	b.do("press Enter", chromedp.KeyEvent("\r"))
	b.awaitText(".notice", "Saved as version 3")

	b.do("lose the cache", chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true})
		return err
	}))
	leaveAndReturn("C")
	// Either the page that was left, or a new one with nothing of it.
	if shown := b.value("version") + b.value(floor); shown != "3A" && shown != "4C" {
		t.Errorf("version and floor are %s", shown)
	}
}

func TestBrowserKeepsTheFilesOfARefusedUploadAndStoresItOnce(t *testing.T) {
	d, b := signedInTab(t)
	ready, err := filepath.Abs(readyFile)
	clitest.Check(t, err)
	b.open("/reports/new")
	b.typeIn("service", "no spaces")
	b.do("choose and send", chromedp.SetUploadFiles(chromedp.CSS(named("evidence")), []string{ready}), chromedp.KeyEvent("\r"))
	b.awaitText("#n-service .problem", "Service may")
	b.awaitText("[role=alert]", "That did not go through")
	clitest.Equal(t, "refusals on the console", len(b.takeErrors()), 1)
	b.audit("a refused upload")

	b.typeIn("service", "orders")
	b.run(`{ const f = document.querySelector("main form"); fetch(f.action, {method: "POST", body: new FormData(f), keepalive: true}); f.submit() }`)
	b.awaitText("#verdict-word", "Ready")
	stored, err := d.app.Reports.List(t.Context(), app.Operator(), reports.Query{})
	clitest.Check(t, err)
	clitest.Equal(t, "reports", len(stored.Items), 1)
}

func TestBrowserShowsTheSameTokenOnAReload(t *testing.T) {
	_, b := signedInTab(t)
	b.open("/tokens")
	b.typeIn("name", "ci")
	b.follow("#create button")
	const shown = `document.querySelector("#secret").innerText`
	first := evaluate[string](b, shown)
	b.load("reload", http.StatusOK, chromedp.Reload())
	clitest.Equal(t, "after a reload", evaluate[string](b, shown), first)
	b.open("/tokens")
	clitest.Equal(t, "tokens", b.count("#tokens tbody tr"), 1)
}
