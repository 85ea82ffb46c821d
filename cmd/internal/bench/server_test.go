package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/web/benchdata"
)

// builtBinary is the command as `make build` builds it. The test binary is larger, and starts slower.
func builtBinary(b *testing.B) string { return clitest.Build(b, "shipgrade/cmd/shipgrade") }

// A benchServer is the built binary serving on loopback with its default flags, its log going to a file.
type benchServer struct {
	b       *testing.B
	url     string
	pid     int
	started time.Duration // until it answered /healthz
	stop    func()
}

func serveBuilt(b *testing.B, binary, database string) *benchServer {
	address := clitest.FreeAddress(b)
	log, err := os.Create(filepath.Join(b.TempDir(), "log"))
	clitest.Check(b, err)
	defer log.Close()
	command := exec.Command(binary, "serve", "--db", database, "--listen", address)
	command.Stderr = log
	began := time.Now()
	clitest.Check(b, command.Start())
	s := &benchServer{b: b, url: "http://" + address, pid: command.Process.Pid, stop: func() {
		_, _ = command.Process.Signal(syscall.SIGTERM), command.Wait() // it may have been stopped already
	}}
	b.Cleanup(s.stop)
	for ; time.Since(began) < time.Minute; time.Sleep(200 * time.Microsecond) {
		if reply, err := http.Get(s.url + "/healthz"); err == nil {
			s.started = time.Since(began)
			clitest.Check(b, reply.Body.Close())
			return s
		}
	}
	b.Fatalf("the server did not start: %s", clitest.Read(b, log.Name()))
	return nil
}

// peakMiB is the most memory that the server has held. It needs Linux.
func (s *benchServer) peakMiB() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	if err != nil {
		s.b.Skip(err)
	}
	kib, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	clitest.Check(s.b, err)
	return kib / 1024
}

// signIn returns the Cookie header of a new member.
func (s *benchServer) signIn(database string) string {
	link := clitest.Run(s.b, "user", "add", "member", "--role", "member", "--db", database, "--server", s.url).Want(0).Stdout
	stay := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := stay.PostForm(strings.TrimSpace(link), url.Values{"password": {"sample password"}})
	clitest.Check(s.b, err)
	defer reply.Body.Close()
	return "Cookie: " + reply.Cookies()[0].Name + "=" + reply.Cookies()[0].Value
}

// request is a request as it goes over the wire.
func (s *benchServer) request(line, body string, headers ...string) []byte {
	headers = append(headers, "Host: "+strings.TrimPrefix(s.url, "http://"), "Content-Length: "+strconv.Itoa(len(body)))
	return []byte(line + " HTTP/1.1\r\n" + strings.Join(headers, "\r\n") + "\r\n\r\n" + body)
}

// A benchConn is a client that costs little, since it shares the machine with the server.
type benchConn struct {
	net.Conn
	replies *bufio.Reader
}

func (s *benchServer) dial() benchConn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	clitest.Check(s.b, err)
	return benchConn{conn, bufio.NewReaderSize(conn, 64<<10)}
}

func (c benchConn) send(request []byte, body io.Writer) error {
	if _, err := c.Write(request); err != nil {
		return err
	}
	reply, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	_, err = io.Copy(body, reply.Body)
	if reply.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%.60q: %s", request, reply.Status)
	}
	return err
}

func (s *benchServer) body(request []byte) []byte {
	var body bytes.Buffer
	conn := s.dial()
	defer conn.Close()
	clitest.Check(s.b, conn.send(request, &body))
	return body.Bytes()
}

const benchClients = 16

