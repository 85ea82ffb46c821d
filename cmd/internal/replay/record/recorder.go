package record

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/har"
	"shipgrade/cmd/internal/replay/proxy"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
)

const (
	// recorderGrace is how long the calls under way may go on once a recorder is told to stop.
	recorderGrace = 3 * time.Second
	maxNotes      = 100
)

// Options say what a recorder stands in front of. An address may be a port alone, on loopback.
type Options struct {
	Listen   string
	Upstream *url.URL
	// Proxy is the address of the forward proxy, or "" for none.
	Proxy string
	// Allowed, if it is not empty, holds the only hosts that the proxy passes calls to.
	Allowed config.Hosts
	// Tunneled holds the hosts that a CONNECT may reach, unrecorded.
	Tunneled     config.Hosts
	Dependencies []replay.Dependency
	// Note is told each kind of trouble once.
	Note func(sentence string)
}

// Recorder passes a service's inbound and outbound calls on, and writes them down.
type Recorder struct {
	Options
	// URL is where the service's callers should go, and ProxyURL the value for its HTTP_PROXY.
	URL, ProxyURL string
	// URLs holds where the service should call each dependency.
	URLs map[string]string

	servers   proxy.Servers
	transport *http.Transport
	// open is closed once there is a file to write to.
	open        chan struct{}
	out         *har.Writer
	fail        context.CancelCauseFunc
	hasDatabase bool

	mu     sync.Mutex
	counts Counts
	noted  map[string]bool
	// underWay holds the trace ids of the inbound calls that may cause statements.
	underWay []string
}

// Counts counts what was recorded.
type Counts struct{ Inbound, Outbound, Statements, Unanswered, BodiesLeftOut int }

// Start opens the recorder's ports. Calls wait there until Record. The caller must Close it.
func (o Options) Start() (*Recorder, error) {
	r := &Recorder{Options: o, URLs: map[string]string{}, transport: proxy.NewTransport(), open: make(chan struct{}), noted: map[string]bool{}}
	if err := r.listen(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Recorder) listen() (err error) {
	if r.URL, err = r.servers.Start(proxy.ListenAddress(r.Listen), http.HandlerFunc(r.serveInbound)); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if r.Proxy != "" {
		if !proxy.IsLoopback(proxy.ListenAddress(r.Proxy)) && len(r.Allowed) == 0 {
			return errors.New("--proxy: off loopback it would be an open proxy, so name the hosts that it may reach with --allow-host")
		}
		if r.ProxyURL, err = r.servers.Start(proxy.ListenAddress(r.Proxy), http.HandlerFunc(r.serveProxy)); err != nil {
			return fmt.Errorf("--proxy: %w", err)
		}
	}
	for _, d := range r.Dependencies {
		if d.URL == nil {
			return fmt.Errorf("--dependency %s: give the real one's URL too, as in %s=%s:https://api.example.com", d.Name, d.Name, d.Port)
		}
		handler := http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) { r.forward(w, call, d.URL, d.Name) })
		if d.IsDatabase() {
			r.URLs[d.Name], err = r.listenAsDatabase(d)
		} else {
			r.URLs[d.Name], err = r.servers.Start(proxy.ListenAddress(d.Port), handler)
		}
		if err != nil {
			return fmt.Errorf("--dependency %s: %w", d.Name, err)
		}
	}
	if r.servers.ListensAt(r.Upstream) {
		return errors.New("--upstream is one of the recorder's own ports, so calls would go round in a circle")
	}
	for _, d := range r.Dependencies {
		if r.servers.ListensAt(d.URL) {
			return fmt.Errorf("--dependency %s: the URL is one of the recorder's own ports, so calls would go round in a circle", d.Name)
		}
	}
	return nil
}

// Record writes calls to out until the context ends or one cannot be written.
func (r *Recorder) Record(ctx context.Context, out *har.Writer) (Counts, error) {
	failed, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	r.out, r.fail = out, fail
	close(r.open)
	var flushing sync.WaitGroup
	defer flushing.Wait()
	flushed, stop := context.WithCancel(ctx)
	defer stop()
	if r.hasDatabase {
		flushing.Go(func() { r.flushBetweenCalls(flushed) })
	}
	select {
	case <-ctx.Done():
	case <-failed.Done():
	}
	r.servers.Stop(recorderGrace)
	return r.counts, context.Cause(failed)
}

