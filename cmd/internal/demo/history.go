package demo

import (
	"fmt"
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
)

const day = 24 * time.Hour

func history() []event {
	return slices.Concat(orders(), payments(), search(), inventory(), notifications(), shipping(), catalog(), teams(), people(), qualityRuns(), rollouts(),
		references("orders"), references("payments"), references("inventory"))
}

// references gives a service a spec, and production traffic for every third day.
func references(service string) []event {
	events := []event{{16*day - time.Minute, attachSpec(service)}}
	for ago := 16 * day; ago > 0; ago -= 3 * day {
		events = append(events, event{ago, logProduction(service)})
	}
	return events
}

func onMain(service, build string) grader.Labels {
	return grader.Labels{Service: service, Build: build, Branch: "main"}
}

// series submits runs at even intervals up to a last one, moving to a new build every few runs.
func series(service, version string, every, last time.Duration, runs []run) []event {
	events := make([]event, len(runs))
	for i, r := range runs {
		labels := onMain(service, fmt.Sprintf("%s.%d", version, i/5))
		labels.Commit = commitHash(service, i)
		events[i] = event{last + every*time.Duration(len(runs)-1-i), submit(labels, r)}
	}
	return events
}

// steady returns healthy runs whose latency wanders a little.
func steady(n int, full bool) []run {
	runs := make([]run, n)
	for i := range runs {
		runs[i] = run{full: full, pace: 0.88 + float64(i*37%23)/700}
	}
	return runs
}

// orders has every standard family, a bad day that was fixed, and a latest build that is blocked.
func orders() []event {
	runs := steady(18, true)
	runs[6].failing, runs[6].restarts, runs[6].fragile = 26, 2, true
	runs[7].failing = 6
	runs[12].pace, runs[13].pace = 1.07, 1.04
	runs[16].extraSQL = 8
	runs[17] = run{full: true, failing: 11, pace: 1.08, wrongTotals: 3, mockMisses: 4, extraSQL: 8, fragile: true}
	branch := grader.Labels{Service: "orders", Build: "v1.4.4-rc1", Branch: "fix/rounding"}
	return append(series("orders", "v1.4", 17*time.Hour, 95*time.Minute, runs),
		event{171 * time.Hour, accept("orders", grader.Regression, 12, "A rounding fix is on its way.")},
		event{160 * time.Hour, reopen("orders")},
		event{5 * day, saveConfig("default", "Spec adherence has been steady", "readiness: {families: {spec_adherence: {role: advises}}}")},
		event{70 * time.Minute, accept("orders", grader.MockFidelity, 7, "The forecast call is new; its mock comes with the next recording.")},
		event{40 * time.Minute, submit(branch, run{full: true, failing: 1, pace: 0.93})})
}

const strictConfig = `
readiness:
  families:
    regression: {weight: 2, required: true, boundaries: {b: 99}}
    security: {role: blocks}
    spec_adherence: {role: advises}
  latency_goal_ms: {p99: 400}
  trend_across_builds: true
`

// payments has a config of its own, and is Ready on two acceptances that will end.
func payments() []event {
	runs := steady(14, true)
	for i := 10; i < len(runs); i++ {
		runs[i].mockMisses, runs[i].failing = 4, 9
	}
	return append(series("payments", "v3.0", 22*time.Hour, 3*time.Hour, runs),
		event{11 * day, assign("payments", "strict", strictConfig)},
		event{45 * time.Hour, accept("payments", grader.MockFidelity, 14, "The forecast call is new; its mock comes with the next recording.")},
		event{45*time.Hour - time.Minute, accept("payments", grader.Regression, 14, "Prices now round up on purpose; the tests follow this sprint.")})
}

// search sends test results and their coverage only. Its first report predates grading, and its last was run twice.
func search() []event {
	runs := steady(12, false)
	runs[7].failing = 1
	for i := range runs {
		runs[i].untested = 2 + i*i%13
	}
	return append(series("search", "v0.9", day, 6*time.Hour, runs),
		event{20 * day, submit(onMain("search", "v0.8.7"), run{failing: 3}, ungraded)},
		event{4*day + 5*time.Hour, accept("search", grader.Regression, 30, "The test depends on the time of day.")},
		event{5 * time.Hour, submit(onMain("search", "v0.9.2"), run{untested: 12}, asRerun)})
}

// inventory has a canceled run, and a latest run that broke.
func inventory() []event {
	return append(series("inventory", "v2.2", 31*time.Hour, day, steady(8, true)),
		event{3 * day, submit(onMain("inventory", "v0.0.0-test"), run{failing: 40})},
		event{71 * time.Hour, withdraw("inventory", "Sent from a laptop by mistake.")},
		event{50 * time.Hour, start(onMain("inventory", "v2.2.1"))},
		event{49 * time.Hour, end("inventory", report.Canceled, "")},
		event{130 * time.Minute, start(onMain("inventory", "v2.2.2"))},
		event{2 * time.Hour, end("inventory", report.Error, "the service did not start within 5 minutes.")})
}

// notifications is being graded right now.
func notifications() []event {
	return append(series("notifications", "v5.1", 2*day, 26*time.Hour, steady(6, false)),
		event{2 * time.Minute, start(onMain("notifications", "v5.1.2"))})
}

func teams() (events []event) {
	for _, owned := range [][2]string{
		{"orders", "Checkout"}, {"payments", "Checkout"}, {"search", "Discovery"}, {"catalog", "Discovery"},
		{"inventory", "Fulfilment"}, {"shipping", "Fulfilment"}, {"notifications", "Platform"},
	} {
		events = append(events, event{5 * day, setTeam(owned[0], owned[1])})
	}
	return events
}

func people() []event {
	return []event{
		{21 * day, invite("sample-member", app.Member)},
		{21 * day, invite("sample-viewer", app.Viewer)},
	}
}
