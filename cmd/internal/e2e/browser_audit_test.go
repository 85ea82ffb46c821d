//go:build browser

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/cmd/internal/demo"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/notify"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/app/reports"
	"shipgrade/web/app/rollouts"
	"shipgrade/web/app/services"
	"shipgrade/web/wire"
)

const (
	desktopWidth = 1280
	phoneWidth   = 390
	screenHeight = 900
)

// A viewport is one way in which every page is audited.
type viewport struct {
	scheme string
	width  int64
}

// The last viewport is the one in which the test goes on.
var viewports = []viewport{{"light", phoneWidth}, {"dark", desktopWidth}, {"light", desktopWidth}}

func axeSource(t *testing.T) string {
	source, err := os.ReadFile(os.Getenv("AXE_CORE"))
	if err != nil {
		t.Fatalf("axe-core is missing. Run `make test-browser`, which fetches it and names it in AXE_CORE: %v", err)
	}
	return string(source)
}

// auditScript lists a page's faults. It unfolds the page, since axe-core passes over what is
// hidden, and lets transitions end, since it would measure a colour halfway.
const auditScript = `(async () => {
	const folded = [...document.querySelectorAll("main details:not([open])")];
	folded.forEach((e) => (e.open = true));
	await Promise.allSettled(document.getAnimations().filter((a) => a instanceof CSSTransition).map((a) => a.finished));
	const { violations } = await axe.run({ resultTypes: ["violations"] });
	const faults = violations.map((v) =>
		v.id + " on " + v.nodes.length + " elements, first " + v.nodes[0].target + ": " + v.nodes[0].failureSummary.replace(/\s+/g, " "));
	const { scrollWidth, clientWidth } = document.documentElement;
	if (scrollWidth > clientWidth) faults.push("overflow: the page is " + scrollWidth + " px wide in a window of " + clientWidth);
	folded.forEach((e) => (e.open = false));
	return faults;
})()`

// faults returns what axe-core finds on the page as it stands, and any horizontal overflow, in each viewport.
func (b *tab) faults() (all []string) {
	b.t.Helper()
	b.do("load axe-core", chromedp.Evaluate[chromedp.Void](b.axe))
	for _, l := range viewports {
		b.do("change the look", chromedp.EmulateViewport(l.width, screenHeight), chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
			_, err := cdp.Call(ctx, target, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: l.scheme}},
			})
			return err
		}))
		for _, fault := range evaluate[[]string](b, auditScript) {
			all = append(all, fmt.Sprintf("%s at %d px: %s", l.scheme, l.width, fault))
		}
	}
	return all
}

func (b *tab) audit(what string) {
	b.t.Helper()
	for _, fault := range b.faults() {
		b.t.Errorf("%s, %s", what, fault)
	}
}

func TestBrowserChecksCatchASpoiledPage(t *testing.T) {
	b := newTab(t, newDashboard(t).url)
	b.open("/sign-in")
	b.audit("before it is spoiled")
	b.do("spoil the page", chromedp.Evaluate[chromedp.Void](`
		document.querySelector("main").append(document.createElement("button"));
		document.querySelector("h1").style.color = "black";
		document.querySelector("main").style.minWidth = "500px";
		document.head.append(Object.assign(document.createElement("style"), { textContent: "p { margin: 0 }" }));
		console.error("spoiled");
		new Promise((done) => setTimeout(() => { setTimeout(done); throw new Error("thrown"); }))`, chromedp.EvalAwaitPromise))

	var found []string
	for _, fault := range b.faults() {
		found = append(found, strings.Join(strings.Fields(fault)[:5], " "))
	}
	clitest.Equal(t, "faults", found, []string{
		"light at 390 px: button-name", "light at 390 px: overflow:",
		"dark at 1280 px: button-name", "dark at 1280 px: color-contrast",
		"light at 1280 px: button-name",
	})
	clitest.Contains(t, strings.Join(b.takeErrors(), "\n"), "Content Security Policy", `console.error "spoiled"`, "thrown")
}

