package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/services"
	"shipgrade/web/wire"
)

// A pair is two servers that started together on an empty PostgreSQL database.
type pair struct {
	t               *testing.T
	database, token string
	servers         [2]*process
	tables          tables
}

func newPair(t *testing.T, args ...string) *pair {
	p := &pair{t: t, database: dbtest.Postgres(t)}
	p.servers = [2]*process{launch(t, p.database, args...), launch(t, p.database, args...)}
	p.urls()
	p.token, p.tables = clitest.AdminToken(t, p.database), openTables(t, p.database)
	return p
}

func (p *pair) urls() []string { return []string{p.url(0), p.url(1)} }

// url takes turns between the servers as n counts up.
func (p *pair) url(n int) string { return p.servers[n%2].url() }

// must sends a request that has to succeed to the server whose turn n is.
func must[Out, In any](p *pair, n int, method, path string, in In) Out {
	p.t.Helper()
	out, err := callAPI[Out](caller{p.url(n), p.token}, method, path, "", in)
	if err != nil {
		p.t.Errorf("%s %s: %v", method, path, err)
	}
	return out
}

// submit sends a report that is still running, if it has no evidence.
func (p *pair) submit(n int, service string, e grader.Evidence) report.Report {
	p.t.Helper()
	return must[report.Report](p, n, http.MethodPost, "/reports", wire.SubmitInput{Labels: grader.Labels{Service: service}, Evidence: e})
}

func TestOfTwoServersOneIsKilledUnderLoadAndNothingIsLostOrDoubled(t *testing.T) {
	p := newPair(t)
	clitest.Equal(t, "migrations that ran", p.tables.count(`goose_db_version WHERE version_id > 0`), int(db.Format()))
	writers := newWriterPool(t, p.token)
	for round := range 6 {
		wait := writers.start(p.urls()...)
		writers.awaitAnswers(writerCount + writers.random.IntN(3*writerCount))
		p.servers[round%2].kill()
		writers.awaitAnswers(2 * writerCount)
		writers.stop()
		wantAll(t, wait(), errStopped)
		p.servers[round%2] = launch(t, p.database)
	}
	t.Log("requests sent again:", writers.repeats)
	if writers.repeats == 0 {
		t.Error("no writer went over to the other server")
	}
	kept := writers.soFar()
	kept.wantKept(t, p.database)
	clitest.Equal(t, "results stored, against those acknowledged", p.tables.count(everyResult), len(kept.reports)+len(kept.iterations)+len(kept.rollouts))
}

func TestTwoServersTakeOneIdempotencyKeyOnce(t *testing.T) {
	p := newPair(t)
	ids := concurrently(func(n int) string {
		in := wire.SubmitInput{Labels: grader.Labels{Service: "orders"}, Evidence: failing("v1", 0, findingsEach)}
		r, err := callAPI[report.Report](caller{p.url(n), p.token}, http.MethodPost, "/reports", "once", in)
		clitest.Equal(t, "error", err, nil)
		return r.ID
	})
	clitest.Equal(t, "ids given, reports and services", []int{len(ids), p.tables.count(`reports`), p.tables.count(`services`)}, []int{1, 1, 1})
}

// concurrently runs an attempt for each writer at once, and counts how often each result came.
func concurrently[T comparable](attempt func(n int) T) map[T]int {
	results := make([]T, writerCount)
	var all sync.WaitGroup
	for n := range results {
		all.Go(func() { results[n] = attempt(n) })
	}
	all.Wait()
	counts := map[T]int{}
	for _, result := range results {
		counts[result]++
	}
	return counts
}

func TestOfTheSetupLinksOfTwoServersOneWorksOnceOnEither(t *testing.T) {
	p := newPair(t)
	var live []string
	for n, server := range p.servers {
		link := strings.TrimPrefix(strings.TrimSpace(server.setupLink()), server.url())
		if status, _ := visit(t, p.url(n+1)+link, nil); status == http.StatusOK {
			live = append(live, link)
		}
	}
	if len(live) != 1 {
		t.Fatalf("%d links work, want that of the later start alone", len(live))
	}
	var both sync.WaitGroup
	for n, name := range []string{"first", "second"} {
		both.Go(func() { visit(t, p.url(n)+live[0], url.Values{"name": {name}, "password": {"sample password"}}) })
	}
	both.Wait()
	clitest.Equal(t, "people and sessions", []int{p.tables.count(`users`), p.tables.count(`sessions`)}, []int{1, 1})
}

