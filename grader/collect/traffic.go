package collect

import (
	"errors"
	"maps"
	"net/http"
	"strconv"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/compare"
	"shipgrade/grader/evidence"
)

// The checks of a call that has no recorded partner.
const (
	checkCallUnanswered = "no_response"
	checkCallFailed     = "server_error"
	// checkCallRefused is a 4xx in a run in which no call succeeded.
	checkCallRefused = "nothing_succeeded"
)

// traffic measures the part of Regression that inbound calls feed.
type traffic struct {
	// partners maps, once it has measured, the number of an inbound call of this run to that of its recorded partner.
	partners map[int]int

	run     *run
	faulted map[int]bool
	// comparison is nil until a recorded call comes. The recording is read first.
	comparison *compare.Comparison
	// broken holds, by number, this run's calls that got a 5xx or no answer.
	broken    map[int]brokenCall
	succeeded int
	// refused holds this run's calls that got a 4xx, until one succeeds.
	refused map[int]brokenCall
	// reused holds, by role and number, the calls that are evidence.Exchange.Reused.
	reused map[role]map[int]bool
	files  map[role][]*source
	sum    resultSum
	passes passes
}

type brokenCall struct {
	name   unique.Handle[callName]
	trace  string
	status int
}

func isBroken(e *evidence.Exchange) bool {
	return !e.Answered() || e.Status >= http.StatusInternalServerError
}

func newBrokenCall(e *evidence.Exchange, name callName) brokenCall {
	return brokenCall{unique.Make(name), e.TraceID(), e.Status}
}

// newTraffic returns the collector of inbound calls. By the time it measures, faulted must hold the numbers of those that met a fault.
func newTraffic(r *run, faulted map[int]bool) *traffic {
	return &traffic{
		run: r, faulted: faulted, partners: map[int]int{}, broken: map[int]brokenCall{}, refused: map[int]brokenCall{}, files: map[role][]*source{},
		reused: map[role]map[int]bool{thisRun: {}, recording: {}, noise: {}},
		sum:    newResultSum(), passes: passes{open: map[passID]*pass{}},
	}
}

func (t *traffic) listen(file *source) {
	if file.role == production {
		return
	}
	file.inbound.Listen(func(c *call) error {
		t.files[file.role] = file.appendTo(t.files[file.role])
		if file.role == thisRun && t.comparison != nil && c.Replay.Pass > 0 {
			return t.addToPass(c, file)
		}
		t.classify(c, file.role)
		return t.add(c, file.role)
	})
}

func (t *traffic) classify(c *call, as role) {
	switch {
	case c.Reused:
		t.reused[as][c.number] = true
	case as != thisRun, isBroken(c.Exchange):
	case c.Status < http.StatusBadRequest:
		t.succeeded++
	case t.succeeded == 0 && t.comparison == nil:
		t.refused[c.number] = newBrokenCall(c.Exchange, c.callName)
	}
}

func (t *traffic) add(c *call, as role) (err error) {
	if as == recording && t.comparison == nil {
		if t.comparison, err = compare.New(&t.run.Config.Collection); err != nil {
			return err
		}
		t.comparison.NameBy(func(recorded int) []string { return t.run.RecordedNames[recorded].Value().names() })
	}
	if as == thisRun && isBroken(c.Exchange) {
		t.broken[c.number] = newBrokenCall(c.Exchange, c.callName)
	}
	switch {
	case t.comparison == nil && as == noise:
		return errors.New("a second reference run needs a recording with inbound calls to be compared with")
	case t.comparison == nil:
	case as == recording:
		t.comparison.Recording.Add(c.Exchange, c.endpoint)
	case as == noise:
		t.comparison.Noise.Add(c.Exchange, c.endpoint)
	case t.passes.any():
		return errMixedTraffic
	default:
		t.comparison.Replay.Add(c.Exchange, c.endpoint)
	}
	return nil
}

func (t *traffic) measure(n *notices) (*grader.Measurements, error) {
	if t.comparison == nil && t.run.calls[thisRun] == 0 {
		return nil, nil
	}
	for _, files := range t.files {
		markFed(files, grader.Regression)
	}
	rate, judge := &grader.Rate{}, t.judgeWithoutRecording
	if t.comparison != nil {
		judge = t.judgeByRecording
	}
	if err := judge(rate, n); err != nil {
		return nil, err
	}
	t.comparison = nil
	rate.Findings = t.sum.findings.findings()
	rate.Parts = []grader.Part{{Name: grader.PartTraffic, Passed: rate.Passed, Total: rate.Total}}
	return &grader.Measurements{Regression: rate}, nil
}

// onlyErrors reports whether the service never gave a usable answer, which nothing excuses.
func (t *traffic) onlyErrors() bool { return len(t.broken) > 0 && len(t.broken) == t.sentCount() }

// sentCount counts this run's calls that are known to have gone to the service.
func (t *traffic) sentCount() int { return t.run.calls[thisRun] - len(t.reused[thisRun]) }

const leftOutReused = "calls answered by a cache, a service worker or the test"

func (t *traffic) judgeWithoutRecording(rate *grader.Rate, n *notices) error {
	aside := t.faulted
	if t.onlyErrors() {
		aside = nil
	}
	rate.Total = int64(t.sentCount() - len(aside))
	rate.Passed = rate.Total
	failed := maps.Clone(t.broken)
	if t.succeeded == 0 {
		maps.Copy(failed, t.refused)
	}
	for number, c := range failed {
		if aside[number] {
			continue
		}
		rate.Passed--
		if err := t.sum.findings.add(c.finding(), c.trace); err != nil {
			return err
		}
	}
	leaveOut(rate, "calls that met an injected fault", len(aside))
	leaveOut(rate, leftOutReused, len(t.reused[thisRun]))
	if rate.Total == 0 {
		rate.Cause = grader.NoAssertions
	}
	rate.Notes = []string{"With no recorded traffic to compare with, an inbound call passes if it was answered with a status below 500."}
	if len(t.run.Recording) > 0 {
		n.add("The recording holds no inbound call, so this run's responses were compared with nothing.")
	}
	return nil
}

func (c brokenCall) finding() grader.Finding {
	f := grader.Finding{Part: grader.PartTraffic, Check: checkCallUnanswered, Detail: "The service did not answer."}
	if c.status > 0 {
		f.Check, f.Field = checkCallFailed, strconv.Itoa(c.status)
		f.Detail = "The service answered " + f.Field + "."
	}
	if c.status > 0 && c.status < http.StatusInternalServerError {
		f.Check = checkCallRefused
		f.Detail += " No call of the run succeeded, as when its credentials or its address are wrong."
	}
	return c.name.Value().apply(f)
}
