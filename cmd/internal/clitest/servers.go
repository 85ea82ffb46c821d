package clitest

import (
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var loopbackURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// Output is a server's stdout or stderr. It is safe for concurrent use, and its zero value is empty.
type Output struct {
	mu      sync.Mutex
	text    strings.Builder
	once    sync.Once
	address chan string
}

// Address delivers the first loopback URL that is written.
func (o *Output) Address() chan string {
	o.once.Do(func() { o.address = make(chan string, 1) })
	return o.address
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if found := loopbackURL.Find(p); found != nil && !loopbackURL.MatchString(o.text.String()) {
		o.Address() <- string(found)
	}
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Serve returns the URL of a loopback server that lasts as long as the test.
func Serve(t testing.TB, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// The ports of FreeAddress lie below those that the kernel gives to connections and to listeners on port 0.
const firstFreePort, freePorts = 10000, 10000

// A process takes them in turn from a place of its own, so that it never gives out one twice.
var (
	portsStart = rand.IntN(freePorts)
	portsTaken atomic.Int32
)

// FreeAddress returns a loopback address that nothing listens on, and that no connection takes before it is used.
func FreeAddress(t testing.TB) string {
	for range 100 {
		port := firstFreePort + (portsStart+int(portsTaken.Add(1)))%freePorts
		if address := "127.0.0.1:" + strconv.Itoa(port); IsFree(address) {
			return address
		}
	}
	t.Fatal("found no free port")
	return ""
}

// IsFree reports whether a server could listen on an address.
func IsFree(address string) bool {
	listener, err := net.Listen("tcp", address)
	return err == nil && listener.Close() == nil
}
