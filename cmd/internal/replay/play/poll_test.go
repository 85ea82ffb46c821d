package play

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/grader/collect"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

// played replays calls and returns the bodies that reached the sink.
func played(t *testing.T, timeout time.Duration, handle http.HandlerFunc, calls ...*evidence.Exchange) (bodies string, err error) {
	t.Helper()
	service := httptest.NewServer(handle)
	defer service.Close()
	recorded := replaytest.Must(collect.NewRecorded())
	for i, e := range calls {
		e.Start = calls[0].Start.Add(time.Duration(i) * time.Millisecond)
		recorded.AddInbound(e, collect.PlainName(e.Method+" "+e.URL.Path))
	}
	player, err := New(recorded, &config.Config{}, Options{
		Target: replaytest.Must(url.Parse(service.URL)), Concurrency: 8, Repeat: 1, Timeout: timeout, Wait: time.Minute, Getenv: func(string) string { return "given" },
	})
	testkit.Must(t, err)
	var sink evidence.Sink
	sink.Exchanges.Listen(func(e *evidence.Exchange) error {
		bodies += " " + string(e.Response.Body)
		return nil
	})
	err = player.Play(t.Context(), &sink)
	return strings.TrimSpace(bodies), err
}

// finishing is busy for some reads of any path, and then done.
func finishing(after int64) http.HandlerFunc {
	var reads atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fmt.Fprintf(w, `{"state":%q}`, map[bool]string{false: "busy", true: "done"}[reads.Add(1) > after])
		}
	}
}

const busy, done = `{"state":"busy"}`, `{"state":"done"}`

func TestAPollIsRepeatedUntilItsFinalStateAndLaterReadsWait(t *testing.T) {
	got, err := played(t, time.Minute, finishing(5),
		replaytest.Inbound("GET /job", "", busy), replaytest.Inbound("GET /job", "", done), replaytest.Inbound("GET /result", "", done))
	testkit.Must(t, err)
	testkit.Same(t, "the answers", got, done+" "+done+" "+done)
}

func TestTheReadAfterA202WaitsForItsStatus(t *testing.T) {
	accepted := replaytest.Inbound("POST /jobs", "", "")
	accepted.Status = http.StatusAccepted
	got, err := played(t, time.Minute, finishing(3), accepted, replaytest.Inbound("GET /job", "", done))
	testkit.Must(t, err)
	testkit.Same(t, "the answers", got, done)
}

func TestAPollThatNeverEndsGivesItsLastAnswer(t *testing.T) {
	got, err := played(t, time.Second, finishing(1000), replaytest.Inbound("GET /job", "", busy), replaytest.Inbound("GET /job", "", done))
	testkit.Must(t, err)
	testkit.Same(t, "the answers", got, busy+" "+busy)
}

func TestAReadThatClearsACookieOvertakesNothing(t *testing.T) {
	logout := replaytest.Inbound("GET /logout", "", "/logout")
	logout.Response.Header.Set("Set-Cookie", "sid=; Max-Age=0")
	got, err := played(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(map[string]time.Duration{"/before": 100 * time.Millisecond, "/logout": 50 * time.Millisecond}[r.URL.Path])
		fmt.Fprint(w, r.URL.Path)
	}, replaytest.Inbound("GET /before", "", "/before"), logout, replaytest.Inbound("GET /after", "", "/after"))
	testkit.Must(t, err)
	testkit.Same(t, "the order", got, "/before /logout /after")
}
