package e2e

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
)

const throttleWindow = 15 * time.Minute

func (s *site) setupLink() string {
	s.t.Helper()
	secret, err := s.app.Accounts.SetupLink(s.t.Context())
	check(s.t, err)
	return "/welcome/" + secret
}

func (s *site) resetLink(name string) string {
	s.t.Helper()
	secret, err := s.app.Accounts.ResetPassword(s.t.Context(), app.Operator(), name)
	check(s.t, err)
	return "/welcome/" + secret
}

func (c *client) signIn(name, password string) *reply {
	return c.form("/sign-in", "name", name, "password", password)
}

func (c *client) signedIn() bool { return c.get("/").status == http.StatusOK }

// from returns a browser at the nth of a range of addresses.
func (s *site) from(n int) *client {
	c := s.anonymous()
	c.address = "198.51.100." + strconv.Itoa(n) + ":4000"
	return c
}

func TestTheSetupLinkCreatesTheFirstAdminOnce(t *testing.T) {
	s := newSite(t)
	link, c := s.setupLink(), s.anonymous()
	contains(t, text(c.page("/sign-in").Find(".notice")), "no admin yet")
	equal(t, "heading", text(c.page(link).Find("h1")), "Create the first admin")
	refusal := c.form(link, "name", "first admin", "password", password).want(http.StatusUnprocessableEntity).page()
	contains(t, text(refusal.Find("#n-name")), "space")

	equal(t, "destination", c.form(link, "name", "first-admin", "password", password).redirect(), "/")
	contains(t, text(c.page("/").Find(".menu")), "first-admin", "Signed in as admin")
	s.anonymous().get(link).want(http.StatusNotFound)
	s.anonymous().form(link, "name", "second-admin", "password", password).want(http.StatusNotFound)
	equal(t, "a further setup link", s.setupLink(), "/welcome/")
	equal(t, "notices", s.anonymous().page("/sign-in").Find(".notice").Length(), 0)
}

func TestTheSetupLinkDiesWhenThereIsAnAdminOrANewerLink(t *testing.T) {
	s := newSite(t)
	older, link := s.setupLink(), s.setupLink()
	s.anonymous().get(older).want(http.StatusNotFound)
	s.browser(app.Member)
	s.token(app.Admin)
	s.anonymous().get(link).want(http.StatusOK)
	s.browser(app.Admin)
	s.anonymous().form(link, "name", "second-admin", "password", password).want(http.StatusNotFound)
}

func TestALinkUsedTwiceAtOnceWorksOnce(t *testing.T) {
	s := newSite(t)
	link := s.setupLink()
	replies := together(8, func(i int) *reply {
		return s.anonymous().form(link, "name", "admin-"+strconv.Itoa(i), "password", password)
	})
	equal(t, "statuses", countStatuses(replies), map[int]int{http.StatusSeeOther: 1, http.StatusNotFound: 7})
}

func TestLinksExpire(t *testing.T) {
	for name, c := range map[string]struct {
		life time.Duration
		link func(*site) string
	}{
		"setup": {day, (*site).setupLink},
		"reset": {day, func(s *site) string { s.browser(app.Viewer); return s.resetLink("viewer") }},
		"invitation": {7 * day, func(s *site) string {
			secret, err := s.app.Accounts.Invite(s.t.Context(), app.Operator(), accounts.InviteInput{Name: "viewer", Role: app.Viewer})
			check(s.t, err)
			return "/welcome/" + secret
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			link := c.link(s)
			s.advance(c.life - time.Millisecond)
			check(t, s.app.Sweep(t.Context()))
			s.anonymous().get(link).want(http.StatusOK)
			s.advance(time.Millisecond)
			s.anonymous().form(link, "name", "first-admin", "password", password).want(http.StatusNotFound)
		})
	}
}

func TestAResetEndsSessionsAndReplacesThePassword(t *testing.T) {
	s, before := siteWithBrowser(t, app.Viewer)
	link := s.resetLink("viewer")
	equal(t, "still signed in", before.signedIn(), false)
	s.anonymous().signIn("viewer", password).want(http.StatusUnauthorized)
	s.anonymous().form(link, "name", "ignored", "password", "another password").want(http.StatusSeeOther)
	s.anonymous().get(link).want(http.StatusNotFound)
	s.anonymous().signIn("viewer", password).want(http.StatusUnauthorized)
	s.anonymous().signIn("viewer", "another password").want(http.StatusSeeOther)
}

func TestResettingTheOnlyAdminBringsNoSetupLinkBack(t *testing.T) {
	s, _ := siteWithBrowser(t, app.Admin)
	s.resetLink("admin")
	equal(t, "the setup link", s.setupLink(), "/welcome/")
}

