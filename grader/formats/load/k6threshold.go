package load

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader/evidence"
)

// The metrics of k6 that tell how a run went.
const (
	k6FailedRequests    = "http_req_failed"
	k6Iterations        = "iterations"
	k6DroppedIterations = "dropped_iterations"
	k6Users             = "vus"
	k6DataSent          = "data_sent"
)

// k6Bound is a threshold's expression, such as "p(95) < 200".
type k6Bound struct {
	// statistic is "p" for a percentile.
	statistic, operator string
	percent, limit      float64
}

var k6BoundSyntax = regexp.MustCompile(`^(?:(count|rate|value|avg|min|med|max)|p\(([^)]+)\))(<=|>=|===?|!=|<|>)(.+)$`)

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// parseK6Bound fails for the free JavaScript that old versions allow.
func parseK6Bound(text string) (k6Bound, bool) {
	parts := k6BoundSyntax.FindStringSubmatch(withoutSpaces(text))
	if parts == nil {
		return k6Bound{}, false
	}
	percent, percentErr := strconv.ParseFloat(cmp.Or(parts[2], "0"), 64)
	limit, limitErr := strconv.ParseFloat(parts[4], 64)
	if inRange := percent >= 0 && percent <= 100; percentErr != nil || limitErr != nil || !inRange {
		return k6Bound{}, false
	}
	return k6Bound{statistic: cmp.Or(parts[1], "p"), operator: parts[3], percent: percent, limit: limit}, true
}

func (b k6Bound) holds(value float64) bool {
	switch b.operator {
	case "<":
		return value < b.limit
	case "<=":
		return value <= b.limit
	case ">":
		return value > b.limit
	case ">=":
		return value >= b.limit
	case "!=":
		return value != b.limit
	}
	return value == b.limit
}

// thresholdSubmetrics returns those of some metrics that exist only because a threshold names them.
func thresholdSubmetrics(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !strings.Contains(name, "{") || name == "http_req_duration{expected_response:true}"
	})
}

// k6Metrics are the metrics and sub-metrics of a run, by name.
type k6Metrics map[string]k6Metric

func (m k6Metrics) outcome(requests, failed int64) (evidence.LoadOutcome, error) {
	finished, dropped := *cmp.Or(m[k6Iterations].Count, new(0.0)), *cmp.Or(m[k6DroppedIterations].Count, new(0.0))
	o := evidence.LoadOutcome{
		Requests: requests, Failed: failed, Decided: m.decided(requests, failed), Finished: int64(finished), Dropped: int64(dropped),
	}
	o.Stalled = finished == 0 && (dropped > 0 || m.endedInSetup())
	for _, name := range slices.Sorted(maps.Keys(m)) {
		metric := m[name]
		// These have samples even if every iteration threw at once.
		ofRunner := strings.HasPrefix(name, "iteration") || strings.HasPrefix(name, k6Users)
		for _, bound := range slices.Sorted(maps.Keys(metric.Thresholds)) {
			o.Thresholds = append(o.Thresholds, evidence.LoadThreshold{
				Metric: name, Bound: withoutSpaces(bound), Measured: metric.sampled() && !ofRunner,
				Crossed: metric.Thresholds[bound].crossed || metric.lacksSuccesses(bound),
			})
		}
	}
	return o, checkCounts(k6Iterations, finished, dropped)
}

// endedInSetup reports whether a run sent data but never had an active user. A run that finishes no
// iteration may also be sound, with users that each hold a connection until the end.
func (m k6Metrics) endedInSetup() bool {
	sent, users := m[k6DataSent], m[k6Users]
	return sent.sampled() && users.Passes == 0 && *cmp.Or(users.Max, new(0.0)) == 0
}

func (v *k6Values) sampled() bool {
	return v.Passes+v.Fails > 0 || v.Value != 0 || v.Rate != 0 || v.Count != nil && *v.Count != 0 || v.Max != nil && *v.Max != 0
}

// lacksSuccesses reports whether a bound asks for successes of a rate or a counter that has no sample. k6 may let
// such a bound hold, also when every iteration threw before its checks.
func (v *k6Values) lacksSuccesses(text string) bool {
	bound, ok := parseK6Bound(text)
	return ok && (bound.statistic == "rate" || bound.statistic == "count") && !v.sampled() && !bound.holds(0)
}

// decided counts the failed requests that thresholds judge. Sub-metrics that go by the same tags
// share no request, and others may, so it is the most that one set of tags covers.
func (m k6Metrics) decided(requests, failed int64) (most int64) {
	byTags := map[string]int64{}
	for name, metric := range m {
		parent, filter, _ := strings.Cut(name, "{")
		// Accepting a crossed threshold must not also accept a service that is down.
		if parent != k6FailedRequests || !metric.limitsRate() || failed == requests && metric.crossed() {
			continue
		}
		tags := tagNames(filter)
		byTags[tags] += int64(min(max(metric.Passes, 0), float64(failed)))
		most = max(most, byTags[tags])
	}
	return min(most, failed)
}

// limitsRate reports whether some share could cross a threshold of the metric. Scripts set one
// that none can, such as "rate>=0", only to have a sub-metric printed.
func (m *k6Metric) limitsRate() bool {
	for text := range m.Thresholds {
		if bound, ok := parseK6Bound(text); !ok || !bound.holds(0) || !bound.holds(1) {
			return true
		}
	}
	return false
}

func (m *k6Metric) crossed() bool {
	return slices.Contains(slices.Collect(maps.Values(m.Thresholds)), k6Threshold{crossed: true})
}

// tagNames turns a sub-metric's "b:1, a:2}" into "a,b".
func tagNames(filter string) string {
	names := strings.Split(filter, ",")
	for i, pair := range names {
		name, _, _ := strings.Cut(pair, ":")
		names[i] = strings.Trim(name, ` "'`)
	}
	slices.Sort(names)
	return strings.Join(names, ",")
}
