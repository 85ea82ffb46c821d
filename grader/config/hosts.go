package config

import (
	"net"
	"regexp"
	"slices"
	"strings"
)

// Hosts names hosts, each with or without a port. There are no wildcards.
type Hosts []string

// HostRule says what is wrong with an entry that Invalid returns.
const HostRule = "must be a host, with or without a port, such as api.example.com:443"

var hostAndPort = regexp.MustCompile(`^(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?$`)

// Has reports whether a host is named, by itself or with this port.
func (h Hosts) Has(host, port string) bool {
	return slices.ContainsFunc(h, func(named string) bool {
		return strings.EqualFold(strings.Trim(named, "[]"), host) || strings.EqualFold(named, net.JoinHostPort(host, port))
	})
}

// Invalid returns the places of the entries that are no host.
func (h Hosts) Invalid() (places []int) {
	for i, host := range h {
		if !hostAndPort.MatchString(host) {
			places = append(places, i)
		}
	}
	return places
}
