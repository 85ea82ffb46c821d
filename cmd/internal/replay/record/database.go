package record

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/postgres"
	"shipgrade/cmd/internal/replay/proxy"
	"shipgrade/grader/evidence"
)

// flushEvery is how often the statements that came between inbound calls are written.
const flushEvery = 50 * time.Millisecond

// listenAsDatabase returns the address at which the service should reach a database.
func (r *Recorder) listenAsDatabase(d replay.Dependency) (string, error) {
	r.hasDatabase = true
	relay := &postgres.Relay{URL: d.URL, Note: r.note, Done: r.writeSQL, Begin: func(call *evidence.SQLCall) {
		r.mu.Lock()
		defer r.mu.Unlock()
		call.Dependency, call.Port, call.TraceID = d.Name, r.portOf(d.Name), replay.CauseOf(call.SQL, r.underWay)
	}}
	address, err := r.servers.StartTCP(proxy.ListenAddress(d.Port), func(ctx context.Context, conn net.Conn) {
		select {
		case <-r.open:
			relay.Serve(ctx, conn)
		case <-ctx.Done():
		}
	})
	return "postgres://" + address, err
}

func (r *Recorder) writeSQL(call *evidence.SQLCall) {
	if err := r.out.WriteSQL(call); err != nil {
		r.fail(err)
	} else if !call.Chatter {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.counts.Statements++
	}
}

// beginCall takes an inbound call for a cause of statements until end is called, which may be more than once.
func (r *Recorder) beginCall(call *http.Request) (end func()) {
	e := &evidence.Exchange{Method: call.Method, URL: call.URL, Request: evidence.Message{Header: call.Header}}
	const longestForm = 16 << 10
	if call.ContentLength > 0 && call.ContentLength <= longestForm && call.Header["Expect"] == nil {
		body, _ := io.ReadAll(call.Body) // one that was cut short fails again for its length
		call.Body, e.Request = io.NopCloser(bytes.NewReader(body)), proxy.DecodeRequest(call.Header, body, true)
	}
	r.out.Expect(e)
	trace := e.TraceID()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.underWay = append(r.underWay, trace)
	return sync.OnceFunc(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		at := slices.Index(r.underWay, trace)
		r.underWay = slices.Delete(r.underWay, at, at+1)
	})
}

// flushBetweenCalls writes the statements that wait for no call, until the context ends.
func (r *Recorder) flushBetweenCalls(ctx context.Context) {
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			r.mu.Lock()
			busy := len(r.underWay) > 0
			r.mu.Unlock()
			if busy {
				continue
			}
			if err := r.out.Flush(now); err != nil {
				r.fail(err)
			}
		}
	}
}
