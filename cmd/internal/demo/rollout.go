package demo

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/rolloutinput"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

// A shadowRun is what went right and wrong in one sample rollout. Its files are written from it.
type shadowRun struct {
	lane        string  // the lane that ran, where "structured" was asked for; empty sends none
	wrongTotals int     // shoppers whose order comes back with a total of another type
	lateLines   int     // lines of the daily report that differ
	slowdown    float64 // of one benchmark; 0 sends no benchmarks
	empty       bool    // the harness captured nothing
	branch      string  // main if empty
}

func rollouts() []event {
	healthy := shadowRun{lane: "structured", slowdown: 1.01}
	return []event{
		{9 * day, shadow("orders", "v1.4.0", healthy)},
		{6 * day, shadow("orders", "v1.4.1", shadowRun{lane: "legacy", lateLines: 2, slowdown: 1.02})},
		{3 * day, shadow("orders", "v1.4.2", healthy)},
		{80 * time.Minute, shadow("orders", "v1.4.3", shadowRun{lane: "structured", wrongTotals: 3, lateLines: 1, slowdown: 1.18})},
		{8 * day, shadow("payments", "v3.0.0", shadowRun{lane: "legacy", slowdown: 1.09})},
		{4 * day, shadow("payments", "v3.0.1", healthy)},
		{170 * time.Minute, shadow("payments", "v3.0.2", shadowRun{lane: "structured", slowdown: 0.88})},
		{3 * day, shadow("search", "v0.9.1", shadowRun{})},
		{290 * time.Minute, shadow("search", "v0.10.0-rc1", shadowRun{empty: true, branch: "feature/synonyms"})},
	}
}

func shadow(service, build string, r shadowRun) func(*seeder) error {
	return func(p *seeder) error {
		req := &rolloutinput.Request{
			Shadows: []rolloutinput.Pair{{Baseline: shadowRun{empty: r.empty}.side("old", p.now.Add(-time.Minute)), Candidate: r.side("new", p.now)}},
		}
		if r.slowdown > 0 {
			req.Benchmarks = &rolloutinput.Pair{Baseline: oneFile("old.txt", benchOutput(1, 0)), Candidate: oneFile("new.txt", benchOutput(r.slowdown, 3))}
		}
		if r.lane != "" {
			req.Documents = []collect.Input{oneFile("runtime.json", fmt.Sprintf(runtimeJSON, r.lane))}
		}
		evidence, err := rolloutinput.Read(p.ctx, req)
		if err != nil {
			return err
		}
		labels := grader.Labels{Service: service, Build: build, Branch: cmp.Or(r.branch, "main")}
		_, err = p.app.Rollouts.Submit(p.ctx, runner(), &wire.RolloutInput{Labels: labels, Evidence: evidence}, app.Retry{})
		return err
	}
}

const runtimeJSON = `{"benchmark": [{"metric": "checkout_p99_ms", "value": 385, "budget": 400, "tolerance_pct": 10}],
"queue_telemetry": {"enqueued": 1234, "processed": 1234, "dropped": 0, "high_water": 12, "in_flight": 0},
"runtime": {"requested_lane": "structured", "resolved_lane": %q, "rollout_policy": "shadow"}}`

func (r shadowRun) side(name string, start time.Time) collect.Input {
	if r.empty {
		return folder(name, map[string][]byte{"queries.txt": nil})[0]
	}
	var report, receipts strings.Builder
	for n := range 400 {
		state := "shipped"
		if n > 0 && n%150 == 0 && n/150 <= r.lateLines {
			state = "pending"
		}
		fmt.Fprintf(&report, "order %d  SKU-%d  %s  %d.%02d EUR\n", 7000+n, 1000+n%24, state, 5+n%90, n*37%100)
		fmt.Fprintf(&receipts, "Receipt %d: thank you for your order of %d items\n", 7000+n, 2+n%5)
	}
	return folder(name, map[string][]byte{
		"checkout.har":     run{pace: 1, recording: true, wrongTotals: r.wrongTotals}.shop(start).har(),
		"daily-report.txt": []byte(report.String()), "receipts.txt": []byte(receipts.String()),
	})[0]
}

// benchOutput writes ten runs of three benchmarks, of which the first takes slowdown times as long.
func benchOutput(slowdown float64, jitter int) string {
	var b strings.Builder
	for i, name := range []string{"PriceCart", "EncodeOrder", "ParseSKU"} {
		for n := range 10 {
			nanos := []float64{48200 * slowdown, 1730, 96}[i] * (1 + float64((n*7+jitter)%11)/500)
			fmt.Fprintf(&b, "Benchmark%s-8\t10000\t%.1f ns/op\n", name, nanos)
		}
	}
	return b.String()
}
