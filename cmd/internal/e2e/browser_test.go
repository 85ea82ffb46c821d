//go:build browser

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"golang.org/x/crypto/bcrypt"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/web"
	"shipgrade/web/app/workflows"
)

// browserTimeout bounds each step. It is only ever used up by a step that fails.
const browserTimeout = 60 * time.Second

const (
	adminName     = "admin"
	adminPassword = "sample password"
)

// A dashboard is the real server on loopback, over an empty database.
type dashboard struct {
	url    string
	store  *db.DB
	app    *workflows.Set
	server *web.Server
}

func newDashboard(t *testing.T) *dashboard {
	store := dbtest.Open(t, dbtest.New(t))
	d := &dashboard{store: store, app: workflows.New(store, workflows.Options{Now: time.Now, PasswordCost: bcrypt.MinCost})}
	d.server = web.New(d.app, web.Options{UploadDir: t.TempDir(), Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	d.url = clitest.Serve(t, d.server.ServeHTTP)
	return d
}

// A tab is a page of a Chromium of its own. Any error on its console fails the test, and
// Chromium reports violations of the Content-Security-Policy there.
type tab struct {
	t      *testing.T
	ctx    context.Context
	origin string
	axe    string

	mu      sync.Mutex
	console []string
}

func newTab(t *testing.T, origin string) *tab {
	b := &tab{t: t, origin: origin, axe: axeSource(t)}
	// Not the test's context, which ends before the browser can be closed in good order.
	allocator, release := chromedp.NewExecAllocator(context.Background(), chromiumOptions(t)...)
	t.Cleanup(release)
	ctx, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	b.ctx = ctx
	clitest.Check(t, chromedp.Listen(ctx, b.onEvent))
	t.Cleanup(func() {
		for _, message := range b.takeErrors() {
			t.Errorf("on the console: %s", message)
		}
	})
	b.do("size the window", chromedp.EmulateViewport(desktopWidth, screenHeight))
	return b
}

func chromiumOptions(t *testing.T) []chromedp.ExecAllocatorOption {
	path, err := exec.LookPath("chromium")
	if err != nil {
		path, err = exec.LookPath("chromium-browser")
	}
	if err != nil {
		t.Fatal("Chromium is not on PATH. On Debian: apt-get install chromium")
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(path), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for flag := range strings.FieldsSeq("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		options = append(options, chromedp.Flag(flag, true))
	}
	return options
}

// onEvent sees each event before the reply to any later command, so no error is still on its way
// when a step returns.
func (b *tab) onEvent(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.console = append(b.console, (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "assert" {
			message := "console." + string(e.Type)
			for _, arg := range e.Args {
				message += " " + string(arg.Value) + arg.Description
			}
			b.console = append(b.console, message)
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" || e.Entry.Source == "security" {
			b.console = append(b.console, e.Entry.URL+": "+e.Entry.Text)
		}
	}
}

// takeErrors returns the console's errors so far, which then no longer fail the test.
func (b *tab) takeErrors() (messages []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	messages, b.console = b.console, nil
	return messages
}

// perform runs an action. If it fails, the test stops with what the page was showing.
func perform[T any](b *tab, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, browserTimeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		last, cancel := context.WithTimeout(b.ctx, browserTimeout)
		defer cancel()
		showing, _ := chromedp.Run(last, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
		b.t.Fatalf("%s: %v\n%.2000s", what, err, showing)
	}
	return result
}

func (b *tab) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	perform(b, what, chromedp.Steps(steps...))
}

func evaluate[T any](b *tab, script string) T {
	b.t.Helper()
	return perform(b, fmt.Sprintf("evaluate %.80s", script), chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// load takes a step that leads to a page with the given status, and waits for that page.
func (b *tab) load(what string, status int, step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.do(what, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		reply, err := chromedp.RunResponse(ctx, step)
		if err == nil && reply.Status != int64(status) {
			err = fmt.Errorf("status %d, want %d", reply.Status, status)
		}
		return err
	}))
	if status != http.StatusOK {
		// Chromium logs a page's own status as an error.
		own := fmt.Sprintf("%s: Failed to load resource: the server responded with a status of %d", evaluate[string](b, "location.href"), status)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.console = slices.DeleteFunc(b.console, func(message string) bool { return strings.HasPrefix(message, own) })
	}
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.load("open "+path, http.StatusOK, chromedp.Navigate(b.origin+path))
}

// follow clicks a link or a form's button.
func (b *tab) follow(selector string) {
	b.t.Helper()
	b.load("click "+selector, http.StatusOK, chromedp.Click(chromedp.CSS(selector)))
}

func named(name string) string { return fmt.Sprintf("[name=%q]", name) }

// typeIn replaces the text of the named field, key by key.
func (b *tab) typeIn(name, text string) {
	b.t.Helper()
	b.do("type in "+name, chromedp.Focus(chromedp.CSS(named(name))),
		chromedp.Evaluate[chromedp.Void]("document.activeElement.select()"), chromedp.KeyEvent(text))
}

// awaitText waits until an element shows a text. It asks from outside the page, so it outlasts a reload.
func (b *tab) awaitText(selector, text string) {
	b.t.Helper()
	shows := chromedp.Evaluate[bool](fmt.Sprintf(
		`document.readyState == "complete" && [...document.querySelectorAll(%q)].some(
			(e) => e.checkVisibility() && e.innerText.replace(/\s+/g, " ").includes(%q))`, selector, text))
	b.do(fmt.Sprintf("wait for %q in %s", text, selector), chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		for tick := time.Tick(50 * time.Millisecond); ; {
			seen, err := shows(ctx, target)
			if seen {
				return nil
			}
			select {
			case <-tick:
			case <-ctx.Done():
				return cmp.Or(err, ctx.Err())
			}
		}
	}))
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

// signIn fills in the sign-in form, or that of the setup link, as the admin.
func (b *tab) signIn() {
	b.t.Helper()
	b.typeIn("name", adminName)
	b.typeIn("password", adminPassword)
	b.follow("main button.primary")
}

func (d *dashboard) setupLink(t *testing.T) string {
	secret, err := d.app.Accounts.SetupLink(t.Context())
	clitest.Check(t, err)
	return "/welcome/" + secret
}
