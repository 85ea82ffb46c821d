package e2e

import (
	"errors"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/web/wire"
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
	clitest.Check(t, err)
	for _, entry := range entries {
		list = append(list, entry.Name())
	}
	return list
}

func TestServePrintsASetupLinkUntilThereIsAnAdmin(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	address, stop := start(t, "serve", "--db", path)
	_, page := visit(t, address, nil)
	clitest.Equal(t, "the first page", page.Find("h1").Text(), "Sign in")
	first := stop().Want(0)
	link, ok := strings.CutPrefix(strings.TrimSuffix(first.Stdout, "\n"), address)
	if !ok || !regexp.MustCompile(`^/welcome/\w+$`).MatchString(link) || strings.Contains(first.Stderr, link) {
		t.Fatalf("want the link alone on stdout and not in the log, got\n%s\n%s", first.Stdout, first.Stderr)
	}
	_, err := openBackend(t, path).app.Accounts.LinkOwner(t.Context(), strings.TrimPrefix(link, "/welcome/"))
	clitest.Check(t, err)

	address, stop = start(t, "serve", "--db", path)
	status, _ := visit(t, address+link, nil)
	clitest.Equal(t, "the link of an earlier start", status, http.StatusNotFound)
	invitation := clitest.Run(t, "user", "add", "first-admin", "--role", "admin", "--db", path, "--server", address).Want(0).Stdout
	_, page = visit(t, strings.TrimSpace(invitation), url.Values{"password": {"sample password"}})
	clitest.Equal(t, "the page after choosing a password", page.Find("h1").Text(), "Services")
	clitest.Contains(t, stop().Want(0).Stdout, "/welcome/")

	_, stop = start(t, "serve", "--db", path)
	clitest.Equal(t, "stdout with an admin", stop().Want(0).Stdout, "")
}

func TestReportsOutliveTheServerAndUploadsDoNot(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("SHIPGRADE_DB", filepath.Join(dir, "test.db"))
	t.Setenv("SHIPGRADE_TOKEN", clitest.Run(t, "token", "create", "--name", "ci", "--role", "submitter").Want(0).Stdout)
	clitest.Write(t, dir, "test.db.uploads/upload-1/1", "left by a crash")
	address, stop := start(t, "serve")
	clitest.Equal(t, "uploads", names(t, filepath.Join(dir, "test.db.uploads")), nil)
	first := submit(t, readyFile, "--server", address, "--json").Want(exitReady).Report()
	stop().Want(0)
	clitest.Equal(t, "files", names(t, dir), []string{"test.db"})

	address, _ = start(t, "serve")
	clitest.Equal(t, "previous report", submit(t, readyFile, "--server", address, "--json").Want(exitReady).Report().Readiness.Previous.ID, first.ID)
}

func TestAnOverlappingRestartLeavesAnUploadAlone(t *testing.T) {
	t.Setenv("SHIPGRADE_DB", dbtest.New(t))
	uploads := os.Getenv("SHIPGRADE_DB") + ".uploads"
	if db.IsPostgres(uploads) {
		uploads = t.TempDir()
		t.Setenv("TMPDIR", uploads)
	}
	token := strings.TrimSpace(clitest.Run(t, "token", "create", "--name", "ci", "--role", "member").Want(0).Stdout)
	address, _ := start(t, "serve")
	body, send := io.Pipe()
	defer body.Close()
	form := multipart.NewWriter(send)
	request, err := http.NewRequest(http.MethodPost, address+"/reports/new", body)
	clitest.Check(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {form.FormDataContentType()}}
	status := make(chan int, 1)
	go func() {
		defer close(status)
		if reply, err := http.DefaultClient.Do(request); err == nil && reply.Body.Close() == nil {
			status <- reply.StatusCode
		}
	}()
	clitest.Check(t, form.WriteField("service", "orders"))
	file, err := form.CreateFormFile("evidence", "junit.xml")
	clitest.Check(t, err)
	_, err = io.WriteString(file, `<testsuite name="Cart"><testcase name="adds"/></testsuite>`+strings.Repeat(" ", 8192))
	clitest.Check(t, err)
	for arrived := []string{}; len(arrived) == 0 && len(status) == 0; time.Sleep(time.Millisecond) {
		arrived, _ = filepath.Glob(filepath.Join(uploads, "*", "[0-9]*"))
	}

	clitest.Write(t, uploads, "shipgrade-intake-abandoned/lock", "")
	_, stop := start(t, "serve")
	clitest.Equal(t, "folders once the second server has started", len(names(t, uploads)), 1)
	stop().Want(0)
	clitest.Check(t, errors.Join(form.Close(), send.Close()))
	clitest.Equal(t, "status", <-status, http.StatusOK)
}

