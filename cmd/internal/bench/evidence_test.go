package bench

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/grader/formats"
	"shipgrade/grader/quality"
	"shipgrade/grader/rollout"
)

// A workload is a kind of input to one of the commands that grade files.
type workload struct {
	command string
	// name starts with the kind of file, as package formats has it.
	name         string
	small, large int
	write        func(*sample)
	// count returns how many items, and how many with a fault, the command's JSON shows.
	count func(clitest.Result) (items, faults int64)
}

var workloads = []workload{
	{"grade", "JUnit XML", 200, 100_000, (*sample).junit, rateOf(grader.Regression)},
	{"grade", "go test -json", 200, 100_000, (*sample).goTest, rateOf(grader.Regression)},
	{"grade", "TRX", 200, 100_000, (*sample).trx, rateOf(grader.Regression)},
	{"grade", "NUnit 3 XML", 200, 100_000, (*sample).nunit, rateOf(grader.Regression)},
	{"grade", "xUnit.net XML", 200, 100_000, (*sample).xunit, rateOf(grader.Regression)},
	{"grade", "Jest or Vitest JSON", 200, 100_000, (*sample).jest, rateOf(grader.Regression)},
	{"grade", "Playwright JSON", 200, 100_000, (*sample).playwright, rateOf(grader.Regression)},
	{"grade", "CTRF", 200, 100_000, (*sample).ctrf, rateOf(grader.Regression)},
	{"grade", "TAP", 200, 100_000, (*sample).tap, rateOf(grader.Regression)},
	{"grade", "HAR with OpenAPI 3.0", 100, 20_000, harWithSpec("3.0.3"), rateOf(grader.SpecAdherence)},
	{"grade", "HAR with OpenAPI 3.1", 100, 20_000, harWithSpec("3.1.0"), rateOf(grader.SpecAdherence)},
	{"grade", "HAR with its recording", 100, 20_000, harWithRecording(false), rateOf(grader.Regression)},
	{"grade", "HAR with its recording shuffled", 100, 20_000, harWithRecording(true), rateOf(grader.Regression)},
	{"grade", "proxymock RRPair Markdown", 20, 2000, (*sample).rrPairFiles, rateOf(grader.MockFidelity)},
	{"grade", "proxymock RRPair JSON", 100, 20_000, (*sample).rrPairLines, rateOf(grader.MockFidelity)},
	{"grade", "k6 summary", 20, 10_000, (*sample).k6Summary, rateOf(grader.Regression)},
	{"grade", "k6 JSON lines", 200, 50_000, (*sample).k6Lines, countLoadChecks},
	{"grade", "JMeter CSV", 200, 200_000, (*sample).jmeterCSV, rateOf(grader.Regression)},
	{"grade", "JMeter XML", 200, 100_000, (*sample).jmeterXML, rateOf(grader.Regression)},
	{"grade", "vegeta JSON lines", 200, 200_000, (*sample).vegeta, rateOf(grader.Regression)},
	{"grade", "WireMock journal", 100, 20_000, (*sample).wireMockJournal, rateOf(grader.MockFidelity)},
	{"grade", "SARIF", 20, 20_000, (*sample).sarif, func(r clitest.Result) (int64, int64) {
		found := findingsCount(r.Report().Measurements.Security.Findings)
		return found, found
	}},
	{"grade", "Measurements JSON", 20, 20_000, (*sample).measurements, rateOf(grader.Regression)},
	{"grade", "Kubernetes pods or events", 3, 5000, (*sample).pods, func(r clitest.Result) (int64, int64) {
		return uncounted, findingsCount(r.Report().Measurements.RuntimeHealth.Findings)
	}},
	{"grade", "PostgreSQL log", 200, 100_000, postgresLogs(".log", postgresPlain), rateOf(grader.DataLayer)},
	{"grade", "PostgreSQL jsonlog", 200, 100_000, postgresLogs(".json", postgresJSON), rateOf(grader.DataLayer)},
	{"grade", "PostgreSQL csvlog", 200, 100_000, postgresLogs(".csv", postgresCSV), rateOf(grader.DataLayer)},
	{"grade", "Go cover profile", 1000, 1_000_000, goProfile.write, rateOf(grader.CodeCoverage)},
	{"grade", "lcov", 1000, 1_000_000, lcov.write, rateOf(grader.CodeCoverage)},
	{"grade", "Cobertura XML", 1000, 1_000_000, cobertura.write, rateOf(grader.CodeCoverage)},
	{"grade", "JaCoCo XML", 1000, 1_000_000, jacoco.write, rateOf(grader.CodeCoverage)},
	{"grade", "Clover XML", 1000, 1_000_000, clover.write, rateOf(grader.CodeCoverage)},
	accessLogs,
	{"quality", "Quality JSON", 20, 100_000, (*sample).review, countIssues},
	{"quality", "axe-core JSON", 5, 20_000, (*sample).axe, countIssues},
	{"quality", "JUnit XML", 200, 100_000, (*sample).junit, func(r clitest.Result) (int64, int64) {
		criteria := r.Quality().Dimensions[0].Criteria
		return criteria.Total, criteria.Total - criteria.Passed
	}},
	{"rollout", "Rollout JSON", 200, 1_000_000, (*sample).framesAsJSON, countFrames},
	{"rollout", "text", 200, 1_000_000, (*sample).framesAsText, countFrames},
	{"rollout", "Go benchmarks", 10, 1000, (*sample).goBenchmarks, countBenchmarks},
}

