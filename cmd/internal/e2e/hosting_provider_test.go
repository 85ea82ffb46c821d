//go:build hosting

package e2e

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/web/signon"
)

const clientSecret = "sample-client-secret"

type account struct {
	subject, name string
	groups        []string
	// inToken puts the groups into the ID token; else only the user info has them.
	inToken bool
	// overage points to the groups as Entra ID does, and lists none.
	overage bool
}

// A directory is the accounts of a provider.
type directory []account

func (d directory) find(is func(account) bool) *storage.User {
	for _, a := range d {
		if is(a) {
			return &storage.User{ID: a.subject, Username: a.name, Password: "sample password"}
		}
	}
	return nil
}

func (d directory) GetUserByID(id string) *storage.User {
	return d.find(func(a account) bool { return a.subject == id })
}

func (d directory) GetUserByUsername(name string) *storage.User {
	return d.find(func(a account) bool { return a.name == name })
}

func (directory) ExampleClientID() string { return "unused" }

// An identityProvider is zitadel/oidc's example server on loopback, with groups added.
type identityProvider struct {
	*storage.Storage
	accounts directory
	down     atomic.Bool
}

func (p *identityProvider) addGroups(info *oidc.UserInfo, subject string, inToken bool) {
	for _, a := range p.accounts {
		if a.subject == subject && a.overage {
			info.AppendClaims("_claim_names", map[string]string{"groups": "src1"})
			info.AppendClaims("_claim_sources", map[string]map[string]string{"src1": {"endpoint": "https://directory.invalid/groups"}})
		} else if a.subject == subject && a.inToken == inToken {
			info.AppendClaims("groups", a.groups)
		}
	}
}

func (p *identityProvider) SetUserinfoFromRequest(ctx context.Context, info *oidc.UserInfo, r op.IDTokenRequest, scopes []string) error {
	p.addGroups(info, r.GetSubject(), true)
	return p.Storage.SetUserinfoFromRequest(ctx, info, r, scopes)
}

func (p *identityProvider) SetUserinfoFromToken(ctx context.Context, info *oidc.UserInfo, tokenID, subject, origin string) error {
	p.addGroups(info, subject, false)
	return p.Storage.SetUserinfoFromToken(ctx, info, tokenID, subject, origin)
}

// startProvider also puts the settings for signing on there into the environment.
func startProvider(t *testing.T, public string, accounts ...account) *identityProvider {
	p := &identityProvider{accounts: accounts, Storage: storage.NewStorageWithClients(directory(accounts), map[string]*storage.Client{
		"shipgrade": storage.WebClient("shipgrade", clientSecret, public+signon.CallbackPath),
	})}
	server := httptest.NewUnstartedServer(nil)
	issuer := "http://" + server.Listener.Addr().String() + "/"
	router := exampleop.SetupServer(issuer, p, slog.New(slog.DiscardHandler), false)
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		router.ServeHTTP(w, r)
	})
	server.Start()
	t.Cleanup(server.Close)
	t.Setenv("SHIPGRADE_OIDC_ISSUER", issuer)
	t.Setenv("SHIPGRADE_OIDC_CLIENT_ID", "shipgrade")
	t.Setenv("SHIPGRADE_OIDC_CLIENT_SECRET_FILE", clitest.Write(t, t.TempDir(), "secret", clientSecret+"\n"))
	t.Setenv("SHIPGRADE_OIDC_ROLES", "platform=admin;engineers=member")
	return p
}

// begin asks for a page, and follows the sign-in page's link to the provider's form.
func (*identityProvider) begin(v *visitor, address string) loadedPage {
	v.t.Helper()
	page := v.get(address)
	link, err := page.Url.Parse(page.Find("#sign-on").AttrOr("href", ""))
	clitest.Check(v.t, err)
	return v.get(link.String())
}

func (*identityProvider) answer(v *visitor, form loadedPage, name string) loadedPage {
	v.t.Helper()
	action, err := form.Url.Parse(form.Find("form").AttrOr("action", ""))
	clitest.Check(v.t, err)
	return v.post(action.String(), url.Values{"id": {form.Find("[name=id]").AttrOr("value", "")}, "username": {name}, "password": {"sample password"}})
}

func (p *identityProvider) signOn(v *visitor, address, name string) loadedPage {
	v.t.Helper()
	return p.answer(v, p.begin(v, address), name)
}

// A signOnSetup is a provider, and the settings of a server that trusts it.
type signOnSetup struct {
	*identityProvider
	public, database, listen string
}

func newSignOnSetup(t *testing.T) *signOnSetup {
	c := &signOnSetup{database: filepath.Join(t.TempDir(), "test.db"), listen: clitest.FreeAddress(t)}
	c.public = "http://" + c.listen + subPath
	c.identityProvider = startProvider(t, c.public,
		account{subject: "1", name: "admin", groups: []string{"engineers"}},
		account{subject: "2", name: "operator", groups: []string{"engineers", "platform"}, inToken: true},
		account{subject: "3", name: "outsider", groups: []string{"sales"}},
		account{subject: "4", name: "joiner", overage: true})
	return c
}