func TestAdminTokensEndWhenTheirMakerStopsBeingAnAdmin(t *testing.T) {
	for _, change := range []string{`{"disabled": true}`, `{"role": "member"}`} {
		s, stays := siteWithBrowser(t, app.Admin)
		tokenBy := func(maker *client, name, role string) *client {
			made := decode[accounts.NewToken](maker.api(http.MethodPost, "/tokens", `{"name": "`+name+`", "role": "`+role+`"}`).want(http.StatusCreated))
			return s.anonymous().with("Authorization", "Bearer "+made.Secret)
		}
		leaver := s.person("leaver", app.Admin)
		own := tokenBy(leaver, "own", "admin")
		want := map[*client]int{
			own: http.StatusUnauthorized, tokenBy(own, "own", "admin"): http.StatusUnauthorized,
			tokenBy(leaver, "ci", "submitter"): http.StatusOK, tokenBy(own, "configs", "member"): http.StatusOK, tokenBy(stays, "other", "admin"): http.StatusOK,
		}
		stays.api(http.MethodPatch, "/users/leaver", change).want(http.StatusOK)
		for token, status := range want {
			token.api(http.MethodGet, "/services/orders/rules", "").want(status)
		}
		contains(t, text(stays.page("/audit").Find("main")), "It came from leaver, who is no longer an admin")
	}
}

func TestAPasswordIsTenCharactersTo72BytesAndAllOfItCounts(t *testing.T) {
	s := newSite(t)
	s.browser(app.Viewer)
	longest := strings.Repeat("é", 36)
	for _, bad := range []string{"", strings.Repeat("é", 9), longest + "x"} {
		page := s.anonymous().form(s.resetLink("viewer"), "password", bad).want(http.StatusUnprocessableEntity).page()
		contains(t, text(page.Find("#n-password .problem")), "Password must be at")
	}
	for _, good := range []string{strings.Repeat("x", 10), longest} {
		s.anonymous().form(s.resetLink("viewer"), "password", good).want(http.StatusSeeOther)
		s.anonymous().signIn("viewer", good).want(http.StatusSeeOther)
		s.anonymous().signIn("viewer", good+"x").want(http.StatusUnauthorized)
	}
}

func TestSigningInLeadsBackToThePageAskedFor(t *testing.T) {
	s := newSite(t)
	s.browser(app.Viewer)
	c, asked := s.anonymous(), "/reports?service=orders&verdict=ready"
	next := c.page(c.get(asked).redirect()).Find("input[name=next]").AttrOr("value", "")
	r := c.form("/sign-in", "name", " Viewer ", "password", password, "next", next)
	equal(t, "destination", r.redirect(), asked)
	contains(t, r.header.Get("Set-Cookie"), "HttpOnly", "SameSite=Lax", "Path=/")
	equal(t, "signed in", c.signedIn(), true)
}

func TestSigningInNeverLeadsToAnotherSite(t *testing.T) {
	s := newSite(t)
	s.browser(app.Viewer)
	for _, next := range []string{
		"https://other.example", "//other.example", "///other.example", `/\other.example`, `\\other.example`,
		"/\t/other.example", "/\n/other.example", " //other.example", "other.example", "javascript:void(0)",
		"/../other", "/reports/.%2E/%2e./other", "/..",
	} {
		equal(t, next, s.anonymous().form("/sign-in", "name", "viewer", "password", password, "next", next).redirect(), "/")
	}
}

func TestAFailedSignInDoesNotTellWhoHasAnAccount(t *testing.T) {
	s := newSite(t)
	s.browser(app.Viewer)
	disabled := s.person("disabled", app.Viewer)
	_, err := s.app.Accounts.ChangeUser(t.Context(), app.Operator(), "disabled", accounts.UserChange{Disabled: new(true)})
	check(t, err)
	equal(t, "a disabled person is signed in", disabled.signedIn(), false)
	_, err = s.app.Accounts.Invite(t.Context(), app.Operator(), accounts.InviteInput{Name: "invited", Role: app.Admin})
	check(t, err)
	for name, typed := range map[string]string{"viewer": "wrong password", "unknown": password, "disabled": password, "invited": "", "": ""} {
		r := s.anonymous().signIn(name, typed).want(http.StatusUnauthorized)
		page := r.page()
		equal(t, "message", text(page.Find("[role=alert]")), "The name or the password is wrong.")
		equal(t, "the form as typed", attrs(page.Find("#f-name, #f-password"), "value"), []string{name, ""})
		equal(t, "cookie", r.header.Get("Set-Cookie"), "")
	}
}

