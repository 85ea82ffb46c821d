package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/cmd/internal/replay/har"
	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/report"
)

// recordedCall is a line of a recording. Request is a method and a path or a URL.
type recordedCall struct {
	request, body string
	sent, got     http.Header
	status        int
	answer        string
}

// recordedOrigin is a loopback port on which nothing can listen.
const recordedOrigin = "http://127.0.0.1:0"

// writeRecording writes the calls as they are, one after another.
func writeRecording(t testing.TB, calls ...recordedCall) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "recording.har")
	file, err := har.Create(path, har.Options{KeepCredentials: true})
	clitest.Check(t, err)
	for i, c := range calls {
		method, address, _ := strings.Cut(c.request, " ")
		if address[0] == '/' {
			address = recordedOrigin + address
		}
		u, err := url.Parse(address)
		clitest.Check(t, err)
		clitest.Check(t, file.Write(&evidence.Exchange{
			Start: time.Date(2026, 1, 1, 0, 0, i, 0, time.UTC), Millis: 900, Method: method, URL: u, Status: cmp.Or(c.status, http.StatusOK),
			Request:  evidence.Message{Header: c.sent, Body: []byte(c.body), BodyKnown: true},
			Response: evidence.Message{Header: c.got, Body: []byte(c.answer), BodyKnown: true},
		}))
	}
	clitest.Check(t, file.Close())
	return path
}

// A spyServer is a target that keeps what it was sent.
type spyServer struct {
	url      string
	mu       sync.Mutex
	requests []string
	headers  []http.Header
}

func newSpyServer(t testing.TB, handle http.HandlerFunc) *spyServer {
	w := &spyServer{}
	w.url = clitest.Serve(t, func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.mu.Lock()
		w.requests = append(w.requests, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.RequestURI, body)))
		w.headers = append(w.headers, r.Header.Clone())
		w.mu.Unlock()
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		if handle != nil {
			handle(out, r)
		}
	})
	return w
}

func (w *spyServer) saw() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.requests
}

func (w *spyServer) header(name string) (values []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, h := range w.headers {
		values = append(values, h.Get(name))
	}
	return values
}

func letters(r report.Report) map[grader.Family]grader.Letter {
	return grader.RecordedLetters(r.Readiness.Marks())
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }
