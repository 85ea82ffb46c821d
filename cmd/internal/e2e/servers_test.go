package e2e

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shipgrade/cmd/internal/cli"
	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader/report"
	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/reports"
	"shipgrade/web/app/workflows"
)

// start runs serve or demo on a free port, unless args name one, until stop, which returns what it printed.
func start(t *testing.T, args ...string) (address string, stop func() clitest.Result) {
	t.Helper()
	ctx, interrupt := context.WithCancel(t.Context())
	stderr, done := &clitest.Output{}, make(chan struct{})
	r := clitest.Result{T: t, Args: slices.Insert(args, 1, "--listen", "127.0.0.1:0")}
	go func() {
		defer close(done)
		var stdout strings.Builder
		r.Exit = cli.Run(ctx, clitest.Version, r.Args, nil, &stdout, stderr)
		r.Stdout, r.Stderr = stdout.String(), stderr.String()
	}()
	stop = func() clitest.Result {
		interrupt()
		<-done
		return r
	}
	t.Cleanup(func() { stop() })
	select {
	case address = <-stderr.Address():
	case <-done:
		t.Fatalf("exit %d before listening: %s", r.Exit, r.Stderr)
	}
	return address, stop
}

// A backend is a real server on loopback, whose address and a submitter's token are in the
// environment. A test may put a fault in front of it.
type backend struct {
	t        testing.TB
	url      string
	store    *db.DB
	app      *workflows.Set
	server   http.Handler
	requests atomic.Int64
}

// A fault answers the nth POST, counting from 1, in the server's place.
type fault func(n int64, server http.Handler, w http.ResponseWriter, r *http.Request)

func newBackend(t testing.TB, f fault) *backend {
	store := dbtest.Open(t, dbtest.New(t))
	b := &backend{t: t, store: store, app: workflows.New(store, workflows.Options{Now: time.Now})}
	server := web.New(b.app, web.Options{Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	b.server = server
	var posts atomic.Int64
	b.url = clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		b.requests.Add(1)
		if f != nil && r.Method == http.MethodPost {
			f(posts.Add(1), server, w, r)
		} else {
			server.ServeHTTP(w, r)
		}
	})
	t.Setenv("SHIPGRADE_SERVER", b.url)
	b.useToken(app.Submitter)
	return b
}

func (b *backend) useToken(role app.Role) {
	token, err := b.app.Tokens.Create(b.t.Context(), app.Operator(), accounts.TokenInput{Name: "ci", Role: role})
	clitest.Check(b.t, err)
	b.t.Setenv("SHIPGRADE_TOKEN", token.Secret)
}

func (b *backend) stored() []report.Summary {
	page, err := b.app.Reports.Summaries(b.t.Context(), app.Operator(), reports.Query{})
	clitest.Check(b.t, err)
	return page.Items
}

// asProgram returns a command that runs the test binary as shipgrade, which TestMain tells by its name.
func asProgram(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	clitest.Check(t, err)
	command := exec.CommandContext(t.Context(), self, args...)
	command.Args[0] = "shipgrade"
	return command
}

// A process is `serve` on loopback as a program of its own, which can be killed.
type process struct {
	t       *testing.T
	command *exec.Cmd
	stdout  clitest.Output
	stderr  clitest.Output
	ended   chan struct{}
	// url waits until the server listens.
	url func() string
}

// launch starts a server and does not wait for it.
func launch(t *testing.T, database string, args ...string) *process {
	t.Helper()
	p := &process{t: t, ended: make(chan struct{})}
	p.command = asProgram(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--db", database}, args...)...)
	p.command.Dir, p.command.Stdout, p.command.Stderr = t.TempDir(), &p.stdout, &p.stderr
	p.command.Env = append(os.Environ(), "TMPDIR="+p.command.Dir) // what a killed server leaves goes with the test
	clitest.Check(t, p.command.Start())
	go func() {
		_ = p.command.Wait() // it ends by a signal
		close(p.ended)
	}()
	p.url = sync.OnceValue(func() string { return p.announced(&p.stderr) })
	t.Cleanup(func() {
		p.kill()
		if _, race, found := strings.Cut(p.stderr.String(), "DATA RACE"); found {
			t.Errorf("the server had a data race:%.5000s", race)
		}
	})
	return p
}

func (p *process) announced(a *clitest.Output) string {
	select {
	case address := <-a.Address():
		return address
	case <-p.ended:
		p.t.Fatalf("the server ended: %s", p.stderr.String())
		return ""
	}
}

// setupLink waits for the link that creates the first admin.
func (p *process) setupLink() string {
	p.announced(&p.stdout)
	return p.stdout.String()
}

// kill sends SIGKILL and waits for the end.
func (p *process) kill() {
	_ = p.command.Process.Kill() // it may have ended already
	<-p.ended
}
