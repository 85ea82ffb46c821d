package formats

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shipgrade/grader/evidence"
)

// trafficFacts is what a capture gave.
type trafficFacts struct {
	exchanges  []*evidence.Exchange
	statements []evidence.Statement
	notices    []string
}

func readCapture(l limits, content string) (got trafficFacts, err error) {
	file, err := recognize("capture", func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }, l)
	if err != nil {
		return got, err
	}
	var sink evidence.Sink
	keep(&sink.Exchanges, &got.exchanges)
	keep(&sink.Statements, &got.statements)
	keep(&sink.Notices, &got.notices)
	err = file.Read(&sink)
	return got, err
}

func mustReadCapture(t *testing.T, content string) trafficFacts {
	t.Helper()
	got, err := readCapture(standardLimits(), content)
	if err != nil {
		t.Fatalf("reading %.300q: %v", content, err)
	}
	return got
}

func wantCaptured[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func harOf(entries ...string) string {
	return `{"log": {"version": "1.2", "pages": [{"id": "p"}], "entries": [` + strings.Join(entries, ",") + `], "comment": ""}}`
}

const (
	harGet  = `"request": {"method": "GET", "url": "http://shop.test/a"}`
	harFull = `{"startedDateTime": "2026-03-01T12:00:00.1234567+02:00", "time": 12.5,
		"_direction": "outbound", "_dependency": "bank", "_mock": "no_match", "_fault": {"name": "slow", "delay_ms": 1500},
		"request": {"method": "post", "url": "https://bank.test/100%?a=1", "headers": [{"name": ":authority", "value": "x"}, {"name": "accept", "value": "*/*"}],
			"postData": {"mimeType": "application/x-www-form-urlencoded", "params": [{"name": "a", "value": "b c"}]}},
		"response": {"status": 201, "headers": [{"name": "set-cookie", "value": "a=1\nb=2"}], "content": {"mimeType": "image/png", "encoding": "base64", "text": "aGk="}}}`
)

func TestAHAREntryIsOneExchange(t *testing.T) {
	e := mustReadCapture(t, harOf(harFull)).exchanges[0]
	wantCaptured(t, e.URL.String(), "https://bank.test/100%25?a=1")
	e.URL = nil
	wantCaptured(t, e, &evidence.Exchange{
		Outbound: true, Dependency: "bank", Mock: evidence.MockMissed, Fault: &evidence.Fault{Name: "slow", Delay: 1500 * time.Millisecond},
		Start: time.Date(2026, 3, 1, 10, 0, 0, 123456700, time.UTC), Millis: 12.5, Method: "POST", Status: 201,
		Request:  evidence.Message{Header: http.Header{"Accept": {"*/*"}}, Body: []byte("a=b+c"), BodyKnown: true},
		Response: evidence.Message{Header: http.Header{"Set-Cookie": {"a=1", "b=2"}, "Content-Type": {"image/png"}}, Body: []byte("hi"), BodyKnown: true},
	})
}

func TestAHARBodyThatIsLeftOutIsNotAnEmptyOne(t *testing.T) {
	for response, known := range map[string]bool{
		`{"status": 200, "content": {"size": 0, "text": ""}}`:                    true,
		`{"status": 200, "content": {"size": 9, "text": ""}}`:                    false,
		`{"status": 200, "content": {"size": 9}}`:                                false,
		`{"status": 200, "content": {"size": 0}, "bodySize": -1}`:                false,
		`{"status": 200, "content": {"size": 0}, "bodySize": 0}`:                 true,
		`{"status": 200, "headers": [{"name": "content-length", "value": "0"}]}`: true,
		`{"status": 304, "content": {"size": 6, "text": "cached"}}`:              true,
		`{"status": -1}`: false,
		`null`:           false,
	} {
		got := mustReadCapture(t, harOf(`{`+harGet+`, "response": `+response+`}`)).exchanges[0].Response
		if got.BodyKnown != known || len(got.Body) > 0 {
			t.Errorf("%s gave the body %q, known: %t", response, got.Body, got.BodyKnown)
		}
	}
}

func TestAHARNeedsAnHTTPCall(t *testing.T) {
	const inline = `{"request": {"url": "data:text/css,a%"}, "response": {"status": 1}}`
	for _, content := range []string{harOf(), harOf(inline), `{"log": {"version": "1.2"}}`} {
		_, err := readCapture(standardLimits(), content)
		wantError(t, err, "holds no HTTP call")
	}
	got := mustReadCapture(t, harOf(inline, `{`+harGet+`}`)+"\n"+harOf(`{"request": {"method": "GET", "url": "/relative"}}`))
	wantCaptured(t, []int{len(got.exchanges), len(got.notices)}, []int{2, 1})
}

func TestABrokenHARNamesThePositionAndNoValue(t *testing.T) {
	for entry, want := range map[string]string{
		`{"request": {"method": "GET"}}`:                                   "/log/entries/1: the request has no URL",
		`{"request": {"url": "/a"}}`:                                       "has no method",
		`{"request": {"method": "GET", "url": "http://u:tulip@[/"}}`:       "URL cannot be read",
		`{` + harGet + `, "response": {"status": "tulip"}}`:                "/log/entries/1/response/status",
		`{` + harGet + `, "response": {"status": 1000}}`:                   "not an HTTP status",
		`{` + harGet + `, "startedDateTime": "tulip"}`:                     "startedDateTime is not",
		`{` + harGet + `, "_direction": "tulip"}`:                          "_direction must be",
		`{` + harGet + `, "_mock": "tulip"}`:                               "_mock must be",
		`{` + harGet + `, "_fault": {"delay_ms": -1}}`:                     "_fault.delay_ms",
		`{` + harGet + `,}`:                                                "broken JSON at byte",
		strings.Replace(harFull, `"text": "aGk="`, `"text": "tulip!?"`, 1): "is not base64",
	} {
		_, err := readCapture(standardLimits(), harOf(`{`+harGet+`}`, entry))
		wantError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "tulip") {
			t.Errorf("%v quotes the value", err)
		}
	}
}

