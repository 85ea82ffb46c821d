package readiness

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
)

const (
	stubWorks = `"wasMatched": true, "responseDefinition": {"status": 200}`
	stubFails = `"wasMatched": true, "responseDefinition": {"status": 503}`
	stubSlow  = `"wasMatched": true, "responseDefinition": {"status": 200, "fixedDelayMilliseconds": 100}, "stubMapping": {"name": "chaos"}`
)

// chaosRun builds a run's inbound traffic and its mock server's journal. Times are milliseconds
// from the start, and trace 0 is none.
type chaosRun struct{ entries, events []string }

func chaosTime(at int) time.Time { return time.UnixMilli(1_700_000_000_000 + int64(at)).UTC() }

func (c *chaosRun) serve(path string, at int, millis float64, status, trace int) *chaosRun {
	c.entries = append(c.entries, fmt.Sprintf(`{"startedDateTime": %q, "time": %v, "response": {"status": %d},
		"request": {"method": "GET", "url": "http://shop.test%s", "headers": [{"name": "X-B3-TraceId", "value": "%032x"}]}}`,
		chaosTime(at).Format(time.RFC3339Nano), millis, status, path, trace))
	return c
}

func (c *chaosRun) mock(path string, at, trace int, stubs ...string) *chaosRun {
	for i, stub := range stubs {
		c.events = append(c.events, fmt.Sprintf(`{"id": "e%d", "request": {"method": "GET", "url": %q, "loggedDate": %d,
			"headers": {"traceparent": "00-%032x-00f067aa0ba902b7-01"}}, %s}`, len(c.events), path, chaosTime(at+i).UnixMilli(), trace, stub))
	}
	return c
}

func (c *chaosRun) files() (files []string) {
	if len(c.entries) > 0 {
		files = append(files, `{"log": {"entries": [`+strings.Join(c.entries, ",")+`]}}`)
	}
	if len(c.events) > 0 {
		files = append(files, `{"requests": [`+strings.Join(c.events, ",")+`]}`)
	}
	return files
}

func (c *chaosRun) request() collect.Request {
	return collect.Request{Evidence: collecttest.NamedInputs("run", c.files()...)}
}

func wantChecks(t *testing.T, req collect.Request, want string) *grader.Rate {
	t.Helper()
	rate := mustRun(t, req).Measurements.Resilience
	got := fmt.Sprintf("%d of %d", rate.Passed, rate.Total)
	for _, f := range rate.Findings {
		got += fmt.Sprintf("; %s ×%d", f.Check, f.Count)
	}
	collecttest.Equal(t, got, want)
	return rate
}

func stubTimes(count int, stub string) []string {
	return strings.Split(strings.Repeat("|"+stub, count)[1:], "|")
}

func TestAFaultedRequestMustBeAnsweredBelow500(t *testing.T) {
	for status, want := range map[int]string{499: "1 of 1", 500: "0 of 1; error_passed_through ×1", 0: "0 of 1; error_passed_through ×1"} {
		wantChecks(t, new(chaosRun).serve("/cart", 0, 20, status, 1).mock("/stock", 5, 1, stubFails, stubFails).request(), want)
	}
}

func TestRetriesCountBeyondTheUsualAttempts(t *testing.T) {
	retrying := func(attempts int, usual ...int) collect.Request {
		run := new(chaosRun).serve("/cart", 0, 50, 200, 1).mock("/stock", 5, 1, stubTimes(attempts, stubFails)...)
		for i, calls := range usual {
			run.serve("/cart", 100*(i+1), 50, 200, i+2)
			if calls > 0 {
				run.mock("/stock", 100*(i+1), i+2, stubTimes(calls, stubWorks)...)
			}
		}
		return run.request()
	}
	const storm = "0 of 1; unbounded_retries ×1"
	wantChecks(t, retrying(4), "1 of 1")
	wantChecks(t, retrying(5), storm)
	wantChecks(t, retrying(6, 0, 3, 9), "1 of 1")
	wantChecks(t, retrying(7, 0, 3, 9), storm)
	wantChecks(t, retrying(4, 0, 0, 9), "1 of 1")
	wantChecks(t, retrying(5, 0, 0, 9), storm)
	strict := retrying(2)
	strict.Config.Collection.MaxRetries = new(0)
	wantChecks(t, strict, storm)
}

