package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/go-json-experiment/json"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/cmd/internal/demo"
	"shipgrade/db"
	"shipgrade/web"
	"shipgrade/web/api"
	"shipgrade/web/wire"
)

const subPath = "/tools/shipgrade"

// A visitor keeps cookies and follows redirects. Like a browser on plain HTTP, it sends Origin
// with a form, and no Sec-Fetch-Site.
type visitor struct {
	t *testing.T
	http.Client
}

func newVisitor(t *testing.T) *visitor {
	jar, err := cookiejar.New(nil)
	clitest.Check(t, err)
	return &visitor{t: t, Client: http.Client{Jar: jar}}
}

// A loadedPage is where a request ended up.
type loadedPage struct {
	*goquery.Document
	status int
}

func (v *visitor) do(r *http.Request) loadedPage {
	v.t.Helper()
	reply, err := v.Do(r)
	clitest.Check(v.t, err)
	defer reply.Body.Close()
	page, err := goquery.NewDocumentFromReader(reply.Body)
	clitest.Check(v.t, err)
	page.Url = reply.Request.URL
	return loadedPage{page, reply.StatusCode}
}

func (v *visitor) get(address string) loadedPage {
	v.t.Helper()
	r, err := http.NewRequest(http.MethodGet, address, nil)
	clitest.Check(v.t, err)
	return v.do(r)
}

func (v *visitor) post(address string, form url.Values) loadedPage {
	v.t.Helper()
	r, err := http.NewRequest(http.MethodPost, address, strings.NewReader(form.Encode()))
	clitest.Check(v.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Origin", r.URL.Scheme+"://"+r.URL.Host)
	return v.do(r)
}

// joinAsAdmin makes a local admin and signs the visitor in through their link.
func (v *visitor) joinAsAdmin(database, public string) {
	v.t.Helper()
	link := clitest.Run(v.t, "user", "add", "admin", "--role", "admin", "--db", database, "--server", public).Want(0).Stdout
	clitest.Equal(v.t, "after the link", v.post(strings.TrimSpace(link), url.Values{"password": {"sample password"}}).Url.String(), public+"/")
}

// sampleDatabase holds the demo's history. Its submitter's token goes into the environment.
func sampleDatabase(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "test.db")
	store, err := db.Open(t.Context(), path)
	clitest.Check(t, err)
	token, err := demo.Seed(t.Context(), store, time.Now())
	clitest.Check(t, err)
	clitest.Check(t, store.Close())
	t.Setenv("SHIPGRADE_TOKEN", token)
	return path
}

// routeFor returns the route of a path, or the path itself for an asset.
func routeFor(routes []api.Route, path string) string {
	found := ""
	for _, route := range routes {
		if route.Path == path {
			return path
		}
		if slices.EqualFunc(strings.Split(route.Path, "/"), strings.Split(path, "/"), func(want, step string) bool { return want == step || strings.HasPrefix(want, ":") }) {
			found = route.Path
		}
	}
	if found == "" {
		return path
	}
	return found
}

// crawl follows links from Home until it has opened every kind of page that is not said to be absent,
// and fails on any address in them that leaves the public one.
func (v *visitor) crawl(public string, absent ...string) {
	t := v.t
	const eachRoute = 12
	routes, seen, opened := web.Unconnected().Routes(), map[string]bool{}, map[string]int{}
	invitation := v.post(public+"/people", url.Values{"name": {"invited"}, "role": {"viewer"}}).Find("#secret code").Text()
	receiver, _ := receive(t)
	v.post(public+"/webhooks", url.Values{"name": {"chat"}, "url": {receiver}, "acceptance_ending": {"false"}})
	for queue := []string{public + "/", public + "/sign-in", invitation}; len(queue) > 0; queue = queue[1:] {
		path, _, _ := strings.Cut(strings.TrimPrefix(queue[0], public), "?")
		route := routeFor(routes, path)
		if seen[queue[0]] || opened[route] == eachRoute {
			continue
		}
		seen[queue[0]] = true
		opened[route]++
		page := v.get(queue[0])
		want := queue[0]
		if route == "/reports/:id/test" { // which leads on to the test's own page
			want = public + "/services/" + strings.TrimPrefix(page.Url.String(), public+"/services/")
		}
		clitest.Equal(t, "the answer", fmt.Sprint(page.status, " ", page.Url), "200 "+want)
		for _, attribute := range []string{"href", "src", "action", "formaction", "data-preview"} {
			for _, element := range page.Find("[" + attribute + "]").EachIter() {
				to, err := page.Url.Parse(element.AttrOr(attribute, ""))
				clitest.Check(t, err)
				to.Fragment = ""
				if !strings.HasPrefix(to.String(), public+"/") {
					t.Errorf("%s leads to %s", page.Url, to)
				} else if (attribute == "href" || attribute == "src") && !element.Is("#sign-on") { // which leads to the provider
					queue = append(queue, to.String())
				}
			}
		}
		for _, command := range page.Find(`.copyable:contains("--server")`).EachIter() {
			clitest.Contains(t, command.Text(), "--server "+public+" ")
		}
	}
	for _, route := range routes {
		if route.Method == http.MethodGet && !strings.HasPrefix(route.Path, wire.Prefix) && opened[route.Path] == 0 && !slices.Contains(absent, route.Path) {
			t.Errorf("no link led to %s", route.Path)
		}
	}
}