// accessLogs go with a run that makes every read and no other call.
var accessLogs = workload{"grade", "access log", 1000, 1_000_000, func(s *sample) {
	s.accessLog()
	var calls []sampleCall
	for _, word := range sampleWords {
		calls = append(calls, sampleCall{method: "GET", path: "/v1/" + word + "s/7", status: 200, answer: s.item()})
	}
	s.har("evidence", calls)
}, rateOf(grader.Coverage)}

// uncounted stands for a number of items that a result does not show.
const uncounted = -1

// countLoadChecks leaves out the requests, which count again what the checks do.
func countLoadChecks(r clitest.Result) (all, failed int64) {
	for _, part := range r.Report().Measurements.Regression.Parts {
		if part.Name == grader.PartLoad {
			return part.Total, part.Total - part.Passed
		}
	}
	return 0, 0
}

func rateOf(family grader.Family) func(clitest.Result) (int64, int64) {
	return func(r clitest.Result) (int64, int64) {
		rate := r.Report().Measurements.Rate(family)
		if rate == nil {
			r.T.Fatalf("%s was not measured: %.1000s", family, r.Stdout)
		}
		return rate.Total, rate.Total - rate.Passed
	}
}

func findingsCount(findings []grader.Finding) (count int64) {
	for _, f := range findings {
		count += f.Count
	}
	return count
}

func countIssues(r clitest.Result) (issues, critical int64) {
	for _, row := range r.Quality().Dimensions {
		issues, critical = issues+row.Open.Critical+row.Open.Major+row.Open.Minor, critical+row.Open.Critical
	}
	return issues, critical
}

func countFrames(r clitest.Result) (int64, int64) {
	card := r.Rollout().Scorecard
	return card.TotalFramesCompared, card.TotalFramesCompared - card.TotalFramesMatched
}

func countBenchmarks(r clitest.Result) (all, failed int64) {
	for _, m := range r.Rollout().Gate.Rows {
		all, failed = all+1, failed+pick[int64](m.Status == rollout.Fail, 1, 0)
	}
	return all, failed
}

// verify stops the benchmark unless a result shows every item and every fault of its sample.
func (w *workload) verify(r clitest.Result, s *sample) {
	if r.Exit == console.ExitError {
		r.T.Fatal(r.Stderr)
	}
	if items, faults := w.count(r); items != int64(s.size) && items != uncounted || faults != s.faults {
		r.T.Fatalf("the result shows %d faults in %d items, want %d in %d", faults, items, s.faults, s.size)
	}
}

func (w *workload) args(s *sample) []string {
	return append([]string{w.command, "--json"}, s.args()...)
}

func (w *workload) measure(b *testing.B, m meter, s *sample) cost {
	r, c := m.run(b, w.args(s)...)
	w.verify(r, s)
	return c
}

// BenchmarkEvidence takes each kind of input from its files to a printed verdict. Where the
// parsing alone is a yardstick, x-parse is how many times as long the whole process takes.
func BenchmarkEvidence(b *testing.B) {
	m := newMeter(b)
	for _, w := range workloads {
		for _, size := range []int{w.small, w.large} {
			b.Run(path.Join(w.command, benchName(w.name), strconv.Itoa(size)), func(b *testing.B) {
				s := newSample(b, size, w.write)
				c := reportCost(b, func() cost { return w.measure(b, m, s) })
				if parse := bareParsers[w.name]; parse != nil && size == w.large {
					b.ReportMetric(float64(c.wall)/float64(timeParsing(b, s, parse)), "x-parse")
				}
			})
		}
	}
}