func TestASessionHoldsAndEndsOnBothServers(t *testing.T) {
	p, admin := newPair(t), newVisitor(t)
	admin.joinAsAdmin(p.database, p.url(0))
	// A copy of the cookie outlasts the sign-out, as a stolen one would.
	copied, home := newVisitor(t), admin.get(p.url(0)).Url
	copied.Jar.SetCookies(home, admin.Jar.Cookies(home))
	wantHeading := func(want string) {
		for _, address := range p.urls() {
			clitest.Equal(t, "the page", copied.get(address).Find("h1").Text(), want)
		}
	}
	wantHeading("Services")
	admin.post(p.url(1)+"/sign-out", nil)
	wantHeading("Sign in")
}

func TestTwoServersCountFailedSignInsTogether(t *testing.T) {
	p := newPair(t)
	newVisitor(t).joinAsAdmin(p.database, p.url(0))
	signIn := func(n int, password string) int {
		status, _ := visit(t, p.url(n)+"/sign-in", url.Values{"name": {"admin"}, "password": {password}})
		return status
	}
	clitest.Equal(t, "statuses of simultaneous guesses", concurrently(func(n int) int { return signIn(n, "a wrong guess") }),
		map[int]int{http.StatusUnauthorized: 5, http.StatusTooManyRequests: writerCount - 5})
	for n := range p.servers {
		clitest.Equal(t, "the right password", signIn(n, "sample password"), http.StatusTooManyRequests)
	}
}

// Each edit goes to the first server, after the second has shown, and may have remembered, what it changes.
func TestAnEditOnOneServerShowsAtOnceOnTheOther(t *testing.T) {
	p, none := newPair(t), struct{}{}
	failed := failing("v1", 0, 1)
	failed.Measurements.Regression.Passed, failed.Measurements.Regression.Total = 24, 25 // a C
	report := p.submit(1, "orders", failed)
	forecast := func() string {
		if f := must[services.Overview](p, 1, http.MethodGet, "/services/orders", none).Forecast; f != nil {
			return f.Sentence
		}
		return ""
	}
	previewed := func() float64 {
		return *must[configs.ScorecardPreview](p, 1, http.MethodPost, "/configs/default/preview", none).Reports[0].Draft.Score
	}
	clitest.Equal(t, "the forecast", forecast(), "")
	clitest.Equal(t, "the previewed score", previewed(), 2)

	made := must[acceptances.Accepted](p, 0, http.MethodPost, "/reports/"+report.ID+"/acceptances", acceptingFirst(report)).Acceptance
	clitest.Contains(t, forecast(), "would be Ready")
	clitest.Equal(t, "the previewed score with an acceptance", previewed(), 4)

	later := time.Now().UTC().AddDate(0, 0, 60)
	must[acceptances.Accepted](p, 0, http.MethodPatch, "/acceptances/"+made.ID, acceptances.ExtendInput{Until: later.Format(time.DateOnly)})
	clitest.Contains(t, forecast(), later.AddDate(0, 0, 1).Format("from Jan 2"))

	configure := func(document string) grader.ConfigRef {
		return must[db.Config](p, 0, http.MethodPut, "/configs/default", jsontext.Value(document)).ConfigRef
	}
	configure(`{"readiness": {"families": {"regression": {"floor": "C"}}}}`)
	clitest.Equal(t, "the forecast under a lower floor", strings.Contains(forecast(), "Not ready"), false)
	saved := configure(`{}`)
	clitest.Contains(t, forecast(), "Not ready from")

	must[acceptances.Accepted](p, 0, http.MethodDelete, "/acceptances/"+made.ID, none)
	clitest.Equal(t, "the forecast after a reopening", forecast(), "")
	next := p.submit(1, "orders", failed)
	clitest.Equal(t, "the next report's config", next.Config, saved)
	clitest.Equal(t, "the next verdict", next.Readiness.Verdict, grader.NotReady)
}

func TestATokenRevokedOnOneServerStopsAtOnceOnTheOther(t *testing.T) {
	p := newPair(t)
	token := must[accounts.NewToken](p, 0, http.MethodPost, "/tokens", accounts.TokenInput{Name: "ci", Role: app.Viewer})
	use := func() error {
		_, err := callAPI[struct{}](caller{p.url(1), token.Secret}, http.MethodGet, "/services", "", struct{}{})
		return err
	}
	clitest.Check(t, use())
	must[struct{}](p, 0, http.MethodDelete, "/tokens/"+token.ID, struct{}{})
	clitest.Equal(t, "status", refusedWith(use()), http.StatusUnauthorized)
}
