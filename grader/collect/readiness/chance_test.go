package readiness

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/config"
)

// timedCapture makes a HAR of reads of one endpoint that start a gap apart.
func timedCapture(gap time.Duration, millis ...float64) string {
	entries := make([]string, len(millis))
	for i, ms := range millis {
		start := time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC).Add(time.Duration(i) * gap)
		entries[i] = fmt.Sprintf(`{"startedDateTime": %q, "time": %g, "request": {"method": "GET", "url": "http://localhost/a/%d"},
			"response": {"status": 200, "content": {"text": "a"}}}`, start.Format(time.RFC3339Nano), ms, i)
	}
	return collecttest.HAR(entries...)
}

func timingAgainst(t *testing.T, recorded, replayed string) (grader.Letter, []string) {
	t.Helper()
	m := mustRun(t, against(recorded, replayed)).Measurements
	a, err := grader.Assess(grader.Input{Settings: new(config.Config).Settings()}, m, nil)
	if err != nil {
		t.Fatal(err)
	}
	return a.Card.Row(grader.Performance).Letter, collecttest.FindingLines(m.Performance.Findings)
}

func TestAnEndpointIsSlowerIfMostCallsAreSeveralTimesAndNoticeablySo(t *testing.T) {
	for _, c := range []struct {
		was, now []float64
		want     []string
	}{
		{[]float64{100, 100, 100}, []float64{300, 300, 100}, []string{"2 slower: GET /a/{id}"}},
		{[]float64{100, 100, 100}, []float64{299, 299, 299}, nil},
		{[]float64{100, 100, 100, 100}, []float64{900, 900, 100, 100}, nil},
		{[]float64{1, 1, 1, 1}, []float64{51, 51, 51, 51}, []string{"4 slower: GET /a/{id}"}},
		{[]float64{1, 1, 1, 1}, []float64{50, 50, 50, 50}, nil},
		{[]float64{1}, []float64{501}, []string{"1 slower: GET /a/{id}"}},
		{[]float64{1}, []float64{500}, nil},
	} {
		_, got := timingAgainst(t, timedCapture(time.Second, c.was...), timedCapture(time.Second, c.now...))
		collecttest.Equal(t, got, c.want)
	}
}

func TestABusyMachineNamesNoEndpointButATenfoldSlowdownOfAllDoes(t *testing.T) {
	twoEndpoints := func(millis float64) string {
		return strings.NewReplacer("/a/1", "/b/1", "/a/3", "/b/3", "/a/5", "/b/5").Replace(timedCapture(time.Minute, slices.Repeat([]float64{millis}, 6)...))
	}
	for millis, named := range map[float64]int{890: 0, 900: 2} {
		_, findings := timingAgainst(t, twoEndpoints(100), twoEndpoints(millis))
		collecttest.Equal(t, len(findings), named)
	}
}

func TestWaitingBehindCallsThatRanAloneWhenRecordedIsNotSlow(t *testing.T) {
	letter, findings := timingAgainst(t, timedCapture(time.Second, slices.Repeat([]float64{40}, 8)...), timedCapture(0, 40, 80, 120, 160, 200, 240, 280, 320))
	collecttest.Equal(t, letter, grader.A)
	collecttest.Equal(t, findings, nil)
}

func TestChanceExplainsEqualRunsAndNotASlowerOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(calls int, factor float64) string {
		millis := make([]float64, calls)
		for i := range millis {
			millis[i] = factor * (100 + 100*random.ExpFloat64())
		}
		return timedCapture(time.Minute, millis...)
	}
	const trials = 40
	for _, calls := range []int{20, 300} {
		alarms, caught := 0, 0
		for range trials {
			recorded := draw(calls, 1)
			if letter, _ := timingAgainst(t, recorded, draw(calls, 1)); letter != grader.A {
				alarms++
			}
			if letter, _ := timingAgainst(t, recorded, draw(calls, 4)); letter != grader.A {
				caught++
			}
		}
		if 20*alarms > trials || 10*caught < 9*trials {
			t.Errorf("%d calls: of %d runs, %d equal ones were below B and %d slower ones", calls, trials, alarms, caught)
		}
	}
}

func TestTheSlowerAllowanceCoversOnlyTheSlowerEndpoints(t *testing.T) {
	capture := func(a, b float64) string {
		return strings.NewReplacer("/a/6", "/a/6", "/a/7", "/a/7", "/a/8", "/a/8", "/a/", "/b/").Replace(timedCapture(time.Minute, b, b, b, b, b, b, a, a, a))
	}
	for other, covered := range map[float64]bool{400: true, 800: false} {
		p := mustRun(t, against(capture(100, 400), capture(2000, other))).Measurements.Performance
		collecttest.Equal(t, collecttest.FindingLines(p.Findings), []string{"3 slower: GET /a/{id}"})
		collecttest.Equal(t, *p.Latency.P99 <= *p.RecordedP99+p.Allowance+p.SlowerAllowance, covered)
	}
}