// rate has 16 clients send requests for a second, and fails on any error.
func (s *benchServer) rate(request func(n int64) []byte) float64 {
	var conns [benchClients]benchConn
	for i := range conns {
		conns[i] = s.dial()
		defer conns[i].Close()
	}
	var done atomic.Int64
	var clients errgroup.Group
	began := time.Now()
	for _, conn := range conns {
		clients.Go(func() (err error) {
			for err == nil && time.Since(began) < time.Second {
				err = conn.send(request(done.Add(1)), io.Discard)
			}
			return err
		})
	}
	clitest.Check(s.b, clients.Wait())
	return float64(done.Load()) / time.Since(began).Seconds()
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// reportMedian measures once in each iteration, and reports and returns the median.
func reportMedian(b *testing.B, unit string, measure func() float64) float64 {
	var values []float64
	for b.Loop() {
		values = append(values, measure())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(values), unit)
	return median(values)
}

func eachHistory(b *testing.B, run func(b *testing.B, binary, database string)) {
	binary := builtBinary(b)
	for _, reports := range []int{benchdata.Small, benchdata.Large} {
		b.Run(strconv.Itoa(reports), func(b *testing.B) { run(b, binary, benchdata.Database(b, reports)) })
	}
}

// BenchmarkPageRates sets the busiest pages against /healthz, signed in, and weighs each with its assets.
func BenchmarkPageRates(b *testing.B) {
	eachHistory(b, func(b *testing.B, binary, database string) {
		s := serveBuilt(b, binary, database)
		cookie, health := s.signIn(database), s.request("GET /healthz", "")
		grid := s.body(s.request("GET /reports?verdict=not_ready", "", cookie))
		for _, page := range []struct{ name, path string }{
			{"Grid", "/reports"}, {"Readiness", string(regexp.MustCompile(`/reports/[0-9a-f]{24}`).Find(grid))},
			{"Trend", "/services/" + benchdata.Service + "?to=" + benchdata.End.Format(time.DateOnly)},
		} {
			for _, encoding := range []string{"identity", "gzip"} {
				b.Run(page.name+"/"+encoding, func(b *testing.B) {
					request := s.request("GET "+page.path, "", cookie, "Accept-Encoding: "+encoding)
					var healthRates []float64
					pages := reportMedian(b, "pages/s", func() float64 {
						healthRates = append(healthRates, s.rate(func(int64) []byte { return health }))
						return s.rate(func(int64) []byte { return request })
					})
					b.ReportMetric(median(healthRates), "healthz/s")
					b.ReportMetric(median(healthRates)/pages, "x-slower")
					weight := len(s.body(request))
					for _, asset := range regexp.MustCompile(`/static/\w+/app\.\w+`).FindAll(grid, -1) {
						weight += len(s.body(s.request("GET "+string(asset), "", "Accept-Encoding: "+encoding)))
					}
					b.ReportMetric(float64(weight)/1000, "KB-with-assets")
				})
			}
		}
	})
}

// BenchmarkDurableReports stores graded reports, each sent as the command line sends it. With
// TEST_POSTGRES_URL set, it also runs there.
func BenchmarkDurableReports(b *testing.B) {
	measure := func(b *testing.B, binary, database string) {
		s, token := serveBuilt(b, binary, database), "Authorization: Bearer "+clitest.AdminToken(b, database)
		bodies := make([]string, 1000)
		for n := range bodies {
			body, err := json.Marshal(benchdata.Report(benchdata.Seed(), n))
			clitest.Check(b, err)
			bodies[n] = string(body)
		}
		reportMedian(b, "reports/s", func() float64 {
			return s.rate(func(n int64) []byte {
				return s.request("POST /api/v1/reports", bodies[n%1000], token, "Content-Type: application/json", "Idempotency-Key: "+db.NewID())
			})
		})
	}
	eachHistory(b, measure)
	b.Run("PostgreSQL", func(b *testing.B) { measure(b, builtBinary(b), dbtest.Postgres(b)) })
}

// BenchmarkStart times the first byte after a start.
func BenchmarkStart(b *testing.B) {
	measure := func(b *testing.B, binary string, database func() string) {
		reportMedian(b, "ms-to-first-byte", func() float64 {
			s := serveBuilt(b, binary, database())
			s.stop()
			return s.started.Seconds() * 1000
		})
	}
	b.Run("New", func(b *testing.B) {
		measure(b, builtBinary(b), func() string { return filepath.Join(b.TempDir(), "new.db") })
	})
	eachHistory(b, func(b *testing.B, binary, database string) { measure(b, binary, func() string { return database }) })
}
