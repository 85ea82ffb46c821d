package e2e

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/wire"
)

var pathParameter = regexp.MustCompile(`:\w+`)

func TestEveryRouteButThePublicOnesNeedsCredentials(t *testing.T) {
	s := newSite(t)
	open := []string{"/sign-in", "/sign-out", "/welcome/:secret", wire.Prefix + "/openapi.yaml", wire.Prefix + "/services/:name/badge.svg"}
	for _, route := range s.server.Routes() {
		if slices.Contains(open, route.Path) {
			continue
		}
		switch r := s.anonymous().do(route.Method, pathParameter.ReplaceAllString(route.Path, "x"), "", nil); {
		case strings.HasPrefix(route.Path, wire.Prefix):
			r.problem(http.StatusUnauthorized)
			equal(t, "challenge", r.header.Get("WWW-Authenticate"), "Bearer")
		case route.Method == http.MethodGet:
			contains(t, r.redirect(), "/sign-in?next=")
		default:
			r.want(http.StatusUnauthorized)
		}
	}
	equal(t, "health", s.anonymous().get("/healthz").want(http.StatusOK).body, "ok\n")
}

func TestEachRoleMayDoWhatItsRowSaysAndNoMore(t *testing.T) {
	s, owner := siteWithToken(t, app.Submitter)
	graded := owner.submit(run{m: tests(passA)}).ID
	running := func() string { return owner.submit(run{}).ID }
	waiting := func() string { return owner.submit(run{m: tests(passA), ungraded: true}).ID }
	const everyone, senders, readers, deciders = "submitter viewer member admin", "submitter member admin", "viewer member admin", "member admin"
	actions := []struct {
		roles string
		do    func(*client) *reply
	}{
		{everyone, func(c *client) *reply { return c.api(http.MethodGet, "/services/orders/rules", "") }},
		{senders, func(c *client) *reply { return c.api(http.MethodPost, "/reports", run{}.json()) }},
		{senders, func(c *client) *reply { return c.get("/reports/new") }},
		{senders, func(c *client) *reply { return c.upload(field("service", "orders"), file("a.xml", junit(1))) }},
		{readers, func(c *client) *reply { return c.get("/") }},
		{readers, func(c *client) *reply { return c.get("/reports") }},
		{readers, func(c *client) *reply { return c.get("/reports/" + graded) }},
		{readers, func(c *client) *reply { return c.api(http.MethodGet, "/reports", "") }},
		{readers, func(c *client) *reply { return c.api(http.MethodGet, "/reports/"+graded, "") }},
		{deciders, func(c *client) *reply { return c.finish(running(), completed(tests(passA))) }},
		{deciders, func(c *client) *reply { return c.api(http.MethodPost, "/reports/"+running()+"/heartbeat", "") }},
		{deciders, func(c *client) *reply { return c.api(http.MethodPost, "/reports/"+waiting()+"/reanalyze", "") }},
		{deciders, func(c *client) *reply { return c.form("/reports/" + waiting() + "/reanalyze") }},
	}
	for name := range strings.FieldsSeq(everyone) {
		for _, c := range []*client{s.token(app.Role(name)), s.browser(app.Role(name))} {
			for _, action := range actions {
				r, may := action.do(c), strings.Contains(action.roles, name)
				if may && r.status >= http.StatusBadRequest || !may && r.status != http.StatusForbidden {
					t.Errorf("%s as %s: status %d, though it is for: %s", r.request, name, r.status, action.roles)
				}
			}
		}
	}
}

func TestASubmitterIsNotShownOtherServices(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	member.submit(run{})
	equal(t, "a member's suggestions", attrs(member.page("/reports/new").Find("datalist option"), "value"), []string{"orders"})
	equal(t, "a submitter's suggestions", s.token(app.Submitter).page("/reports/new").Find("datalist option").Length(), 0)
}

func TestARevokedTokenStopsAtOnce(t *testing.T) {
	s := newSite(t)
	token, err := s.app.Tokens.Create(t.Context(), app.Operator(), accounts.TokenInput{Name: "ci", Role: app.Admin})
	check(t, err)
	c := s.browser(app.Admin).with("Authorization", "bearer "+token.Secret) // its session is no fallback
	c.get("/").want(http.StatusOK)
	_, err = s.app.Tokens.Revoke(t.Context(), app.Operator(), token.ID)
	check(t, err)
	c.get("/").want(http.StatusUnauthorized)
	contains(t, c.api(http.MethodPost, "/reports", run{}.json()).problem(http.StatusUnauthorized).Detail, "revoked")
	s.wantNothingStored()
}

func TestAChangeOfRoleReachesAnOpenSession(t *testing.T) {
	s, c := siteWithBrowser(t, app.Member)
	c.get("/reports/new").want(http.StatusOK)
	_, err := s.app.Accounts.ChangeUser(t.Context(), app.Operator(), "member", accounts.UserChange{Role: new(app.Viewer)})
	check(t, err)
	c.get("/reports/new").want(http.StatusForbidden)
}

