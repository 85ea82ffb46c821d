package traffic_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/formats/traffic"
	"shipgrade/grader/testkit"
)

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
	e := formattest.MustRead(t, harOf(harFull)).Exchanges[0]
	testkit.Same(t, "the capture", e.URL.String(), "https://bank.test/100%25?a=1")
	e.URL = nil
	testkit.Same(t, "the capture", e, &evidence.Exchange{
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
		got := formattest.MustRead(t, harOf(`{`+harGet+`, "response": `+response+`}`)).Exchanges[0].Response
		if got.BodyKnown != known || len(got.Body) > 0 {
			t.Errorf("%s gave the body %q, known: %t", response, got.Body, got.BodyKnown)
		}
	}
}

func TestAHARNeedsAnHTTPCall(t *testing.T) {
	const inline = `{"request": {"url": "data:text/css,a%"}, "response": {"status": 1}}`
	for _, content := range []string{harOf(), harOf(inline), `{"log": {"version": "1.2"}}`} {
		formattest.Refused(t, content, "holds no HTTP call")
	}
	got := formattest.MustRead(t, harOf(inline, `{`+harGet+`}`)+"\n"+harOf(`{"request": {"method": "GET", "url": "/relative"}}`))
	testkit.Same(t, "the capture", []int{len(got.Exchanges), len(got.Notices)}, []int{2, 1})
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
		_, err := formattest.Read(harOf(`{`+harGet+`}`, entry))
		formattest.WantError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "tulip") {
			t.Errorf("%v quotes the value", err)
		}
	}
}

func TestAHARThatIsCutAnywhereIsAnError(t *testing.T) {
	whole := harOf(harFull, harFull)
	for end := 1; end < len(whole); end++ {
		formattest.Refused(t, whole[:end], "cut short")
	}
}

func TestTheLimitIsOnAHAREntryAndNotOnTheirSum(t *testing.T) {
	testkit.Must(t, formattest.ReadWithin(len(harFull)+1, traffic.ReadHAR, harOf(harFull, harFull, harFull)))
	formattest.WantError(t, formattest.ReadWithin(len(harFull)-9, traffic.ReadHAR, harOf(harFull)), "larger than the limit")
}

func TestAJSONLogIsNoHAR(t *testing.T) {
	for _, content := range []string{`{"log": "started\n", "stream": "stdout"}`, `{"log": {"level": "info"}}`} {
		formattest.Refused(t, content, "no known kind")
	}
}

func fuzzCapture(t *testing.T, content string) {
	got, _ := formattest.Read(content)
	for _, e := range got.Exchanges {
		if e.URL == nil || e.Millis < 0 || e.Status < 0 || e.Status > 999 {
			t.Errorf("an exchange breaks its contract: %+v", e)
		}
	}
}

func FuzzHAR(f *testing.F) {
	f.Add(harOf(harFull, `{`+harGet+`}`, harSQL))
	f.Fuzz(fuzzCapture)
}

func TestTheURLAndHeadersOfACallHaveALimit(t *testing.T) {
	const maxHeadBytes = 2 << 20
	call := func(start string, urlBytes, headerBytes int) string {
		return fmt.Sprintf(`{"log": {"entries": [{"request": {"method": "GET", "url": %q}, "response": {"status": 200, "headers": [{"name": "a", "value": %q}]}}]}}`,
			start+strings.Repeat("x", urlBytes-len(start)), strings.Repeat("x", headerBytes-1))
	}
	formattest.MustRead(t, call("http://a/", maxHeadBytes, maxHeadBytes))
	formattest.Refused(t, call("http://a/", maxHeadBytes+1, 1), "URL is larger than the limit of 2.0 MiB")
	formattest.Refused(t, call("http://a/", 10, maxHeadBytes+1), "headers is larger than the limit of 2.0 MiB")
	inline := call("data:image/png;base64,", 2*maxHeadBytes, 1)
	testkit.Same(t, "calls beside a long data URL", len(formattest.MustRead(t, inline+harOf(`{`+harGet+`}`)).Exchanges), 1)
}
