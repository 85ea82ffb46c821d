//go:build browser

package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"shipgrade/cmd/internal/clitest"
)

const (
	desktopWidth = 1280
	phoneWidth   = 390
	screenHeight = 900
)

// A look is one way in which every page is audited.
type look struct {
	scheme string
	width  int64
}

// The last look is the one in which the test goes on.
var looks = []look{{"light", phoneWidth}, {"dark", desktopWidth}, {"light", desktopWidth}}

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

// faults returns what axe-core finds on the page as it stands, and any horizontal overflow, in each look.
func (b *tab) faults() (all []string) {
	b.t.Helper()
	b.do("load axe-core", chromedp.Evaluate[chromedp.Void](b.axe))
	for _, l := range looks {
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