func TestFiveFailuresThrottleANameAtAnAddressUntilTheWindowEnds(t *testing.T) {
	s := newSite(t)
	s.browser(app.Viewer)
	s.browser(app.Member)
	c := s.from(1)
	for range 4 {
		c.signIn("viewer", "wrong password").want(http.StatusUnauthorized)
	}
	for range 3 {
		c.signIn("viewer", password).want(http.StatusSeeOther) // a success does not count
	}
	c.signIn("VIEWER", "wrong password").want(http.StatusUnauthorized)
	contains(t, text(c.signIn("viewer", password).want(http.StatusTooManyRequests).page().Find("[role=alert]")), "Too many")
	c.with("X-Forwarded-For", "203.0.113.9").signIn("viewer", password).want(http.StatusTooManyRequests)
	c.signIn("member", password).want(http.StatusSeeOther)
	s.from(2).signIn("viewer", password).want(http.StatusSeeOther)

	s.advance(throttleWindow - time.Millisecond)
	c.signIn("viewer", password).want(http.StatusTooManyRequests)
	s.advance(time.Millisecond)
	c.signIn("viewer", password).want(http.StatusSeeOther)
}

func TestFiftyFailuresThrottleANameOrAnAddress(t *testing.T) {
	for name, fail := range map[string]func(s *site, n int) *reply{
		"one name":    func(s *site, n int) *reply { return s.from(n+2).signIn("viewer", "wrong password") },
		"one address": func(s *site, n int) *reply { return s.from(1).signIn("name-"+strconv.Itoa(n), "wrong password") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.browser(app.Viewer)
			for n := range 49 {
				fail(s, n).want(http.StatusUnauthorized)
			}
			s.from(1).signIn("viewer", password).want(http.StatusSeeOther)
			fail(s, 49).want(http.StatusUnauthorized)
			c := s.from(1)
			c.signIn("viewer", password).want(http.StatusTooManyRequests)
			c.form(s.resetLink("viewer"), "password", password).want(http.StatusSeeOther)
			equal(t, "signed in through a link while throttled", c.signedIn(), true)
		})
	}
}

func TestFailuresSentTogetherDoNotOutrunTheThrottle(t *testing.T) {
	s := newSite(t)
	s.browser(app.Viewer)
	replies := together(12, func(int) *reply { return s.anonymous().signIn("viewer", "wrong password") })
	equal(t, "statuses", countStatuses(replies), map[int]int{http.StatusUnauthorized: 5, http.StatusTooManyRequests: 7})
}

func TestASessionLastsFourteenDays(t *testing.T) {
	s, c := siteWithBrowser(t, app.Viewer)
	s.advance(14*day - time.Millisecond)
	check(t, s.app.Sweep(t.Context()))
	equal(t, "signed in", c.signedIn(), true)
	s.advance(time.Millisecond)
	equal(t, "destination", c.get("/").redirect(), "/sign-in?next="+url.QueryEscape("/"))
}

func TestSigningOutEndsThatSessionOnTheServer(t *testing.T) {
	s := newSite(t)
	c, elsewhere := s.browser(app.Viewer), s.anonymous()
	elsewhere.signIn("viewer", password).want(http.StatusSeeOther)
	copied := s.anonymous().with("Cookie", c.header.Get("Cookie"))
	r := c.form("/sign-out")
	equal(t, "destination", r.redirect(), "/sign-in")
	contains(t, r.header.Get("Set-Cookie"), "Max-Age=0")
	equal(t, "a copy of the cookie is signed in", copied.signedIn(), false)
	equal(t, "the other browser is signed in", elsewhere.signedIn(), true)
}

func TestSecretsAreStoredOnlyAsHashes(t *testing.T) {
	s := newSite(t)
	_, session, _ := strings.Cut(s.person("stored-name", app.Viewer).header.Get("Cookie"), "=")
	s.anonymous().signIn("a password typed as the name", "a wrong password").want(http.StatusUnauthorized)
	secrets := []string{
		password, session, "a password typed as the name", "a wrong password",
		strings.TrimPrefix(s.token(app.Admin).header.Get("Authorization"), "Bearer sg_"),
		strings.TrimPrefix(s.setupLink(), "/welcome/"), strings.TrimPrefix(s.resetLink("stored-name"), "/welcome/"),
	}
	kept := s.onDisk() + s.log.String()
	contains(t, kept, "stored-name")
	for _, secret := range secrets {
		if strings.Contains(kept, secret) {
			t.Errorf("%q is in the database or the log", secret)
		}
	}
}
