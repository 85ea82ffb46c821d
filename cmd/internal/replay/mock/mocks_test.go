package mock

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/readiness"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

const (
	orderA, orderB = "3f2c9a1e-7b44-4d0a-9c1f-52e8a6d3b701", "a81d04c7-2e95-4f63-8b27-c09f1e5d7a42"
	orderX, orderY = "5be07d13-c8a2-49f6-a375-1d94e0c6f828", "d46f92b8-01ce-4a57-b9e3-7a25c8f01d63"
)

type mockScene struct {
	*Mocks
	mu  sync.Mutex
	saw []*evidence.Exchange
}

func mocksOf(t testing.TB, cfg string, recording ...*evidence.Exchange) *mockScene {
	t.Helper()
	s := &mockScene{}
	s.Mocks = replaytest.Must(Start(slices.Values(recording), Options{
		Config: new(replaytest.Must(config.Parse([]byte("replay: {" + cfg + "}")))), Proxy: "0", Dependencies: []replay.Dependency{{Name: "pay", Port: "0"}},
		Secret: func(name string) (string, bool) { return "filled", name == "KNOWN" },
		OnCall: func(e *evidence.Exchange) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.saw = append(s.saw, e)
		},
	}))
	t.Cleanup(s.Close)
	return s
}

// ask returns the body of a 200, and otherwise the status.
func (s *mockScene) ask(line, body string) string {
	method, target, _ := strings.Cut(line, " ")
	status, answer := replaytest.Fetch("", method, s.URL("pay")+target, body)
	if status != http.StatusOK {
		return fmt.Sprint(status)
	}
	return answer
}

func (s *mockScene) repeat(times int, line string) (answers string) {
	for range times {
		answers += s.ask(line, "") + " "
	}
	return strings.TrimSpace(answers)
}

func (s *mockScene) last() *evidence.Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.saw[len(s.saw)-1]
}

func TestEqualCallsAreAnsweredInRecordedOrder(t *testing.T) {
	s := mocksOf(t, "", replaytest.Outbound("GET /job?a=1&b=2", "", "queued"), replaytest.Outbound("GET /job?b=2&a=1", "", "done"))
	testkit.Same(t, "answers", s.repeat(3, "GET /job?b=2&a=1"), "queued done done")
	s.Reset(false)
	testkit.Same(t, "after a reset", s.ask("GET /job?a=1&b=2", ""), "queued")
}

func TestOnlyVolatileValuesAreSetAside(t *testing.T) {
	const body = `{"order":"` + orderA + `","note":"order ` + orderA + ` at 2026-01-02T03:04:05Z","item":"` + orderB + `","amount":1250,"customer_id":5,"invoice_id":5,"key":"{{secret:KEY}}"}`
	s := mocksOf(t, "", replaytest.Inbound("POST /invoices", `{"item":"`+orderB+`"}`, `{"id":5}`), replaytest.Outbound("POST /charges?v=1", body, "ok"))
	for _, c := range []struct{ line, from, to, want string }{
		{"POST /charges?v=1", orderA, orderX, "ok"},
		{"POST /charges?v=1", "2026-01-02T03", "2027-05-06T07", "ok"},
		{"POST /charges?v=1", "{{secret:KEY}}", "anything", "ok"},
		{"POST /charges?v=1", `"invoice_id":5`, `"invoice_id": 105`, "ok"},
		{"POST /charges?v=1", "1250", "1.25e3", "ok"},
		{"POST /charges?v=1", "1250", "0", "501"},
		{"POST /charges?v=1", "1250", `"1250"`, "501"},
		{"POST /charges?v=1", `"customer_id":5`, `"customer_id":6`, "501"},
		{"POST /charges?v=1", orderB, orderY, "501"},
		{"POST /charges?v=1", orderA, orderB, "501"},
		{"POST /charges?v=1", orderA, "00000000-0000-0000-0000-000000000000", "501"},
		{"POST /charges?v=1", "{{secret:KEY}}", "", "501"},
		{"POST /charges?v=1", "order 3", "refund 3", "501"},
		{"POST /charges?v=1", `"amount":1250,`, "", "501"},
		{"POST /charges?v=2", "", "", "501"},
		{"PUT /charges?v=1", "", "", "501"},
		{"POST /refunds?v=1", "", "", "501"},
	} {
		testkit.Same(t, fmt.Sprint(c), s.ask(c.line, strings.ReplaceAll(body, c.from, c.to)), c.want)
	}
}