func TestLatencyIsAmplifiedPastTwiceAnInjectedDelay(t *testing.T) {
	taking := func(millis float64, stubs ...string) collect.Request {
		return new(chaosRun).serve("/cart", 0, 10.1, 200, 9).serve("/cart", 100, millis, 200, 1).mock("/stock", 105, 1, stubs...).request()
	}
	wantChecks(t, taking(210.1, stubSlow), "1 of 1")
	wantChecks(t, taking(210.2, stubSlow), "0 of 1; latency_amplification ×1")
	wantChecks(t, taking(310, stubSlow, stubSlow, stubSlow), "0 of 1; latency_amplification ×1")
	wantChecks(t, taking(5000, stubFails), "1 of 1")
	lenient := taking(310, stubSlow)
	lenient.Config.Collection.DelayFactor = new(3.0)
	wantChecks(t, lenient, "1 of 1")
}

func TestARequestWithSeveralProblemsMakesOneFinding(t *testing.T) {
	rate := wantChecks(t, new(chaosRun).serve("/cart", 0, 50, 502, 1).mock("/stock/7", 5, 1, stubTimes(6, stubFails)...).request(),
		"0 of 1; error_passed_through, with_excess_retries ×1")
	collecttest.Equal(t, rate.Findings[0].Field, "stock GET /stock/{id} (status 503)")
	collecttest.Equal(t, rate.Faults, []grader.FaultOutcome{{
		Endpoint: "GET /cart", Dependency: "stock GET /stock/{id}", Fault: "status 503",
		Outcome: "Passed the error through; the caller got status 502", Count: 1,
	}})
}

func TestAnEndpointMustRecoverWithinItsWindow(t *testing.T) {
	faulted := func() *chaosRun { return new(chaosRun).serve("/cart", 0, 20, 200, 1).mock("/stock", 10, 1, stubFails) }
	wantChecks(t, faulted().serve("/cart", 100, 5, 500, 2).serve("/cart", 30_010, 5, 200, 3).request(), "1 of 1")
	wantChecks(t, faulted().serve("/cart", 100, 5, 500, 2).serve("/cart", 30_011, 5, 200, 3).serve("/home", 200, 5, 200, 4).request(), "1 of 1; no_recovery ×1")
	rate := wantChecks(t, faulted().serve("/cart", 30_011, 5, 500, 2).request(), "1 of 1")
	collecttest.Equal(t, rate.Notes, []string{
		"Paired 1 fault with inbound requests by trace id.",
		"Recovery is unknown for GET /cart: no request followed within 30 s of the last fault.",
	})
}

