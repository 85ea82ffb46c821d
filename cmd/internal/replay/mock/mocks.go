package mock

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/proxy"
	"shipgrade/grader/compare/stubs"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// Options say where and how a recording's outbound calls are served.
type Options struct {
	// Config gives the chaos rules, the hosts that pass through and the names of dependencies.
	Config *config.Config
	// Proxy is the port or loopback address of the forward proxy, or "" for none.
	Proxy        string
	Dependencies []replay.Dependency
	// Secret gives the value of a placeholder in a recorded response. Without one it is served as it is.
	Secret func(name string) (value string, known bool)
	// OnCall is given each call just before its answer is sent. It is called concurrently, and may
	// keep the call but not change it.
	OnCall func(*evidence.Exchange)

	// SQL is what the recording has of databases, and OnSQL is to them what OnCall is to the rest.
	SQL   []*evidence.SQLCall
	OnSQL func(*evidence.SQLCall)
	// Replayed says that During is told of each inbound call.
	Replayed bool
	// Note is told each kind of trouble with an observed database once.
	Note func(sentence string)
}

// Mocks answers a service's outbound calls from a recording. Its chaos rules start switched off.
type Mocks struct {
	Options
	servers   proxy.Servers
	transport *http.Transport
	proxy     string
	ports     map[string]string
	// responses holds the outbound calls in start order, each with the response to serve.
	responses []*evidence.Exchange
	// names holds the dependency of each recorded origin, and origins the reverse.
	names         map[string]string
	origins       map[string]*url.URL
	databases     map[string]*database
	inboundStarts []time.Time

	mu       sync.Mutex
	stubs    *stubs.Set
	pass     *mockPass
	underWay []*inboundCall
	noted    map[string]bool
}

// mockPass is the time between two resets.
type mockPass struct {
	chaos chaos
	// ctx ends the calls that are still held.
	ctx   context.Context
	end   context.CancelFunc
	calls sync.WaitGroup
	// lastEnd is when, in the recording, the inbound call ended that was replayed last.
	lastEnd time.Time
}

