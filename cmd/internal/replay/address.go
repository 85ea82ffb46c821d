package replay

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

func hostAndPort(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPort(u)))
}

func isAmong(hosts config.Hosts, u *url.URL) bool {
	return hosts.Has(u.Hostname(), cmp.Or(u.Port(), defaultPort(u)))
}

// dependencyName names what a call through the proxy went to. Two ports of a host are two things.
func dependencyName(u *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(u.Host), ":"+defaultPort(u))
}

// listenAddress puts a port alone on loopback.
func listenAddress(portOrAddress string) string {
	if strings.Contains(portOrAddress, ":") {
		return portOrAddress
	}
	return "127.0.0.1:" + portOrAddress
}

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
