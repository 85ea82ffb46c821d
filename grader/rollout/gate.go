package rollout

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"shipgrade/grader/exact"
	"shipgrade/grader/wording"
)

// alpha is the p-value below which a difference is significant, as in benchstat.
const alpha = 0.05

// Gate is the evidence of performance parity.
type Gate struct {
	Metrics []Metric `json:"metrics,omitempty" validate:"max=20000,dive"`
	// Benchmarks are the Go benchmarks that ran both before and after.
	Benchmarks []Benchmark `json:"benchmarks,omitempty" validate:"max=20000,dive"`
	// OnlyBefore and OnlyAfter name those that ran on one side. They decide nothing.
	OnlyBefore []string `json:"only_before,omitempty" validate:"max=20000"`
	OnlyAfter  []string `json:"only_after,omitempty" validate:"max=20000"`
}

// Metric is a measured value and the budget that it must keep to.
type Metric struct {
	Name string `json:"metric" validate:"required"`
	// Value is nil if it was not measured, which fails.
	Value        *float64 `json:"value" validate:"omitnil,gte=0,lte=1e30"`
	Budget       *float64 `json:"budget" validate:"required,gte=0,lte=1e30"`
	TolerancePct float64  `json:"tolerance_pct" validate:"gte=0,lte=1000000"`
}

// Benchmark is the time per operation of one Go benchmark, before and after.
type Benchmark struct {
	Name   string `json:"name" validate:"required"`
	Before Timing `json:"before"`
	After  Timing `json:"after"`
	// P is the p-value of a Mann-Whitney test of the two sets of samples.
	P float64 `json:"p" validate:"gte=0,lte=1"`
}

// Timing sums up the runs of a benchmark on one side.
type Timing struct {
	MedianNanos float64 `json:"median_ns" validate:"gte=0,lte=1e30"`
	Samples     int     `json:"samples" validate:"gte=1,lte=1000000000"`
}

// Status is how a gate, or one row of it, fared.
type Status string

// The statuses. Unproven is that nothing failed, but there were too few samples for anything to.
const (
	NotAttached Status = "not_attached"
	Pass        Status = "pass"
	Fail        Status = "fail"
	Unproven    Status = "too_few_samples"
)

// Label is the status in words.
func (s Status) Label() string {
	return map[Status]string{NotAttached: "Not attached", Pass: "Passed", Fail: "Failed", Unproven: "Too few samples"}[s]
}

// Row is a metric or a benchmark, judged and put in words.
type Row struct {
	Name     string `json:"name"`
	Status   Status `json:"status"`
	Measured string `json:"measured"`
	Limit    string `json:"limit"`
}

// Rows judges the metrics, then the benchmarks. A nil gate has none.
func (g *Gate) Rows(under Settings) (rows []Row) {
	if g == nil {
		return nil
	}
	for i := range g.Metrics {
		rows = append(rows, g.Metrics[i].row())
	}
	for i := range g.Benchmarks {
		rows = append(rows, g.Benchmarks[i].row(under.MaxSlowdownPct))
	}
	return rows
}

// judge returns the gate's status and, unless it is Pass or NotAttached, a clause that says why.
func (g *Gate) judge(under Settings) (Status, string) {
	if g == nil {
		return NotAttached, ""
	}
	rows := g.Rows(under)
	by := map[Status][]Row{}
	for _, row := range rows {
		by[row.Status] = append(by[row.Status], row)
	}
	switch {
	case len(rows) == 0 && len(g.OnlyBefore)+len(g.OnlyAfter) > 0:
		return Fail, "no benchmark ran on both sides"
	case len(rows) == 0:
		return Fail, "it has no metric"
	case len(by[Fail]) > 0:
		first := by[Fail][0]
		return Fail, fmt.Sprintf("%s is %s, and the limit is %s%s", first.Name, first.Measured, first.Limit, others(len(by[Fail])-1, "failed"))
	case len(by[Unproven]) > 0:
		return Unproven, wording.Noun{One: "benchmark has", Many: "benchmarks have"}.Count(int64(len(by[Unproven]))) +
			" too few samples to detect any slowdown; run both sides with -count 6 or more"
	}
	return Pass, ""
}

func others(n int, did string) string {
	if n == 0 {
		return ""
	}
	return "; " + wording.Commas(int64(n)) + " more " + did
}

func (m *Metric) row() Row {
	row := Row{Name: m.Name, Status: Fail, Measured: "not measured", Limit: "missing"}
	if m.Value != nil {
		row.Measured = wording.Number(*m.Value)
	}
	if m.Budget == nil || !measurable(*m.Budget) || !measurable(m.TolerancePct) {
		return row
	}
	row.Limit = wording.Number(exact.RaisedBy(*m.Budget, m.TolerancePct))
	if m.TolerancePct > 0 {
		row.Limit += fmt.Sprintf(" (%s + %s%%)", wording.Number(*m.Budget), wording.Number(m.TolerancePct))
	}
	if m.Value != nil && within(*m.Value, *m.Budget, m.TolerancePct) {
		row.Status = Pass
	}
	return row
}

func (b *Benchmark) row(maxSlowdownPct float64) Row {
	row := Row{Name: b.Name, Status: Pass, Limit: "+" + wording.Number(maxSlowdownPct) + "%"}
	test := fmt.Sprintf("p=%.3f", b.P)
	if b.P < 0.001 {
		test = "p<0.001"
	}
	switch {
	case !b.detectable():
		row.Status, test = Unproven, "too few samples"
	case b.P >= alpha:
		test = "not significant, " + test
	case !within(b.After.MedianNanos, b.Before.MedianNanos, maxSlowdownPct):
		row.Status = Fail
	}
	row.Measured = fmt.Sprintf("%s → %s (%s%s, n=%d+%d)", b.Before.median(), b.After.median(), b.change(), test, b.Before.Samples, b.After.Samples)
	return row
}

// detectable reports whether any samples this many could differ significantly. The smallest
// p-value is 2 over the number of ways to deal them to the two sides.
func (b *Benchmark) detectable() bool {
	ways := 1.0
	for k := 1; k <= min(b.Before.Samples, b.After.Samples) && 2/ways >= alpha; k++ {
		ways = ways * float64(max(b.Before.Samples, b.After.Samples)+k) / float64(k)
	}
	return 2/ways < alpha
}

func (b *Benchmark) change() string {
	if b.Before.MedianNanos == 0 {
		return ""
	}
	return fmt.Sprintf("%+.2f%%, ", 100*(b.After.MedianNanos/b.Before.MedianNanos-1))
}

func (t Timing) median() string {
	scale, unit := time.Second, "s"
	for _, smaller := range []string{"ms", "µs", "ns"} {
		if t.MedianNanos < float64(scale) {
			scale, unit = scale/1000, smaller
		}
	}
	return strconv.FormatFloat(t.MedianNanos/float64(scale), 'g', 4, 64) + " " + unit
}

func measurable(v float64) bool { return v >= 0 && !math.IsInf(v, 1) }

// within reports whether value is at most percent above base. What is no measurement is within nothing.
func within(value, base, percent float64) bool {
	return measurable(value) && measurable(base) && measurable(percent) && exact.WithinPercent(value, base, percent)
}
