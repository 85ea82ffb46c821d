package load_test

import (
	"fmt"
	"slices"
	"testing"

	"shipgrade/grader/formats/internal/formattest"
)

// k6Points is a run of four seconds with one metric that has thresholds.
func k6Points(kind, thresholds string, values ...float64) string {
	lines := fmt.Sprintf(`{"type":"Metric","data":{"type":%q,"thresholds":[%s]},"metric":"own"}`+"\n", kind, thresholds)
	for _, value := range values {
		lines += fmt.Sprintf(`{"metric":"own","type":"Point","data":{"value":%v}}`+"\n", value)
	}
	return lines + `{"metric":"iteration_duration","type":"Point","data":{"time":"2026-01-02T10:00:04+01:00","value":4000}}`
}

func TestTheK6StreamIsHeldToItsThresholdsAsK6Does(t *testing.T) {
	for _, c := range []struct{ kind, holds, crossed string }{
		{"counter", "count<=60", "count<60"},
		{"counter", "rate>=15", "rate>15"},
		{"gauge", "value==20", "value!=20"},
		{"rate", "rate===0.75", "rate==1"},
		{"trend", "avg<15.1", "avg<15"},
		{"trend", "min<1", "min>0"},
		{"trend", "max<31", "max<30"},
		{"trend", "med<=15", "med<15"},
		{"trend", " p( 87.5 ) < 26.3 ", "p(87.5)<26.2"},
	} {
		got := formattest.MustRead(t, k6Points(c.kind, fmt.Sprintf(`%q, {"threshold":%q,"abortOnFail":true}`, c.holds, c.crossed), 30, 0, 10, 20)).Outcomes[0]
		if crossed := crossedIn(got); len(got.Thresholds) != 2 || !slices.Equal(crossed, []string{"own " + c.crossed}) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAThresholdThatTheStreamCannotJudgeIsUnstated(t *testing.T) {
	for _, bound := range []string{"avg<1 && max<2", "p(101)<1", "count<1"} {
		if got := formattest.MustRead(t, k6Points("trend", `"`+bound+`"`, 1)).Outcomes[0]; !slices.Equal(got.Unstated, []string{"own"}) {
			t.Errorf("%s: got %+v", bound, got)
		}
	}
}

func TestARateWithoutSamplesFailsOnlyABoundThatAsksForSuccesses(t *testing.T) {
	for metric, want := range map[string]bool{
		`"passes": 0, "fails": 0, "thresholds": {"rate>0.9": false}`: true,
		`"count": 0, "thresholds": {"count>0": false}`:               true,
		`"count": 0, "thresholds": {"count<9": false}`:               false,
		`"passes": 1, "fails": 0, "thresholds": {"rate>0.9": false}`: false,
		`"passes": 0, "fails": 0, "thresholds": {"rate<0.1": false}`: false,
	} {
		if got := formattest.MustRead(t, `{"root_group": {}, "metrics": {"checks": {`+metric+`}}}`).Outcomes[0]; got.Thresholds[0].Crossed != want {
			t.Errorf("%s: got %+v", metric, got)
		}
	}
}

func TestAThresholdDecidesOnlyTheFailedRequestsThatItJudges(t *testing.T) {
	sub := func(filter, bound string, failed int) string {
		return fmt.Sprintf(`, "http_req_failed{%s}": {"passes": %d, "thresholds": {%q: false}}`, filter, failed, bound)
	}
	for subs, want := range map[string]int64{
		"":                        0,
		sub("a:1", "rate<0.9", 2): 2,
		sub("a:1", "rate>=0", 2):  0,
		sub("a:1", "rate<0.9", 2) + sub(" a:2", "rate<0.9", 3): 5,
		sub("a:1", "rate<0.9", 2) + sub("b:1", "rate<0.9", 3):  3,
	} {
		got := formattest.MustRead(t, `{"metrics": {"http_reqs": {"count": 20}, "http_req_failed": {"passes": 6}`+subs+`}}`).Outcomes[0]
		if got.Decided != want {
			t.Errorf("%s: %d are decided, want %d", subs, got.Decided, want)
		}
	}
}
