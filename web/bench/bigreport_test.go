package bench

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/testhistory"
	"shipgrade/grader/testkit"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/retention"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

// mostFindings is as many as a report may have.
const mostFindings = 500_000

// failedTests returns a run of n tests, numbered from first, that all failed.
func failedTests(build string, first, n int) *wire.SubmitInput {
	rate := &grader.Rate{Total: int64(n), Parts: []grader.Part{{Name: grader.PartTests, Total: int64(n)}}}
	in := &wire.SubmitInput{
		Labels:   grader.Labels{Service: "large", Branch: "main", Build: build},
		Evidence: grader.Evidence{Measurements: &grader.Measurements{Regression: rate}},
	}
	for from := first; from < first+n; from += 50 {
		suite := testhistory.Suite{Name: fmt.Sprintf("com.shop.Suite%dTest", from/50)}
		for i := from; i < min(from+50, first+n); i++ {
			name := fmt.Sprint("handles case ", i)
			suite.Tests = append(suite.Tests, name)
			rate.Findings = append(rate.Findings, grader.Finding{Part: grader.PartTests, Check: grader.CheckTestFailed, Endpoint: suite.Name, Field: name, Count: 1, Detail: "expected 200, got 500"})
		}
		suite.Outcomes = strings.Repeat("f", len(suite.Tests))
		in.Tests = append(in.Tests, suite)
	}
	return in
}

// A busyServer has a command line beside it, with a connection of its own to the same database.
type busyServer struct {
	b               *testing.B
	location        string
	server, command *workflows.Set
	ahead           time.Duration
}

func newBusyServer(b *testing.B) *busyServer {
	s := &busyServer{b: b, location: dbtest.New(b)}
	options := workflows.Options{Now: func() time.Time { return time.Now().Add(s.ahead) }}
	s.server, s.command = workflows.New(dbtest.Open(b, s.location), options), workflows.New(dbtest.Open(b, s.location), options)
	return s
}

func (s *busyServer) submit(in *wire.SubmitInput) string {
	r, err := s.server.Grading.Submit(s.b.Context(), app.Operator(), in, app.Retry{})
	testkit.Must(s.b, err)
	return r.ID
}

// step reports how long some work takes, and the longest that a report of another service or a new token waits meanwhile.
func (s *busyServer) step(name string, work func()) {
	others := []func() error{
		func() error {
			in := failedTests(db.NewID(), 0, 1)
			in.Service = "small"
			_, err := s.server.Grading.Submit(s.b.Context(), app.Operator(), in, app.Retry{})
			return err
		},
		func() error {
			_, err := s.command.Tokens.Create(s.b.Context(), app.Operator(), accounts.TokenInput{Name: db.NewID(), Role: app.Viewer})
			return err
		},
	}
	var all sync.WaitGroup
	done, longest, began := make(chan struct{}), make([]time.Duration, len(others)), time.Now()
	for i, other := range others {
		all.Go(func() {
			for {
				asked := time.Now()
				if err := other(); err != nil {
					s.b.Errorf("beside %s: %v", name, err)
				}
				longest[i] = max(longest[i], time.Since(asked))
				select {
				case <-done:
					return
				case <-time.After(50 * time.Millisecond):
				}
			}
		})
	}
	defer func() {
		close(done)
		all.Wait()
		s.b.ReportMetric(max(longest[0], longest[1]).Seconds(), name+"-wait-s")
	}()
	work()
	s.b.ReportMetric(time.Since(began).Seconds(), name+"-s")
}

// BenchmarkLargestReport takes a report of 500,000 findings through all that can happen to it. Nobody else should wait a second.
func BenchmarkLargestReport(b *testing.B) {
	by := app.Operator()
	b.Run("Accept", func(b *testing.B) {
		s, in, id := newBusyServer(b), failedTests("1", 0, mostFindings), ""
		s.step("submit", func() { id = s.submit(in) })
		s.step("accept", func() {
			_, err := s.server.Acceptances.Accept(b.Context(), by, id, acceptances.Input{
				Choice: grader.Choice{Kind: grader.AcceptBaseline}, Owner: "team", Reason: "Known", Until: time.Now().AddDate(0, 0, 7).Format(time.DateOnly),
			})
			testkit.Must(b, err)
		})
		in = failedTests("2", 0, mostFindings)
		s.step("next", func() { s.submit(in) })
	})
	b.Run("Reanalyze", func(b *testing.B) {
		s, in, id := newBusyServer(b), failedTests("1", 0, mostFindings), ""
		in.Grade = new(false)
		s.step("store", func() { id = s.submit(in) })
		s.step("reanalyze", func() {
			_, err := s.server.Grading.Reanalyze(b.Context(), by, id)
			testkit.Must(b, err)
		})
		s.step("sweep", func() { testkit.Must(b, s.server.Sweep(b.Context())) })
	})
	b.Run("ShardAndDrop", func(b *testing.B) {
		s, in, id := newBusyServer(b), failedTests("1", 0, mostFindings), ""
		in.ShardInput = wire.ShardInput{RunKey: "run", Shard: 1, ShardCount: 1}
		s.step("shard", func() { id = s.submit(in) })
		s.step("withdraw", func() {
			_, err := s.server.Grading.Withdraw(b.Context(), by, id, app.WithdrawInput{Reason: "Wrong files"})
			testkit.Must(b, err)
		})
		s.ahead = 400 * 24 * time.Hour
		s.submit(failedTests("2", 0, 1))
		s.step("drop", func() {
			_, err := s.server.Retention.Retain(b.Context(), retention.MinKeepDays)
			testkit.Must(b, err)
		})
		if _, err := s.server.Reports.Get(b.Context(), by, id); err == nil {
			b.Error("the report was kept")
		}
	})
}

// size is that of the database, on SQLite with its log folded in.
func (s *busyServer) size() (bytes int64) {
	pool := dbtest.SQL(s.b, s.location)
	if db.IsPostgres(s.location) {
		testkit.Must(s.b, pool.QueryRowContext(s.b.Context(), `SELECT pg_database_size(current_database())`).Scan(&bytes))
		return bytes
	}
	_, err := pool.ExecContext(s.b.Context(), `PRAGMA wal_checkpoint(TRUNCATE)`)
	testkit.Must(s.b, err)
	file, err := os.Stat(s.location)
	testkit.Must(s.b, err)
	return file.Size()
}

// BenchmarkShardsAgain runs 500 shards of ten findings twice. The second run should cost what the first did.
func BenchmarkShardsAgain(b *testing.B) {
	const shards, findings = 500, 10
	s := newBusyServer(b)
	for _, run := range []string{"first", "again"} {
		before, began := s.size(), time.Now()
		for n := range shards {
			in := failedTests("1", n*findings, findings)
			in.ShardInput = wire.ShardInput{RunKey: "run", Shard: n + 1, ShardCount: shards}
			s.submit(in)
		}
		b.ReportMetric(time.Since(began).Seconds(), run+"-s")
		b.ReportMetric(float64(s.size()-before)/1e6, run+"-MB")
	}
}
