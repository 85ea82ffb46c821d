package e2e

import (
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/app/workflows"
)

const publicURL = "https://tools.example/team/shipgrade"

func behindProxies(o *web.Options) {
	o.Proxies = []*net.IPNet{{IP: net.IPv4(10, 0, 0, 0), Mask: net.CIDRMask(30, 32)}}
}

// via returns an anonymous client whose requests arrive from a peer.
func (s *site) via(peer string) *client {
	c := s.anonymous()
	c.address = peer + ":4000"
	return c
}

func TestASubPathWorksWhetherOrNotTheProxyStripsIt(t *testing.T) {
	const base = "/team/shipgrade"
	s := newSite(t)
	s.person("50%", app.Admin)
	s.restart(workflows.Options{PublicURL: publicURL})
	for _, kept := range []string{base, ""} {
		c := s.anonymous()
		equal(t, "to sign in", c.get(kept+"/reports?build=v1").redirect(), base+"/sign-in?next=%2Freports%3Fbuild%3Dv1")
		r := c.form(kept+"/sign-in", "name", "50%", "password", password, "next", "/reports?build=v1")
		equal(t, "after signing in", r.redirect(), base+"/reports?build=v1")
		contains(t, r.header.Get("Set-Cookie"), "; Path="+base+"/;", "; Secure")
		equal(t, "after a form with needless escapes", c.form(kept+"/people/%350%25", "role", "admin").redirect(), base+"/people")
		contains(t, c.do(http.MethodPost, kept+"/api/v1/reports", "", strings.NewReader(run{}.json())).body, `"url":"`+publicURL+`/reports/`)
		contains(t, c.get(kept+"/api/v1/openapi.yaml").body, "servers: [{url: "+base+"/api/v1}]")
		c.get(kept + "/api/v1/unknown").problem(http.StatusNotFound)
		c.get(kept + "/healthz").want(http.StatusOK)
		for _, refusal := range []*reply{c.with("Sec-Fetch-Site", "cross-site").form(kept + "/sign-out"), c.with("Authorization", "Bearer no").get(kept + "/")} {
			contains(t, refusal.page().Find("link[rel=stylesheet]").AttrOr("href", ""), base+"/static/")
		}
		contains(t, c.form(kept+"/sign-out").header.Get("Set-Cookie"), "; Path="+base+"/;", "Max-Age=0")
	}
	equal(t, "without the last slash", s.anonymous().get(base).redirect(), base+"/")
	s.anonymous().get(base + "r/healthz").want(http.StatusNotFound)
}

func TestForwardedSchemeAndHostCountFromNamedProxiesOnly(t *testing.T) {
	s := newSite(t, behindProxies)
	s.browser(app.Member)
	for peer, want := range map[string]string{"10.0.0.3": "https://tools.example", "10.0.0.4": origin, "127.0.0.1": origin, "[::1]": origin} {
		c := s.via(peer).with("X-Forwarded-Proto", "https").with("X-Forwarded-Host", "tools.example").with("X-Forwarded-Ssl", "on")
		equal(t, "Secure from "+peer, strings.Contains(c.signIn("member", password).header.Get("Set-Cookie"), "; Secure"), want != origin)
		contains(t, c.submit(run{}).URL, want+"/reports/")
	}
}

func TestThePublicAddressBeatsEveryHeader(t *testing.T) {
	c := newSite(t, behindProxies).restart(workflows.Options{PublicURL: "https://tools.example"}).token(app.Member).with("X-Forwarded-Proto", "http").with("X-Forwarded-Host", "other.example")
	c.address = "10.0.0.1:4000"
	contains(t, c.submit(run{}).URL, "https://tools.example/reports/")
}

func TestFormsPassAProxyThatRewritesHostFromThePublicOriginOnly(t *testing.T) {
	c := newSite(t).restart(workflows.Options{PublicURL: publicURL}).browser(app.Member)
	c.with("Origin", "https://tools.example").submit(run{})
	for _, other := range []string{"http://tools.example", "https://tools.example:8443", "https://other.example"} {
		c.with("Origin", other).form("/sign-out").want(http.StatusForbidden)
	}
}

func TestThrottlingSeesTheClientBehindNamedProxies(t *testing.T) {
	s := newSite(t, behindProxies)
	s.browser(app.Viewer)
	from := func(chain string) *client { return s.via("10.0.0.1").with("X-Forwarded-For", chain) }
	for n := range 5 {
		from("198.51.100."+strconv.Itoa(n)+", 192.168.0.9, 10.0.0.2").signIn("viewer", "wrong password").want(http.StatusUnauthorized)
	}
	from("192.168.0.9").signIn("viewer", password).want(http.StatusTooManyRequests)
	from("192.168.0.10").signIn("viewer", password).want(http.StatusSeeOther)
	s.via("10.0.0.4").with("X-Forwarded-For", "192.168.0.9").signIn("viewer", password).want(http.StatusSeeOther)
}
