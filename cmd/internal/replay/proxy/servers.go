package proxy

import (
	"context"
	"errors"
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
	// Server is nil for a port that does not speak HTTP.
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

// StartTCP serves each connection to an address in the background, and returns the address. A connection is
// closed when serve returns, and when the servers stop, which ends its context.
func (s *Servers) StartTCP(address string, serve func(context.Context, net.Conn)) (string, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	ctx, abort := context.WithCancel(context.Background())
	s.all = append(s.all, runningServer{nil, listener, abort})
	handle := func(conn net.Conn) {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		s.active.RLock()
		defer s.active.RUnlock()
		if !s.stopped {
			serve(ctx, conn)
		}
	}
	go func() {
		for {
			conn, err := listener.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				time.Sleep(10 * time.Millisecond) // as when the process is out of files
			default:
				go handle(conn)
			}
		}
	}()
	return listener.Addr().String(), nil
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
		if server.Server != nil && server.Shutdown(ctx) != nil {
			server.Close()
		}
		server.listener.Close() // which Serve may not have taken yet
		server.abort()
	}
	s.active.Lock()
	defer s.active.Unlock()
	s.stopped = true
}
