package e2e

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/workflows"
)

const issuer = "https://id.example"

func newSignOnSite(t *testing.T) *site {
	return newSite(t).restart(workflows.Options{GroupRoles: accounts.GroupRoles{"platform": app.Admin, "engineers": app.Member, "support": app.Viewer}})
}

func identity(subject, name string, groups ...string) accounts.Identity {
	return accounts.Identity{Issuer: issuer, Subject: subject, Name: name, Groups: groups}
}

// signOn returns the browser of someone whom the provider has vouched for, and who they are here.
func (s *site) signOn(id accounts.Identity) (*client, app.Actor) {
	s.t.Helper()
	secret, err := s.app.Accounts.SignOn(s.t.Context(), id)
	check(s.t, err)
	by, err := s.app.Accounts.SessionActor(s.t.Context(), secret)
	check(s.t, err)
	return s.anonymous().with("Cookie", "shipgrade_session="+secret), by
}

func (s *site) wantNoSignOn(id accounts.Identity) {
	s.t.Helper()
	if secret, err := s.app.Accounts.SignOn(s.t.Context(), id); secret != "" || !errors.Is(err, app.ErrForbidden) {
		s.t.Errorf("signing on as %+v: a session %t, and %v", id, secret != "", err)
	}
}

func TestIssuerAndSubjectAloneSayWhoSignsOn(t *testing.T) {
	s := newSignOnSite(t)
	s.browser(app.Admin)
	_, first := s.signOn(identity("1", "Admin", "support"))
	equal(t, "beside a local account of that name", first.Name+" "+string(first.Role), "admin-2 viewer")
	_, renamed := s.signOn(identity("1", "renamed", "support"))
	equal(t, "under a new name", renamed, first)
	_, other := s.signOn(identity("2", "admin", "support"))
	equal(t, "another subject", other.Name, "admin-3")
	_, other = s.signOn(accounts.Identity{Issuer: "https://other.example", Subject: "1", Name: "admin", Groups: []string{"support"}})
	equal(t, "another issuer", other.Name, "admin-4")
	s.wantNoSignOn(identity("", "admin", "platform"))
	s.wantNoSignOn(accounts.Identity{Subject: "1", Groups: []string{"platform"}})
	s.anonymous().signIn("admin", password).want(http.StatusSeeOther)
}

func TestAnyNameFromTheProviderBecomesOneThatIsAllowed(t *testing.T) {
	for name, want := range map[string]string{
		"Command Line": "command-line", "a/b": "a-b", "..": "person", "": "person", "a\x00b": "person", strings.Repeat("a", 100): "person",
	} {
		_, by := newSignOnSite(t).signOn(identity("1", name, "support"))
		equal(t, "name", by.Name, want)
	}
}

func TestGroupsDecideTheRoleAtEverySignOn(t *testing.T) {
	s := newSignOnSite(t)
	admin := s.token(app.Admin)
	s.wantNoSignOn(identity("1", "sample", "Platform", "sales"))
	equal(t, "accounts", admin.api(http.MethodGet, "/users", "").body, `{"users":[]}`+"\n")

	earlier, by := s.signOn(identity("1", "sample", "support", "platform", "engineers"))
	equal(t, "the widest role", by.Role, app.Admin)
	s.signOn(identity("1", "sample", "support"))
	earlier.get("/people").want(http.StatusForbidden)
	admin.api(http.MethodPatch, "/users/sample", `{"role": "admin"}`).problem(http.StatusConflict)

	s.wantNoSignOn(identity("1", "sample"))
	equal(t, "signed in with no group", earlier.signedIn(), false)
	contains(t, admin.api(http.MethodGet, "/users", "").body, `"state":"unmapped"`, `"issuer":"`+issuer+`","subject":"1"`)
	later, _ := s.signOn(identity("1", "sample", "engineers"))
	equal(t, "signed in, earlier and later", []bool{earlier.signedIn(), later.signedIn()}, []bool{false, true})
	contains(t, text(admin.page("/audit").Find("#audit")), "identity provider", "From admin to viewer", "From viewer (unmapped) to member")
}

func TestADisabledPersonCannotSignOn(t *testing.T) {
	s := newSignOnSite(t)
	admin, id := s.token(app.Admin), identity("1", "sample", "platform")
	c, _ := s.signOn(id)
	admin.form("/people/sample", "disabled", "true").want(http.StatusSeeOther)
	equal(t, "signed in", c.signedIn(), false)
	s.wantNoSignOn(id)
	admin.form("/people/sample", "disabled", "false").want(http.StatusSeeOther)
	s.signOn(id)
}

func TestThoseWhoSignOnHaveNoPassword(t *testing.T) {
	s := newSignOnSite(t)
	c, _ := s.signOn(identity("1", "sample", "platform"))
	s.anonymous().signIn("sample", "").want(http.StatusUnauthorized)
	c.form("/account", "current_password", "", "password", password).want(http.StatusForbidden)
	c.form("/people/sample/reset").want(http.StatusConflict)
	equal(t, "ways to a password", c.page("/account").Find(`[type=password], [href="/account"]`).Length(), 0)
	row := c.page("/people").Find("#people tbody tr")
	contains(t, text(row), "single sign-on", "1 at "+issuer, "admin from their groups")
	equal(t, "controls", texts(row.Find("button")), []string{"Disable"})
}

func TestTheLastLocalAdminStaysBesideAdminsWhoSignOn(t *testing.T) {
	s := newSignOnSite(t)
	s.browser(app.Admin)
	c, _ := s.signOn(identity("1", "sample", "platform"))
	contains(t, c.form("/people/admin", "disabled", "true").want(http.StatusConflict).body, "last admin with a password")
}

func TestASignOnLastsTwelveHours(t *testing.T) {
	s := newSignOnSite(t)
	c, _ := s.signOn(identity("1", "sample", "support"))
	s.advance(12*time.Hour - time.Millisecond)
	equal(t, "signed in just before", c.signedIn(), true)
	s.advance(time.Millisecond)
	equal(t, "signed in", c.signedIn(), false)
}

func TestWithoutAProviderThereIsNoSignOn(t *testing.T) {
	c := newSite(t).anonymous()
	equal(t, "buttons", c.page("/sign-in").Find("#sign-on").Length(), 0)
	c.get("/sign-on").want(http.StatusNotFound)
	c.get("/sign-on/callback?state=a&code=b").want(http.StatusNotFound)
}
