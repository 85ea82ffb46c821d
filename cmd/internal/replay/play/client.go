package play

import (
	"context"
	"io"
	"net/http"
	"time"

	"shipgrade/cmd/internal/replay/proxy"
)

const (
	// maxResponse is where the reading of an endless body stops. What was read then differs from the recording.
	maxResponse = 64 << 20
	maxHead     = 10 << 20
	maxIdle     = time.Minute
)

// client makes calls to the target. It knows no proxy and follows no redirect.
type client interface {
	// do returns the answer with its body, as it came.
	do(ctx context.Context, req *http.Request, deadline time.Time) (*http.Response, []byte, error)
	closeIdle()
}

func newClient(o *Options) client {
	if o.Target.Scheme == "http" && proxy.CanTellQuiet {
		return &plainClient{address: proxy.HostAndPort(o.Target)}
	}
	return newTransportClient(o.Concurrency)
}

// transportClient speaks TLS and HTTP/2 too.
type transportClient struct{ transport *http.Transport }

func newTransportClient(connections int) transportClient {
	return transportClient{&http.Transport{
		DialContext: proxy.Dial, MaxIdleConnsPerHost: connections, IdleConnTimeout: maxIdle, MaxResponseHeaderBytes: maxHead,
		DisableCompression: true, ForceAttemptHTTP2: true,
	}}
}

func (c transportClient) do(ctx context.Context, req *http.Request, deadline time.Time) (*http.Response, []byte, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	reply, err := proxy.RoundTripOnce(c.transport, req.WithContext(ctx))
	if err != nil {
		return nil, nil, err
	}
	defer reply.Body.Close()
	body, err := readBody(reply)
	return reply, body, err
}

func (c transportClient) closeIdle() { c.transport.CloseIdleConnections() }

func readBody(reply *http.Response) ([]byte, error) {
	switch size := reply.ContentLength; {
	case reply.StatusCode == http.StatusSwitchingProtocols, reply.Body == http.NoBody, reply.Request.Method == http.MethodHead:
		return nil, nil
	case size >= 0 && size <= 1<<20:
		body := make([]byte, size)
		_, err := io.ReadFull(reply.Body, body)
		return body, err
	}
	return io.ReadAll(io.LimitReader(reply.Body, maxResponse))
}
