package demo

import (
	"fmt"
	"slices"
	"time"

	"shipgrade/grader"
)

const day = 24 * time.Hour

func history() []event {
	return slices.Concat(orders(), payments(), search(), inventory(), notifications())
}

func onMain(service, build string) grader.Labels {
	return grader.Labels{Service: service, Build: build, Branch: "main"}
}

// series submits runs at even intervals up to a last one, moving to a new build every few runs.
func series(service, version string, every, last time.Duration, runs []run) []event {
	events := make([]event, len(runs))
	for i, r := range runs {
		labels := onMain(service, fmt.Sprintf("%s.%d", version, i/5))
		events[i] = event{last + every*time.Duration(len(runs)-1-i), submit(labels, r)}
	}
	return events
}

// steady returns healthy runs whose latency and test failures wander a little.
func steady(n int, full bool) []run {
	runs := make([]run, n)
	for i := range runs {
		runs[i] = run{full: full, p99: float64(352 + i*37%23), failing: i * 7 % 11 / 8, mockMisses: int64(i * 5 % 4)}
	}
	return runs
}

// orders has all ten families, a bad day that was fixed, and a latest build that is blocked.
func orders() []event {
	runs := steady(18, true)
	runs[6].failing, runs[6].restarts = 26, 2
	runs[7].failing = 6
	runs[12].p99, runs[13].p99 = 428, 415
	runs[16].extraSQL = 96
	runs[17] = run{full: true, failing: 11, p99: 431, mockMisses: 32, extraSQL: 96}
	branch := grader.Labels{Service: "orders", Build: "v1.4.3", Branch: "fix/rounding"}
	return append(series("orders", "v1.4", 17*time.Hour, 95*time.Minute, runs),
		event{40 * time.Minute, submit(branch, run{full: true, failing: 1, p99: 371, mockMisses: 2})})
}

// payments calls a new dependency that nobody has recorded yet.
func payments() []event {
	runs := steady(14, true)
	for i := 10; i < len(runs); i++ {
		runs[i].mockMisses = 41
	}
	return series("payments", "v3.0", 22*time.Hour, 3*time.Hour, runs)
}

// search sends test results only. Its first report predates grading, and its last was run twice.
func search() []event {
	return append(series("search", "v0.9", day, 6*time.Hour, steady(12, false)),
		event{20 * day, submit(onMain("search", "v0.8.7"), run{failing: 3}, ungraded)},
		event{5 * time.Hour, submit(onMain("search", "v0.9.2"), run{failing: 4}, asRerun)})
}

// inventory has a canceled run, and a latest run that broke.
func inventory() []event {
	return append(series("inventory", "v2.2", 31*time.Hour, day, steady(8, true)),
		event{50 * time.Hour, start(onMain("inventory", "v2.2.1"))},
		event{49 * time.Hour, end("inventory", grader.Canceled, "")},
		event{130 * time.Minute, start(onMain("inventory", "v2.2.2"))},
		event{2 * time.Hour, end("inventory", grader.Error, "the service did not start within 5 minutes.")})
}

// notifications is being graded right now.
func notifications() []event {
	return append(series("notifications", "v5.1", 2*day, 26*time.Hour, steady(6, false)),
		event{2 * time.Minute, start(onMain("notifications", "v5.1.2"))})
}
