package play

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"

	"shipgrade/cmd/internal/replay/proxy"
	"shipgrade/grader/compare/script"
)

// surelyBuffered is how much a socket takes without the other end reading any of it.
const surelyBuffered = 8 << 10

// plainClient speaks HTTP/1.1 without TLS. It writes and parses with net/http, but on the caller's
// goroutine: http.Transport hands each call to two others, which costs as much as the call itself.
type plainClient struct {
	address string

	mu   sync.Mutex
	idle []*plainConn
}

type plainConn struct {
	net.Conn
	// in reads through limit.
	in    *bufio.Reader
	limit io.LimitedReader
	out   bytes.Buffer
	// idleSince is zero until it has served a call.
	idleSince time.Time
	// ctx closes the connection when it is done, until unwatch is called.
	ctx     context.Context
	unwatch func() bool
}

// errDropped is a connection that ended before any byte of an answer.
var errDropped = errors.New("the connection was closed")

func (c *plainClient) do(ctx context.Context, req *http.Request, deadline time.Time) (*http.Response, []byte, error) {
	if err := checkHead(req); err != nil {
		return nil, nil, err
	}
	for {
		conn, err := c.take(ctx, deadline)
		if err != nil {
			return nil, nil, err
		}
		reply, body, reusable, err := conn.exchange(req, deadline)
		if reusable {
			c.keep(conn)
		} else {
			conn.close()
		}
		if err == nil {
			return reply, body, nil
		}
		// A server may close a kept connection just as a call sets out. Only a read can be sent again without harm.
		if !errors.Is(err, errDropped) || conn.idleSince.IsZero() || !script.IsSafe(req.Method) || ctx.Err() != nil {
			return nil, nil, cmp.Or(context.Cause(ctx), err)
		}
		if req.GetBody != nil {
			req.Body, _ = req.GetBody() // from memory
		}
	}
}

// checkHead refuses what http.Transport does, and http.Request.Write would send altered.
func checkHead(req *http.Request) error {
	if !httpguts.ValidHeaderFieldName(req.Method) { // both are tokens
		return fmt.Errorf("invalid method %q", req.Method)
	}
	for name, values := range req.Header {
		if !httpguts.ValidHeaderFieldName(name) || slices.ContainsFunc(values, unsendable) {
			return fmt.Errorf("invalid header %q", name)
		}
	}
	return nil
}

// take returns the connection that was used last if it still serves, or else a new one.
func (c *plainClient) take(ctx context.Context, deadline time.Time) (*plainConn, error) {
	for conn := c.lastIdle(); conn != nil; conn = c.lastIdle() {
		if time.Since(conn.idleSince) < maxIdle && proxy.IsQuiet(conn.Conn) && (conn.ctx == ctx || conn.unwatch()) {
			return conn.watch(ctx), nil
		}
		conn.close()
	}
	dialing, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	socket, err := proxy.Dial(dialing, "tcp", c.address)
	if err != nil {
		return nil, err
	}
	conn := &plainConn{Conn: socket, limit: io.LimitedReader{R: socket}}
	conn.in = bufio.NewReaderSize(&conn.limit, 16<<10)
	return conn.watch(ctx), nil
}

func (c *plainClient) lastIdle() (conn *plainConn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.idle) - 1; last >= 0 {
		conn, c.idle = c.idle[last], c.idle[:last]
	}
	return conn
}

func (c *plainClient) keep(conn *plainConn) {
	conn.idleSince = time.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, conn)
}

func (c *plainClient) closeIdle() {
	for conn := c.lastIdle(); conn != nil; conn = c.lastIdle() {
		conn.close()
	}
}

func (c *plainConn) watch(ctx context.Context) *plainConn {
	if c.ctx != ctx {
		c.ctx, c.unwatch = ctx, context.AfterFunc(ctx, func() { c.Close() })
	}
	return c
}

func (c *plainConn) close() {
	c.unwatch()
	c.Close()
}

// exchange makes one call. Unless the connection is reusable afterwards, it must be closed.
func (c *plainConn) exchange(req *http.Request, deadline time.Time) (reply *http.Response, body []byte, reusable bool, err error) {
	c.out.Reset()
	if err := cmp.Or(req.Write(&c.out), c.SetDeadline(deadline)); err != nil {
		return nil, nil, false, err
	}
	sent := c.send()
	if reply, err = c.readHead(req); err != nil {
		return nil, nil, false, err
	}
	// The body is not closed, since that would read an endless one to its end.
	body, err = readBody(reply)
	reusable = err == nil && len(body) < maxResponse && c.in.Buffered() == 0 && reply.StatusCode != http.StatusSwitchingProtocols &&
		!reply.Close && !httpguts.HeaderValuesContainsToken(req.Header["Connection"], "close") && sent()
	return reply, body, reusable, err
}

// send writes the request, and returns what tells whether all of it has gone out. A large one is written
// beside the reading, as a server may answer before it has read it. If writing fails, the reading says why.
func (c *plainConn) send() (sent func() bool) {
	if c.out.Len() <= surelyBuffered {
		if _, err := c.Write(c.out.Bytes()); err != nil {
			return func() bool { return false }
		}
		return func() bool { return true }
	}
	text, failure := c.out.Bytes(), make(chan error, 1)
	c.out = bytes.Buffer{}
	go func() {
		_, err := c.Write(text)
		failure <- err
	}()
	return func() bool { return c.SetWriteDeadline(time.Now()) == nil && <-failure == nil }
}

// readHead passes over interim answers, such as 103 Early Hints.
func (c *plainConn) readHead(req *http.Request) (*http.Response, error) {
	c.limit.N = maxHead
	if _, err := c.in.Peek(1); errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", errDropped, err)
	}
	for {
		reply, err := http.ReadResponse(c.in, req)
		switch {
		case c.limit.N <= 0:
			return nil, errors.New("the answer's headers are over 10 MiB")
		case err != nil, reply.StatusCode/100 != 1, reply.StatusCode == http.StatusSwitchingProtocols:
			c.limit.N = math.MaxInt64
			return reply, err
		}
	}
}
