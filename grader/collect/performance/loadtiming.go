package performance

import (
	"cmp"
	"fmt"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/wording"
)

const trendStatsAdvice = `k6 writes it with --summary-trend-stats "min,med,max,p(95),p(99)", and its --out json gives every percentile`

// loadTiming is the latency of the load tests of one role.
type loadTiming struct {
	samples timingTable
	// wholes has a row for all the samples together and one for each summary, named for their files.
	wholes    []grader.EndpointTiming
	summaries []grader.EndpointTiming
}

func withRequests(tests []*loadTest) []*loadTest {
	return slices.DeleteFunc(slices.Clone(tests), func(t *loadTest) bool { return t.summary.Requests == 0 })
}

func timeLoad(tests []*loadTest) *loadTiming {
	l := &loadTiming{samples: timingTable{}}
	var sampled collect.NameList
	for _, test := range slices.SortedStableFunc(slices.Values(tests), func(a, b *loadTest) int { return cmp.Compare(a.file.Name, b.file.Name) }) {
		if s := &test.summary; test.summarized {
			row := grader.EndpointTiming{Endpoint: test.file.Name, Transactions: s.Requests, NoResponse: s.Unanswered}
			if s.Unanswered < s.Requests {
				row.Latency = s.Latency
			}
			l.summaries = append(l.summaries, row)
			continue
		}
		sampled.Add(test.file.Name)
		for endpoint, part := range test.samples {
			l.samples.of(endpoint).merge(part)
		}
	}
	l.wholes = slices.Clone(l.summaries)
	if sampled.Count > 0 {
		whole := l.samples.whole()
		whole.Endpoint = sampled.String()
		l.wholes = append(l.wholes, whole)
	}
	return l
}

// worst returns the highest value of a percentile and where it is from. If any file with
// answered requests lacks the percentile, it returns nil and that file, which may be the slowest.
func (l *loadTiming) worst(percentile string) (millis *float64, file string) {
	for _, row := range l.wholes {
		switch mine := *row.Latency.At(percentile); {
		case row.NoResponse == row.Transactions:
		case mine == nil:
			return nil, row.Endpoint
		case millis == nil || *mine > *millis:
			millis, file = new(*mine), row.Endpoint
		}
	}
	return millis, file
}

func (l *loadTiming) whole() (sum grader.EndpointTiming) {
	for _, row := range l.wholes {
		sum.Transactions += row.Transactions
		sum.NoResponse += row.NoResponse
	}
	for _, percentile := range grader.Percentiles() {
		*sum.Latency.At(percentile), _ = l.worst(percentile)
	}
	return sum
}

func (l *loadTiming) notes() (notes []string) {
	if len(l.samples) > 0 {
		notes = append(notes, fmt.Sprintf("Percentiles are of the answered samples in %s, by nearest rank.", l.wholes[len(l.wholes)-1].Endpoint))
	}
	if len(l.summaries) == 0 {
		return notes
	}
	if len(l.wholes) == 1 {
		notes = append(notes, fmt.Sprintf("Percentiles are those of the summary in %s.", l.wholes[0].Endpoint))
	}
	for _, percentile := range grader.Percentiles() {
		if millis, file := l.worst(percentile); millis != nil && len(l.wholes) > 1 {
			notes = append(notes, fmt.Sprintf("Summaries cannot be merged, so the %s is the worst one: that of %s.", percentile, file))
		}
	}
	if slices.ContainsFunc(l.summaries, func(row grader.EndpointTiming) bool { return row.NoResponse > 0 }) {
		notes = append(notes, "A k6 summary does not say how many of its failed requests got no response, so all count as unanswered.")
	}
	return notes
}

// timeLoadTests times some of this run's load tests, and holds them to recorded ones if all their tools have any.
func (p *performance) timeLoadTests(tests, recorded []*loadTest, n *collect.Notices) (*grader.Timing, error) {
	tools := toolsOf(tests)
	recorded = ofTools(recorded, tools)
	if !slices.Equal(toolsOf(recorded), tools) {
		recorded = nil
	}
	for _, test := range slices.Concat(tests, recorded) {
		test.file.MarkFed(grader.Performance)
	}
	now, before := timeLoad(tests), timeLoad(recorded)
	whole := now.whole()
	whole.Endpoint, whole.Recorded = "All requests", before.whole().Latency
	timing := timingOf(whole)
	timing.RecordedP99, timing.Notes, timing.Endpoints = whole.Recorded.P99, now.notes(), now.samples.rows(before.samples)
	if len(now.summaries) > 0 {
		timing.Endpoints = slices.Insert(timing.Endpoints, 0, whole)
	}
	if len(p.calls[collect.ThisRun]) > 0 {
		timing.Notes = append(timing.Notes, "Load-test results come before inbound traffic, whose times are not used.")
	}
	p.explainRecording(timing, before, tools, n)
	return timing, p.checkPercentile(timing, now)
}

func (p *performance) explainRecording(timing *grader.Timing, before *loadTiming, tools []string, n *collect.Notices) {
	millis, file := before.worst("p99")
	switch {
	case millis != nil:
		timing.Notes = append(timing.Notes, "The recorded p99 is that of "+file+".")
	case p.hasGoal() || len(p.run.Recording) == 0:
	case len(before.summaries) > 0 && file != "":
		warn(timing, n, fmt.Sprintf("There is no recorded p99, as %s has none; %s. Or set latency_goal_ms for p95.", file, trendStatsAdvice))
	default:
		warn(timing, n, fmt.Sprintf("There is no recorded p99: this run was timed by %s, and the recording has no such times.", wording.List(tools)))
	}
}

// checkPercentile names the file that keeps a goal from being checked, which grading could not.
func (p *performance) checkPercentile(timing *grader.Timing, now *loadTiming) error {
	settings := p.run.Config.Settings()
	err := settings.CheckGoal(&grader.Measurements{Performance: timing})
	if err == nil || p.supplied {
		return nil
	}
	_, file := now.worst(settings.HeadlinePercentile())
	if len(now.summaries) > 0 {
		err = fmt.Errorf("%w; %s", err, trendStatsAdvice)
	}
	return collect.InFile(file, err)
}
