package bench

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"shipgrade/cmd/internal/clitest"
)

// peer returns the program that a variable names, or else the one on PATH. It skips the benchmark if there is none.
func peer(b *testing.B, variable, name string) string {
	program, err := exec.LookPath(cmp.Or(os.Getenv(variable), name))
	if err != nil && os.Getenv(variable) == "" {
		skipBecause(b, fmt.Sprintf("%s is not on PATH, and %s does not name it", name, variable))
	}
	clitest.Check(b, err)
	return program
}

// skipBecause prints why, since without -v a skipped benchmark leaves no line.
func skipBecause(b *testing.B, why string) {
	fmt.Printf("%s skipped: %s\n", b.Name(), why)
	b.SkipNow()
}

// reportPeer reports a peer's cost for the same work, and how many times ours it is.
func reportPeer(b *testing.B, ours, theirs cost) {
	theirs.report(b, "peer-")
	b.ReportMetric(float64(theirs.wall)/float64(ours.wall), "x-as-fast")
	b.ReportMetric(theirs.peakMiB/ours.peakMiB, "x-less-memory")
}

func readJSON[T any](b *testing.B, path string) (value T) {
	clitest.Check(b, json.Unmarshal([]byte(clitest.Read(b, path)), &value, json.MatchCaseInsensitiveNames(true)))
	return value
}

// BenchmarkPeerAllure takes JUnit XML to something that a browser shows. Allure runs once, and
// writes a page for every test; Shipgrade stores the history of each.
func BenchmarkPeerAllure(b *testing.B) {
	m := newMeter(b)
	b.Setenv("ALLURE_NO_ANALYTICS", "1")
	type statistic struct{ Total, Failed int64 }
	for _, major := range []string{"2", "3"} {
		for _, cases := range []int{2000, 100_000} {
			b.Run(major+"/"+strconv.Itoa(cases), func(b *testing.B) {
				allure := peer(b, "BENCH_ALLURE"+major, "allure")
				if version, _ := m.start(b, allure, "--version").wait(); !strings.HasPrefix(version.Want(0).Stdout, major+".") {
					skipBecause(b, fmt.Sprintf("%s is not Allure %s; name that in BENCH_ALLURE%[2]s", allure, major))
				}
				s, out := newSample(b, cases, (*sample).junit), filepath.Join(b.TempDir(), "report")
				ours := reportCost(b, func() cost {
					h := m.serve(b, filepath.Join(b.TempDir(), "new.db"))
					defer h.server.stop()
					return h.submitAndBrowse(b, s)
				})
				r, theirs := m.start(b, allure, "generate", s.dir, "-o", out).wait()
				reportPeer(b, ours, theirs)
				if theirs.wall > benchTimeout-time.Second {
					b.Logf("Allure was stopped after %s, so its figures are lower bounds", benchTimeout)
					return
				}
				r.Want(0)
				var got statistic
				if major == "2" {
					got = readJSON[struct{ Statistic statistic }](b, filepath.Join(out, "widgets", "summary.json")).Statistic
				} else {
					got = readJSON[statistic](b, filepath.Join(out, "widgets", "statistic.json"))
				}
				clitest.Equal(b, "Allure's counts", got, statistic{int64(cases), s.faults})
			})
		}
	}
}

// BenchmarkPeerGoAccess reads an access log. GoAccess runs once, and builds reports that Shipgrade does not.
func BenchmarkPeerGoAccess(b *testing.B) {
	goAccess, m := peer(b, "BENCH_GOACCESS", "goaccess"), newMeter(b)
	s, out := newSample(b, accessLogs.large, accessLogs.write), filepath.Join(b.TempDir(), "report.json")
	ours := reportCost(b, func() cost { return accessLogs.measure(b, m, s) })
	r, theirs := m.start(b, goAccess, s.files[0].path, "--no-global-config", "--log-format", "COMBINED", "--no-progress", "-o", out).wait()
	r.Want(0)
	clitest.Equal(b, "the lines that GoAccess read", readJSON[struct{ General struct{ ValidRequests int } }](b, out).General.ValidRequests, s.size)
	reportPeer(b, ours, theirs)
}