func TestAHARThatIsCutAnywhereIsAnError(t *testing.T) {
	whole := harOf(harFull, harFull)
	for end := 1; end < len(whole); end++ {
		_, err := readCapture(standardLimits(), whole[:end])
		wantError(t, err, "cut short")
	}
}

func TestTheLimitIsOnAHAREntryAndNotOnTheirSum(t *testing.T) {
	l := standardLimits()
	l.tokenBytes = int64(len(harFull)) + 1
	if _, err := readCapture(l, harOf(harFull, harFull, harFull)); err != nil {
		t.Error(err)
	}
	l.tokenBytes -= 10
	_, err := readCapture(l, harOf(harFull))
	wantError(t, err, "larger than the limit")
}

func TestAJSONLogIsNoHAR(t *testing.T) {
	for _, content := range []string{`{"log": "started\n", "stream": "stdout"}`, `{"log": {"level": "info"}}`} {
		_, err := readCapture(standardLimits(), content)
		wantError(t, err, "no known kind")
	}
}

func fuzzCapture(t *testing.T, content string) {
	got, _ := readCapture(standardLimits(), content)
	for _, e := range got.exchanges {
		if e.URL == nil || e.Millis < 0 || e.Status < 0 || e.Status > 999 {
			t.Errorf("an exchange breaks its contract: %+v", e)
		}
	}
}

func FuzzHAR(f *testing.F) {
	f.Add(harOf(harFull, `{`+harGet+`}`))
	f.Fuzz(fuzzCapture)
}

func TestTheURLAndHeadersOfACallHaveALimit(t *testing.T) {
	call := func(start string, urlBytes, headerBytes int) string {
		return fmt.Sprintf(`{"log": {"entries": [{"request": {"method": "GET", "url": %q}, "response": {"status": 200, "headers": [{"name": "a", "value": %q}]}}]}}`,
			start+strings.Repeat("x", urlBytes-len(start)), strings.Repeat("x", headerBytes-1))
	}
	mustRead(t, call("http://a/", maxHeadBytes, maxHeadBytes))
	_, err := read(call("http://a/", maxHeadBytes+1, 1))
	wantError(t, err, "URL is larger than the limit of 2.0 MiB")
	_, err = read(call("http://a/", 10, maxHeadBytes+1))
	wantError(t, err, "headers is larger than the limit of 2.0 MiB")
	if _, err := parseTarget("data:image/png;base64," + strings.Repeat("x", maxHeadBytes)); !errors.Is(err, errNotHTTP) {
		t.Errorf("a long data URL must be passed over as any other: %v", err)
	}
}
