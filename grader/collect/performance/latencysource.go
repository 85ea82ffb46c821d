package performance

import (
	"fmt"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/collect"
)

func (p *performance) percentile() string {
	settings := p.run.Config.Settings()
	return settings.HeadlinePercentile()
}

func (p *performance) hasGoal() bool {
	return p.run.Config.Settings().LatencyGoal != (grader.Latency{})
}

// chooseTiming times the first kind of evidence that can be graded, so that adding a file never
// costs Performance its letter. If none can, it still times what there is.
func (p *performance) chooseTiming(n *collect.Notices) (timing *grader.Timing, err error) {
	tests, recorded := withRequests(p.load.tests[collect.ThisRun]), withRequests(p.load.tests[collect.Recording])
	references := slices.DeleteFunc(slices.Clone(recorded), func(t *loadTest) bool { return !t.isReference() })
	used := slices.DeleteFunc(slices.Clone(tests), func(t *loadTest) bool { return !t.canBeGraded(p.percentile()) })
	if !p.hasGoal() {
		used = ofTools(used, toolsOf(references))
	}
	switch {
	case len(used) > 0:
		timing, err = p.timeLoadTests(used, references, n)
	case len(tests) > 0 && !p.trafficCanBeGraded():
		return p.timeLoadTests(tests, recorded, n)
	case len(p.calls[collect.ThisRun]) == 0:
		return nil, nil
	case !slices.ContainsFunc(p.calls[collect.ThisRun], func(c timedCall) bool { return !c.answered || !c.untimed }):
		n.Add("Performance was not measured: the capture does not say how long the service took for any call. With Playwright, record in the mode full.")
		return nil, nil
	default:
		timing, err = p.timeTraffic(n)
	}
	p.noteUnusedTests(tests, used, timing, n)
	return timing, err
}

func ofTools(tests []*loadTest, tools []string) []*loadTest {
	return slices.DeleteFunc(slices.Clone(tests), func(t *loadTest) bool { return !slices.Contains(tools, t.Tool) })
}

// canBeGraded reports whether the test has the percentile, or else got no answer at all.
func (t *loadTest) canBeGraded(percentile string) bool {
	if t.summarized {
		return *t.summary.Latency.At(percentile) != nil || t.summary.Unanswered == t.summary.Requests
	}
	answered := false
	for _, part := range t.samples {
		if len(part.millis) > 0 {
			return true
		}
		answered = answered || part.noResponse < part.transactions
	}
	return !answered
}

// isReference reports whether a recorded test has a p99 that a run can be held to.
func (t *loadTest) isReference() bool {
	return isPositive(timeLoad([]*loadTest{t}).whole().Latency.P99)
}

func isPositive(millis *float64) bool { return millis != nil && *millis > 0 }

func (p *performance) trafficCanBeGraded() bool {
	if len(p.calls[collect.ThisRun]) == 0 {
		return false
	}
	now, before, _ := p.trafficTimings()
	whole := now.whole()
	return (whole.Latency.P99 != nil || whole.NoResponse == whole.Transactions) && (p.hasGoal() || isPositive(before.whole().Latency.P99))
}

// noteUnusedTests names the tests that a timing does not use. One that is held to the same goal can still
// make it worse: its p99 is no lower than its p95, and its unanswered requests count.
func (p *performance) noteUnusedTests(tests, used []*loadTest, timing *grader.Timing, n *collect.Notices) {
	percentile, tools := p.percentile(), toolsOf(used)
	graded := timing.Latency.At(percentile)
	var lacking, unmatched collect.NameList
	for _, test := range tests {
		switch {
		case slices.Contains(used, test):
			continue
		case test.canBeGraded(percentile):
			unmatched.Add(test.file.Name)
			continue
		}
		lacking.Add(test.file.Name)
		if *graded == nil || !p.hasGoal() && !slices.Contains(tools, test.Tool) {
			continue
		}
		if least := test.summary.Latency.AtLeast(percentile); least > **graded {
			*graded = &least
			test.file.MarkFed(grader.Performance)
			timing.Notes = append(timing.Notes, fmt.Sprintf("The %s is raised to a lower percentile of %s, which is slower.", percentile, test.file.Name))
		}
		if unanswered := test.summary.Unanswered; unanswered > 0 {
			timing.Transactions, timing.NoResponse = timing.Transactions+test.summary.Requests, timing.NoResponse+unanswered
			test.file.MarkFed(grader.Performance)
		}
	}
	if lacking.Count > 0 {
		warn(timing, n, fmt.Sprintf("Performance goes by other evidence, as there is no %s in %s; %s.", percentile, lacking, trendStatsAdvice))
	}
	if unmatched.Count > 0 {
		warn(timing, n, fmt.Sprintf("Performance goes by other evidence, as the recording has no p99 from the tool of %s.", unmatched))
	}
}
