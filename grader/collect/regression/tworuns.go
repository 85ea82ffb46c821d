package regression

import (
	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/compare"
)

const twoRunsSentence = "The recording makes the same calls as this run, but more than once over. " +
	"If it holds two runs, give one with --recording and the other with --noise."

// hintAtTwoRuns says so, on each call without a partner, if the recording looks like several runs of what this one did once.
func (t *Traffic) hintAtTwoRuns(rate *grader.Rate, n *collect.Notices) {
	if t.passes.any() || !t.recordingRepeatsRun() {
		return
	}
	n.Add(twoRunsSentence)
	for i := range rate.Findings {
		if f := &rate.Findings[i]; f.Check == compare.CheckNoPartner {
			f.Detail = twoRunsSentence
		}
	}
}

// recordingRepeatsRun reports whether nine in ten recorded calls are of endpoints that this run called, and the
// recording at least half as often again. A run that broke off lacks whole endpoints instead.
func (t *Traffic) recordingRepeatsRun() bool {
	recorded, paired, total := map[string]int{}, map[string]int{}, len(t.run.RecordedNames)
	for _, name := range t.run.RecordedNames {
		recorded[name.Value().Endpoint]++
	}
	for _, partner := range t.Partners {
		paired[t.run.RecordedNames[partner].Value().Endpoint]++
	}
	repeated := 0
	for endpoint, n := range paired {
		if 2*recorded[endpoint] >= 3*n {
			repeated += recorded[endpoint]
		}
	}
	return repeated > 0 && 10*repeated >= 9*total
}
