package load

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

const (
	k6Tool = "k6"
	// maxLoadCount keeps the sum of many files' counts far from overflow.
	maxLoadCount = 1e12
)

var k6Requests = regexp.MustCompile(`"http_reqs"\s*:\s*\{`)

// IsK6Summary recognizes k6's summary, in any of its layouts.
func IsK6Summary(head *scan.Head) bool {
	return head.JSONKey == "root_group" || head.JSONKey == "metrics" && k6Requests.Match(head.Text) ||
		head.JSONKey == "results" && bytes.Contains(head.Text, []byte(`"k6Version"`))
}

// k6Summary has the keys of all three layouts: --summary-export and handleSummary have the
// first two, the machine-readable summary has the third. Setup data, which holds secrets, is not read.
type k6Summary struct {
	Metrics k6Metrics `json:"metrics"`
	Root    k6Group   `json:"root_group"`
	Results *struct {
		Metrics []k6Metric `json:"metrics"`
		Checks  struct {
			Metrics []k6Metric `json:"metrics"`
			Results []k6Check  `json:"results"`
		} `json:"checks"`
	} `json:"results"`
}

type k6Metric struct {
	k6Values
	Name       string                 `json:"name"`
	Values     *k6Values              `json:"values"`
	Thresholds map[string]k6Threshold `json:"thresholds"`
}

type k6Values struct {
	Count *float64 `json:"count"`
	// A rate's passes and matches count the samples that were true: on http_req_failed, the failures.
	Passes  float64 `json:"passes"`
	Fails   float64 `json:"fails"`
	Matches float64 `json:"matches"`
	Total   float64 `json:"total"`
	// A rate's share is its value in the export and its rate elsewhere.
	Value float64 `json:"value"`
	Rate  float64 `json:"rate"`

	Min *float64 `json:"min"`
	Max *float64 `json:"max"`
	Med *float64 `json:"med"`
	P50 *float64 `json:"p(50)"`
	P95 *float64 `json:"p(95)"`
	P99 *float64 `json:"p(99)"`
}

type k6Threshold struct{ crossed bool }

// UnmarshalJSONFrom reads the export's true and handleSummary's {"ok": false} as crossed.
func (t *k6Threshold) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, &t.crossed)
	}
	var result struct {
		OK bool `json:"ok"`
	}
	err := json.UnmarshalDecode(dec, &result)
	t.crossed = !result.OK
	return err
}

type k6Group struct {
	Path   string          `json:"path"`
	Groups k6List[k6Group] `json:"groups"`
	Checks k6List[k6Check] `json:"checks"`
}

type k6Check struct {
	Name   string  `json:"name"`
	Passes float64 `json:"passes"`
	Fails  float64 `json:"fails"`
}

// k6List is a list in handleSummary, and in the export an object keyed by name.
type k6List[T any] []T

// UnmarshalJSONFrom reads either form.
func (l *k6List[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, (*[]T)(l))
	}
	var byName map[string]T
	err := json.UnmarshalDecode(dec, &byName)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		*l = append(*l, byName[name])
	}
	return err
}

// ReadK6Summary sends the run's checks, totals and thresholds.
func ReadK6Summary(f *scan.Source, sink *evidence.Sink) error {
	return scan.EachRecord(f, func(summary *k6Summary) error { return summary.send(sink) })
}

func (s *k6Summary) send(sink *evidence.Sink) error {
	if err := sink.LoadTests.Send(evidence.LoadTest{Tool: k6Tool, Layout: s.normalize()}); err != nil {
		return err
	}
	if err := s.sendChecks(sink); err != nil {
		return err
	}
	requests, err := s.requests()
	if err != nil {
		return err
	}
	outcome, err := s.outcome(&requests)
	if err != nil {
		return err
	}
	if !outcome.Final {
		err = sink.Notices.Send("This layout of k6's summary holds no thresholds, so only k6's exit code shows a crossed one.")
	}
	return errors.Join(err, sink.LoadSummaries.Send(requests), sink.LoadOutcomes.Send(outcome))
}

// normalize gives the summary the layout of the export, and returns the name of the one that it had.
func (s *k6Summary) normalize() (layout string) {
	layout = "export"
	if s.Results != nil {
		s.Metrics, s.Root.Checks = k6Metrics{}, s.Results.Checks.Results
		for _, m := range slices.Concat(s.Results.Metrics, s.Results.Checks.Metrics) {
			if m.Values != nil {
				m.k6Values, m.Values = *m.Values, nil
			}
			m.Passes, m.Fails = m.Matches, m.Total-m.Matches
			s.Metrics[m.Name] = m
		}
		s.Metrics["checks"], layout = s.Metrics["checks_succeeded"], "machine-readable"
	}
	for name, m := range s.Metrics {
		if m.Values != nil {
			m.k6Values, layout = *m.Values, "handleSummary"
			s.Metrics[name] = m
		}
	}
	return layout
}