// Start serves the outbound calls of a recording, which may be nil. Give it the inbound ones too: they tell which
// values the service generates. It goes through the recording several times, and keeps none of those.
func Start(recording iter.Seq[*evidence.Exchange], options Options) (*Mocks, error) {
	m := &Mocks{Options: options, transport: proxy.NewTransport(), ports: map[string]string{}, names: map[string]string{}, origins: map[string]*url.URL{}}
	m.databases, m.noted = map[string]*database{}, map[string]bool{}
	m.Config = cmp.Or(m.Config, &config.Config{})
	if recording == nil {
		recording = slices.Values([]*evidence.Exchange{})
	}
	m.load(recording)
	m.pass = newMockPass(nil)
	if err := m.listen(); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// calls gives a recording's outbound calls, or its inbound ones.
func (m *Mocks) calls(recording iter.Seq[*evidence.Exchange], outbound bool) iter.Seq[*evidence.Exchange] {
	return func(yield func(*evidence.Exchange) bool) {
		for e := range recording {
			// What a saved replay got from a rule or a miss is nothing that the dependency said.
			if e.Fault != nil || e.Mock == evidence.MockMissed || e.AuthProbe {
				continue
			}
			if (e.Outbound || m.Config.Collection.DependencyAt(e.URL) != "") == outbound && !yield(e) {
				return
			}
		}
	}
}

func (m *Mocks) load(recording iter.Seq[*evidence.Exchange]) {
	m.responses = slices.SortedStableFunc(m.calls(recording, true), func(a, b *evidence.Exchange) int { return a.Start.Compare(b.Start) })
	for i, e := range m.responses {
		call := *e
		call.Outbound, call.Dependency = true, cmp.Or(m.Config.Collection.DependencyAt(e.URL), e.Dependency, e.URL.Hostname())
		call.Response = servable(e, m.Secret)
		m.responses[i], m.names[proxy.HostAndPort(e.URL)] = &call, call.Dependency
		for _, name := range []string{call.Dependency, e.Dependency, e.URL.Host} {
			if name != "" && m.origins[name] == nil {
				m.origins[name] = &url.URL{Scheme: cmp.Or(e.URL.Scheme, "http"), Host: e.URL.Host}
			}
		}
	}
	for e := range m.calls(recording, false) {
		m.inboundStarts = append(m.inboundStarts, e.Start)
	}
	slices.SortFunc(m.inboundStarts, time.Time.Compare)
	m.stubs = stubs.New(m.responses, m.calls(recording, false), m.loadSQL()...)
}

// Recorded returns the names of the dependencies that the recording has calls to.
func (m *Mocks) Recorded() []string {
	names := map[string]bool{}
	for _, e := range m.responses {
		names[e.Dependency] = true
	}
	for name := range m.databases {
		names[name] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func (m *Mocks) listen() (err error) {
	if m.Proxy != "" {
		address := proxy.ListenAddress(m.Proxy)
		if !proxy.IsLoopback(address) {
			return fmt.Errorf("the mocks' proxy listens on loopback only, not on %s", address)
		}
		if m.proxy, err = m.servers.Start(address, http.HandlerFunc(m.serveProxy)); err != nil {
			return fmt.Errorf("the mocks' proxy: %w", err)
		}
	}
	for _, d := range m.Dependencies {
		if d.IsDatabase() || m.databases[d.Name] != nil {
			if err := m.listenAsDatabase(d); err != nil {
				return err
			}
			continue
		}
		origin, recorded := cmp.Or(d.URL, m.origins[d.Name]), m.Recorded()
		if origin == nil {
			return fmt.Errorf("--dependency %s: the recording has no call to it; it has calls to %s", d.Name, cmp.Or(wording.List(recorded), "no dependency"))
		}
		name := d.Name
		if !slices.Contains(recorded, name) {
			name = cmp.Or(m.names[proxy.HostAndPort(cmp.Or(m.origins[d.Name], origin))], name)
		}
		handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { m.serve(w, r, name, origin) })
		if m.ports[d.Name], err = m.servers.Start(proxy.ListenAddress(d.Port), handler); err != nil {
			return fmt.Errorf("--dependency %s: %w", d.Name, err)
		}
	}
	return nil
}

// ProxyURL is the value for the service's HTTP_PROXY, or "" if there is no proxy.
func (m *Mocks) ProxyURL() string { return m.proxy }

// URL is where a dependency that was given a port is served.
func (m *Mocks) URL(dependency string) string { return m.ports[dependency] }

func newMockPass(rules chaos) *mockPass {
	p := &mockPass{chaos: rules}
	p.ctx, p.end = context.WithCancel(context.Background())
	return p
}

// Reset starts a pass, with or without the chaos rules, in which every recorded answer is unused.
// When it returns, every call of the pass before has ended and been given to OnCall.
func (m *Mocks) Reset(withChaos bool) {
	var rules chaos
	if withChaos {
		rules = newChaos(&m.Config.Replay)
	}
	m.mu.Lock()
	before := m.pass
	m.pass = newMockPass(rules)
	m.stubs.Reset()
	m.mu.Unlock()
	before.end()
	before.calls.Wait()
}

// UnusedRules tells of the chaos rules that have changed no call in this pass.
func (m *Mocks) UnusedRules() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.pass.chaos.unused()
}

// Close stops listening. When it returns, every call has been given to OnCall.
func (m *Mocks) Close() {
	m.servers.Stop(0)
	m.transport.CloseIdleConnections()
}

func (m *Mocks) serveProxy(w http.ResponseWriter, r *http.Request) {
	origin := proxy.RequestedOrigin(w, r)
	if origin == nil {
		return
	}
	name := cmp.Or(m.names[proxy.HostAndPort(origin)], m.Config.Collection.DependencyAt(origin), proxy.DependencyName(origin))
	m.serve(w, r, name, origin)
}

// servable returns a recorded response as it can be sent again: its body is decoded, and may
// change in length.
func servable(e *evidence.Exchange, secret func(string) (string, bool)) evidence.Message {
	fill := func(text string) string { return text }
	if secret != nil {
		fill = func(text string) string { return evidence.FillPlaceholders(text, secret) }
	}
	out := changedMessage(e.Response, fill)
	for name := range strings.SplitSeq("Connection Keep-Alive Proxy-Connection Transfer-Encoding Trailer Upgrade Content-Encoding Date", " ") {
		delete(out.Header, name)
	}
	if e.Method != http.MethodHead {
		delete(out.Header, "Content-Length")
	}
	if out.Header["Content-Type"] == nil {
		out.Header["Content-Type"] = nil // or net/http would guess one
	}
	return out
}

func changedMessage(m evidence.Message, change func(string) string) evidence.Message {
	out := evidence.Message{Header: make(http.Header, len(m.Header)), Body: m.Body, BodyKnown: m.BodyKnown}
	if body := change(string(m.Body)); body != string(m.Body) {
		out.Body = []byte(body)
	}
	for name, values := range m.Header {
		out.Header[name] = slices.Clone(values)
		for i, value := range values {
			out.Header[name][i] = change(value)
		}
	}
	return out
}