var bareParsers = map[string]func(io.ReadCloser) error{
	"JUnit XML": func(file io.ReadCloser) (err error) {
		for decoder := xml.NewDecoder(file); err == nil; {
			_, err = decoder.Token()
		}
		return pick(errors.Is(err, io.EOF), nil, err)
	},
	"Quality JSON": func(file io.ReadCloser) error { return json.UnmarshalRead(file, new(quality.Evidence)) },
	"Rollout JSON": func(file io.ReadCloser) error {
		return json.UnmarshalRead(file, new(struct {
			Scenarios []struct{ Baseline, Candidate []string }
		}), json.MatchCaseInsensitiveNames(true))
	},
	"text": func(file io.ReadCloser) error {
		return formats.EachLine(func() (io.ReadCloser, error) { return file, nil }, func(string) error { return nil })
	},
}

// timeParsing returns the median of three times that parsing all of a sample's files takes.
func timeParsing(b *testing.B, s *sample, parse func(io.ReadCloser) error) time.Duration {
	var times [3]time.Duration
	for i := range times {
		began := time.Now()
		for _, f := range s.files {
			file, err := os.Open(f.path)
			clitest.Check(b, err)
			clitest.Check(b, parse(file))
			_ = file.Close() // a parser may have closed it
		}
		times[i] = time.Since(began)
	}
	return median(times[:])
}

// uploadRoutes are, for each command, its form, its call of the API, and where the API has its result.
var uploadRoutes = map[string]struct{ form, call, stored string }{
	"grade":   {"/reports/new", "/api/v1/uploads", "/api/v1/reports/$id"},
	"quality": {"/quality/new", "/api/v1/uploads/quality", "/api/v1/quality/iterations/$id"},
	"rollout": {"/rollouts/new", "/api/v1/uploads/rollout", "/api/v1/rollouts/$id/bundle"},
}

// BenchmarkUpload sends each large input to a new server: through the form, until the page of the
// result has loaded, and through the API. The memory is the server's peak over all iterations.
func BenchmarkUpload(b *testing.B) {
	binary := builtBinary(b)
	for _, w := range workloads {
		b.Run(path.Join(w.command, benchName(w.name)), func(b *testing.B) {
			s, routes := newSample(b, w.large, w.write), uploadRoutes[w.command]
			form, contentType := s.form()
			for _, route := range []string{routes.form, routes.call} {
				b.Run(pick(route == routes.form, "browser", "API"), func(b *testing.B) {
					database := filepath.Join(b.TempDir(), "new.db")
					server := serveBuilt(b, binary, database)
					token := "Authorization: Bearer " + clitest.AdminToken(b, database)
					credential := pick(route == routes.form, server.signIn(database), token)
					reportCost(b, func() cost {
						began := time.Now()
						id := server.upload(route, form, credential, "Content-Type: "+contentType)
						c := cost{wall: time.Since(began), peakMiB: server.peakMiB()}
						stored := server.body(server.request("GET "+strings.Replace(routes.stored, "$id", id, 1), "", token))
						w.verify(clitest.Result{T: b, Stdout: string(stored)}, s)
						return c
					})
				})
			}
		})
	}
}

func (s *sample) form() (body []byte, contentType string) {
	var content bytes.Buffer
	form := multipart.NewWriter(&content)
	clitest.Check(s.b, errors.Join(form.WriteField("service", "shop"), form.WriteField("build", "v1")))
	for _, f := range s.files {
		part, err := form.CreateFormFile(f.field, filepath.Base(f.path))
		clitest.Check(s.b, err)
		_, err = io.WriteString(part, clitest.Read(s.b, f.path))
		clitest.Check(s.b, err)
	}
	clitest.Check(s.b, form.Close())
	return content.Bytes(), form.FormDataContentType()
}

// upload follows a redirect, as a browser does, and returns the id of what was stored.
func (s *benchServer) upload(route string, form []byte, headers ...string) (id string) {
	request, err := http.NewRequest(http.MethodPost, s.url+route, bytes.NewReader(form))
	clitest.Check(s.b, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	reply, err := http.DefaultClient.Do(request)
	clitest.Check(s.b, err)
	defer reply.Body.Close()
	answer, err := io.ReadAll(reply.Body)
	clitest.Check(s.b, err)
	switch reply.StatusCode {
	case http.StatusOK:
		return path.Base(reply.Request.URL.Path)
	case http.StatusCreated:
		var stored struct {
			ID string `json:"id"`
		}
		clitest.Check(s.b, json.Unmarshal(answer, &stored))
		return stored.ID
	}
	s.b.Fatalf("%s: %s\n%.2000s", route, reply.Status, answer)
	return ""
}