// sendChecks sends the checks by name, and without one whatever more the totals count.
func (s *k6Summary) sendChecks(sink *evidence.Sink) error {
	rest := k6Check{Passes: s.Metrics["checks"].Passes, Fails: s.Metrics["checks"].Fails}
	if err := checkCounts("checks", rest.Passes, rest.Fails); err != nil {
		return err
	}
	for groups := []k6Group{s.Root}; len(groups) > 0; groups = append(groups[1:], groups[0].Groups...) {
		for _, check := range groups[0].Checks {
			if err := check.send(groups[0].Path, sink); err != nil {
				return err
			}
			rest.Passes, rest.Fails = max(rest.Passes-check.Passes, 0), max(rest.Fails-check.Fails, 0)
		}
	}
	return rest.send("", sink)
}

func (c *k6Check) send(groupPath string, sink *evidence.Sink) error {
	if err := checkCounts("a check", c.Passes, c.Fails); err != nil || c.Passes+c.Fails == 0 {
		return err
	}
	group := strings.ReplaceAll(strings.TrimPrefix(groupPath, "::"), "::", " › ")
	return sink.LoadChecks.Send(evidence.LoadCheck{Group: group, Name: c.Name, Passes: int64(c.Passes), Fails: int64(c.Fails)})
}

func checkCounts(what string, counts ...float64) error {
	for _, count := range counts {
		if count < 0 || count > maxLoadCount || count != float64(int64(count)) {
			return fmt.Errorf("%s: a count must be a whole number from 0 to %s", what, wording.Commas(maxLoadCount))
		}
	}
	return nil
}

func (s *k6Summary) requests() (evidence.LoadSummary, error) {
	var summary evidence.LoadSummary
	duration, timed := s.Metrics["http_req_duration"]
	failed, count := s.Metrics[k6FailedRequests], cmp.Or(s.Metrics["http_reqs"].Count, duration.Count)
	if count == nil && timed && duration.Max != nil && *duration.Max > 0 {
		return summary, errors.New("http_reqs: the summary has request times but no count of requests")
	}
	if count == nil {
		return summary, nil
	}
	if err := errors.Join(checkCounts("http_reqs", *count), checkCounts("http_req_failed", failed.Passes), duration.checkTimes()); err != nil {
		return summary, err
	}
	if failed.Passes > *count {
		return summary, errors.New("http_req_failed: more requests failed than http_reqs counts")
	}
	summary.Requests = int64(*count)
	summary.Fastest, summary.Slowest = *cmp.Or(duration.Min, new(0.0)), *cmp.Or(duration.Max, new(0.0))
	// A request that never connected takes 0 ms, and one that timed out takes 0 ms to receive.
	switch receiving := s.Metrics["http_req_receiving"].Min; {
	case duration.Max != nil && summary.Slowest == 0:
		summary.Unanswered = summary.Requests
	case summary.Fastest == 0, receiving != nil && *receiving == 0:
		summary.Unanswered = int64(failed.Passes)
	}
	summary.Latency = duration.latency()
	if summary.Unanswered > 0 && summary.Fastest == 0 {
		good := s.Metrics["http_req_duration{expected_response:true}"]
		raisePercentiles(&summary.Latency, good.latency())
	}
	return summary, nil
}

func (v *k6Values) latency() grader.Latency {
	return grader.Latency{P50: cmp.Or(v.Med, v.P50), P95: v.P95, P99: v.P99}
}

func (v *k6Values) checkTimes() error {
	for _, millis := range []*float64{v.Min, v.Max, v.Med, v.P50, v.P95, v.P99} {
		if millis != nil && (*millis < 0 || *millis > evidence.MaxMillis) {
			return errors.New("http_req_duration: a time must be between 0 and a year")
		}
	}
	return nil
}

// raisePercentiles undoes the pull of requests that never connected, which k6 times at 0 ms, with the
// percentiles of the requests that succeeded.
func raisePercentiles(all *grader.Latency, good grader.Latency) {
	for _, percentile := range grader.Percentiles() {
		if mine, theirs := all.At(percentile), *good.At(percentile); *mine != nil && theirs != nil && *theirs > **mine {
			*mine = theirs
		}
	}
}

func (s *k6Summary) outcome(requests *evidence.LoadSummary) (evidence.LoadOutcome, error) {
	// Old versions have no metric of failures, and show only that no request connected.
	judged, failed := requests.Requests, max(int64(s.Metrics[k6FailedRequests].Passes), requests.Unanswered)
	if _, has := s.Metrics[k6FailedRequests]; !has && failed == 0 {
		judged = 0
	}
	outcome, err := s.Metrics.outcome(judged, min(failed, judged))
	outcome.Final = s.Results == nil
	if !outcome.Final {
		outcome.Unstated = thresholdSubmetrics(slices.Sorted(maps.Keys(s.Metrics)))
	}
	return outcome, err
}
