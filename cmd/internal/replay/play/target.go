package play

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"shipgrade/cmd/internal/replay/proxy"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
)

const pollEvery = 100 * time.Millisecond

var errTimedOut = errors.New("no answer")

// target is the service under test.
type target struct {
	url     *url.URL
	origin  string
	client  client
	timeout time.Duration
}

func newTarget(o *Options) *target {
	return &target{url: o.Target, origin: collect.Origin(o.Target), client: newClient(o), timeout: o.Timeout}
}

// await returns once the target takes connections or, given a path, answers it with a 2xx. It gives up once failure gives an error.
func (t *target) await(ctx context.Context, limit time.Duration, path string, failure func() error) error {
	for deadline := time.Now().Add(limit); ; {
		attempt, cancel := context.WithTimeout(ctx, max(time.Until(deadline), time.Second))
		err := t.ready(attempt, path)
		cancel()
		if err == nil {
			return nil
		}
		if err := failure(); err != nil {
			return fmt.Errorf("%w before %s was ready", err, t.origin)
		}
		if !time.Now().Before(deadline) {
			return fmt.Errorf("%s was not ready within %s (--wait): %w", t.origin, limit, err)
		}
		if err := sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
}

func (t *target) ready(ctx context.Context, path string) error {
	if path != "" {
		path, query, _ := strings.Cut(path, "?")
		e := &evidence.Exchange{Method: http.MethodGet, URL: t.at(path, query), Request: evidence.Message{Header: http.Header{}}}
		if err := t.call(ctx, e); err != nil || e.Status/100 == 2 {
			return err
		}
		return fmt.Errorf("%s answered %d", path, e.Status)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", proxy.HostAndPort(t.url))
	if err != nil {
		return err
	}
	defer conn.Close()
	// A container's published port takes a connection before the service listens, and drops it at once.
	if err = conn.SetReadDeadline(time.Now().Add(20 * time.Millisecond)); err == nil {
		_, err = conn.Read(make([]byte, 1))
	}
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		return nil
	}
	return errors.New("it closes each connection at once")
}

func sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// at returns the URL of a recorded path on the target. Nothing in a path or a query can change its host.
func (t *target) at(escapedPath, rawQuery string) *url.URL {
	if !strings.HasPrefix(escapedPath, "/") {
		escapedPath = "/" + escapedPath
	}
	u := &url.URL{Scheme: t.url.Scheme, Host: t.url.Host, Path: escapedPath, RawQuery: strings.ReplaceAll(rawQuery, " ", "%20")}
	if path, err := url.PathUnescape(escapedPath); err == nil && path != escapedPath {
		u.Path, u.RawPath = path, escapedPath
	}
	return u
}

// underBase puts the target's base path before a path that does not start with it.
func (t *target) underBase(u *url.URL) *url.URL {
	base := strings.TrimRight(t.url.Path, "/")
	if base == "" || strings.HasPrefix(u.Path+"/", base+"/") {
		return u
	}
	return t.at(strings.TrimRight(t.url.EscapedPath(), "/")+u.EscapedPath(), u.RawQuery)
}

// call sends e's request and fills in the rest of e. The error says why no whole answer came.
func (t *target) call(ctx context.Context, e *evidence.Exchange) error {
	req := &http.Request{Method: e.Method, URL: t.underBase(e.URL), Header: e.Request.Header, Host: e.Request.Header.Get("Host")}
	if body := e.Request.Body; len(body) > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	e.Start = time.Now()
	reply, body, err := t.client.do(ctx, req, e.Start.Add(t.timeout)) //nolint:bodyclose // the client has read it
	if err == nil {
		e.Status, e.Response = reply.StatusCode, proxy.DecodeMessage(reply.Header, body, true)
		if !e.Response.BodyKnown {
			// A body that was left out would pass on its status alone.
			e.Response.Body, e.Response.BodyKnown = body, true
		}
	}
	e.Millis = proxy.MillisSince(e.Start)
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("%w within %s (--timeout)", errTimedOut, t.timeout)
	}
	return err
}