func (c *signOnSetup) serve(t *testing.T) (stop func() clitest.Result) {
	_, stop = start(t, "serve", "--db", c.database, "--public-url", c.public, "--listen", c.listen)
	return stop
}

func (c *signOnSetup) wantRefused(v *visitor, page loadedPage, status int, reason string) {
	v.t.Helper()
	clitest.Equal(v.t, "status", page.status, status)
	clitest.Contains(v.t, page.Find("[role=alert]").Text(), reason)
	clitest.Equal(v.t, "the page afterwards", v.get(c.public+"/").Find("h1").Text(), "Sign in")
}

func TestHostingSignsOnThoseWhoseGroupsHaveARole(t *testing.T) {
	c := newSignOnSetup(t)
	stop := c.serve(t)
	local := newVisitor(t)
	local.joinAsAdmin(c.database, c.public)
	clitest.Contains(t, c.signOn(newVisitor(t), c.public+"/", "admin").Find(".menu").Text(), "admin-2", "Signed in as member")
	clitest.Contains(t, c.signOn(newVisitor(t), c.public+"/people", "operator").Find("#people").Text(), "admin-2", "operator", "single sign-on")

	v := newVisitor(t)
	c.wantRefused(v, c.signOn(v, c.public+"/", "outsider"), http.StatusForbidden, "None of your groups")
	c.wantRefused(v, c.signOn(v, c.public+"/", "joiner"), http.StatusForbidden, "only the groups assigned to the application")
	local.post(c.public+"/people/operator", url.Values{"disabled": {"true"}})
	refusal := c.signOn(v, c.public+"/", "operator")
	c.wantRefused(v, refusal, http.StatusForbidden, "disabled")

	log := stop().Want(0).Stderr
	clitest.Contains(t, log, `msg="sign-on refused" subject=3 groups=[sales]`)
	for _, secret := range []string{clientSecret, refusal.Url.Query().Get("code"), refusal.Url.Query().Get("state"), "eyJ"} {
		clitest.Equal(t, secret+" is in the log", strings.Contains(log, secret), false)
	}
}

// changing makes a visitor change a parameter in any redirect that has it.
func (v *visitor) changing(name, value string) *visitor {
	v.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if query := r.URL.Query(); query.Has(name) {
			query.Set(name, value)
			r.URL.RawQuery = query.Encode()
		}
		return nil
	}
	return v
}

func TestHostingHoldsASignOnToItsStateNonceAndVerifier(t *testing.T) {
	c := newSignOnSetup(t)
	stop := c.serve(t)
	for name, status := range map[string]int{
		"state": http.StatusBadRequest, "nonce": http.StatusUnauthorized, "code_challenge": http.StatusUnauthorized, "code": http.StatusUnauthorized,
	} {
		v := newVisitor(t).changing(name, strings.Repeat("a", 43))
		c.wantRefused(v, c.signOn(v, c.public+"/", "operator"), status, "sign")
	}
	other := newVisitor(t)
	c.wantRefused(other, c.answer(other, c.begin(newVisitor(t), c.public+"/"), "operator"), http.StatusBadRequest, "another browser")
	clitest.Contains(t, stop().Stderr, "nonce is another", "invalid_grant")
}

func TestHostingLeadsEachTabBackToItsOwnPageAcrossARestart(t *testing.T) {
	c, v := newSignOnSetup(t), newVisitor(t)
	stop := c.serve(t)
	tabs := map[string]loadedPage{
		"/reports?build=a%3Bb": c.begin(v, c.public+"/reports?build=a%3Bb"), "/tokens": c.begin(v, c.public+"/tokens"),
		"/": c.begin(v, c.public+"/sign-in?next=//127.0.0.1:1"),
	}
	stop()
	c.serve(t)
	for want, form := range tabs {
		clitest.Equal(t, "the page", c.answer(v, form, "operator").Url.String(), c.public+want)
	}
}

func TestHostingServesLocalAccountsWhileTheProviderIsDown(t *testing.T) {
	c, v := newSignOnSetup(t), newVisitor(t)
	c.down.Store(true)
	t.Setenv("SHIPGRADE_LOG_LEVEL", "error") // a warning would name the provider's address before the server's
	c.serve(t)
	newVisitor(t).joinAsAdmin(c.database, c.public)
	c.wantRefused(v, c.begin(v, c.public+"/"), http.StatusServiceUnavailable, "could not be reached")
	c.down.Store(false)
	clitest.Equal(t, "once it is back", c.signOn(v, c.public+"/", "operator").Find("h1").Text(), "Services")
}

func TestHostingLogsThatTheProviderRefusedTheClientsSecret(t *testing.T) {
	c, v := newSignOnSetup(t), newVisitor(t)
	t.Setenv("SHIPGRADE_OIDC_CLIENT_SECRET_FILE", "")
	t.Setenv("SHIPGRADE_OIDC_CLIENT_SECRET", "mistyped")
	stop := c.serve(t)
	c.wantRefused(v, c.signOn(v, c.public+"/", "operator"), http.StatusUnauthorized, "did not sign you in")
	clitest.Contains(t, stop().Stderr, "invalid_client")
}
