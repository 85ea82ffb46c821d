package record

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/har"
	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/cmd/internal/shop"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

type recorderScene struct {
	*Recorder
	path  string
	notes strings.Builder
	// stop ends the recording, and returns its calls.
	stop func() []*evidence.Exchange
}

func serverOf(t testing.TB, handler http.HandlerFunc) *url.URL {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return replaytest.Must(url.Parse(server.URL))
}

func recorderOf(t testing.TB, options Options) *recorderScene {
	t.Helper()
	s := &recorderScene{path: filepath.Join(t.TempDir(), "calls.har")}
	options.Listen, options.Note = "0", func(note string) { s.notes.WriteString(note) }
	s.Recorder = replaytest.Must(options.Start())
	out := replaytest.Must(har.Create(s.path, har.Options{}))
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		replaytest.Must(s.Record(ctx, out))
		s.Close()
		testkit.Same(t, "closing", out.Close(), nil)
	}()
	wait := func() {
		cancel()
		<-done
	}
	t.Cleanup(wait)
	s.stop = func() []*evidence.Exchange {
		wait()
		return replaytest.ReadHAR(t, s.path)
	}
	return s
}

func TestAnOutboundCallCarriesTheTraceOfItsRequest(t *testing.T) {
	var service atomic.Pointer[http.Handler]
	s := recorderOf(t, Options{
		Upstream:     serverOf(t, func(w http.ResponseWriter, r *http.Request) { (*service.Load()).ServeHTTP(w, r) }),
		Dependencies: []replay.Dependency{{Name: "payments", Port: "0", URL: serverOf(t, shop.Payments().ServeHTTP)}},
	})
	service.Store(new(shop.New(shop.Good, s.URLs["payments"], shop.InMemory())))
	testkit.Must(t, shop.Drive(t.Context(), s.URL, 1))
	const own = "4bf92f3577b34da6a3ce929d0e0e4736"
	replaytest.Fetch("", "GET", s.URL+"/healthz", "", "X-B3-Traceid", own)

	calls := replaytest.ReadHAR(t, s.path) // each is written before its caller has the answer
	testkit.Same(t, "calls", len(calls), 6)
	charge, order := calls[2], calls[3]
	testkit.Same(t, "directions", fmt.Sprint(charge.Outbound, charge.Dependency, order.Outbound), "truepaymentsfalse")
	testkit.Same(t, "one trace", charge.TraceID() != "" && charge.TraceID() == order.TraceID() && order.TraceID() != calls[4].TraceID(), true)
	testkit.Same(t, "a request's own trace", calls[5].TraceID(), own)
}

func TestBodiesPassAsTheyAreAndAreRecordedDecoded(t *testing.T) {
	const plain = "caf\xe9 \x00 binary"
	for coding, packer := range map[string]func(io.Writer) io.WriteCloser{
		"gzip":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"br":      func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
		"zstd":    func(w io.Writer) io.WriteCloser { return replaytest.Must(zstd.NewWriter(w)) },
	} {
		var packed bytes.Buffer
		w := packer(&packed)
		replaytest.Must(io.WriteString(w, plain))
		testkit.Must(t, w.Close())
		s := recorderOf(t, Options{Upstream: serverOf(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			replaytest.Must(w.Write(replaytest.Must(io.ReadAll(r.Body))))
		})})
		_, answer := replaytest.Fetch("", "POST", s.URL, packed.String(), "Content-Encoding", coding)
		e := s.stop()[0]
		testkit.Same(t, coding, []string{answer, string(e.Request.Body), string(e.Response.Body), e.Request.Header.Get("Content-Encoding")}, []string{packed.String(), plain, plain, ""})
	}
}

func TestALargeBodyPassesWholeAndIsLeftOut(t *testing.T) {
	large := strings.Repeat("x", 16<<20+1)
	s := recorderOf(t, Options{Upstream: serverOf(t, func(w http.ResponseWriter, r *http.Request) {
		replaytest.Must(w.Write(replaytest.Must(io.ReadAll(r.Body))))
	})})
	_, answer := replaytest.Fetch("", "POST", s.URL, large)
	e := s.stop()[0]
	testkit.Same(t, "passed, and known", []bool{answer == large, e.Request.BodyKnown, e.Response.BodyKnown}, []bool{true, false, false})
}

func TestAStreamIsPassedOnAsItComes(t *testing.T) {
	s := recorderOf(t, Options{Upstream: serverOf(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "first")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})})
	response := replaytest.Must(http.Get(s.URL)) //nolint:bodyclose // closed below
	testkit.Same(t, "line", replaytest.Must(bufio.NewReader(response.Body).ReadString('\n')), "first\n")
	response.Body.Close()
	e := s.stop()[0]
	testkit.Same(t, "status, and whether the body is known", fmt.Sprint(e.Status, e.Response.BodyKnown), "200 false")
}

func TestAnUpstreamThatFailsIsRecordedAsNoAnswer(t *testing.T) {
	s := recorderOf(t, Options{Upstream: serverOf(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/half" {
			fmt.Fprint(w, "half")
			w.(http.Flusher).Flush()
		}
		panic(http.ErrAbortHandler)
	})})
	silent, _ := replaytest.Fetch("", "GET", s.URL, "")
	half, _ := replaytest.Fetch("", "GET", s.URL+"/half", "")
	calls := s.stop()
	testkit.Same(t, "statuses", []int{silent, half, calls[0].Status, calls[1].Status}, []int{http.StatusBadGateway, 0, 0, 0})
	replaytest.Contains(t, s.notes.String(), s.Upstream.Host+" gave no answer")
}

func TestTheProxyReachesOnlyWhatItMay(t *testing.T) {
	var reached atomic.Int32
	allowed := serverOf(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") })
	tunneled := serverOf(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "unseen") })
	other := serverOf(t, func(http.ResponseWriter, *http.Request) { reached.Add(1) })
	s := recorderOf(t, Options{Upstream: allowed, Proxy: "0", Allowed: config.Hosts{allowed.Host}, Tunneled: config.Hosts{tunneled.Host}})

	_, answer := replaytest.Fetch(s.ProxyURL, "GET", allowed.String(), "")
	testkit.Same(t, "an allowed host", answer, "hello")
	for _, own := range []string{allowed.String(), s.URL} {
		_, answer = replaytest.Fetch(s.URL, "GET", own, "")
		testkit.Same(t, "the service's port, as a proxy to the service", answer, "hello")
	}
	_, answer = replaytest.Fetch(s.URL, "GET", other.String(), "")
	replaytest.Contains(t, answer, "no proxy", "--proxy")
	status, _ := replaytest.Fetch(s.ProxyURL, "GET", other.String(), "")
	testkit.Same(t, "another host", status, http.StatusForbidden)
	_, answer = replaytest.Fetch(s.ProxyURL, "GET", "https://"+other.Host, "")
	replaytest.Contains(t, answer, "Forbidden")

	conn := replaytest.Must(net.Dial("tcp", strings.TrimPrefix(s.ProxyURL, "http://")))
	defer conn.Close()
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: x\r\n\r\nGET / HTTP/1.0\r\n\r\n", tunneled.Host)
	replaytest.Contains(t, string(replaytest.Must(io.ReadAll(conn))), "200 Connection established", "unseen")

	calls := s.stop()
	testkit.Same(t, "recorded", fmt.Sprint(len(calls), " ", calls[0].Dependency), "3 "+allowed.Host)
	testkit.Same(t, "calls that got through", reached.Load(), 0)
	replaytest.Contains(t, s.notes.String(), "Refused a CONNECT to "+other.Host, "are not recorded")
}
