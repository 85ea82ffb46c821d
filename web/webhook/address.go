package webhook

import (
	"errors"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// forbidden reports whether no webhook may go to an address. Clouds hand out a machine's
// credentials on link-local addresses, and Amazon's also on one that is not. Private and loopback
// addresses are allowed: that is where a team's own receivers live.
func forbidden(ip netip.Addr) bool {
	ip = ip.WithZone("").Unmap()
	if netip.MustParsePrefix("64:ff9b::/96").Contains(ip) { // NAT64, which leads to the IPv4 address at its end
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip.IsLinkLocalUnicast() || ip.IsMulticast() || ip.IsUnspecified() || ip == netip.MustParseAddr("fd00:ec2::254")
}

// CheckURL says what is wrong with a webhook's URL, in words that follow the field's name and
// never quote the URL. It looks no name up: the address behind one is checked at each connection.
func CheckURL(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || strings.Contains(text, " ") {
		return errors.New("must be a whole address that starts with https:// or http://")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return errors.New("must have a port from 1 to 65535")
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && forbidden(ip) {
		return errors.New("may not be " + forbiddenKinds)
	}
	return nil
}

const forbiddenKinds = "a link-local, multicast or unspecified address"
