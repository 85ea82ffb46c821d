package performance

import (
	"errors"
	"fmt"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/wording"
)

// loadRate adds up what load tests give to Regression.
type loadRate struct {
	load, requests, iterations grader.Part
	findings                   collect.FindingSet
	// decided counts the failed requests that are left to thresholds.
	decided int64
	// finished counts the iterations, also those that threw.
	finished int64
}

func (r *loadRate) add(t *loadTest, n *collect.Notices) error {
	before := r.total()
	r.load.Passed, r.load.Total = r.load.Passed+t.passed, r.load.Total+t.passed+t.failed
	if err := errors.Join(r.addAll(t.findings), r.addRequests(t), r.addThresholds(t), r.addIterations(t, n)); err != nil {
		return err
	}
	// A rate needs a unit to get a letter, so a run that only its thresholds judge is one.
	if r.total() == before && t.judgedByThreshold() {
		r.load.Passed, r.load.Total = r.load.Passed+1, r.load.Total+1
	}
	if r.total() == before {
		n.AddFor(t.file.Name, "The load test has no check or threshold and does not say which requests failed, so it does not feed Regression.")
		return nil
	}
	t.file.MarkFed(grader.Regression)
	return nil
}

func (r *loadRate) total() int64 { return r.load.Total + r.requests.Total + r.iterations.Total }

func (r *loadRate) addAll(findings collect.FindingSet) error {
	for _, f := range findings {
		if err := r.findings.AddCounted(*f, ""); err != nil {
			return err
		}
	}
	return nil
}

func failedRequest(endpoint string) grader.Finding {
	return grader.Finding{
		Part: grader.PartRequests, Check: checkLoadRequest, Endpoint: endpoint,
		Detail: "k6 counts these requests as failed. If the script expects them, say so with http.expectedStatuses or a threshold on http_req_failed.",
	}
}

func (r *loadRate) addRequests(t *loadTest) error {
	o := &t.outcome
	open := o.Failed - o.Decided
	r.requests.Passed += o.Requests - o.Failed
	r.requests.Total += o.Requests - o.Decided
	r.decided += o.Decided
	var sampled int64
	for _, f := range t.failedRequests {
		sampled += f.Count
	}
	switch open {
	case 0:
		return nil
	case o.Requests:
		return r.findings.AddUnits(grader.Finding{
			Part: grader.PartRequests, Check: checkLoadAllFailed, Detail: "Every request of the load test failed.",
			Aliases: []grader.Alias{{Part: grader.PartLoad}},
		}, open, "")
	case sampled:
		return r.addAll(t.failedRequests)
	}
	return r.findings.AddUnits(failedRequest(""), open, "")
}

func (r *loadRate) addThresholds(t *loadTest) error {
	for _, threshold := range t.outcome.Thresholds {
		if !threshold.Crossed {
			continue
		}
		f := grader.Finding{
			Check: grader.CheckThresholdCrossed, Endpoint: collect.WithoutQueries(threshold.Metric), Field: threshold.Bound,
			Detail: "The load test crossed this threshold of its own.",
		}
		if !threshold.Measured {
			f.Detail = "The load test did not meet this threshold of its own. If the metric has no sample, look for an exception in the script."
		}
		if err := r.findings.Add(f, ""); err != nil {
			return err
		}
	}
	return nil
}

// addIterations fails a run only if it got nowhere. How many may be dropped is for a threshold to say.
func (r *loadRate) addIterations(t *loadTest, n *collect.Notices) error {
	o := &t.outcome
	r.finished += o.Finished
	if o.Dropped > 0 {
		n.AddFor(t.file.Name, fmt.Sprintf("The load was lighter than planned, with %s of %s dropped. A threshold on dropped_iterations would fail such a run.",
			wording.Commas(o.Dropped), wording.Plural(o.Dropped+o.Finished, "iteration")))
	}
	if !o.Stalled {
		return nil
	}
	r.load.Total++
	return r.findings.Add(grader.Finding{
		Part: grader.PartLoad, Check: grader.CheckSuiteError, Endpoint: "iterations",
		Detail: "The load test finished no iteration. Its setup failed, or it was stopped or ran out of time.",
	}, "")
}

// addThrown fails the iterations that threw, whose remaining checks never ran. It comes after every test.
func (r *loadRate) addThrown(thrown *int64) error {
	if thrown == nil || r.finished == 0 {
		return nil
	}
	failed := min(*thrown, r.finished)
	r.iterations.Passed, r.iterations.Total = r.finished-failed, r.finished
	if failed == 0 {
		return nil
	}
	return r.findings.AddUnits(grader.Finding{
		Part: grader.PartIterations, Check: checkLoadThrew, Endpoint: "script", Field: "exception",
		Detail: "The script threw an exception, so the rest of these iterations did not run. k6's output shows it.",
	}, failed, "")
}

// rate returns nil if no test had anything to count.
func (r *loadRate) rate() *grader.Rate {
	if r.total() == 0 {
		return nil
	}
	rate := &grader.Rate{Passed: r.load.Passed + r.requests.Passed + r.iterations.Passed, Total: r.total(), Findings: r.findings.Findings()}
	r.load.Name, r.requests.Name, r.iterations.Name = grader.PartLoad, grader.PartRequests, grader.PartIterations
	for _, part := range []grader.Part{r.load, r.requests, r.iterations} {
		if part.Total > 0 {
			rate.Parts = append(rate.Parts, part)
		}
	}
	for i := range rate.Findings {
		rate.Findings[i].Detail = collect.WithoutQueries(rate.Findings[i].Detail)
	}
	collect.LeaveOut(rate, "failed requests that the load test's own threshold judges", r.decided)
	return rate
}
