package e2e

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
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
