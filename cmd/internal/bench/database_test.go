package bench

import (
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db/dbtest"
	"shipgrade/grader/wording"
)

const pgbenchClients, pgbenchTurns = 8, 5000

// A pgbench runs the select-only script, always with the same statements. Its benchmarks need a server, as from .ci/with-postgres.
type pgbench struct {
	b             *testing.B
	program, mode string
	server        *url.URL
}

func eachQueryMode(b *testing.B, run func(b *testing.B, m meter, p *pgbench)) {
	program := peer(b, "BENCH_PGBENCH", "pgbench")
	if os.Getenv("TEST_POSTGRES_URL") == "" {
		skipBecause(b, "TEST_POSTGRES_URL is not set; run it under .ci/with-postgres")
	}
	server, err := url.Parse(dbtest.Postgres(b))
	clitest.Check(b, err)
	server.RawQuery = "sslmode=disable&options=-csearch_path%3D" + server.Query().Get("search_path")
	clitest.Check(b, exec.CommandContext(b.Context(), program, "--initialize", server.String()).Run())
	m := newMeter(b)
	for _, mode := range []string{"simple", "prepared"} {
		b.Run(mode, func(b *testing.B) { run(b, m, &pgbench{b, program, mode, server}) })
	}
}

var pgbenchRate = regexp.MustCompile(`tps = ([\d.]+)`)

// rate returns the statements a second at an address. pgbench fails if one does.
func (p *pgbench) rate(address string) float64 {
	at := *p.server
	at.Host = address
	said, err := exec.CommandContext(p.b.Context(), p.program, "--select-only", "--no-vacuum", "--random-seed=1", "--protocol="+p.mode,
		"--client="+strconv.Itoa(pgbenchClients), "--transactions="+strconv.Itoa(pgbenchTurns), at.String()).CombinedOutput()
	found := pgbenchRate.FindSubmatch(said)
	if err != nil || found == nil {
		p.b.Fatalf("pgbench: %v: %s", err, said)
	}
	rate, err := strconv.ParseFloat(string(found[1]), 64)
	clitest.Check(p.b, err)
	return rate
}

// record returns the rate through a recorder, and what the recorder cost.
func (p *pgbench) record(m meter, out string) (float64, cost) {
	address := clitest.FreeAddress(p.b)
	recorder := m.start(p.b, m.binary, "record", "--upstream", clitest.Serve(p.b, nil), "--listen", "0", "--out", out, "--force",
		"--dependency", "db="+address[strings.IndexByte(address, ':')+1:]+":postgres://"+p.server.Host)
	recorder.url()
	rate := p.rate(address)
	r, c := recorder.stop()
	// pgbench first counts the branches.
	r.Says(wording.Plural(pgbenchClients*pgbenchTurns+1, "SQL statement"))
	return rate, c
}

// plainProxy returns the address of a proxy that copies bytes and reads none.
func plainProxy(b *testing.B, to string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	clitest.Check(b, err)
	b.Cleanup(func() { listener.Close() })
	pass := func(from, to net.Conn) {
		defer to.Close()
		// For messages this small, a buffer is faster than the splice that two bare connections would get.
		_, _ = io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from})
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", to)
			if err != nil {
				client.Close()
				continue
			}
			go pass(client, server)
			go pass(server, client)
		}
	}()
	return listener.Addr().String()
}

// BenchmarkRecordDatabase says how many times as long pgbench takes through the recorder as through a plain TCP proxy.
func BenchmarkRecordDatabase(b *testing.B) {
	eachQueryMode(b, func(b *testing.B, m meter, p *pgbench) {
		proxy, out := plainProxy(b, p.server.Host), filepath.Join(b.TempDir(), "calls.har")
		var rates []float64
		var costs []cost
		reportMedian(b, "x-as-long", func() float64 {
			rate, c := p.record(m, out)
			rates, costs = append(rates, rate), append(costs, c)
			return p.rate(proxy) / rate
		})
		b.ReportMetric(median(rates), "statements/s")
		medianCost(costs).report(b, "")
	})
}

// BenchmarkMockDatabase says how many times as many statements a second shipgrade mock answers as PostgreSQL does.
func BenchmarkMockDatabase(b *testing.B) {
	eachQueryMode(b, func(b *testing.B, m meter, p *pgbench) {
		recording := filepath.Join(b.TempDir(), "calls.har")
		p.record(m, recording)
		var rates []float64
		var costs []cost
		reportMedian(b, "x-as-fast", func() float64 {
			mock := m.start(b, m.binary, "mock", recording, "--dependency", "db=0")
			for deadline := time.Now().Add(time.Minute); !strings.HasSuffix(mock.stdout.String(), "\n") && time.Now().Before(deadline); {
				time.Sleep(10 * time.Millisecond)
			}
			rate := p.rate(strings.TrimSpace(strings.TrimPrefix(mock.stdout.String(), "db=postgres://")))
			r, c := mock.stop()
			r.Says("Answered " + wording.Plural(pgbenchClients*pgbenchTurns+1, "call") + ", and missed 0.")
			rates, costs = append(rates, rate), append(costs, c)
			return rate / p.rate(p.server.Host)
		})
		b.ReportMetric(median(rates), "statements/s")
		medianCost(costs).report(b, "")
	})
}