func TestServeRefusesWhatItCannotServe(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	clitest.Check(t, err)
	defer taken.Close()
	dir := t.TempDir()
	t.Setenv("SHIPGRADE_LISTEN", taken.Addr().String())
	// Its folder is missing, so that no case can end up serving.
	t.Setenv("SHIPGRADE_DB", filepath.Join(dir, "missing", "test.db"))
	clitest.Run(t, "serve").Refused("--listen")
	clitest.Run(t, "serve", "--listen", "").Refused("--listen")
	clitest.Run(t, "serve", "--run-timeout", "999ms").Refused("--run-timeout")
	clitest.Run(t, "serve", "--run-timeout", "1s", "--listen", "127.0.0.1:0").Refused("database", "missing")
}

func TestTheDemoRefusesAnAddressThatIsNotLoopback(t *testing.T) {
	// The port cannot be bound, so not even a broken check opens one.
	for _, host := range []string{"", "0.0.0.0", "[::]", "192.0.2.1"} {
		clitest.Run(t, "demo", "--listen", host+":99999").Refused("loopback only")
	}
}

func TestTheDemoShowsEveryVerdictAndLeavesNothing(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	address, stop := start(t, "demo")
	_, home := visit(t, address, nil)
	clitest.Contains(t, home.Find("header").Text(), "Sample data")
	var shown []string
	home.Find("#services a:has(.verdict)").Each(func(_ int, link *goquery.Selection) {
		_, page := visit(t, address+link.AttrOr("href", ""), nil)
		word := strings.Replace(page.Find("#verdict-word, #decision-word").Text(), grader.NotGraded.Label(), release.Label(grader.NotGraded), 1)
		clitest.Equal(t, "the word on the page that Home links to", word, link.Find(".verdict").Text())
		shown = append(shown, strings.TrimSpace(link.Find(".verdict").Text()))
	})
	for _, verdict := range grader.Verdicts() {
		if !slices.Contains(shown, release.Label(verdict)) {
			t.Errorf("Home shows %q, without %s", shown, release.Label(verdict))
		}
	}
	clitest.Equal(t, "stdout", stop().Want(0).Stdout, address+"\n")
	clitest.Equal(t, "temporary files", names(t, temporary), nil)
}

func TestServeDropsNothingUnlessItIsToldTo(t *testing.T) {
	location := dbtest.New(t)
	b := openBackend(t, location)
	b.setClock(time.Now().AddDate(-10, 0, 0))
	clitest.Check(t, b.sendSample("v1", "topic", 10, wire.ShardInput{}))
	clitest.Check(t, b.sendSample("v2", "topic", 10, wire.ShardInput{}))
	clitest.Check(t, b.sendSample("v3", "", 10, wire.ShardInput{}))

	for _, days := range []string{"1", "29", "-30", "36501"} {
		clitest.Run(t, "serve", "--db", location, "--listen", "127.0.0.1:0", "--keep-days="+days).Refused("--keep-days", "from 30")
	}
	_, stop := start(t, "serve", "--db", location)
	if log := stop().Want(0).Stderr; strings.Contains(log, "retention") {
		t.Errorf("retention ran by default:\n%s", log)
	}
	clitest.Equal(t, "reports by default", len(b.stored()), 3)

	_, stop = start(t, "serve", "--db", location, "--keep-days", "30")
	for deadline := time.Now().Add(time.Minute); len(b.stored()) == 3 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	clitest.Contains(t, stop().Want(0).Stderr, "retention ran", "keep_days=30")
	clitest.Equal(t, "reports", len(b.stored()), 1)
}
