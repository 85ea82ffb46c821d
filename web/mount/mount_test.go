package mount

import (
	"net"
	"net/http"
	"testing"
)

func TestAForwardedAddressMayHaveAPort(t *testing.T) {
	m := New("", []*net.IPNet{{IP: net.IPv4(10, 0, 0, 0), Mask: net.CIDRMask(30, 32)}})
	for chain, want := range map[string]string{
		"198.51.100.7:51234":                           "198.51.100.7",
		"192.0.2.9, 198.51.100.7:51234 , 10.0.0.2:443": "198.51.100.7",
		"[2001:db8::7]:51234":                          "2001:db8::7",
		"[2001:db8::7]":                                "2001:db8::7",
		"2001:db8::7:443":                              "2001:db8::7:443",
		"[::ffff:198.51.100.7]:80":                     "198.51.100.7",
		"[fe80::7%eth0]:80":                            "fe80::7",
		"198.51.100.7, unknown, 10.0.0.2":              "10.0.0.2",
		"":                                             "10.0.0.1",
	} {
		r := &http.Request{RemoteAddr: "10.0.0.1:4000", Header: http.Header{"X-Forwarded-For": {chain}}}
		if got := m.ClientAddress(r); got != want {
			t.Errorf("%q: got %s, want %s", chain, got, want)
		}
	}
}

func FuzzOnlyAProxySaysWhoAskedAndOnlyAtTheEnd(f *testing.F) {
	f.Add("198.51.100.7, 10.0.0.2", "tools.example, inner", "HTTPS")
	f.Add("[::1], unknown,", "", "ftp")
	m := New("", []*net.IPNet{{IP: net.IPv4(10, 0, 0, 0), Mask: net.CIDRMask(30, 32)}})
	f.Fuzz(func(t *testing.T, claimed, host, scheme string) {
		r := &http.Request{Host: "own.test", RemoteAddr: "192.0.2.1:4000", Header: http.Header{
			"X-Forwarded-For": {claimed}, "X-Forwarded-Host": {host}, "X-Forwarded-Proto": {scheme},
		}}
		if from, origin := m.ClientAddress(r), m.originOf(r); from != "192.0.2.1" || origin != "http://own.test" {
			t.Errorf("a stranger passes as %s, asking %s", from, origin)
		}
		r.RemoteAddr, r.Header["X-Forwarded-For"] = "10.0.0.1:4000", []string{claimed + ", 192.0.2.1"}
		if from := m.ClientAddress(r); from != "192.0.2.1" {
			t.Errorf("behind the proxy, a stranger passes as %s", from)
		}
	})
}
