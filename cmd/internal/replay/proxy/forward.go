package proxy

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"shipgrade/grader/evidence"
)

const dialTimeout = 30 * time.Second

// NewTransport heeds no HTTP_PROXY, which may well name this very process.
func NewTransport() *http.Transport {
	return &http.Transport{
		DialContext: Dial, TLSHandshakeTimeout: dialTimeout, ForceAttemptHTTP2: true,
		DisableCompression: true, MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute,
	}
}

// RoundTripOnce is a transport's RoundTrip, but never sends a write again. http.Transport does that, when a kept
// connection drops, for one with an idempotency key: the service would act twice, and its failure would not show.
func RoundTripOnce(transport http.RoundTripper, r *http.Request) (*http.Response, error) {
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, has := r.Header[name]; has {
			// The transport knows the header in this spelling alone, and a server in any.
			r = r.Clone(r.Context())
			delete(r.Header, name)
			r.Header[strings.ToLower(name)] = values
		}
	}
	return transport.RoundTrip(r)
}

// MillisSince is a duration as an exchange holds it: in milliseconds, to the microsecond.
func MillisSince(start time.Time) float64 { return float64(time.Since(start).Microseconds()) / 1000 }

// Forward passes a request on to base and streams the answer back. It gives the call to done once,
// before the caller has all of the answer, with the reason if none came.
func Forward(w http.ResponseWriter, r *http.Request, base *url.URL, transport http.RoundTripper, done func(*evidence.Exchange, error)) {
	// An upstream may start to answer while the request is still coming.
	http.NewResponseController(w).EnableFullDuplex() //nolint:errcheck // every HTTP/1 connection can
	w.Header()["Content-Type"] = nil                 // or net/http would guess one
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(base)
			// The proxy drops these, and a query that it cannot parse.
			p.Out.URL.RawQuery = p.In.URL.RawQuery
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values := p.In.Header[name]; values != nil {
					p.Out.Header[name] = values
				}
			}
		},
		Transport: &capture{transport: transport, done: done}, ErrorLog: log.New(io.Discard, "", 0), BufferPool: &copyBuffers,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			http.Error(w, "shipgrade: "+base.Host+" gave no answer", http.StatusBadGateway)
		},
	}
	proxy.ServeHTTP(w, r)
}

// bufferPool reuses the 32 KiB through which each answer is copied. Without it, recording small
// calls takes over half as much processor time again, in collecting garbage.
type bufferPool struct{ free sync.Pool }

type copyBuffer = [32 << 10]byte

var copyBuffers = bufferPool{sync.Pool{New: func() any { return new(copyBuffer) }}}

func (p *bufferPool) Get() []byte       { return p.free.Get().(*copyBuffer)[:] }
func (p *bufferPool) Put(buffer []byte) { p.free.Put((*copyBuffer)(buffer)) }

// capture is the transport of one call.
type capture struct {
	transport http.RoundTripper
	done      func(*evidence.Exchange, error)
}

func (c *capture) RoundTrip(r *http.Request) (*http.Response, error) {
	e := &evidence.Exchange{Start: time.Now(), Method: r.Method, URL: r.URL}
	header, sent := r.Header.Clone(), &capturedBody{ReadCloser: r.Body, length: r.ContentLength, whole: r.Body == nil}
	if header.Get("User-Agent") == "" { // the proxy's way to send none
		header.Del("User-Agent")
	}
	if r.Body != nil {
		r = r.WithContext(r.Context())
		r.Body = sent
	}
	finish := func(err error) {
		body, whole := sent.captured()
		e.Millis, e.Request = MillisSince(e.Start), DecodeRequest(header, body, whole)
		c.done(e, err)
	}
	response, err := RoundTripOnce(c.transport, r)
	if err != nil {
		finish(err)
		return nil, err
	}
	e.Status, e.Response = response.StatusCode, evidence.Message{Header: response.Header.Clone(), BodyKnown: true}
	if response.Body == http.NoBody || response.ContentLength == 0 || r.Method == http.MethodHead || e.Status == http.StatusSwitchingProtocols {
		finish(nil)
		return response, nil
	}
	received := &capturedBody{ReadCloser: response.Body, length: response.ContentLength}
	received.ended = sync.OnceFunc(func() {
		body, whole := received.captured()
		// A caller may leave a stream when it likes. An upstream that breaks off has not answered.
		if err = received.failure; err != nil && r.Context().Err() == nil {
			e.Status, e.Response = 0, evidence.Message{}
			finish(err)
			return
		}
		e.Response = DecodeMessage(e.Response.Header, body, whole)
		finish(nil)
	})
	response.Body = received
	return response, nil
}

// capturedBody keeps what is read of a body, up to maxKeptBody.
type capturedBody struct {
	io.ReadCloser
	// length is the announced one, or -1.
	length int64
	// ended is called before the last bytes are handed on, and on Close.
	ended func()

	// mu is for a request's body, which the transport may still be reading when the answer ends.
	mu      sync.Mutex
	text    []byte
	read    int64
	whole   bool
	failure error
}

func (b *capturedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.mu.Lock()
	b.read += int64(n)
	if b.read <= MaxBody {
		b.text = append(b.text, p[:n]...)
	} else {
		b.text = nil
	}
	b.whole = errors.Is(err, io.EOF) || b.read == b.length
	if !b.whole {
		b.failure = err
	}
	over := b.whole || err != nil
	b.mu.Unlock()
	if over && b.ended != nil {
		b.ended()
	}
	return n, err
}

func (b *capturedBody) Close() error {
	if b.ended != nil {
		b.ended()
	}
	return b.ReadCloser.Close()
}

func (b *capturedBody) captured() (text []byte, whole bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text, b.whole && b.read <= MaxBody
}

// RequestedOrigin returns where a request to a forward proxy wants to go. It refuses any other request.
func RequestedOrigin(w http.ResponseWriter, r *http.Request) *url.URL {
	switch {
	case r.Method == http.MethodConnect && r.URL.Host != "":
		return &url.URL{Scheme: "https", Host: r.URL.Host}
	case r.URL.Host != "" && (r.URL.Scheme == "http" || r.URL.Scheme == "https"):
		return &url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host}
	}
	http.Error(w, "shipgrade: this is a forward proxy; name it in HTTP_PROXY", http.StatusBadRequest)
	return nil
}

// Tunnel answers a CONNECT, and copies bytes until either end closes or the request's context ends.
func Tunnel(w http.ResponseWriter, r *http.Request, address string) {
	far, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(r.Context(), "tcp", address)
	if err != nil {
		http.Error(w, "shipgrade: "+address+" gave no answer", http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	if _, err := io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	ctx, end := context.WithCancel(r.Context())
	defer end()
	pipe := func(to io.Writer, from io.Reader) {
		io.Copy(to, from) //nolint:errcheck // any end is the tunnel's
		end()
	}
	go pipe(far, buffered)
	go pipe(near, far)
	<-ctx.Done()
}