// BenchmarkPeerVegeta takes turns between a replay and two seconds of vegeta, which compares no
// answer. Its cost is scaled to the replay's number of calls.
func BenchmarkPeerVegeta(b *testing.B) {
	vegeta, m := peer(b, "BENCH_VEGETA", "vegeta"), newMeter(b)
	for _, l := range replayLoads[1:] {
		b.Run(l.String(), func(b *testing.B) {
			p, calls := newPlayback(b, l), float64(l.calls*l.passes)
			var list strings.Builder
			for _, c := range p.calls {
				fmt.Fprintln(&list, c.method, p.url+c.path)
			}
			targets := clitest.Write(b, b.TempDir(), "targets", list.String())
			var attacks []cost
			ours := reportCost(b, func() cost {
				p.served.Store(0)
				r, c := m.start(b, vegeta, "attack", "-targets", targets, "-rate", "0", "-max-workers", strconv.Itoa(benchClients), "-duration", "2s", "-output", os.DevNull).wait()
				r.Want(0)
				if p.served.Load() == 0 {
					b.Fatal("no call of vegeta's was served")
				}
				scale := calls / float64(p.served.Load())
				attacks = append(attacks, cost{time.Duration(float64(c.wall) * scale), time.Duration(float64(c.cpu) * scale), c.peakMiB})
				return p.replay(b, m, l.passes)
			})
			theirs := medianCost(attacks)
			reportPeer(b, ours, theirs)
			b.ReportMetric(calls/ours.wall.Seconds(), "calls/s")
			b.ReportMetric(calls/theirs.wall.Seconds(), "peer-calls/s")
		})
	}
}

// BenchmarkPeerWireMock takes turns between two servers of the same 1,000 mocks. WireMock has 15
// seconds to warm up, and keeps no journal, whereas a replay grades every call.
func BenchmarkPeerWireMock(b *testing.B) {
	jar := os.Getenv("BENCH_WIREMOCK")
	if jar == "" {
		skipBecause(b, "BENCH_WIREMOCK does not name WireMock's standalone jar")
	}
	java, m := peer(b, "BENCH_JAVA", "java"), newMeter(b)
	var ourRate float64
	var others []float64
	var theirs cost
	ours := withMocks(b, m, func(mocks *benchServer, calls []sampleCall) {
		wireMock, server := startWireMock(b, m, java, jar, calls)
		rate, other := mockRate(mocks, calls), mockRate(server, calls)
		for range 15 {
			other()
		}
		ourRate = reportMedian(b, "calls/s", func() float64 {
			others = append(others, other())
			return rate()
		})
		_, theirs = wireMock.stop()
	})
	b.ReportMetric(ours.peakMiB, "MiB")
	b.ReportMetric(median(others), "peer-calls/s")
	b.ReportMetric(theirs.peakMiB, "peer-MiB")
	b.ReportMetric(ourRate/median(others), "x-as-fast")
}

func startWireMock(b *testing.B, m meter, java, jar string, calls []sampleCall) (*metered, *benchServer) {
	var stubs []string
	for _, c := range calls {
		stubs = append(stubs, fmt.Sprintf(`{"request":{"method":"GET","url":%q},"response":{"status":200,"headers":{"Content-Type":"application/json"},"body":%q}}`, c.path, c.answer))
	}
	root, address := b.TempDir(), clitest.FreeAddress(b)
	clitest.Write(b, root, "mappings/stubs.json", `{"mappings":[`+strings.Join(stubs, ",")+`]}`)
	host, port, _ := strings.Cut(address, ":")
	p := m.start(b, java, "-jar", jar, "--bind-address", host, "--port", port, "--root-dir", root, "--no-request-journal", "--disable-request-logging", "--disable-banner")
	for began := time.Now(); time.Since(began) < 2*time.Minute; time.Sleep(100 * time.Millisecond) {
		if reply, err := http.Get("http://" + address + "/__admin/health"); err == nil {
			clitest.Check(b, reply.Body.Close())
			return p, &benchServer{b: b, url: "http://" + address}
		}
	}
	b.Fatalf("WireMock did not start: %s", p.stderr.String())
	return nil, nil
}
