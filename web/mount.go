package web

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/views/links"
)

// A mount is where the server stands in the network: its public address, and the proxies before it.
type mount struct {
	origin  string // empty without a public address
	base    string
	proxies []*net.IPNet
}

func newMount(publicURL string, proxies []*net.IPNet) mount {
	m := mount{proxies: proxies}
	if u, err := url.Parse(publicURL); err == nil {
		m.origin, m.base = strings.TrimSuffix(publicURL, u.Path), u.Path
	}
	return m
}

// IsOwnPath reports whether a sub-path starts as one of the server's own addresses does. Under
// such a one, a request would not show whether a proxy has stripped it.
func IsOwnPath(base string) bool {
	first := func(path string) string {
		step, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
		return step
	}
	return base != "" && slices.ContainsFunc(new(Server).router().Routes(), func(r *echo.Route) bool { return first(r.Path) == first(base) })
}

// enter takes the sub-path off a request, unless a proxy has, and tells pages where they are
// served. It comes before routing, so that even a refusal has links that work.
func (m *mount) enter(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		c.SetRequest(r.WithContext(links.WithMount(r.Context(), m.originOf(r), m.base)))
		switch {
		case m.base == "":
		case r.URL.Path == m.base: // to which browsers do not send the cookie
			return seeOther(c, m.base+"/")
		case strings.HasPrefix(r.URL.Path, m.base+"/"):
			r.URL.Path, r.URL.RawPath = r.URL.Path[len(m.base):], strings.TrimPrefix(r.URL.RawPath, m.base)
		}
		return next(c)
	}
}

// originOf returns the scheme and host under which the sender of a request knows the server.
func (m *mount) originOf(r *http.Request) string {
	if m.origin != "" {
		return m.origin
	}
	scheme := "http://"
	if strings.EqualFold(m.forwarded(r, echo.HeaderXForwardedProto), "https") {
		scheme = "https://"
	}
	return scheme + cmp.Or(m.forwarded(r, "X-Forwarded-Host"), r.Host)
}

// forwarded returns what the outermost proxy put in a header, or "" if the peer is not a named proxy.
func (m *mount) forwarded(r *http.Request, header string) string {
	peer := net.ParseIP(echo.ExtractIPDirect()(r))
	if !slices.ContainsFunc(m.proxies, func(proxy *net.IPNet) bool { return proxy.Contains(peer) }) {
		return ""
	}
	value, _, _ := strings.Cut(r.Header.Get(header), ",")
	return strings.TrimSpace(value)
}

// clientAddress reads X-Forwarded-For from its end, up to the first address that is not a named proxy.
func (m *mount) clientAddress() echo.IPExtractor {
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range m.proxies {
		trust = append(trust, echo.TrustIPRange(proxy))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}
