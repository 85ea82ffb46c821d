package bench

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/testhistory"
	"shipgrade/grader/testkit"
	"shipgrade/web/app"
	"shipgrade/web/app/tests"
	"shipgrade/web/app/workflows"
	"shipgrade/web/benchdata"
	"shipgrade/web/wire"
)

// suiteRun returns the nth newest report of a suite. Durations lie between a millisecond and some
// seconds, and wander by a third from run to run. Where flaky is set, the first test fails in
// one report of ten, and the next tries the same commit.
func suiteRun(n, size int, flaky bool) *wire.SubmitInput {
	usual, random := rand.New(rand.NewPCG(benchdata.Seed(), 0)), rand.New(rand.NewPCG(benchdata.Seed(), uint64(n+1)))
	rate := &grader.Rate{Passed: int64(size), Total: int64(size)}
	in := &wire.SubmitInput{
		Labels:   grader.Labels{Service: benchdata.Service, Branch: "main", Job: benchdata.Job, Commit: fmt.Sprintf("%040x", n/2)},
		Evidence: grader.Evidence{Measurements: &grader.Measurements{Regression: rate}},
	}
	for first := 0; first < size; first += 50 {
		suite := testhistory.Suite{Name: fmt.Sprintf("com.shop.Suite%dTest", first/50), Outcomes: strings.Repeat("p", 50)}
		for i := range 50 {
			suite.Tests = append(suite.Tests, fmt.Sprint("handles case ", first+i))
			suite.Millis = append(suite.Millis, 1+int64(300*usual.ExpFloat64()*math.Exp(random.NormFloat64()/3)))
		}
		in.Tests = append(in.Tests, suite)
	}
	if first := &in.Tests[0]; flaky && n%10 == 1 {
		first.Outcomes, rate.Passed = "f"+first.Outcomes[1:], rate.Passed-1
		rate.Findings = []grader.Finding{{Part: grader.PartTests, Check: grader.CheckTestFailed, Endpoint: first.Name, Field: first.Tests[0], Count: 1, Detail: "timed out"}}
	}
	rate.Parts = []grader.Part{{Name: grader.PartTests, Passed: rate.Passed, Total: rate.Total}}
	return in
}

// storeRuns grades reports of a suite through the real workflows, and closes the database.
func storeRuns(b *testing.B, location string, reports, size int, flaky bool) {
	store, err := db.Open(b.Context(), location)
	testkit.Must(b, err)
	var now time.Time
	a := workflows.New(store, workflows.Options{Now: func() time.Time { return now }})
	for n := reports - 1; n >= 0; n-- {
		now = benchdata.End.Add(-time.Duration(n) * 10 * time.Minute)
		_, err := a.Grading.Submit(b.Context(), app.Operator(), suiteRun(n, size, flaky), app.Retry{})
		testkit.Must(b, err)
	}
	testkit.Must(b, store.Close())
}

// BenchmarkTestStorage weighs a SQLite file with a thousand green reports of 10,000 tests, and times its Tests tab.
func BenchmarkTestStorage(b *testing.B) {
	const reports, size, limit = 1000, 10_000, 50e6
	path := filepath.Join(b.TempDir(), "tests.db")
	storeRuns(b, path, reports, size, false)
	file, err := os.Stat(path)
	testkit.Must(b, err)
	if file.Size() >= limit {
		b.Errorf("the database has %d bytes", file.Size())
	}
	s := newSite(b, path)
	list, err := s.app.Tests.List(b.Context(), app.Operator(), benchdata.Service, tests.Query{})
	testkit.Must(b, err)
	testkit.Same(b, "the tests, and the runs of one", []int{list.Total, list.Items[0].Runs}, []int{size, testhistory.RecentRuns})
	for b.Loop() {
		s.send(b, http.MethodGet, "/services/"+benchdata.Service+"/tests", "")
	}
	b.ReportMetric(float64(file.Size())/1e6, "MB")
}

// BenchmarkTestPages sets the cost of the Tests tab and a test's page at 10,000 reports against that at 100.
func BenchmarkTestPages(b *testing.B) {
	lengths := [2]int64{100, 10_000}
	var sites [2]*site
	for i, reports := range lengths {
		location := dbtest.New(b)
		storeRuns(b, location, int(reports), 200, true)
		sites[i] = newSite(b, location)
	}
	for _, page := range []struct{ name, path, says string }{
		{"Flaky", "tests", "Flaky: 10 of 100 runs"},
		{"Slowest", "tests?show=slow", "Passed on the last 50 builds of main"},
		{"Search", "tests?q=case+199", "All (1)"},
		{"Test", "test?job=" + benchdata.Job + "&suite=com.shop.Suite0Test&name=handles+case+0", "10 times"},
	} {
		b.Run(page.name, func(b *testing.B) {
			benchdata.CompareAt(b, lengths, 50, func(i int) func() int {
				return func() int {
					body := sites[i].reply(b, http.MethodGet, "/services/"+benchdata.Service+"/"+page.path, "").Bytes()
					if !bytes.Contains(body, []byte(page.says)) {
						b.Fatalf("at %d reports the page does not say %q", lengths[i], page.says)
					}
					return len(body)
				}
			})
		})
	}
}
