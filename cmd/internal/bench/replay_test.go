package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// A playback is a recording, and a trivial server in this process that answers as recorded.
type playback struct {
	recording, url string
	calls          []sampleCall
	// served counts the recorded calls that were answered.
	served atomic.Int64
}

// A replayLoad says how many reads are recorded, how often they are sent, and whether each answer is an order or one item.
type replayLoad struct {
	calls, passes int
	orders        bool
}

var replayLoads = []replayLoad{{100, 1, false}, {1000, 100, false}, {50_000, 1, false}, {1000, 50, true}}

func (l replayLoad) String() string {
	return fmt.Sprintf("%dx%d-%s", l.calls, l.passes, pick(l.orders, "orders", "items"))
}

func newPlayback(b *testing.B, l replayLoad) *playback {
	p, answers := &playback{}, map[string]string{}
	p.recording = newSample(b, l.calls, func(s *sample) {
		p.calls = s.reads(pick(l.orders, s.order, func(int) string { return s.item() }))
		s.har("evidence", p.calls)
	}).files[0].path
	for _, c := range p.calls {
		answers[c.path] = c.answer
	}
	p.url = clitest.Serve(b, func(w http.ResponseWriter, r *http.Request) {
		answer, known := answers[r.URL.Path]
		if !known {
			http.NotFound(w, r)
			return
		}
		p.answer(w, http.StatusOK, answer)
	})
	return p
}

// answer has the headers that a sample's recording has.
func (p *playback) answer(w http.ResponseWriter, status int, body string) {
	p.served.Add(1)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

func newOrder(made time.Time, members string) (id, order string) {
	id = fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", rand.Uint32(), rand.IntN(1<<16), rand.IntN(1<<12), rand.IntN(1<<12), rand.Int64N(1<<48))
	return id, fmt.Sprintf(`{"id":%q,"createdAt":%q,%s`, id, made.UTC().Format("2006-01-02T15:04:05.000Z"), strings.TrimPrefix(members, "{"))
}

// newPlaybackWithIDs has orders that are made, read twice and deleted. Its server gives each another id and time than the recorded ones.
func newPlaybackWithIDs(b *testing.B, calls int) *playback {
	const collection = "/v1/orders"
	p := &playback{}
	p.recording = newSample(b, calls, func(s *sample) {
		for len(p.calls) < calls {
			body := `{"items":` + s.items(2) + `}`
			id, order := newOrder(sampleTime(callSpacing*(len(p.calls)+1)), body)
			read := sampleCall{method: "GET", path: collection + "/" + id, status: http.StatusOK, answer: order}
			p.calls = append(p.calls, sampleCall{method: "POST", path: collection, body: body, status: http.StatusCreated, answer: order},
				read, read, sampleCall{method: "DELETE", path: read.path, status: http.StatusNoContent})
		}
		s.har("evidence", p.calls)
	}).files[0].path
	var mu sync.Mutex
	orders := map[string]string{}
	p.url = clitest.Serve(b, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		switch order, known := orders[r.URL.Path]; {
		case r.Method == http.MethodPost:
			id, order := newOrder(time.Now(), string(body))
			orders[collection+"/"+id] = order
			p.answer(w, http.StatusCreated, order)
		case !known:
			http.NotFound(w, r)
		case r.Method == http.MethodDelete:
			delete(orders, r.URL.Path)
			p.answer(w, http.StatusNoContent, "")
		default:
			p.answer(w, http.StatusOK, order)
		}
	})
	return p
}

// replay runs the whole command, from reading the recording to the verdict.
func (p *playback) replay(b *testing.B, m meter, passes int) cost {
	p.served.Store(0)
	r, c := m.run(b, "replay", p.recording, "--target", p.url, "--concurrency", strconv.Itoa(benchClients), "--repeat", strconv.Itoa(passes), "--json")
	calls := int64(len(p.calls) * passes)
	if passed := r.Want(console.ExitReady).Report().Measurements.Regression.Passed; passed != calls || p.served.Load() != calls {
		b.Fatalf("%d calls passed and %d were served, want %d", passed, p.served.Load(), calls)
	}
	return c
}

func BenchmarkReplay(b *testing.B) {
	m := newMeter(b)
	for _, l := range replayLoads {
		b.Run(l.String(), func(b *testing.B) { newPlayback(b, l).report(b, m, l.passes) })
	}
}

