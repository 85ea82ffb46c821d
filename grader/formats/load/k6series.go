package load

import (
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// k6Declaration is what --out json says of a metric before its first point. It names the
// sub-metrics, but leaves out their thresholds.
type k6Declaration struct {
	Kind       string         `json:"type"`
	Thresholds []k6Expression `json:"thresholds"`
	Submetrics []struct {
		Name string `json:"name"`
	} `json:"submetrics"`
}

type k6Expression string

// UnmarshalJSONFrom reads a threshold's text, which is in an object if it has options.
func (e *k6Expression) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, (*string)(e))
	}
	var long struct {
		Threshold string `json:"threshold"`
	}
	err := json.UnmarshalDecode(dec, &long)
	*e = k6Expression(long.Threshold)
	return err
}

// k6Series adds up the points of one metric.
type k6Series struct {
	kind       string
	thresholds []k6Expression
	submetrics []string

	samples, nonZero int64
	sum, last        float64
	// values are kept only of a trend with thresholds.
	values []float64
}

func (s *k6Series) declare(d *k6Declaration) {
	s.kind, s.thresholds = d.Kind, append(s.thresholds, d.Thresholds...)
	for _, sub := range d.Submetrics {
		s.submetrics = append(s.submetrics, sub.Name)
	}
}

func (s *k6Series) add(value float64) {
	s.samples++
	if value != 0 {
		s.nonZero++
	}
	s.sum, s.last = s.sum+value, value
	if s.kind == "trend" && len(s.thresholds) > 0 {
		s.values = append(s.values, value)
	}
}

// summary returns the metric as k6 sums it up after a run of some length, and whether every
// threshold could be judged.
func (s *k6Series) summary(length time.Duration) (m k6Metric, complete bool) {
	slices.Sort(s.values)
	m.Passes, m.Fails, m.Count = float64(s.nonZero), float64(s.samples-s.nonZero), new(s.sum)
	m.Thresholds, complete = map[string]k6Threshold{}, true
	if s.kind == "rate" {
		m.Count = nil
	}
	for _, text := range s.thresholds {
		bound, parsed := parseK6Bound(string(text))
		value, known := s.statistic(bound, length)
		if !parsed || !known {
			complete = false
			continue
		}
		emptyRate := s.kind == "rate" && s.samples == 0
		m.Thresholds[string(text)] = k6Threshold{crossed: !emptyRate && !bound.holds(value)}
	}
	return m, complete
}

func (s *k6Series) statistic(b k6Bound, length time.Duration) (value float64, known bool) {
	samples := float64(max(s.samples, 1))
	switch s.kind + " " + b.statistic {
	case "counter count":
		return s.sum, true
	case "counter rate":
		return s.sum / length.Seconds(), length > 0
	case "gauge value":
		return s.last, true
	case "rate rate":
		return float64(s.nonZero) / samples, true
	case "trend avg":
		return s.sum / samples, true
	case "trend min":
		return s.percentile(0), true
	case "trend med":
		return s.percentile(50), true
	case "trend max":
		return s.percentile(100), true
	case "trend p":
		return s.percentile(b.percent), true
	}
	return 0, false
}

// percentile interpolates between the sorted values, as k6 does.
func (s *k6Series) percentile(percent float64) float64 {
	if len(s.values) == 0 {
		return 0
	}
	rank := percent / 100 * float64(len(s.values)-1)
	below, above := s.values[int(rank)], s.values[int(math.Ceil(rank))]
	return below + (above-below)*(rank-math.Floor(rank))
}
