package proxy

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"shipgrade/grader/config"
)

func defaultPort(u *url.URL) string {
	if u.Scheme == "https" {
		return "443"
	}
	return "80"
}

// HostAndPort returns a URL's host in lower case, with its port or else its scheme's.
func HostAndPort(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPort(u)))
}

// HostIn reports whether hosts name a URL's host and port.
func HostIn(hosts config.Hosts, u *url.URL) bool {
	return hosts.Has(u.Hostname(), cmp.Or(u.Port(), defaultPort(u)))
}

// DependencyName names what a call through the proxy went to. Two ports of a host are two things.
func DependencyName(u *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(u.Host), ":"+defaultPort(u))
}

// ListenAddress puts a port alone on loopback.
func ListenAddress(portOrAddress string) string {
	if strings.Contains(portOrAddress, ":") {
		return portOrAddress
	}
	return "127.0.0.1:" + portOrAddress
}

// IsLoopback reports whether host:port names this machine, without a look-up.
func IsLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
