package postgres

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"net/url"
	"sync"

	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
)

// Relay passes connections on to a real server, and reports their calls. It reads nothing of authentication.
// Its functions are called concurrently.
type Relay struct {
	URL *url.URL
	// Begin is given each call just before it is passed on, and Done before the client has the end of its answer.
	Begin, Done func(*evidence.SQLCall)
	// Inject, unless nil, may hold a statement of the service back after Begin. It may give it a Fault, and with
	// that a Failure or no answer in place of the server's.
	Inject func(context.Context, *evidence.SQLCall)
	// Note is told of trouble, and of what is passed on but cannot be mocked.
	Note func(sentence string)

	mu sync.Mutex
	// described holds the outlines whose descriptions were reported, and settings those of the last connection.
	described map[string]bool
	settings  map[string]string
}

// Serve passes a connection on until either side or the context ends it.
func (r *Relay) Serve(ctx context.Context, client net.Conn) {
	packet, err := readStartup(client)
	if errors.Is(err, errNotPostgres) {
		r.Note("Refused a client of " + r.URL.Host + ", as " + err.Error() + " without TLS.")
	}
	if err != nil {
		return
	}
	upstream, err := dial(ctx, r.URL)
	if err != nil {
		why := r.URL.Host + " gave no answer: " + err.Error()
		r.Note(why + ".")
		client.Write(failureMessage(fatalFailure(codeConnectionFails, why))) //nolint:errcheck // a client that left needs no reason
		return
	}
	defer upstream.Close()
	defer context.AfterFunc(ctx, func() { upstream.Close() })()
	if _, err := upstream.Write(packet); err != nil {
		return
	}
	t := r.newTap()
	if packet.parameters()["replication"] != "" {
		r.Note("Replication from " + r.URL.Host + " is passed on and not recorded.")
		t.blind = true
	}
	var both sync.WaitGroup
	pass := func(from, to net.Conn, see func(*message) error) {
		defer client.Close()
		defer upstream.Close()
		if err := pump(from, to, see); errors.Is(err, errNotPostgres) || errors.Is(err, errTooManyNames) {
			r.Note("Closed a connection to " + r.URL.Host + ", as " + err.Error() + ".")
		} else if errors.Is(err, errUnanswered) {
			reset(client)
		}
	}
	both.Go(func() {
		pass(client, upstream, func(m *message) error {
			if err := t.fromClient(m); err != nil {
				return err
			}
			return t.inject(ctx, m)
		})
	})
	pass(upstream, client, t.fromServer)
	both.Wait()
	if ctx.Err() == nil {
		t.end()
	}
}

// pump shows each message to see before it passes it on.
func pump(from io.Reader, to io.Writer, see func(*message) error) error {
	in, out := newPipe(from, to)
	defer out.Flush()
	for {
		m, err := in.next()
		if err == nil {
			err = see(&m)
		}
		if err == nil {
			err = in.forward(m, out)
		}
		if err != nil {
			return err
		}
	}
}

// withoutChannelBinding drops the mechanism that would tie SCRAM to a TLS session of which the client is no part.
func withoutChannelBinding(authentication []byte) []byte {
	if !bytes.HasPrefix(authentication, []byte{0, 0, 0, 10}) {
		return authentication
	}
	return bytes.Replace(authentication, []byte("SCRAM-SHA-256-PLUS\x00"), nil, 1)
}

// isNew reports whether a connection's settings or a statement's description have not been reported yet.
func (r *Relay) isNew(call *evidence.SQLCall) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if call.Step == evidence.SQLConnect {
		known := r.settings != nil && maps.Equal(r.settings, call.Settings)
		r.settings = call.Settings
		return !known
	}
	outline, _ := sqlshape.Split(call.SQL)
	known := r.described[outline]
	if r.described == nil || len(r.described) >= 10_000 {
		r.described = map[string]bool{}
	}
	r.described[outline] = true
	return !known
}
