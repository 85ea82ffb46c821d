package clitest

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

// Announcer is a server's stderr. It passes on the first address written to it.
type Announcer struct {
	mu      sync.Mutex
	Text    strings.Builder
	Address chan string
}

func (a *Announcer) Write(p []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if found := loopbackURL.Find(p); found != nil && !loopbackURL.MatchString(a.Text.String()) {
		a.Address <- string(found)
	}
	return a.Text.Write(p)
}

func (a *Announcer) String() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.Text.String()
}

func Serve(t testing.TB, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// FreeAddress returns a loopback address that nothing listens on just now.
func FreeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
