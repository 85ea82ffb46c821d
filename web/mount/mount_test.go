package mount

import (
	"net"
	"net/http"
	"testing"
)

func FuzzOnlyAProxySaysWhoAskedAndOnlyAtTheEnd(f *testing.F) {
	f.Add("198.51.100.7, 10.0.0.2", "tools.example, inner", "HTTPS")
	f.Add("[::1], unknown,", "", "ftp")
	m := New("", []*net.IPNet{{IP: net.IPv4(10, 0, 0, 0), Mask: net.CIDRMask(30, 32)}})
	f.Fuzz(func(t *testing.T, claimed, host, scheme string) {
		r := &http.Request{Host: "own.test", RemoteAddr: "192.0.2.1:4000", Header: http.Header{
			"X-Forwarded-For": {claimed}, "X-Forwarded-Host": {host}, "X-Forwarded-Proto": {scheme},
		}}
		if from, origin := m.ClientAddress()(r), m.originOf(r); from != "192.0.2.1" || origin != "http://own.test" {
			t.Errorf("a stranger passes as %s, asking %s", from, origin)
		}
		r.RemoteAddr, r.Header["X-Forwarded-For"] = "10.0.0.1:4000", []string{claimed + ", 192.0.2.1"}
		if from := m.ClientAddress()(r); from != "192.0.2.1" {
			t.Errorf("behind the proxy, a stranger passes as %s", from)
		}
	})
}
