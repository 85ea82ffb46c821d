package proxy

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Servers are listeners that stop together. The zero value has none.
type Servers struct {
	all []runningServer
	// active is held for reading by each call, so that stop can wait for all of them.
	active  sync.RWMutex
	stopped bool
}

type runningServer struct {
	*http.Server
	listener net.Listener
	// abort ends the calls whose connections net/http no longer tracks, such as tunnels.
	abort context.CancelFunc
}

// Start serves an address in the background, and returns its URL.
func (s *Servers) Start(address string, handler http.Handler) (string, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	ctx, abort := context.WithCancel(context.Background())
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.active.RLock()
			defer s.active.RUnlock()
			if s.stopped {
				panic(http.ErrAbortHandler)
			}
			handler.ServeHTTP(w, r)
		}),
		BaseContext: func(net.Listener) context.Context { return ctx }, ErrorLog: log.New(io.Discard, "", 0),
		DisableGeneralOptionsHandler: true,
	}
	s.all = append(s.all, runningServer{server, listener, abort})
	go server.Serve(listener) //nolint:errcheck // it retries until the listener is closed
	return "http://" + listener.Addr().String(), nil
}

// ListensAt reports whether a URL leads to one of the servers by way of loopback.
func (s *Servers) ListensAt(u *url.URL) bool {
	address := HostAndPort(u)
	return IsLoopback(address) && slices.ContainsFunc(s.all, func(server runningServer) bool {
		own := server.listener.Addr().(*net.TCPAddr)
		return strings.HasSuffix(address, ":"+strconv.Itoa(own.Port)) && (own.IP.IsUnspecified() || u.Hostname() == "localhost" || own.String() == address)
	})
}

// Stop gives the calls under way some time to finish, and waits for their handlers. The first
// server stops first, since its calls may need the others.
func (s *Servers) Stop(grace time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	for _, server := range s.all {
		if server.Shutdown(ctx) != nil {
			server.Close()
		}
		server.listener.Close() // which Serve may not have taken yet
		server.abort()
	}
	s.active.Lock()
	defer s.active.Unlock()
	s.stopped = true
}
