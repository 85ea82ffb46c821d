package play

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/http/httpguts"

	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/mock"
	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/grader/collect"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
)

func TestTheRateSpacesCallsAndMakesUpForNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &rateLimiter{gap: 100 * time.Millisecond}
		for range 2 {
			start := time.Now()
			for range 11 {
				if err := p.wait(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
			if took := time.Since(start); took != time.Second {
				t.Errorf("11 calls took %s", took)
			}
			time.Sleep(time.Minute) // of the bubble's clock
		}
	})
}

func TestRecoveryIsCheckedUntilABreakerCloses(t *testing.T) {
	var mocks *mock.Mocks
	var open atomic.Int64 // for how many more calls
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if open.Add(-1) < 0 {
			if reply, err := http.Get(mocks.URL("stock") + "/level"); err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK {
				return
			}
			open.Store(1)
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer service.Close()
	target, _ := url.Parse(service.URL)
	empty := evidence.Message{BodyKnown: true}
	in := &evidence.Exchange{Method: http.MethodGet, URL: &url.URL{Path: "/a"}, Status: http.StatusOK, Request: empty, Response: empty}
	out := *in
	out.Outbound, out.Dependency, out.URL = true, "stock", &url.URL{Scheme: "http", Host: "127.0.0.1:0", Path: "/level"}
	recorded := replaytest.Must(collect.NewRecorded())
	recorded.AddInbound(in, collect.PlainName("GET /a"))
	recorded.Outbound = []*evidence.Exchange{&out}
	config := &config.Config{Replay: config.Replay{Chaos: []config.ChaosRule{{Fault: config.FaultStatus}}}}
	player, err := New(recorded, config, Options{Target: target, Concurrency: 1, Repeat: 1, Timeout: time.Minute, Wait: time.Minute})
	if err == nil {
		mocks, err = player.Mock(recorded, "", []replay.Dependency{{Name: "stock", Port: "0"}})
	}
	if err != nil {
		t.Fatal(err)
	}
	defer mocks.Close()

	type answer struct {
		Chaos  bool
		Status int
	}
	var sink evidence.Sink
	var got []answer
	sink.Exchanges.Listen(func(e *evidence.Exchange) error {
		if !e.Outbound {
			got = append(got, answer{e.Replay.Chaos, e.Status})
		}
		return nil
	})
	if err := player.Play(t.Context(), &sink); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]answer{{false, 200}, {true, 503}, {true, 503}, {true, 200}}, got); diff != "" {
		t.Errorf("the passes (-want +got):\n%s", diff)
	}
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
		p, err := New(recorded, &config.Config{}, Options{Target: &url.URL{Scheme: "http", Host: "127.0.0.1"}, Getenv: func(string) string { return "given" }})
		if err != nil {
			return
		}
		if len(p.script.Steps) != recorded.Inbound.Len() {
			t.Errorf("%d steps for %d calls", len(p.script.Steps), recorded.Inbound.Len())
		}
		for _, step := range p.script.Steps {
			for name, values := range step.Recorded().Request.Header {
				if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.Join(values, ",")) {
					t.Errorf("the header %q: %q cannot be sent", name, values)
				}
			}
		}
	})
}
