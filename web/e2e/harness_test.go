package e2e

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/crypto/bcrypt"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

const (
	origin   = "http://127.0.0.1:8080"
	password = "sample password"
	day      = 24 * time.Hour
)

// epoch is where every site's clock starts.
var epoch = time.Date(2026, 10, 24, 14, 2, 0, 0, time.UTC)

// A site is the real router over a temporary database, on a clock that only the test moves.
type site struct {
	t       testing.TB
	db      string // as --db takes it
	store   *db.DB
	app     *workflows.Set
	server  *web.Server
	options web.Options
	log     logBuffer
	elapsed atomic.Int64
}

func newSite(t testing.TB, adjust ...func(*web.Options)) *site {
	t.Helper()
	return siteOn(t, dbtest.New(t), adjust...)
}

// siteWithToken returns a new site, and a client with a token of the role.
func siteWithToken(t testing.TB, role app.Role) (*site, *client) {
	s := newSite(t)
	return s, s.token(role)
}

// siteWithBrowser returns a new site, and the browser of a person with the role.
func siteWithBrowser(t testing.TB, role app.Role) (*site, *client) {
	s := newSite(t)
	return s, s.browser(role)
}

func siteOn(t testing.TB, location string, adjust ...func(*web.Options)) *site {
	t.Helper()
	s := &site{t: t, db: location}
	s.store = dbtest.Open(t, s.db)
	s.options = web.Options{UploadDir: t.TempDir(), Log: slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelDebug}))}
	for _, change := range adjust {
		change(&s.options)
	}
	return s.restart(workflows.Options{})
}

// restart replaces the site's server by one with other settings, on the same database.
func (s *site) restart(options workflows.Options) *site {
	options.Now, options.PasswordCost = s.now, bcrypt.MinCost
	s.app = workflows.New(s.store, options)
	s.server = web.New(s.app, s.options)
	return s
}

func (s *site) now() time.Time          { return epoch.Add(time.Duration(s.elapsed.Load())) }
func (s *site) advance(d time.Duration) { s.elapsed.Add(int64(d)) }

func (s *site) onDisk() string { return dbtest.Contents(s.t, s.db) }

type logBuffer struct {
	sync.Mutex
	text strings.Builder
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) String() string {
	l.Lock()
	defer l.Unlock()
	return l.text.String()
}

// A client makes requests with the same headers, keeps its session cookie and follows no redirect.
type client struct {
	site    *site
	header  http.Header
	address string
}

func (s *site) anonymous() *client {
	return &client{site: s, header: http.Header{}, address: "192.0.2.1:4000"}
}

// token returns a client with a new API token, named for its role.
func (s *site) token(role app.Role, services ...string) *client {
	s.t.Helper()
	token, err := s.app.Tokens.Create(s.t.Context(), app.Operator(), accounts.TokenInput{Name: string(role), Role: role, Services: services})
	check(s.t, err)
	_, err = s.app.Tokens.Actor(s.t.Context(), token.Secret) // its first use is a write
	check(s.t, err)
	return s.anonymous().with("Authorization", "Bearer "+token.Secret)
}

// browser returns the signed-in browser of a person who is named for their role.
func (s *site) browser(role app.Role) *client { return s.person(string(role), role) }

// person adds someone whose password is the constant above, and returns their signed-in browser.
func (s *site) person(name string, role app.Role) *client {
	s.t.Helper()
	secret, err := s.app.Accounts.Invite(s.t.Context(), app.Operator(), accounts.InviteInput{Name: name, Role: role})
	check(s.t, err)
	c := s.anonymous()
	c.form("/welcome/"+secret, "password", password).want(http.StatusSeeOther)
	return c
}

// with returns a copy of the client that also sends a header.
func (c *client) with(name, value string) *client {
	changed := &client{site: c.site, header: c.header.Clone(), address: c.address}
	changed.header.Set(name, value)
	return changed
}

// send serves a request as it is, but for the client's headers and address.
func (c *client) send(r *http.Request) *reply {
	for name, values := range c.header {
		r.Header[name] = values
	}
	r.RemoteAddr = c.address
	recorder := httptest.NewRecorder()
	c.site.server.ServeHTTP(recorder, r)
	result := recorder.Result()
	defer result.Body.Close()
	for _, cookie := range result.Cookies() {
		c.header.Set("Cookie", cookie.Name+"="+cookie.Value)
	}
	return &reply{t: c.site.t, request: r.Method + " " + r.URL.RequestURI(), status: result.StatusCode, header: result.Header, body: recorder.Body.String()}
}

func (c *client) do(method, path, contentType string, body io.Reader) *reply {
	r := httptest.NewRequest(method, origin+path, body)
	r.Header.Set("Content-Type", contentType)
	return c.send(r)
}

func (c *client) get(path string) *reply { return c.do(http.MethodGet, path, "", nil) }

// page gets a page that must answer 200.
func (c *client) page(path string) *goquery.Document {
	c.site.t.Helper()
	return c.get(path).want(http.StatusOK).page()
}

// form posts names and values, given in pairs.
func (c *client) form(path string, pairs ...string) *reply {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Add(pairs[i], pairs[i+1])
	}
	return c.do(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(values.Encode()))
}

// api sends JSON text to a path below the API's prefix; asJSON makes it from a struct.
func (c *client) api(method, path, body string) *reply {
	return c.do(method, wire.Prefix+path, "application/json", strings.NewReader(body))
}

func asJSON[T any](value T) string {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(text)
}

type reply struct {
	t       testing.TB
	request string
	status  int
	header  http.Header
	body    string
}

// want stops the test unless the reply has the status.
func (r *reply) want(status int) *reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: status %d, want %d\n%.3000s", r.request, r.status, status, r.body)
	}
	return r
}

// redirect returns where a 303 leads.
func (r *reply) redirect() string {
	r.t.Helper()
	return r.want(http.StatusSeeOther).header.Get("Location")
}

func (r *reply) page() *goquery.Document {
	r.t.Helper()
	page, err := goquery.NewDocumentFromReader(strings.NewReader(r.body))
	check(r.t, err)
	return page
}

// A problem is data here, not an error that a test must handle.
type problem wire.Problem

// problem returns the RFC 9457 problem of a reply that must have the status.
func (r *reply) problem(status int) problem {
	r.t.Helper()
	p := decode[problem](r.want(status))
	equal(r.t, "content type", r.header.Get("Content-Type"), "application/problem+json")
	equal(r.t, "the problem's status", p.Status, status)
	return p
}

func decode[T any](r *reply) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		r.t.Fatalf("%s: %v\n%.3000s", r.request, err, r.body)
	}
	return value
}

// text is what a reader sees of a selection, with single spaces.
func text(s *goquery.Selection) string { return strings.Join(strings.Fields(s.Text()), " ") }

// texts is the text of each element.
func texts(s *goquery.Selection) []string {
	return s.Map(func(_ int, each *goquery.Selection) string { return text(each) })
}

// attrs is an attribute of each element.
func attrs(s *goquery.Selection, name string) []string {
	return s.Map(func(_ int, each *goquery.Selection) string { return each.AttrOr(name, "") })
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from %.3000q", part, got)
		}
	}
}