func TestEachGeneratedIDKeepsItsOwnAnswers(t *testing.T) {
	s := mocksOf(t, "",
		replaytest.Outbound("POST /charges", `{"order":"`+orderA+`","amount":1}`, "charged "+orderA), replaytest.Outbound("POST /charges", `{"order":"`+orderB+`","amount":2}`, "charged "+orderB),
		replaytest.Outbound("GET /orders/"+orderA, "", "paid"), replaytest.Outbound("GET /orders/"+orderB, "", "declined"), replaytest.Outbound("GET /latest", "", orderB))
	testkit.Same(t, "answers", []string{
		s.ask("POST /charges", `{"amount":2,"order":"`+orderY+`"}`), s.ask("POST /charges", `{"order":"`+orderX+`","amount":1}`),
		s.repeat(2, "GET /orders/"+orderY), s.ask("GET /orders/"+orderX, ""), s.ask("GET /latest", ""),
	}, []string{"charged " + orderY, "charged " + orderX, "declined declined", "paid", orderY})
}

func TestAnEchoedSerialBecomesTheLiveOne(t *testing.T) {
	s := mocksOf(t, "", replaytest.Outbound("POST /charges", `{"orderId":5}`, `{"id":5,"order_id":5,"amount":5}`), replaytest.Inbound("POST /orders", "", `{"id":5}`))
	testkit.Same(t, "answer", s.ask("POST /charges", `{"orderId":9}`), `{"id":5,"order_id":9,"amount":5}`)
}

func TestAMissIsAFindingWithTheNearestCall(t *testing.T) {
	s := mocksOf(t, "", replaytest.Outbound("GET /charges", "", ""), replaytest.Outbound("POST /charges", `{"amount":1,"currency":"EUR","password":"first"}`, ""),
		replaytest.Outbound("POST /charges", `{"amount":1250,"currency":"USD","password":"first"}`, ""))
	s.ask("POST /charges", `{"amount":0,"currency":"USD","password":"second"}`)
	path := replaytest.WriteHAR(t, s.last())
	got := replaytest.Must(readiness.Run(t.Context(), collect.Request{Evidence: []collect.Input{{FS: os.DirFS(filepath.Dir(path)), Path: filepath.Base(path), Name: "run"}}}))
	finding := got.Measurements.MockFidelity.Findings[0]
	testkit.Same(t, "finding", []string{finding.Check, finding.Endpoint, finding.Detail}, []string{"no_match", "pay POST /charges",
		"No mock matched. The nearest recorded call is pay POST /charges: amount in the body is 0, recorded 1250; password in the body is [masked], recorded [masked]."})
}

func TestARecordedResponseIsServedDecodedAndFilled(t *testing.T) {
	packed, down := replaytest.Outbound("GET /token", "", "{{secret:KNOWN}} {{secret:OTHER}}"), replaytest.Outbound("GET /down", "", "")
	packed.Response.Header, down.Status = replaytest.Message("", "Content-Encoding", "gzip", "Content-Length", "3").Header, 0
	s := mocksOf(t, "", packed, down)
	testkit.Same(t, "body", s.ask("GET /token", ""), "filled {{secret:OTHER}}")
	testkit.Same(t, "coding", s.last().Response.Header.Get("Content-Encoding"), "")
	testkit.Same(t, "a call that got no answer", s.ask("GET /down", ""), "0")
}

func TestNothingPassesThroughUnlessTheConfigNamesTheHost(t *testing.T) {
	var reached atomic.Int32
	live := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reached.Add(1)
		replaytest.Must(io.Copy(w, r.Body))
	}))
	defer live.Close()
	recorded := replaytest.Outbound("GET /known", "", "mocked")
	recorded.URL.Host = live.Listener.Addr().String()

	closed := mocksOf(t, "passthrough: ['127.0.0.1:1']", recorded)
	_, answer := replaytest.Fetch(closed.ProxyURL(), "GET", live.URL+"/known", "")
	testkit.Same(t, "by the proxy", answer+" "+closed.last().Dependency, "mocked pay")
	status, _ := replaytest.Fetch(closed.ProxyURL(), "GET", live.URL+"/other", "")
	testkit.Same(t, "misses", fmt.Sprint(status, " ", closed.ask("GET /other", "")), "501 501")
	replaytest.Fetch(closed.ProxyURL(), "GET", "https://"+recorded.URL.Host, "")
	replaytest.Contains(t, closed.last().Nearest.Explain(), "--dependency")
	testkit.Same(t, "calls that got through", reached.Load(), 0)

	open := mocksOf(t, "passthrough: ['"+recorded.URL.Host+"']", recorded)
	testkit.Same(t, "answers", open.ask("GET /known", "")+" "+open.ask("POST /other", "echo"), "mocked echo")
	testkit.Same(t, "outcome", open.last().Mock, evidence.MockPassthrough)
}

func TestAnUnknownDependencyIsRefusedWithTheKnownOnes(t *testing.T) {
	_, err := Start(slices.Values([]*evidence.Exchange{replaytest.Outbound("GET /", "", "")}), Options{Dependencies: []replay.Dependency{{Name: "pai", Port: "0"}}})
	replaytest.Contains(t, fmt.Sprint(err), "--dependency pai", "calls to pay")
}