// samplePages gives, by route, the addresses in the demo's history that show its different faces.
// A route without parameters is audited whether or not it is here.
func samplePages(t *testing.T, d *dashboard) map[string][]string {
	newest := func(service string, is func(*report.Summary) bool) string {
		page, err := d.app.Reports.Summaries(t.Context(), app.Operator(), reports.Query{Service: service})
		clitest.Check(t, err)
		at := slices.IndexFunc(page.Items, func(r report.Summary) bool { return is(&r) })
		if at < 0 {
			t.Fatalf("the demo no longer has the report of %s that this test looks for", service)
		}
		return page.Items[at].ID
	}
	blocked, err := d.app.Reports.Get(t.Context(), app.Operator(), newest("orders", func(r *report.Summary) bool { return r.Frozen }))
	clitest.Check(t, err)
	invitation, err := d.app.Accounts.Invite(t.Context(), app.Operator(), accounts.InviteInput{Name: "viewer", Role: app.Viewer})
	clitest.Check(t, err)

	runs, err := d.app.Quality.Runs(t.Context(), app.Operator(), qualityruns.RunQuery{})
	clitest.Check(t, err)
	var runPages, iterationPages []string
	for _, run := range runs.Items {
		runPages, iterationPages = append(runPages, "/quality/runs/"+run.ID), append(iterationPages, "/quality/iterations/"+run.Final.ID)
	}
	rollouts, err := d.app.Rollouts.List(t.Context(), app.Operator(), rollouts.Query{Limit: 3}) // one of each verdict
	clitest.Check(t, err)
	var rolloutPages []string
	for _, r := range rollouts.Items {
		rolloutPages = append(rolloutPages, "/rollouts/"+r.ID)
	}

	hook, err := d.app.Webhooks.Create(t.Context(), app.Operator(), notify.WebhookInput{Name: "Audited", URL: d.url + "/unsent"})
	clitest.Check(t, err)
	_, err = d.app.Webhooks.Test(t.Context(), app.Operator(), hook.ID)
	clitest.Check(t, err)
	_, err = d.app.Services.Change(t.Context(), app.Operator(), "orders", services.Change{PublicBadge: new(true)})
	clitest.Check(t, err)

	shipping, err := d.app.Services.Overview(t.Context(), app.Operator(), "shipping")
	clitest.Check(t, err)
	waiting := shipping.Release.Build

	failures := blocked.Measurements.Regression.Findings
	failed := failures[slices.IndexFunc(failures, func(f grader.Finding) bool { return f.Check == grader.CheckTestFailed })]
	test := url.Values{"job": {blocked.Job}, "suite": {failed.Endpoint}, "name": {failed.Field}}

	rep := "/reports/" + blocked.ID
	running := "/reports/" + newest("notifications", func(r *report.Summary) bool { return r.Status == report.Running })
	families := []string{running + "/families/regression"}
	for _, info := range grader.Families() {
		families = append(families, rep+"/families/"+string(info.Family))
	}
	return map[string][]string{
		"/welcome/:secret":        {"/welcome/" + invitation},
		"/":                       {"/?q=none"},
		"/reports":                {"/reports?build=none"},
		"/quality":                {"/quality", "/quality?team=none"},
		"/quality/leaderboard":    {"/quality/leaderboard", "/quality/leaderboard?by=team"},
		"/quality/runs/:id":       runPages,
		"/quality/iterations/:id": iterationPages,
		"/rollouts":               {"/rollouts?build=none"},
		"/rollouts/:id":           rolloutPages,
		"/webhooks/:id":           {"/webhooks/" + hook.ID},
		"/reports/:id": {
			rep, running,
			"/reports/" + newest("payments", func(r *report.Summary) bool { return r.Verdict == grader.Ready }),
			"/reports/" + newest("inventory", func(r *report.Summary) bool { return r.Status == report.Error }),
			"/reports/" + newest("inventory", func(r *report.Summary) bool { return r.IsWithdrawn() }),
			"/reports/" + newest("search", func(r *report.Summary) bool { return r.Verdict == grader.NotGraded }),
		},
		"/reports/:id/compare":          {rep + "/compare"},
		"/reports/:id/families/:family": families,
		"/reports/:id/accept": {
			rep + "/accept?findings=" + blocked.Measurements.Regression.Findings[0].Key, rep + "/accept?kind=glob&family=regression",
		},
		"/acceptances":                     {"/acceptances?state=all"},
		"/services/:name":                  {"/services/orders", "/services/payments"},
		"/services/:name/reference":        {"/services/orders/reference", "/services/search/reference"},
		"/services/:name/release":          {"/services/orders/release", "/services/orders/release?build=v1.4.3", "/services/orders/release?build=none", "/services/shipping/release", "/services/shipping/release?build=" + waiting},
		"/reports/:id/test":                {rep + "/test?key=" + failed.Key},
		"/services/:name/tests":            {"/services/catalog/tests"},
		"/services/:name/test":             {"/services/orders/test?" + test.Encode()},
		"/services/:name/settings":         {"/services/orders/settings"},
		"/configs/:name":                   {"/configs/strict", "/configs/strict?section=quality", "/configs/strict?section=replay", "/configs/strict?section=rollout"},
		"/configs/:name/text":              {"/configs/strict/text"},
		"/configs/:name/versions":          {"/configs/default/versions"},
		"/configs/:name/versions/:version": {"/configs/default/versions/2"},
	}
}

func TestBrowserFindsNoFaultOnAnyPage(t *testing.T) {
	d := newDashboard(t)
	_, err := demo.Seed(t.Context(), d.store, time.Now())
	clitest.Check(t, err)
	b := newTab(t, d.url)
	b.open(d.setupLink(t))
	b.signIn()

	samples := samplePages(t, d)
	for _, route := range d.server.Routes() {
		if route.Method != http.MethodGet || strings.HasPrefix(route.Path, wire.Prefix) {
			continue
		}
		paths := samples[route.Path]
		if !strings.Contains(route.Path, ":") {
			paths = append(paths, route.Path)
		}
		if len(paths) == 0 {
			t.Errorf("%s has no address in samplePages", route.Path)
		}
		for _, path := range paths {
			b.open(path)
			if route.Path != "/reports/:id/test" { // which leads on to the test's own page
				clitest.Equal(t, "the page that opened", evaluate[string](b, "location.href"), d.url+path)
			}
			b.audit(path)
		}
	}

	b.load("open an unknown address", http.StatusNotFound, chromedp.Navigate(d.url+"/unknown"))
	b.audit("the error page")

	b.open("/tokens")
	b.typeIn("name", "ci")
	b.follow(`form[action="/tokens"] button`)
	b.awaitText(".copyable", "sg_")
	b.audit("a new token")

	b.open("/people")
	b.typeIn("name", adminName)
	b.load("invite a name that is taken", http.StatusUnprocessableEntity, chromedp.Click(chromedp.CSS(`form[action="/people"] button`)))
	b.audit("a form that was refused")
}
