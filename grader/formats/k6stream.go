package formats

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"shipgrade/grader/evidence"
)

var k6LineType = regexp.MustCompile(`"type"\s*:\s*"(?:Metric|Point)"`)

func isK6Stream(s *shape) bool { return s.jsonKey == "metric" && k6LineType.Match(s.head) }

// k6Line is one line of --out json: the declaration of a metric, or a point of one.
type k6Line struct {
	Type   string `json:"type"`
	Metric string `json:"metric"`
	Data   struct {
		Value *float64 `json:"value"`
		Tags  struct {
			Method string `json:"method"`
			Name   string `json:"name"`
			URL    string `json:"url"`
			Status string `json:"status"`
			Group  string `json:"group"`
			Check  string `json:"check"`
		} `json:"tags"`
	} `json:"data"`
}

func readK6Stream(f *File, sink *evidence.Sink) error {
	return readLoadLines(f, sink, k6Tool, (*k6Line).send)
}

// readLoadLines reads a load test that is one JSON value after another.
func readLoadLines[Line any](f *File, sink *evidence.Sink, tool string, send func(*Line, *evidence.Sink) error) error {
	if err := sink.LoadTests.Send(evidence.LoadTest{Tool: tool, Layout: "lines"}); err != nil {
		return err
	}
	return eachRecord(f, func(line *Line) error { return send(line, sink) })
}

func (l *k6Line) send(sink *evidence.Sink) error {
	switch {
	case l.Type == "Metric":
		return nil
	case l.Type != "Point" || l.Data.Value == nil:
		return errors.New("the line is neither a k6 metric nor a point with a value")
	case l.Metric == "checks":
		check := k6Check{Name: l.Data.Tags.Check, Passes: 1}
		if *l.Data.Value == 0 {
			check.Passes, check.Fails = 0, 1
		}
		return check.send(l.Data.Tags.Group, sink)
	case l.Metric == "http_req_duration":
		return l.sendRequest(sink)
	}
	return nil
}

func (l *k6Line) sendRequest(sink *evidence.Sink) error {
	tags, millis := &l.Data.Tags, *l.Data.Value
	if millis < 0 || millis > maxCallMillis {
		return errSampleTime
	}
	status, _ := strconv.Atoi(tags.Status)
	return sink.LoadSamples.Send(evidence.LoadSample{
		Method: tags.Method, Label: k6Label(cmp.Or(tags.Name, tags.URL)),
		// A test can turn the status tag off. A request that never connected still shows by its time.
		Millis: millis, Status: status, Answered: status > 0 || tags.Status == "" && millis > 0,
	})
}

// k6Label rewrites a URL template, which has "${}" for each variable. One at its start is the base URL.
func k6Label(name string) string {
	if strings.HasPrefix(name, "${}/") {
		name = strings.TrimPrefix(name, "${}")
	}
	return strings.ReplaceAll(name, "${}", "{id}")
}
