package main

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/grader"
)

// visit gets a page, or posts a form if there is one, with a new browser that follows redirects.
func visit(t *testing.T, address string, form url.Values) (int, *goquery.Document) {
	t.Helper()
	v := newVisitor(t)
	if form == nil {
		page := v.get(address)
		return page.status, page.Document
	}
	page := v.post(address, form)
	return page.status, page.Document
}

func names(t *testing.T, dir string) (list []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		list = append(list, entry.Name())
	}
	return list
}

func TestServePrintsASetupLinkUntilThereIsAnAdmin(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	address, stop := start(t, "serve", "--db", path)
	_, page := visit(t, address, nil)
	equal(t, "the first page", page.Find("h1").Text(), "Sign in")
	first := stop().want(0)
	link, ok := strings.CutPrefix(strings.TrimSuffix(first.stdout, "\n"), address)
	if !ok || !regexp.MustCompile(`^/welcome/\w+$`).MatchString(link) || strings.Contains(first.stderr, link) {
		t.Fatalf("want the link alone on stdout and not in the log, got\n%s\n%s", first.stdout, first.stderr)
	}
	_, err := openBackend(t, path).app.LinkOwner(t.Context(), strings.TrimPrefix(link, "/welcome/"))
	check(t, err)

	address, stop = start(t, "serve", "--db", path)
	status, _ := visit(t, address+link, nil)
	equal(t, "the link of an earlier start", status, http.StatusNotFound)
	invitation := shipgrade(t, "user", "add", "first-admin", "--role", "admin", "--db", path, "--server", address).want(0).stdout
	_, page = visit(t, strings.TrimSpace(invitation), url.Values{"password": {"sample password"}})
	equal(t, "the page after choosing a password", page.Find("h1").Text(), "Services")
	contains(t, stop().want(0).stdout, "/welcome/")

	_, stop = start(t, "serve", "--db", path)
	equal(t, "stdout with an admin", stop().want(0).stdout, "")
}

func TestReportsOutliveTheServerAndUploadsDoNot(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("SHIPGRADE_DB", filepath.Join(dir, "test.db"))
	t.Setenv("SHIPGRADE_TOKEN", shipgrade(t, "token", "create", "--name", "ci", "--role", "submitter").want(0).stdout)
	write(t, dir, "test.db.uploads/upload-1/1", "left by a crash")
	address, stop := start(t, "serve")
	equal(t, "uploads", names(t, filepath.Join(dir, "test.db.uploads")), nil)
	first := submit(t, readyFile, "--server", address, "--json").want(exitReady).report()
	stop().want(0)
	equal(t, "files", names(t, dir), []string{"test.db"})

	address, _ = start(t, "serve")
	equal(t, "previous report", submit(t, readyFile, "--server", address, "--json").want(exitReady).report().Readiness.Previous.ID, first.ID)
}

func TestServeRefusesWhatItCannotServe(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	dir := t.TempDir()
	t.Setenv("SHIPGRADE_LISTEN", taken.Addr().String())
	// Its folder is missing, so that no case can end up serving.
	t.Setenv("SHIPGRADE_DB", filepath.Join(dir, "missing", "test.db"))
	shipgrade(t, "serve").refused("--listen")
	shipgrade(t, "serve", "--listen", "").refused("--listen")
	shipgrade(t, "serve", "--run-timeout", "999ms").refused("--run-timeout")
	shipgrade(t, "serve", "--run-timeout", "1s", "--listen", "127.0.0.1:0").refused("database", "missing")
}

func TestTheDemoRefusesAnAddressThatIsNotLoopback(t *testing.T) {
	// The port cannot be bound, so not even a broken check opens one.
	for _, host := range []string{"", "0.0.0.0", "[::]", "192.0.2.1"} {
		shipgrade(t, "demo", "--listen", host+":99999").refused("loopback only")
	}
}

func TestTheDemoShowsEveryVerdictAndLeavesNothing(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	address, stop := start(t, "demo")
	_, home := visit(t, address, nil)
	contains(t, home.Find("header").Text(), "Sample data")
	var shown []string
	home.Find("#services a:has(.verdict)").Each(func(_ int, link *goquery.Selection) {
		_, page := visit(t, address+link.AttrOr("href", ""), nil)
		equal(t, "the report's own verdict", page.Find("#verdict-word").Text(), link.Find(".verdict").Text())
		shown = append(shown, strings.TrimSpace(link.Find(".verdict").Text()))
	})
	for _, verdict := range grader.Verdicts() {
		if !slices.Contains(shown, verdict.Label()) {
			t.Errorf("Home shows %q, without %s", shown, verdict.Label())
		}
	}
	equal(t, "stdout", stop().want(0).stdout, address+"\n")
	equal(t, "temporary files", names(t, temporary), nil)
}