func TestEveryPageAndTheCommandLineWorkUnderASubPath(t *testing.T) {
	for name, stripped := range map[string]string{"kept": "", "stripped": subPath} {
		t.Run(name, func(t *testing.T) {
			front := httptest.NewUnstartedServer(nil)
			defer front.Close()
			database, public := sampleDatabase(t), "http://"+front.Listener.Addr().String()+subPath
			address, stop := start(t, "serve", "--db", database, "--public-url", public+"/")
			backend, err := url.Parse(address)
			clitest.Check(t, err)
			front.Config.Handler = http.StripPrefix(stripped, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(backend) }})
			front.Start()

			v := newVisitor(t)
			v.joinAsAdmin(database, public)
			v.crawl(public)
			report := submit(t, readyFile, "--server", public, "--job", "new", "--json").Want(exitReady).Report()
			clitest.Equal(t, "the report's link", report.URL, public+"/reports/"+report.ID)
			clitest.Contains(t, stop().Want(0).Stdout, public+"/welcome/")
		})
	}
}

func TestAWrongSettingStopsStartUpAndIsNamed(t *testing.T) {
	// Its folder is missing, so that no case can end up serving.
	t.Setenv("SHIPGRADE_DB", filepath.Join(t.TempDir(), "missing", "test.db"))
	t.Setenv("SHIPGRADE_LISTEN", "127.0.0.1:0")
	refuses := func(cases map[string][]string) {
		for flag, values := range cases {
			for _, value := range values {
				clitest.Run(t, "serve", flag+"="+value).Refused(flag)
			}
		}
	}
	const host = "https://tools.example"
	refuses(map[string][]string{
		"--public-url": {
			"tools.example", "/", "ftp://tools.example", "https://a:b@tools.example", host + "?a", host + "/#", host + ":65536", host + ":0",
			host + "//a", host + "/a/../b", host + "/a;b", host + "/a%2Fb", host + "/reports", host + "/api/shipgrade", host + "/static",
		},
		"--trusted-proxies": {"proxy.example", "10.0.0.1/33", "10.0.0.1,0.0.0.0/0", "::/0"},
		"--log-format":      {"xml"}, "--log-level": {"loud"}, "--stop-delay": {"-1s"},
	})
	clitest.Run(t, "serve", "--trusted-proxies", "10.0.0.0/8, ::1").Refused("database")
	clitest.Run(t, "serve", "--oidc-client-id", "shipgrade").Refused("--oidc-issuer")
	clitest.Run(t, "serve", "--oidc-groups-claim", "roles").Refused("--oidc-issuer")

	notAProvider := clitest.Serve(t, http.NotFound)
	for _, step := range [][3]string{
		{"OIDC_ISSUER", notAProvider, "--oidc-client-id"}, {"OIDC_CLIENT_ID", "shipgrade", "--public-url"}, {"PUBLIC_URL", host, "--oidc-roles"},
		{"OIDC_ROLES", "cn=platform,dc=example=admin;support=viewer", "SHIPGRADE_OIDC_CLIENT_SECRET"}, {"OIDC_CLIENT_SECRET", "sample", "--oidc-issuer: discovery: 404"},
	} {
		t.Setenv("SHIPGRADE_"+step[0], step[1])
		clitest.Run(t, "serve").Refused(step[2])
	}
	refuses(map[string][]string{
		"--oidc-roles": {"admin", "=admin", "a=owner", "a=admin;a=viewer"}, "--oidc-groups-claim": {""}, "--oidc-client-secret-file": {readyFile},
	})
	t.Setenv("SHIPGRADE_OIDC_CLIENT_SECRET", "")
	refuses(map[string][]string{"--oidc-client-secret-file": {"testdata/missing", clitest.Write(t, t.TempDir(), "empty", "\n")}})
	// With no secret, not even a broken check calls these.
	for _, issuer := range []string{"id.example", "http://id.example", "https://id.example?a"} {
		clitest.Run(t, "serve", "--oidc-issuer", issuer).Refused("--oidc-issuer must be an https address")
	}
}

func TestAJSONLogHoldsNothingElse(t *testing.T) {
	address, stop := start(t, "serve", "--db", filepath.Join(t.TempDir(), "test.db"), "--log-format", "json")
	visit(t, address+"/healthz", nil)
	log := stop().Want(0).Stderr
	clitest.Contains(t, log, `"route":"/healthz","path":"/healthz","status":200`)
	for line := range strings.Lines(log) {
		clitest.Check(t, json.Unmarshal([]byte(line), &struct{}{}))
	}
}

func TestARequestUnderWayOutlivesTheSignalToStop(t *testing.T) {
	database := filepath.Join(t.TempDir(), "test.db")
	token := clitest.Run(t, "token", "create", "--db", database, "--name", "ci", "--role", "submitter").Want(0).Stdout
	address, stop := start(t, "serve", "--db", database)
	body, sender := io.Pipe()
	r, err := http.NewRequest(http.MethodPost, address+"/api/v1/reports", body)
	clitest.Check(t, err)
	r.Header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	r.Header.Set("Expect", "100-continue")
	go func() {
		defer sender.Close()
		fmt.Fprint(sender, `{"service": `) // returns once the handler reads
		go stop()
		for isReady(address) {
			time.Sleep(time.Millisecond)
		}
		fmt.Fprint(sender, `"orders"}`)
	}()
	v := newVisitor(t)
	v.Transport = &http.Transport{ExpectContinueTimeout: time.Minute}
	clitest.Equal(t, "status", v.do(r).status, http.StatusCreated)
	stop().Want(0)
}

func isReady(address string) bool {
	reply, err := http.Get(address + "/readyz")
	return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
}