// BenchmarkReplayWithIDs has no answer equal to the recorded one, so each is compared value by value.
func BenchmarkReplayWithIDs(b *testing.B) {
	m := newMeter(b)
	for _, l := range []replayLoad{{calls: 1000, passes: 20}, {calls: 100_000, passes: 1}} {
		b.Run(fmt.Sprintf("%dx%d", l.calls, l.passes), func(b *testing.B) { newPlaybackWithIDs(b, l.calls).report(b, m, l.passes) })
	}
}

func (p *playback) report(b *testing.B, m meter, passes int) {
	c := reportCost(b, func() cost { return p.replay(b, m, passes) })
	b.ReportMetric(float64(len(p.calls)*passes)/c.wall.Seconds(), "calls/s")
}

// BenchmarkRecord lasts from the recorder's start until its file is closed.
func BenchmarkRecord(b *testing.B) {
	m := newMeter(b)
	for _, calls := range []int{160, 16_000} {
		b.Run(strconv.Itoa(calls), func(b *testing.B) {
			p, out := newPlayback(b, replayLoad{calls: calls, orders: true}), filepath.Join(b.TempDir(), "calls.har")
			c := reportCost(b, func() cost {
				recorder := m.start(b, m.binary, "record", "--upstream", p.url, "--listen", "0", "--out", out, "--force")
				sendEach(&benchServer{b: b, url: recorder.url()}, p.calls)
				r, c := recorder.stop()
				r.Says("Recorded " + wording.Plural(calls, "inbound call"))
				clitest.Equal(b, "orders in the file", strings.Count(clitest.Read(b, out), "createdAt"), calls)
				return c
			})
			b.ReportMetric(float64(calls)/c.wall.Seconds(), "calls/s")
		})
	}
}

// sendEach makes each call once, over 16 connections, and fails unless it is answered as recorded.
func sendEach(s *benchServer, calls []sampleCall) {
	var clients errgroup.Group
	for client := range benchClients {
		conn := s.dial()
		clients.Go(func() error {
			defer conn.Close()
			for i := client; i < len(calls); i += benchClients {
				var answer strings.Builder
				if err := conn.send(s.request("GET "+calls[i].path, ""), &answer); err != nil {
					return err
				}
				if answer.String() != calls[i].answer {
					return fmt.Errorf("%s was answered with %.200q", calls[i].path, answer.String())
				}
			}
			return nil
		})
	}
	clitest.Check(s.b, clients.Wait())
}

// mockRate checks a mock server's answers, and returns what measures its rate for a second.
func mockRate(s *benchServer, calls []sampleCall) func() float64 {
	sendEach(s, calls)
	requests := make([][]byte, len(calls))
	for i, c := range calls {
		requests[i] = s.request("GET "+c.path, "")
	}
	return func() float64 { return s.rate(func(n int64) []byte { return requests[int(n)%len(requests)] }) }
}

// withMocks has a replay mock 1,000 recorded calls while use runs. Its target holds the one inbound call so long.
func withMocks(b *testing.B, m meter, use func(mocks *benchServer, calls []sampleCall)) cost {
	var calls []sampleCall
	recording := newSample(b, 1000, func(s *sample) {
		calls = s.reads(s.order)
		for i := range calls {
			calls[i].marks = `"_direction":"outbound","_dependency":"stock",`
		}
		s.har("evidence", append([]sampleCall{{method: "GET", path: "/", status: http.StatusOK, answer: "{}"}}, calls...))
	}).files[0].path
	called, used, address := make(chan struct{}, 1), make(chan struct{}), clitest.FreeAddress(b)
	target := clitest.Serve(b, func(w http.ResponseWriter, r *http.Request) {
		called <- struct{}{}
		select {
		case <-used:
			_, _ = io.WriteString(w, "{}")
		case <-r.Context().Done():
		}
	})
	_, port, _ := strings.Cut(address, ":")
	p := m.start(b, m.binary, "replay", recording, "--target", target, "--dependency", "stock="+port, "--timeout", benchTimeout.String(), "--json")
	select {
	case <-called:
	case <-time.After(time.Minute):
		b.Fatalf("the replay did not begin: %s", p.stderr.String())
	}
	use(&benchServer{b: b, url: "http://" + address}, calls)
	close(used)
	r, c := p.wait()
	if served, missed := rateOf(grader.MockFidelity)(r); served < int64(len(calls)) || missed > 0 {
		b.Fatalf("%d of %d calls met no mock", missed, served)
	}
	return c
}

func BenchmarkMocks(b *testing.B) {
	c := withMocks(b, newMeter(b), func(mocks *benchServer, calls []sampleCall) { reportMedian(b, "calls/s", mockRate(mocks, calls)) })
	b.ReportMetric(c.peakMiB, "MiB")
}
