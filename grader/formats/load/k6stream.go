package load

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

var k6LineType = regexp.MustCompile(`"type"\s*:\s*"(?:Metric|Point)"`)

// IsK6Stream recognizes the lines of k6's --out json.
func IsK6Stream(head *scan.Head) bool { return head.JSONKey == "metric" && k6LineType.Match(head.Text) }

// k6Line is one line of --out json: the declaration of a metric, or a point of one.
type k6Line struct {
	Type   string `json:"type"`
	Metric string `json:"metric"`
	Data   struct {
		k6Declaration
		Time  string   `json:"time"`
		Value *float64 `json:"value"`
		Tags  struct {
			Method   string `json:"method"`
			Name     string `json:"name"`
			URL      string `json:"url"`
			Status   string `json:"status"`
			Expected string `json:"expected_response"`
			Group    string `json:"group"`
			Check    string `json:"check"`
		} `json:"tags"`
	} `json:"data"`
}

// k6Stream adds up what k6 adds up to judge a run, since its lines hold no verdict.
type k6Stream struct {
	sink             *evidence.Sink
	series           map[string]*k6Series
	requests, failed int64
	// start and end span the run, for the rates of counters.
	start, end time.Time
}

// ReadK6Stream sends each request and check, and then the outcome of the run.
func ReadK6Stream(f *scan.Source, sink *evidence.Sink) error {
	if err := sink.LoadTests.Send(evidence.LoadTest{Tool: k6Tool, Layout: "lines"}); err != nil {
		return err
	}
	stream := k6Stream{sink: sink, series: map[string]*k6Series{
		k6FailedRequests: {}, k6Iterations: {}, k6DroppedIterations: {}, k6Users: {}, k6DataSent: {},
	}}
	if err := scan.EachRecord(f, stream.take); err != nil {
		return err
	}
	outcome, err := stream.outcome()
	if err != nil {
		return err
	}
	return sink.LoadOutcomes.Send(outcome)
}

func (s *k6Stream) take(l *k6Line) error {
	if l.Type == "Metric" {
		s.declare(l.Metric, &l.Data.k6Declaration)
		return nil
	}
	if l.Type != "Point" || l.Data.Value == nil {
		return errors.New("the line is neither a k6 metric nor a point with a value")
	}
	if series := s.series[l.Metric]; series != nil {
		series.add(*l.Data.Value)
	}
	switch l.Metric {
	case "checks":
		check := k6Check{Name: l.Data.Tags.Check, Passes: 1}
		if *l.Data.Value == 0 {
			check.Passes, check.Fails = 0, 1
		}
		return check.send(l.Data.Tags.Group, s.sink)
	case "http_req_duration":
		s.span(l.Data.Time, *l.Data.Value)
		return s.sendRequest(l)
	case "iteration_duration":
		s.span(l.Data.Time, *l.Data.Value)
	case k6Users:
		s.span(l.Data.Time, 0)
	}
	return nil
}

// declare starts to add up a metric that has thresholds. Files that were joined each declare it.
func (s *k6Stream) declare(metric string, d *k6Declaration) {
	if len(d.Thresholds)+len(d.Submetrics) > 0 {
		s.series[metric] = cmp.Or(s.series[metric], &k6Series{})
		s.series[metric].declare(d)
	}
}

// span widens the run to hold something that took millis and ended at a time.
func (s *k6Stream) span(ended string, millis float64) {
	end, err := time.Parse(time.RFC3339Nano, ended)
	if err != nil {
		return
	}
	if start := end.Add(-time.Duration(millis * float64(time.Millisecond))); s.start.IsZero() || start.Before(s.start) {
		s.start = start
	}
	if end.After(s.end) {
		s.end = end
	}
}

func (s *k6Stream) sendRequest(l *k6Line) error {
	tags, millis := &l.Data.Tags, *l.Data.Value
	if millis < 0 || millis > evidence.MaxMillis {
		return errSampleTime
	}
	status, _ := strconv.Atoi(tags.Status)
	sample := evidence.LoadSample{
		Method: tags.Method, Label: k6Label(cmp.Or(tags.Name, tags.URL)),
		// A test can turn the status tag off. A request that never connected still shows by its time.
		Millis: millis, Status: status, Answered: status > 0 || tags.Status == "" && millis > 0,
	}
	sample.FailedRequest = tags.Expected == "false" || tags.Expected == "" && (!sample.Answered || status >= http.StatusInternalServerError)
	s.requests++
	if sample.FailedRequest {
		s.failed++
	}
	return s.sink.LoadSamples.Send(sample)
}

func (s *k6Stream) outcome() (evidence.LoadOutcome, error) {
	metrics := k6Metrics{}
	var unstated []string
	for _, name := range slices.Sorted(maps.Keys(s.series)) {
		metric, complete := s.series[name].summary(s.end.Sub(s.start))
		metrics[name] = metric
		if !complete {
			unstated = append(unstated, name)
		}
		unstated = append(unstated, thresholdSubmetrics(s.series[name].submetrics)...)
	}
	// A test can turn off the tag that marks a failed request, but not the metric.
	failures := s.series[k6FailedRequests]
	outcome, err := metrics.outcome(max(s.requests, failures.samples), max(s.failed, failures.nonZero))
	outcome.Unstated = unstated
	return outcome, err
}

// k6Label rewrites a URL template, which has "${}" for each variable. One at its start is the base URL.
func k6Label(name string) string {
	if strings.HasPrefix(name, "${}/") {
		name = strings.TrimPrefix(name, "${}")
	}
	return strings.ReplaceAll(name, "${}", "{id}")
}