func TestAnotherSiteCanLinkButChangeNothing(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	for _, c := range []*client{
		admin.with("Sec-Fetch-Site", "cross-site"), admin.with("Sec-Fetch-Site", "same-site"),
		admin.with("Origin", "https://other.example"), admin.with("Origin", "http://127.0.0.1:8081"), admin.with("Origin", "null"),
	} {
		for _, route := range s.server.Routes() {
			if route.Method != http.MethodGet {
				r := c.do(route.Method, pathParameter.ReplaceAllString(route.Path, "x"), "text/plain", strings.NewReader(run{}.json()))
				contains(t, r.want(http.StatusForbidden).body, "another site")
			}
		}
		c.get("/").want(http.StatusOK)
	}
	s.wantNothingStored()
	admin.with("Sec-Fetch-Site", "same-origin").submit(run{})
	admin.with("Origin", origin).submit(run{})
}

func TestPagesCarryAStrictPolicyAndKeepToIt(t *testing.T) {
	s := newSite(t)
	link, member := s.setupLink(), s.browser(app.Member)
	for _, r := range append([]*reply{
		member.get("/"), member.get("/reports/" + member.submit(run{m: everyFamily()}).ID), member.get("/reports/" + member.submit(run{}).ID),
		member.get("/"), member.get("/reports"), member.get("/reports/new"), member.get("/unknown"),
		s.anonymous().get("/sign-in"), s.anonymous().get(link),
	}, decisionPages(newSite(t), "plain words")...) {
		policy := r.header.Get("Content-Security-Policy")
		contains(t, policy, "default-src 'none'", "script-src 'self';", "style-src 'self';", "frame-ancestors 'none'", "form-action 'self'")
		holdsDraft := r.page().Find("textarea, [type=file], [data-draft]").Length() > 0
		equal(t, "caching", r.header.Get("Cache-Control"), map[bool]string{false: "no-store", true: "private, no-cache"}[holdsDraft])
		equal(t, "sniffing", r.header.Get("X-Content-Type-Options"), "nosniff")
		equal(t, "referrers", r.header.Get("Referrer-Policy"), "same-origin")
		wantNothingInline(t, r)
	}
}

// wantNothingInline fails on what the Content-Security-Policy would make a browser drop.
func wantNothingInline(t *testing.T, r *reply) {
	t.Helper()
	page := r.page()
	equal(t, r.request+": inline scripts and styles", page.Find(`script:not([src]), style, [style], [href^="javascript:"]`).Length(), 0)
	page.Find("*").Each(func(_ int, element *goquery.Selection) {
		for _, attribute := range element.Get(0).Attr {
			if strings.HasPrefix(attribute.Key, "on") {
				t.Errorf("%s: has the handler %s", r.request, attribute.Key)
			}
		}
	})
}

func TestAssetsNeedNoSignInAndAreCachedUnderTheirOwnHashOnly(t *testing.T) {
	c := newSite(t).anonymous()
	page := c.page("/sign-in")
	for kind, address := range map[string]string{
		"text/css":   page.Find("link[rel=stylesheet]").AttrOr("href", ""),
		"javascript": page.Find("script").AttrOr("src", ""),
		"image/svg":  page.Find("link[rel=icon]").AttrOr("href", ""),
	} {
		header := c.get(address).want(http.StatusOK).header
		contains(t, header.Get("Content-Type"), kind)
		contains(t, header.Get("Cache-Control"), "immutable")
	}
	equal(t, "caching under an old hash", c.get("/static/old/app.css").want(http.StatusOK).header.Get("Cache-Control"), "no-store")
	c.get("/static/old/static.go").want(http.StatusNotFound)
}

func TestTheDemoAnswersUnderLoopbackNamesOnly(t *testing.T) {
	demo := newSite(t, func(o *web.Options) { o.Demo = &app.Actor{ID: "demo", Name: "sample admin", Role: app.Admin} })
	for host, want := range map[string]int{
		"localhost:8080": http.StatusOK, "localhost": http.StatusOK, "127.0.0.1:8080": http.StatusOK, "[::1]:8080": http.StatusOK,
		"other.example": http.StatusForbidden, "localhost.other.example": http.StatusForbidden,
		"127.0.0.1.other.example:8080": http.StatusForbidden, "0.0.0.0:8080": http.StatusForbidden, "": http.StatusForbidden,
	} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.Host = host
		equal(t, "status as "+host, demo.anonymous().send(r).status, want)
	}
	r := httptest.NewRequest(http.MethodGet, "http://shipgrade.example/", nil)
	newSite(t).token(app.Viewer).send(r).want(http.StatusOK)
}
