package replaytest

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shipgrade/cmd/internal/replay/har"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats"
	"shipgrade/grader/testkit"
)

// Must panics at an error, so it also serves in a handler.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Contains expects each part in a text.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.3000s", part, text)
		}
	}
}

// Message takes a body, and then the names and values of headers in turn.
func Message(body string, header ...string) evidence.Message {
	m := evidence.Message{Header: http.Header{}, Body: []byte(body), BodyKnown: true}
	for i := 0; i < len(header); i += 2 {
		m.Header.Add(header[i], header[i+1])
	}
	return m
}

// Inbound is an inbound call that got a 200, given as "GET /path".
func Inbound(line, sent, answered string) *evidence.Exchange {
	method, target, _ := strings.Cut(line, " ")
	return &evidence.Exchange{
		Start: time.Now(), Method: method, URL: Must(url.Parse("http://127.0.0.1:1" + target)), Status: http.StatusOK,
		Request: Message(sent), Response: Message(answered),
	}
}

// Outbound is such a call to the dependency pay.
func Outbound(line, sent, answered string) *evidence.Exchange {
	e := Inbound(line, sent, answered)
	e.Outbound, e.Dependency = true, "pay"
	return e
}

// WriteHAR writes calls to a temporary file.
func WriteHAR(t testing.TB, calls ...*evidence.Exchange) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "calls.har")
	w := Must(har.Create(path, har.Options{}))
	for _, e := range calls {
		testkit.Must(t, w.Write(e))
	}
	testkit.Must(t, w.Close())
	return path
}

// ReadHAR reads a file as grading does.
func ReadHAR(t testing.TB, path string) (calls []*evidence.Exchange) {
	t.Helper()
	calls, _ = ReadWithSQL(t, path)
	return calls
}

// ReadWithSQL is ReadHAR for a recording of a database.
func ReadWithSQL(t testing.TB, path string) (calls []*evidence.Exchange, sql []*evidence.SQLCall) {
	t.Helper()
	file, err := formats.Recognize(path, func() (io.ReadCloser, error) { return os.Open(path) })
	testkit.Must(t, err)
	var sink evidence.Sink
	sink.Exchanges.Listen(func(e *evidence.Exchange) error {
		calls = append(calls, e)
		return nil
	})
	sink.SQLCalls.Listen(func(c *evidence.SQLCall) error {
		sql = append(sql, c)
		return nil
	})
	testkit.Must(t, file.Read(&sink))
	return calls, sql
}

// Fetch returns a status of 0 for a call with no whole answer. It decodes no body.
func Fetch(proxy, method, address, body string, header ...string) (status int, answer string) {
	transport := &http.Transport{DisableCompression: true, DisableKeepAlives: true}
	if proxy != "" {
		transport.Proxy = http.ProxyURL(Must(url.Parse(proxy)))
	}
	request := Must(http.NewRequest(method, address, strings.NewReader(body)))
	request.Header = Message("", header...).Header
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}
