package demo

import (
	"fmt"
	"html"
	"strings"
	"testing/fstest"

	"github.com/go-json-experiment/json"

	"shipgrade/grader"
	"shipgrade/grader/collect"
)

// A run is what went right and wrong in one sample build. Its files are written from it.
type run struct {
	failing int // how many of the sample tests fail
	// full adds the evidence of a replay to the test results.
	full       bool
	p99        float64
	mockMisses int64
	extraSQL   int64
	restarts   int64
}

var (
	suites    = []string{"Cart", "Checkout", "Pricing", "Shipping", "Refund", "Account", "Coupon", "Tax"}
	behaviour = []string{
		"totals add up", "rounds to the cent", "rejects an empty request", "keeps the currency", "survives a retry",
		"pages its results", "honours a time-out", "logs the change", "sorts newest first", "handles unicode",
	}
	variants = []string{"guest", "member", "staff", "partner", "mobile"}
)

// junit writes 400 test cases, of which the same ones fail first in every run.
func (r run) junit(service string) []byte {
	var b strings.Builder
	b.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n<testsuites>\n")
	failed := 0
	for _, suite := range suites {
		fmt.Fprintf(&b, `<testsuite name="%s.%sTest">`+"\n", service, suite)
		for _, does := range behaviour {
			for _, variant := range variants {
				fmt.Fprintf(&b, `<testcase classname="%s.%sTest" name="%s [%s]">`, service, suite, does, variant)
				if does == behaviour[1] && failed < r.failing {
					failed++
					message := fmt.Sprintf("expected <%d.99> but was <%d.00>", 10+failed, 11+failed)
					fmt.Fprintf(&b, `<failure message="%s">at %s.%sTest.roundsToTheCent(%[3]sTest.java:58)</failure>`, html.EscapeString(message), service, suite)
				}
				b.WriteString("</testcase>\n")
			}
		}
		b.WriteString("</testsuite>\n")
	}
	b.WriteString("</testsuites>\n")
	return []byte(b.String())
}

func rate(total int64, findings ...grader.Finding) *grader.Rate {
	r := &grader.Rate{Passed: total, Total: total}
	for _, f := range findings {
		if f.Count > 0 {
			r.Passed, r.Findings = r.Passed-f.Count, append(r.Findings, f)
		}
	}
	return r
}

func (r run) replay() grader.Measurements {
	m := grader.Measurements{
		Performance: &grader.Timing{
			Transactions: 1204, Latency: grader.Latency{P50: new(r.p99 / 4), P95: new(r.p99 * 0.75), P99: &r.p99}, RecordedP99: new(400.0),
		},
		Resilience: rate(24, grader.Finding{
			Check: "error_passed_through", Endpoint: "POST /orders", Count: 2, Detail: "The 503 from inventory reached the caller.",
		}),
		SpecAdherence: rate(1204, grader.Finding{Check: "undocumented_status", Endpoint: "DELETE /orders/{id}", Field: "202", Count: 9}),
		Security: &grader.Scan{Scanned: 1204, Findings: []grader.Finding{{
			Check: "missing_security_header", Field: "X-Content-Type-Options", Severity: grader.Low, Count: 1204,
		}}},
		MockFidelity: rate(640, grader.Finding{
			Check: "no_match", Endpoint: "inventory GET /forecast/{id}", Count: r.mockMisses, Detail: "No recorded call has this path.",
		}),
		Coverage: rate(48210,
			grader.Finding{Check: "endpoint_not_exercised", Endpoint: "GET /search", Count: 4105},
			grader.Finding{Check: "endpoint_not_exercised", Endpoint: "GET /legacy/cart", Count: 880}),
		RuntimeHealth: &grader.Runtime{},
		DataLayer: rate(2150, grader.Finding{
			Check: "count_exceeded", Field: "SELECT * FROM order_items WHERE order_id = ?", Count: r.extraSQL,
		}),
	}
	if r.restarts > 0 {
		m.RuntimeHealth.Findings = []grader.Finding{{Check: grader.CheckRestart, Endpoint: "app", Count: r.restarts}}
	}
	return m
}

// files writes the run's evidence as a CI job would leave it.
func (r run) files(service string) (collect.Request, error) {
	files := fstest.MapFS{"results/junit.xml": {Data: r.junit(service)}}
	if r.full {
		text, err := json.Marshal(map[string]grader.Measurements{"measurements": r.replay()})
		if err != nil {
			return collect.Request{}, err
		}
		files["results/replay.json"] = &fstest.MapFile{Data: text}
	}
	return collect.Request{Evidence: []collect.Input{{FS: files, Path: "results", Name: "results"}}}, nil
}
