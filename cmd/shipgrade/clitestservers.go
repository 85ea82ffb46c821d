package main

import (
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
)

var loopbackURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// announcer is a server's stderr. It passes on the first address written to it.
type announcer struct {
	mu      sync.Mutex
	text    strings.Builder
	address chan string
}

func (a *announcer) Write(p []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if found := loopbackURL.Find(p); found != nil && !loopbackURL.MatchString(a.text.String()) {
		a.address <- string(found)
	}
	return a.text.Write(p)
}

func (a *announcer) String() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.text.String()
}

func listenWith(t testing.TB, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// freeAddress returns a loopback address that nothing listens on just now.
func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