func TestAFaultLeavesTheAnswerForTheRetry(t *testing.T) {
	for rule, want := range map[string][2]string{
		"fault: status": {"a 503 b", "status 503"}, "fault: reset": {"a 0 b", "connection reset"},
		"fault: stall, delay_ms: 1": {"a 0 b", "stall"}, "fault: delay, delay_ms: 1": {"a b c", "delay"},
	} {
		s := mocksOf(t, "chaos: [{dependency: other, fault: reset}, {after_calls: 1, for_calls: 1, "+rule+"}]",
			replaytest.Outbound("GET /", "", "a"), replaytest.Outbound("GET /", "", "b"), replaytest.Outbound("GET /", "", "c"))
		testkit.Same(t, "before chaos is switched on", s.repeat(3, "GET /"), "a b c")
		s.Reset(true)
		answers := s.repeat(3, "GET /")
		s.Reset(false)
		testkit.Same(t, rule, [2]string{answers, s.saw[4].Fault.Name}, want)
		testkit.Same(t, "outcome", s.saw[4].Mock, evidence.MockMatched)
	}
}

func TestASeedPicksTheSameShareInEveryPass(t *testing.T) {
	pass := func(s *mockScene) string {
		s.Reset(true)
		return s.repeat(100, "GET /")
	}
	const rule = "chaos: [{fault: status, percent: 30}]"
	s := mocksOf(t, rule, replaytest.Outbound("GET /", "", "ok"))
	first := pass(s)
	testkit.Same(t, "the second pass", pass(s), first)
	testkit.Same(t, "about the share", strings.Count(first, "503") > 15 && strings.Count(first, "503") < 45, true)
	testkit.Same(t, "another seed picks the same", pass(mocksOf(t, rule+", seed: 1", replaytest.Outbound("GET /", "", "ok"))) == first, false)
}

func TestAWindowInSecondsOpensAndCloses(t *testing.T) {
	s := mocksOf(t, "chaos: [{fault: reset, after_seconds: 86400}, {fault: status, for_seconds: 0.000000001}]", replaytest.Outbound("GET /", "", "ok"))
	s.Reset(true)
	testkit.Same(t, "answers", s.repeat(2, "GET /"), "503 ok")
}

func TestAStallEndsWhenItsCallerGivesUp(t *testing.T) {
	saw := make(chan *evidence.Exchange, 1)
	m := replaytest.Must(Start(slices.Values([]*evidence.Exchange{replaytest.Outbound("GET /", "", "ok")}), Options{
		Config:       &config.Config{Replay: config.Replay{Chaos: []config.ChaosRule{{Fault: config.FaultStall}}}},
		Dependencies: []replay.Dependency{{Name: "pay", Port: "0"}}, OnCall: func(e *evidence.Exchange) { saw <- e },
	}))
	defer m.Close()
	m.Reset(true)
	conn := replaytest.Must(net.Dial("tcp", strings.TrimPrefix(m.URL("pay"), "http://")))
	replaytest.Must(io.WriteString(conn, "GET / HTTP/1.1\r\nHost: pay\r\n\r\n"))
	testkit.Must(t, conn.Close())
	e := <-saw
	testkit.Same(t, "the call", fmt.Sprint(e.Status, e.Fault.Name), "0stall")
}

// BenchmarkMocks serves 1,000 recorded calls over loopback, to clients in the same process.
func BenchmarkMocks(b *testing.B) {
	for name, request := range map[string]func(n int, id string) (line, body string){
		"same request": func(n int, _ string) (string, string) { return fmt.Sprintf("GET /v1/res%d/%d", n%20, n), "" },
		"generated id": func(n int, id string) (string, string) {
			return "POST /charges", fmt.Sprintf(`{"order":"%s%06d","amount":%d}`, id[:30], n, n%10)
		},
	} {
		b.Run(name, func(b *testing.B) {
			recording := make([]*evidence.Exchange, 1000)
			for n := range recording {
				line, body := request(n, orderA)
				recording[n] = replaytest.Outbound(line, body, `{"note":"`+strings.Repeat("x", 500)+`"}`)
			}
			m := replaytest.Must(Start(slices.Values(recording), Options{Dependencies: []replay.Dependency{{Name: "pay", Port: "0"}}}))
			defer m.Close()
			transport, calls := &http.Transport{MaxIdleConnsPerHost: 256}, atomic.Int64{}
			defer transport.CloseIdleConnections()
			b.SetParallelism(8)
			b.ResetTimer()
			b.RunParallel(func(turns *testing.PB) {
				for turns.Next() {
					line, body := request(int(calls.Add(1))%len(recording), orderX)
					method, path, _ := strings.Cut(line, " ")
					response := replaytest.Must(transport.RoundTrip(replaytest.Must(http.NewRequest(method, m.URL("pay")+path, strings.NewReader(body))))) //nolint:bodyclose // closed below
					replaytest.Must(io.Copy(io.Discard, response.Body))
					response.Body.Close()
					if response.StatusCode != http.StatusOK {
						b.Error(response.Status)
					}
				}
			})
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
		})
	}
}