func TestFaultsPairByTraceThenByTime(t *testing.T) {
	const failed = "0 of 1; error_passed_through ×1"
	for name, c := range map[string]struct {
		run  *chaosRun
		want string
	}{
		"a trace outweighs the clock":      {new(chaosRun).serve("/a", 0, 10, 500, 1).serve("/b", 50, 10, 200, 2).mock("/stock", 55, 1, stubFails), failed},
		"time tells apart a trace's calls": {new(chaosRun).serve("/a", 0, 10, 500, 1).serve("/b", 50, 10, 200, 1).mock("/stock", 55, 1, stubFails), "1 of 1"},
		"the service starts its own trace": {new(chaosRun).serve("/a", 0, 10, 500, 1).mock("/stock", 5, 7, stubFails), failed},
		"another trace is background work": {new(chaosRun).serve("/a", 0, 10, 500, 1).mock("/stock", 2, 1, stubWorks).mock("/stock", 5, 7, stubFails), "0 of 0"},
		"just inside":                      {new(chaosRun).serve("/a", 0, 10, 200, 0).mock("/stock", 11, 0, stubFails), "1 of 1"},
		"just outside":                     {new(chaosRun).serve("/a", 0, 10, 200, 0).mock("/stock", 12, 0, stubFails), "0 of 0"},
		"an unanswered call has no time":   {new(chaosRun).serve("/a", 0, 0, 0, 0).mock("/stock", 40, 0, stubFails), failed},
		"doubt never hides a failure":      {new(chaosRun).serve("/a", 0, 20, 200, 0).serve("/a", 1, 20, 500, 0).mock("/stock", 5, 0, stubFails), failed},
		"a shared id settles doubt":        {new(chaosRun).serve("/a/71", 0, 20, 200, 0).serve("/a/82", 1, 20, 500, 0).mock("/stock/71", 5, 0, stubFails), "1 of 1"},
		"an outage is no retry storm": {new(chaosRun).serve("/a", 0, 20, 200, 0).serve("/a", 1, 20, 200, 0).serve("/a", 2, 20, 200, 0).
			mock("/stock", 5, 0, stubTimes(9, stubFails)...), "3 of 3"},
	} {
		t.Run(name, func(t *testing.T) { wantChecks(t, c.run.request(), c.want) })
	}
}

func TestResilienceSaysWhyItHasNothingToGrade(t *testing.T) {
	plain := new(chaosRun).serve("/a", 0, 10, 200, 0).request()
	if got := mustRun(t, plain).Measurements; got.Resilience != nil || got.MockFidelity != nil {
		t.Errorf("inbound traffic alone measured %+v and %+v", got.Resilience, got.MockFidelity)
	}
	plain.Config.Collection.Dependencies = map[string]string{"shop.test": "shop"}
	got := mustRun(t, plain).Measurements
	collecttest.Equal(t, []grader.Cause{got.Resilience.Cause, got.MockFidelity.Cause}, []grader.Cause{grader.NothingMocked, grader.NothingMocked})
	collecttest.Equal(t, wantChecks(t, new(chaosRun).mock("/stock", 0, 0, stubWorks).request(), "0 of 0").Cause, grader.NoRuleFired)
	rate := wantChecks(t, new(chaosRun).mock("/stock", 0, 0, stubFails).request(), "0 of 0")
	collecttest.Equal(t, rate.Cause, grader.NoFaultInRequest)
	collecttest.Equal(t, rate.LeftOut, []grader.LeftOut{{Reason: "faults outside any inbound request", Count: 1}})
}

func TestMockFidelityCountsEachCallOnceHoweverOftenTheJournalWasSaved(t *testing.T) {
	const missed, proxied = `"wasMatched": false`, `"wasMatched": true, "responseDefinition": {"proxyBaseUrl": "http://real.test"}`
	run := new(chaosRun).mock("/stock/1", 0, 0, stubWorks, stubFails, missed)
	early := run.files()[0]
	late := run.mock("/stock/2?key=k", 9, 0, missed, proxied).files()[0]
	rate := mustRun(t, collect.Request{Evidence: collecttest.NamedInputs("journal", early, late)}).Measurements.MockFidelity
	got := fmt.Sprintf("%d of %d", rate.Passed, rate.Total)
	for _, f := range rate.Findings {
		got += fmt.Sprintf("; %s %s ×%d", f.Check, f.Endpoint, f.Count)
	}
	collecttest.Equal(t, got, "2 of 5; no_match stock GET /stock/{id} ×2; passthrough stock GET /stock/{id} ×1")
}

func BenchmarkPairingByTime(b *testing.B) {
	for _, count := range []int{2000, 20_000} {
		run := new(chaosRun)
		for i := range count {
			run.serve("/cart", i, 100, 200, 0).mock("/stock", i+5, 0, []string{stubFails, stubWorks}[min(i%10, 1)])
		}
		req := run.request()
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := Run(b.Context(), req); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
