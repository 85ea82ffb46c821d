package replay

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/net/http/httpguts"

	"shipgrade/grader/collect"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
)

// A config that is taken gives faults that a mock can send, and the same ones in every pass.
func FuzzChaosRules(f *testing.F) {
	f.Add(`{fault: status, status: 429, percent: 50, endpoint: "GET /stock/{id}"}, {fault: stall, dependency: pay, after_calls: 1, for_calls: 2}`, "/stock/7")
	f.Add(`{fault: delay, delay_ms: 5, endpoint: /a/**, after_seconds: 0.5, for_seconds: 2}, {fault: reset}`, "/a/b/c")
	f.Fuzz(func(t *testing.T, rules, path string) {
		config, err := config.Parse([]byte("replay: {seed: 7, chaos: [" + rules + "]}"))
		if err != nil {
			return
		}
		first, second := newChaos(&config.Replay), newChaos(&config.Replay)
		for i := range int64(5) {
			call := &evidence.Exchange{Dependency: "pay", Method: http.MethodGet, URL: &url.URL{Path: path}, Start: time.Unix(i, 0)}
			rule, again := first.strike(call), second.strike(call)
			if (rule == nil) != (again == nil) || rule != nil && rule.String() != again.String() {
				t.Fatalf("call %d met %v, and in the next pass %v", i, rule, again)
			}
			if rule != nil && (rule.status() < 400 || rule.status() > 599 || rule.fault().Delay < 0 || rule.fault().Delay > 10*time.Minute) {
				t.Fatalf("%v gives status %d and %+v", rule, rule.status(), rule.fault())
			}
		}
	})
}

func FuzzABodyIsDecodedWithinItsLimitOrLeftOut(f *testing.F) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte("{}")); err != nil || w.Close() != nil {
		f.Fatal("gzip failed")
	}
	f.Add("identity, GZIP", packed.Bytes())
	f.Add("deflate", []byte("\xab\xae\x05\x00"))
	f.Add("br", []byte("\x8b\x00\x80{}\x03"))
	f.Add("zstd", []byte("\x28\xb5\x2f\xfd\x20\x02\x11\x00\x00{}"))
	f.Fuzz(func(t *testing.T, coding string, body []byte) {
		m := requestMessage(http.Header{"Content-Encoding": {coding}}, body, true)
		if len(m.Body) > max(maxKeptBody, len(body)) || !m.BodyKnown && m.Body != nil || m.BodyKnown == (m.Header["Content-Encoding"] != nil) {
			t.Errorf("%d bytes, known %t, under %v", len(m.Body), m.BodyKnown, m.Header)
		}
	})
}

func FuzzADependencyHasAPortAndAPlainOrigin(f *testing.F) {
	f.Add("payments=9001:https://pay.example.com:8443/")
	f.Add("db:1=0")
	f.Fuzz(func(t *testing.T, flag string) {
		list, err := ParseDependencies([]string{flag})
		if err != nil {
			return
		}
		if _, err := strconv.ParseUint(list[0].Port, 10, 16); err != nil || list[0].Name == "" {
			t.Errorf("got %+v", list[0])
		}
		if u := list[0].URL; u != nil && (u.User != nil || u.Path+u.RawQuery+u.Fragment != "" || u.Hostname() == "") {
			t.Errorf("%s is no origin", u)
		}
	})
}

// No Play is started, so nothing is sent.
func FuzzARecordingGivesStepsThatCanBeSent(f *testing.F) {
	f.Add(`{"log": {"entries": [
		{"startedDateTime": "2026-03-01T10:00:00Z", "time": 9, "request": {"method": "POST", "url": "http://shop.test/orders"},
			"response": {"status": 201, "headers": [{"name": "Set-Cookie", "value": "s={{secret:S}}"}], "content": {"text": "{\"id\":71}"}}},
		{"startedDateTime": "2026-03-01T10:00:01Z", "time": 9, "response": {"status": 200}, "request": {"method": "GET", "url": "http://shop.test/orders/71?a=b",
			"headers": [{"name": "Cookie", "value": "s={{secret:S}}"}, {"name": "Origin", "value": "http://shop.test"}]}}]}}`)
	f.Fuzz(func(t *testing.T, recording string) {
		files := fstest.MapFS{"recording": {Data: []byte(recording)}}
		recorded, err := collect.ReadRecording(t.Context(), collect.Request{Recording: []collect.Input{{FS: files, Path: "recording", Name: "recording"}}})
		if err != nil {
			return
		}
		p, err := NewPlayer(recorded, &config.Config{}, Options{Target: &url.URL{Scheme: "http", Host: "127.0.0.1"}, Getenv: func(string) string { return "given" }})
		if err != nil {
			return
		}
		if len(p.script.Steps) != len(recorded.Inbound) {
			t.Errorf("%d steps for %d calls", len(p.script.Steps), len(recorded.Inbound))
		}
		for _, step := range p.script.Steps {
			for name, values := range step.Recorded.Request.Header {
				if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.Join(values, ",")) {
					t.Errorf("the header %q: %q cannot be sent", name, values)
				}
			}
		}
	})
}
