package collect

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
)

// largeResults writes suites of 100 cases, of which 2 fail with a stack trace.
func largeResults(cases int) string {
	var out strings.Builder
	out.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n<testsuites>\n")
	for first := 0; first < cases; first += 100 {
		class := fmt.Sprintf("com.example.checkout.Cart%dTest", first/100)
		fmt.Fprintf(&out, "<testsuite name=%q tests=\"100\" failures=\"2\">\n", class)
		for i := first; i < first+100; i++ {
			fmt.Fprintf(&out, `  <testcase classname=%q name="test_total_with_discount_%d" time="0.012"`, class, i)
			if i%50 == 0 {
				trace := strings.Repeat("\tat "+class+".total(Cart.java:120)\n", 12)
				fmt.Fprintf(&out, "><failure message=\"expected 200 but was 500\">%s</failure></testcase>\n", trace)
			} else {
				out.WriteString("/>\n")
			}
		}
		out.WriteString("</testsuite>\n")
	}
	return out.String() + "</testsuites>\n"
}

// BenchmarkJUnit reports as x-bare how many times longer Run takes than a bare loop over the XML tokens.
func BenchmarkJUnit(b *testing.B) {
	const cases = 100_000
	content := largeResults(cases)
	req := request(tree("a.xml", content), "a.xml")
	b.SetBytes(int64(len(content)))
	var bare time.Duration
	for b.Loop() {
		got, err := Run(b.Context(), req)
		if err != nil || got.Measurements.Regression.Total != cases {
			b.Fatalf("got %+v and %v", got.Sources, err)
		}
		b.StopTimer()
		bare += timeTokenLoop(b, req.Evidence[0])
		b.StartTimer()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(bare), "x-bare")
}

func timeTokenLoop(b *testing.B, in Input) time.Duration {
	file, err := in.FS.Open(in.Path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	start, dec := time.Now(), xml.NewDecoder(file)
	for {
		if _, err := dec.Token(); errors.Is(err, io.EOF) {
			return time.Since(start)
		} else if err != nil {
			b.Fatal(err)
		}
	}
}
