package web

import (
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"
)

func FuzzOnlyAProxySaysWhoAskedAndOnlyAtTheEnd(f *testing.F) {
	f.Add("198.51.100.7, 10.0.0.2", "tools.example, inner", "HTTPS")
	f.Add("[::1], unknown,", "", "ftp")
	m := newMount("", []*net.IPNet{{IP: net.IPv4(10, 0, 0, 0), Mask: net.CIDRMask(30, 32)}})
	f.Fuzz(func(t *testing.T, claimed, host, scheme string) {
		r := &http.Request{Host: "own.test", RemoteAddr: "192.0.2.1:4000", Header: http.Header{
			"X-Forwarded-For": {claimed}, "X-Forwarded-Host": {host}, "X-Forwarded-Proto": {scheme},
		}}
		if from, origin := m.clientAddress()(r), m.originOf(r); from != "192.0.2.1" || origin != "http://own.test" {
			t.Errorf("a stranger passes as %s, asking %s", from, origin)
		}
		r.RemoteAddr, r.Header["X-Forwarded-For"] = "10.0.0.1:4000", []string{claimed + ", 192.0.2.1"}
		if from := m.clientAddress()(r); from != "192.0.2.1" {
			t.Errorf("behind the proxy, a stranger passes as %s", from)
		}
	})
}

func FuzzALocalPathStaysBelowTheSubPath(f *testing.F) {
	for _, next := range []string{"/reports?a=/../b#c", "/a/%2e./b", "//other.test", `/\other.test`, "/a/.. "} {
		f.Add(next)
	}
	f.Fuzz(func(t *testing.T, next string) {
		if !isLocalPath(next) {
			return
		}
		// A browser drops tabs, line breaks and spaces at the end, and takes \ for / and %2e for a dot.
		asRead := strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/", "%2e", ".", "%2E", ".").Replace(strings.TrimRight(next, " "))
		steps := asRead[:strings.IndexAny(asRead+"?", "?#")]
		if to, err := url.Parse(asRead); err == nil && to.Host != "" || !strings.HasPrefix(path.Clean("/base"+steps)+"/", "/base/") {
			t.Errorf("%q leads away", next)
		}
	})
}
