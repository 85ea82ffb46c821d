package main

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

// largeResults writes suites of 100 cases, of which 2 fail with a stack trace.
func largeResults(cases int) string {
	random := rand.New(rand.NewPCG(1, 1))
	words := strings.Fields("order cart user stock price batch route token ledger parcel invoice refund coupon region vendor")
	word := func() string { return words[random.IntN(len(words))] }
	var out strings.Builder
	fmt.Fprintf(&out, "%s<testsuites tests=\"%d\" failures=\"%d\">\n", xml.Header, cases, cases/50)
	for first := 0; first < cases; first += 100 {
		class := fmt.Sprintf("com.shop.%s.Suite%dTest", word(), first/100)
		fmt.Fprintf(&out, "<testsuite name=%q tests=\"100\" failures=\"2\" timestamp=\"2026-10-24T14:02:00\">\n", class)
		for i := first; i < first+100; i++ {
			fmt.Fprintf(&out, `  <testcase classname=%q name="test_%s_%s_%s_%d" time="%.3f"`, class, word(), word(), word(), i, random.ExpFloat64()/20)
			if i%50 != 0 {
				out.WriteString("/>\n")
				continue
			}
			out.WriteString(`><failure type="AssertionError" message="expected 200 but was 500">`)
			for range 12 {
				fmt.Fprintf(&out, "\tat %s.%s(Suite.java:%d)\n", class, word(), 1+random.IntN(900))
			}
			out.WriteString("</failure></testcase>\n")
		}
		out.WriteString("</testsuite>\n")
	}
	return out.String() + "</testsuites>\n"
}

// BenchmarkSubmit takes 100,000 cases from a file to a stored verdict. It reports as x-bare how many
// times longer that takes than a bare loop over the XML tokens, the best run of each; the target is 2.5.
func BenchmarkSubmit(b *testing.B) {
	server := newBackend(b, nil)
	content := largeResults(100_000)
	path := write(b, b.TempDir(), "results.xml", content)
	b.SetBytes(int64(len(content)))
	best, bare := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	for b.Loop() {
		began := time.Now()
		r := submit(b, path)
		best = min(best, time.Since(began))
		b.StopTimer()
		contains(b, r.want(exitReady).stdout, "2,000 tests failed", server.stored()[0].ID)
		bare = min(bare, timeTokenLoop(b, path))
		b.StartTimer()
	}
	b.ReportMetric(float64(best)/float64(bare), "x-bare")
}

func timeTokenLoop(b *testing.B, path string) time.Duration {
	began := time.Now()
	file, err := os.Open(path)
	check(b, err)
	defer file.Close()
	for decoder := xml.NewDecoder(file); err == nil; {
		_, err = decoder.Token()
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
	return time.Since(began)
}
