package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"database/sql"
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

// builtBinary builds the command as `make build` does. The test binary is larger, and starts slower.
func builtBinary(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "shipgrade")
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w", "-o", path, "shipgrade/cmd/shipgrade")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return path
}

// A benchServer is the built binary serving on loopback with its default flags, its log going to a file.
type benchServer struct {
	b       *testing.B
	url     string
	pid     int
	started time.Duration // until it answered /healthz
	stop    func()
}

func serveBuilt(b *testing.B, binary, database string) *benchServer {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	clitest.Check(b, err)
	clitest.Check(b, free.Close())
	log, err := os.Create(filepath.Join(b.TempDir(), "log"))
	clitest.Check(b, err)
	defer log.Close()
	command := exec.Command(binary, "serve", "--db", database, "--listen", free.Addr().String())
	command.Stderr = log
	began := time.Now()
	clitest.Check(b, command.Start())
	s := &benchServer{b: b, url: "http://" + free.Addr().String(), pid: command.Process.Pid, stop: func() {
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

// mebibytes reads a size from the process's status, such as VmRSS or its peak VmHWM. It needs Linux.
func (s *benchServer) mebibytes(field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	if err != nil {
		s.b.Skip(err)
	}
	kib, err := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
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

// perSecond has 16 clients do something for a second, and fails on any error.
func perSecond(b *testing.B, do func(client int, n int64) error) float64 {
	var done atomic.Int64
	var clients errgroup.Group
	began := time.Now()
	for client := range benchClients {
		clients.Go(func() (err error) {
			for err == nil && time.Since(began) < time.Second {
				err = do(client, done.Add(1))
			}
			return err
		})
	}
	clitest.Check(b, clients.Wait())
	return float64(done.Load()) / time.Since(began).Seconds()
}

func (s *benchServer) rate(request func(n int64) []byte) float64 {
	var conns [benchClients]benchConn
	for i := range conns {
		conns[i] = s.dial()
		defer conns[i].Close()
	}
	return perSecond(s.b, func(client int, n int64) error { return conns[client].send(request(n), io.Discard) })
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// against takes turns between two rates, and reports their medians and how many times the second is the first.
func against(b *testing.B, unit string, ours func() float64, otherUnit string, other func() float64) {
	var rates, others []float64
	for b.Loop() {
		rates, others = append(rates, ours()), append(others, other())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(rates), unit+"/s")
	b.ReportMetric(median(others), otherUnit+"/s")
	b.ReportMetric(median(others)/median(rates), "x-slower")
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
					against(b, "pages", func() float64 { return s.rate(func(int64) []byte { return request }) },
						"healthz", func() float64 { return s.rate(func(int64) []byte { return health }) })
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

// BenchmarkDurableReports sets graded reports, each sent as the command line sends it, against
// transactions of one row on the same disk. With TEST_POSTGRES_URL set, it also runs there.
func BenchmarkDurableReports(b *testing.B) {
	measure := func(b *testing.B, binary, database string, bare *sql.DB) {
		s, token := serveBuilt(b, binary, database), "Authorization: Bearer "+clitest.AdminToken(b, database)
		bodies := make([]string, 1000)
		for n := range bodies {
			body, err := json.Marshal(benchdata.Report(benchdata.Seed(), n))
			clitest.Check(b, err)
			bodies[n] = string(body)
		}
		_, err := bare.Exec(`CREATE TABLE bare (n BIGINT)`)
		clitest.Check(b, err)
		against(b, "reports", func() float64 {
			return s.rate(func(n int64) []byte {
				return s.request("POST /api/v1/reports", bodies[n%1000], token, "Content-Type: application/json", "Idempotency-Key: "+db.NewID())
			})
		}, "commits", func() float64 {
			return perSecond(b, func(_ int, n int64) error {
				_, err := bare.Exec(`INSERT INTO bare (n) VALUES ($1)`, n)
				return err
			})
		})
	}
	eachHistory(b, func(b *testing.B, binary, database string) {
		bare, err := sql.Open("sqlite", filepath.Join(b.TempDir(), "bare.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
		clitest.Check(b, err)
		defer bare.Close()
		bare.SetMaxOpenConns(1)
		measure(b, binary, database, bare)
	})
	b.Run("PostgreSQL", func(b *testing.B) {
		bare := dbtest.SQL(b, dbtest.Postgres(b))
		bare.SetMaxIdleConns(benchClients)
		measure(b, builtBinary(b), dbtest.Postgres(b), bare)
	})
}

// BenchmarkStart times the first byte after a start, and reads the server's memory a second later.
func BenchmarkStart(b *testing.B) {
	measure := func(b *testing.B, binary string, database func() string) {
		var times []time.Duration
		var sizes, own []float64
		for b.Loop() {
			s := serveBuilt(b, binary, database())
			time.Sleep(time.Second)
			times, sizes = append(times, s.started), append(sizes, s.mebibytes("VmRSS"))
			own = append(own, s.mebibytes("RssAnon"))
			s.stop()
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(times).Seconds()*1000, "ms-to-first-byte")
		b.ReportMetric(median(sizes), "MiB-idle")
		b.ReportMetric(median(own), "MiB-of-it-private")
	}
	b.Run("New", func(b *testing.B) {
		measure(b, builtBinary(b), func() string { return filepath.Join(b.TempDir(), "new.db") })
	})
	eachHistory(b, func(b *testing.B, binary, database string) { measure(b, binary, func() string { return database }) })
}
