package mount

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

// A Mount is where the server is in the network: its public address, and the proxies before it.
type Mount struct {
	origin  string // empty without a public address
	base    string
	proxies []*net.IPNet
}

// New returns the Mount of a server. The public URL may be empty.
func New(publicURL string, proxies []*net.IPNet) Mount {
	m := Mount{proxies: proxies}
	if u, err := url.Parse(publicURL); err == nil {
		m.origin, m.base = strings.TrimSuffix(publicURL, u.Path), u.Path
	}
	return m
}

// Enter takes the sub-path off a request, unless a proxy has, and tells pages where they are
// served. It comes before routing, so that even a refusal has links that work.
func (m *Mount) Enter(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		c.SetRequest(r.WithContext(links.WithMount(r.Context(), m.originOf(r), m.base)))
		switch {
		case m.base == "":
		case r.URL.Path == m.base: // to which browsers do not send the cookie
			return c.Redirect(http.StatusSeeOther, m.base+"/")
		case strings.HasPrefix(r.URL.Path, m.base+"/"):
			r.URL.Path, r.URL.RawPath = r.URL.Path[len(m.base):], strings.TrimPrefix(r.URL.RawPath, m.base)
		}
		return next(c)
	}
}

// originOf returns the scheme and host under which the sender of a request knows the server.
func (m *Mount) originOf(r *http.Request) string {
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
func (m *Mount) forwarded(r *http.Request, header string) string {
	if !m.isProxy(parseAddress(r.RemoteAddr)) {
		return ""
	}
	value, _, _ := strings.Cut(r.Header.Get(header), ",")
	return strings.TrimSpace(value)
}

func (m *Mount) isProxy(address net.IP) bool {
	return slices.ContainsFunc(m.proxies, func(proxy *net.IPNet) bool { return proxy.Contains(address) })
}

// ClientAddress reads X-Forwarded-For from its end, up to the first address that is not a named proxy.
// An entry that is no address leaves the proxy that wrote it.
func (m *Mount) ClientAddress(r *http.Request) string {
	client := parseAddress(r.RemoteAddr)
	for _, entry := range slices.Backward(strings.Split(strings.Join(r.Header.Values(echo.HeaderXForwardedFor), ","), ",")) {
		before := parseAddress(entry)
		if before == nil || !m.isProxy(client) {
			break
		}
		client = before
	}
	return client.String()
}

// parseAddress drops the port that some proxies add, and the brackets and zone of IPv6. It returns nil for no address.
func parseAddress(text string) net.IP {
	text = strings.TrimSpace(text)
	if host, _, err := net.SplitHostPort(text); err == nil {
		text = host
	}
	text, _, _ = strings.Cut(strings.Trim(text, "[]"), "%")
	return net.ParseIP(text)
}
