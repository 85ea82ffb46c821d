package mock

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"shipgrade/cmd/internal/replay/proxy"
	"shipgrade/grader/compare/stubs"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
)

// statusMissed is what a call that no mock matches gets. A 404 could pass for the dependency's own answer.
const statusMissed = http.StatusNotImplemented

func (m *Mocks) serve(w http.ResponseWriter, r *http.Request, dependency string, origin *url.URL) {
	e := &evidence.Exchange{
		Outbound: true, Dependency: dependency, Start: time.Now(), Method: r.Method,
		URL: &url.URL{Scheme: origin.Scheme, Host: origin.Host, Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: r.URL.RawQuery},
	}
	var sent []byte
	if r.Body != http.NoBody {
		var err error
		if sent, err = io.ReadAll(io.LimitReader(r.Body, proxy.MaxBody+1)); err != nil {
			return // the service gave up before it had asked
		}
	}
	e.Request = proxy.DecodeRequest(r.Header, sent, len(sent) <= proxy.MaxBody)

	found, rule, pass := m.decide(e)
	defer pass.calls.Done()
	switch {
	case e.Mock == evidence.MockPassthrough:
		m.passThrough(pass.ctx, w, r, e, sent)
		return
	case e.Mock == evidence.MockMissed:
		e.Status, e.Response = statusMissed, plainText(e.Nearest.Explain())
	case rule != nil && !inject(pass.ctx, r, e, rule):
	default:
		recorded := m.responses[found.Number]
		e.Status, e.Response = recorded.Status, recorded.Response
		if found.Translates() {
			e.Response = changedMessage(e.Response, found.Translate)
		}
	}
	e.Millis = proxy.MillisSince(e.Start)
	m.report(e)
	respond(w, e)
}

// decide sets a call's outcome. A call that a rule denies its answer leaves that for the retry.
func (m *Mocks) decide(e *evidence.Exchange) (found stubs.Match, rule *chaosRule, pass *mockPass) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pass.calls.Add(1)
	found, matched := m.stubs.Find(e)
	switch {
	case matched:
		e.Mock = evidence.MockMatched
		rule = m.pass.chaos.firstFiring(e)
		if !rule.deniesAnswer() {
			m.stubs.Take(found)
		}
	case proxy.HostIn(m.Config.Replay.Passthrough, e.URL):
		e.Mock = evidence.MockPassthrough
	case e.Method == http.MethodConnect:
		e.Mock, e.Nearest = evidence.MockMissed, &evidence.Nearest{Differences: []string{
			"HTTPS through the proxy cannot be read, so give this dependency a port with --dependency",
		}}
	default:
		e.Mock, e.Nearest = evidence.MockMissed, m.stubs.Nearest(e)
	}
	return found, rule, m.pass
}

// inject applies a rule, and reports whether the recorded answer is still to be sent.
func inject(pass context.Context, r *http.Request, e *evidence.Exchange, rule *chaosRule) bool {
	e.Fault = rule.fault()
	if !hold(r.Context(), pass, e.Fault) {
		return false
	}
	if rule.Fault == config.FaultStatus {
		e.Status, e.Response = rule.status(), plainText("A chaos rule injected this status.")
	}
	return !rule.deniesAnswer()
}

func (m *Mocks) passThrough(pass context.Context, w http.ResponseWriter, r *http.Request, e *evidence.Exchange, sent []byte) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(pass, cancel)()
	r = r.WithContext(ctx)
	if r.Method == http.MethodConnect {
		e.Status = http.StatusOK
		m.report(e)
		proxy.Tunnel(w, r, proxy.HostAndPort(e.URL))
		return
	}
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(sent), r.Body))
	proxy.Forward(w, r, &url.URL{Scheme: e.URL.Scheme, Host: e.URL.Host}, m.transport, func(call *evidence.Exchange, _ error) {
		e.Status, e.Response, e.Millis = call.Status, call.Response, proxy.MillisSince(e.Start)
		m.report(e)
	})
}

func (m *Mocks) report(e *evidence.Exchange) {
	if m.OnCall != nil {
		m.OnCall(e)
	}
}

func plainText(text string) evidence.Message {
	return evidence.Message{Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}}, Body: []byte(text + "\n"), BodyKnown: true}
}

// respond sends a call's response, or resets the connection if it has none.
func respond(w http.ResponseWriter, e *evidence.Exchange) {
	if e.Status < http.StatusOK {
		resetConnection(w)
		return
	}
	maps.Copy(w.Header(), e.Response.Header)
	if len(e.Response.Body) > 0 {
		w.Header()["Content-Length"] = []string{strconv.Itoa(len(e.Response.Body))}
	}
	w.WriteHeader(e.Status)
	w.Write(e.Response.Body) //nolint:errcheck // a caller that left needs no answer
}

// resetConnection ends a call with a TCP reset and no answer.
func resetConnection(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		tcp.SetLinger(0) //nolint:errcheck // a plain close denies the answer too
	}
	conn.Close()
}