// Close frees the ports.
func (r *Recorder) Close() {
	r.servers.Stop(0)
	r.transport.CloseIdleConnections()
}

func (r *Recorder) serveInbound(w http.ResponseWriter, call *http.Request) {
	if call.Method == http.MethodConnect {
		http.Error(w, "shipgrade: this port stands for the service, and is no proxy", http.StatusMethodNotAllowed)
		return
	}
	// Passed on, a call meant for a dependency would reach the service with that dependency's credentials.
	if u := call.URL; u.Host != "" && proxy.HostAndPort(u) != proxy.HostAndPort(r.Upstream) && !arrivedAt(call, u) {
		why := "Refused a call for " + proxy.HostAndPort(u) + " on the service's port, which is no proxy. For HTTP_PROXY, give --proxy a port of its own."
		r.note(why)
		http.Error(w, "shipgrade: "+why, http.StatusMisdirectedRequest)
		return
	}
	if (&evidence.Exchange{Request: evidence.Message{Header: call.Header}}).TraceID() == "" {
		proxy.StartTrace(call.Header)
	}
	r.forward(w, call, r.Upstream, "")
}

// arrivedAt reports whether u names the address at which a call arrived.
func arrivedAt(call *http.Request, u *url.URL) bool {
	return fmt.Sprint(call.Context().Value(http.LocalAddrContextKey)) == proxy.HostAndPort(u)
}

func (r *Recorder) serveProxy(w http.ResponseWriter, call *http.Request) {
	origin := proxy.RequestedOrigin(w, call)
	if origin == nil {
		return
	}
	refuse := func(why string) {
		r.note(why)
		http.Error(w, "shipgrade: "+why, http.StatusForbidden)
	}
	switch address := proxy.HostAndPort(origin); {
	case call.Method == http.MethodConnect && proxy.HostIn(r.Tunneled, origin):
		r.note("Calls to " + address + " go through a tunnel and are not recorded.")
		proxy.Tunnel(w, call, address)
	case call.Method == http.MethodConnect:
		refuse("Refused a CONNECT to " + address + ". Record that host with --dependency, or let it through unrecorded with --tunnel.")
	case len(r.Allowed) > 0 && !proxy.HostIn(r.Allowed, origin):
		refuse("Refused a call to " + address + ", which no --allow-host names.")
	default:
		r.forward(w, call, origin, proxy.DependencyName(origin))
	}
}

// forward forwards a call and records it, as outbound if it has a dependency.
func (r *Recorder) forward(w http.ResponseWriter, call *http.Request, to *url.URL, dependency string) {
	select {
	case <-r.open:
	case <-call.Context().Done():
		return
	}
	end := func() {}
	if r.hasDatabase && dependency == "" && !strings.EqualFold(call.Header.Get("Upgrade"), "websocket") {
		end = r.beginCall(call)
		defer end()
	}
	proxy.Forward(w, call, to, r.transport, func(e *evidence.Exchange, failure error) {
		defer end()
		e.Outbound, e.Dependency, e.Port = dependency != "", dependency, r.portOf(dependency)
		switch {
		case e.Status == http.StatusSwitchingProtocols:
			r.note("Connections that are upgraded, such as WebSockets, are passed on and not recorded.")
			return
		case failure != nil && call.Context().Err() == nil:
			r.note(to.Host + " gave no answer: " + withoutAddresses(failure).Error() + ".")
		}
		if err := r.out.Write(e); err != nil {
			r.fail(err)
			return
		}
		r.count(e)
	})
}

// portOf returns the port that a flag gave a dependency, or 0.
func (r *Recorder) portOf(dependency string) uint16 {
	for _, d := range r.Dependencies {
		if port, err := strconv.ParseUint(d.Port, 10, 16); err == nil && d.Name == dependency {
			return uint16(port)
		}
	}
	return 0
}

// withoutAddresses drops what a failure says of ports that differ from call to call.
func withoutAddresses(err error) error {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Err
	}
	return err
}

func (r *Recorder) count(e *evidence.Exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.Outbound {
		r.counts.Outbound++
	} else {
		r.counts.Inbound++
	}
	if !e.Answered() {
		r.counts.Unanswered++
	} else if !e.Request.BodyKnown || !e.Response.BodyKnown {
		r.counts.BodiesLeftOut++
	}
}

func (r *Recorder) note(sentence string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.noted[sentence] && len(r.noted) < maxNotes {
		r.noted[sentence] = true
		r.Note(mask.Text(sentence))
	}
}
