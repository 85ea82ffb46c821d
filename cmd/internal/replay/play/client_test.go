package play

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

// A rawServer answers each request's head with the bytes that a test gives, and hangs up if told to.
type rawServer struct {
	*target
	connections, requests atomic.Int64
}

type rawAnswer func(r *http.Request) (text string, hangUp bool)

// withEachClient holds the plain client to what http.Transport does.
func withEachClient(t *testing.T, answer rawAnswer, test func(*testing.T, *rawServer)) {
	for _, name := range []string{"chosen", "transport"} {
		t.Run(name, func(t *testing.T) {
			listener := replaytest.Must(net.Listen("tcp", "127.0.0.1:0"))
			s := &rawServer{target: newTarget(&Options{Target: &url.URL{Scheme: "http", Host: listener.Addr().String()}, Concurrency: 1, Timeout: time.Minute})}
			if name == "transport" {
				s.client = newTransportClient(1)
			}
			var serving sync.WaitGroup
			defer serving.Wait()
			defer listener.Close()
			defer s.client.closeIdle()
			serving.Go(func() {
				for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
					s.connections.Add(1)
					go s.serve(conn, answer)
				}
			})
			test(t, s)
		})
	}
}

func (s *rawServer) serve(conn net.Conn, answer rawAnswer) {
	defer conn.Close()
	for in := bufio.NewReader(conn); ; {
		r, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		s.requests.Add(1)
		text, hangUp := answer(r)
		if _, err := io.WriteString(conn, text); err != nil || hangUp {
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

func (s *rawServer) send(ctx context.Context, method, path string, header http.Header, body []byte) (*evidence.Exchange, error) {
	e := &evidence.Exchange{Method: method, URL: s.at(path, ""), Request: evidence.Message{Header: header, Body: body}}
	if header == nil {
		e.Request.Header = http.Header{}
	}
	return e, s.call(ctx, e)
}

const okAnswer = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

func TestAnswersAreReadWholeHoweverTheyAreFramed(t *testing.T) {
	for name, c := range map[string]struct {
		method, text, body string
		status             int
		hangUp             bool
		connections        int64
	}{
		"by length":       {"GET", okAnswer, "ok", 200, false, 1},
		"in chunks":       {"GET", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\no\r\n1\r\nk\r\n0\r\nX-Sum: 1\r\n\r\n", "ok", 200, false, 1},
		"by closing":      {"GET", "HTTP/1.0 200 OK\r\n\r\nok", "ok", 200, true, 2},
		"after a hint":    {"GET", "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + okAnswer, "ok", 200, false, 1},
		"with no body":    {"HEAD", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n", "", 200, false, 1},
		"as the last one": {"POST", "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok", "ok", 200, false, 2},
		"as an upgrade":   {"GET", "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n", "", 101, false, 2},
	} {
		t.Run(name, func(t *testing.T) {
			withEachClient(t, func(*http.Request) (string, bool) { return c.text, c.hangUp }, func(t *testing.T, s *rawServer) {
				for range 2 {
					e, err := s.send(t.Context(), c.method, "/", nil, nil)
					if err != nil || e.Status != c.status || string(e.Response.Body) != c.body {
						t.Fatalf("got %d %q, %v", e.Status, e.Response.Body, err)
					}
				}
				if got := s.connections.Load(); got != c.connections {
					t.Errorf("%d connections, want %d", got, c.connections)
				}
			})
		})
	}
}

func TestARequestIsSentWithItsOwnHeadersAlone(t *testing.T) {
	echo := func(r *http.Request) (string, bool) {
		return "HTTP/1.0 200 OK\r\n\r\n" + string(replaytest.Must(httputil.DumpRequest(r, true))), true
	}
	withEachClient(t, echo, func(t *testing.T, s *rawServer) {
		body := strings.Repeat("b", 2*surelyBuffered)
		e, err := s.send(t.Context(), "PUT", "/a%2Fb", http.Header{"User-Agent": {"u"}, "Host": {"shop.test"}, "X-Two": {"1", "2"}}, []byte(body))
		testkit.Must(t, err)
		want := "PUT /a%2Fb HTTP/1.1\r\nHost: shop.test\r\nContent-Length: 16384\r\nUser-Agent: u\r\nX-Two: 1\r\nX-Two: 2\r\n\r\n" + body
		if got := string(e.Response.Body); got != want {
			t.Errorf("the server got %.200q", got)
		}
		if _, err := s.send(t.Context(), "GET", "/", http.Header{"X-Token": {"a\r\nX-Other: b"}}, nil); err == nil || s.requests.Load() != 1 {
			t.Errorf("a header of two lines gave %v", err)
		}
	})
}

func TestOnlyAReadIsSentAgainWhenAKeptConnectionDrops(t *testing.T) {
	dropSome := func(r *http.Request) (string, bool) {
		if r.URL.Path == "/drop" && r.Header.Get("Idempotency-Key") == "k" && r.Header.Get("X-Idempotency-Key") == "x" {
			return "", true
		}
		return okAnswer, false
	}
	for method, requests := range map[string]int64{"GET": 3, "POST": 2, "DELETE": 2} {
		withEachClient(t, dropSome, func(t *testing.T, s *rawServer) {
			_, err := s.send(t.Context(), "GET", "/", nil, nil)
			testkit.Must(t, err)
			if e, err := s.send(t.Context(), method, "/drop", http.Header{"Idempotency-Key": {"k"}, "X-Idempotency-Key": {"x"}}, nil); err == nil || e.Answered() || s.requests.Load() != requests {
				t.Errorf("%s: %d requests, want %d; error %v", method, s.requests.Load(), requests, err)
			}
		})
	}
}

func TestABrokenAnswerIsNone(t *testing.T) {
	for _, text := range []string{"hello\r\n\r\n", okAnswer[:len(okAnswer)-1], "HTTP/1.1 200 OK\r\nX-Long: " + strings.Repeat("a", maxHead) + "\r\n\r\n"} {
		withEachClient(t, func(*http.Request) (string, bool) { return text, true }, func(t *testing.T, s *rawServer) {
			if e, err := s.send(t.Context(), "GET", "/", nil, nil); err == nil || e.Answered() {
				t.Errorf("%.40q counted as an answer", text)
			}
		})
	}
}

func TestASilentTargetTimesOutAndAnInterruptEndsTheWait(t *testing.T) {
	asked := make(chan struct{}, 1)
	silent := func(r *http.Request) (string, bool) {
		if r.URL.Path == "/interrupt" {
			asked <- struct{}{}
		}
		return "", false
	}
	withEachClient(t, silent, func(t *testing.T, s *rawServer) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-asked
			cancel()
		}()
		if _, err := s.send(ctx, "GET", "/interrupt", nil, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("an interrupt gave %v", err)
		}
		s.timeout = 10 * time.Millisecond
		if _, err := s.send(t.Context(), "GET", "/", nil, nil); !errors.Is(err, errTimedOut) {
			t.Errorf("silence gave %v", err)
		}
	})
}

func TestAnAnswerThatComesBeforeALargeBodyIsReadCounts(t *testing.T) {
	withEachClient(t, func(*http.Request) (string, bool) {
		return "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n", false
	}, func(t *testing.T, s *rawServer) {
		for range 2 {
			if e, err := s.send(t.Context(), "POST", "/", nil, bytes.Repeat([]byte("b"), 8<<20)); err != nil || e.Status != http.StatusRequestEntityTooLarge {
				t.Errorf("got %d, %v", e.Status, err)
			}
		}
	})
}

func TestATargetOverTLSIsSpokenToInHTTP2(t *testing.T) {
	service := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Proto) }))
	service.EnableHTTP2 = true
	service.StartTLS()
	defer service.Close()
	s := &rawServer{target: newTarget(&Options{Target: replaytest.Must(url.Parse(service.URL)), Timeout: time.Minute})}
	s.client.(transportClient).transport.TLSClientConfig = service.Client().Transport.(*http.Transport).TLSClientConfig
	if e, err := s.send(t.Context(), "GET", "/", nil, nil); err != nil || string(e.Response.Body) != "HTTP/2.0" {
		t.Errorf("got %q, %v", e.Response.Body, err)
	}
}
