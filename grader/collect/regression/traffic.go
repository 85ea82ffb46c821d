package regression

import (
	"errors"
	"maps"
	"net/http"
	"strconv"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/collect"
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

// Traffic measures the part of Regression that inbound calls feed.
type Traffic struct {
	// Partners maps, once it has measured, the number of an inbound call of this run to that of its recorded partner.
	Partners map[int]int

	run     *collect.Run
	faulted map[int]bool
	// comparison is nil until a recorded call comes. The recording is read first.
	comparison *compare.Comparison
	// broken holds, by number, this run's calls that got a 5xx or no answer.
	broken    map[int]brokenCall
	succeeded int
	// refused holds this run's calls that got a 4xx, until one succeeds.
	refused map[int]brokenCall
	// reused holds, by role and number, the calls that are evidence.Exchange.Reused.
	reused map[collect.Role]map[int]bool
	files  map[collect.Role][]*collect.Source
	sum    resultSum
	passes passes
}

type brokenCall struct {
	name   unique.Handle[collect.CallName]
	trace  string
	status int
}

func isBroken(e *evidence.Exchange) bool {
	return !e.Answered() || e.Status >= http.StatusInternalServerError
}

func newBrokenCall(e *evidence.Exchange, name collect.CallName) brokenCall {
	return brokenCall{unique.Make(name), e.TraceID(), e.Status}
}

// NewTraffic returns the collector of inbound calls. By the time it measures, faulted must hold the numbers of those that met a fault.
func NewTraffic(r *collect.Run, faulted map[int]bool) *Traffic {
	return &Traffic{
		run: r, faulted: faulted, Partners: map[int]int{}, broken: map[int]brokenCall{}, refused: map[int]brokenCall{}, files: map[collect.Role][]*collect.Source{},
		reused: map[collect.Role]map[int]bool{collect.ThisRun: {}, collect.Recording: {}, collect.Noise: {}},
		sum:    newResultSum(), passes: passes{open: map[passID]*pass{}},
	}
}

// Listen implements collect.Collector.
func (t *Traffic) Listen(file *collect.Source) {
	if file.Role == collect.Production {
		return
	}
	if file.Role == collect.ThisRun && t.run.Live != nil && t.comparison != nil {
		t.comparison.PreparePasses() // now, while no call is being timed
	}
	file.Inbound.Listen(func(c *collect.Call) error {
		t.files[file.Role] = file.AppendTo(t.files[file.Role])
		if file.Role == collect.ThisRun && t.comparison != nil && c.Replay.Pass > 0 {
			return t.addToPass(c, file)
		}
		t.classify(c, file.Role)
		return t.add(c, file.Role)
	})
}

func (t *Traffic) classify(c *collect.Call, as collect.Role) {
	switch {
	case c.Reused:
		t.reused[as][c.Number] = true
	case as != collect.ThisRun, isBroken(c.Exchange):
	case c.Status < http.StatusBadRequest:
		t.succeeded++
	case t.succeeded == 0 && t.comparison == nil:
		t.refused[c.Number] = newBrokenCall(c.Exchange, c.CallName)
	}
}

func (t *Traffic) add(c *collect.Call, as collect.Role) (err error) {
	if as == collect.Recording && t.comparison == nil {
		if t.comparison, err = t.newComparison(); err != nil {
			return err
		}
		t.comparison.NameBy(func(recorded int) []string { return t.run.RecordedNames[recorded].Value().Names() })
	}
	if as == collect.ThisRun && isBroken(c.Exchange) {
		t.broken[c.Number] = newBrokenCall(c.Exchange, c.CallName)
	}
	switch {
	case t.comparison == nil && as == collect.Noise:
		return errors.New("a second reference run needs a recording with inbound calls to be compared with")
	case t.comparison == nil, as == collect.Recording && t.run.Live != nil:
	case as == collect.Recording:
		t.comparison.Recording.Add(c.Exchange, c.Endpoint)
	case as == collect.Noise:
		t.comparison.Noise.Add(c.Exchange, c.Endpoint)
	case t.passes.any():
		return errMixedTraffic
	default:
		t.comparison.Replay.Add(c.Exchange, c.Endpoint)
	}
	return nil
}

// newComparison takes over the recording of a live replay, which its script has studied already.
func (t *Traffic) newComparison() (*compare.Comparison, error) {
	if live := t.run.Live; live != nil {
		return compare.With(live.Recorded.Run, &t.run.Config.Collection)
	}
	return compare.New(&t.run.Config.Collection)
}

// Measure implements collect.Collector.
func (t *Traffic) Measure(n *collect.Notices) (*grader.Measurements, error) {
	if t.comparison == nil && t.run.Calls[collect.ThisRun] == 0 {
		return nil, nil
	}
	for _, files := range t.files {
		collect.MarkFed(files, grader.Regression)
	}
	rate, judge := &grader.Rate{}, t.judgeWithoutRecording
	if t.comparison != nil {
		judge = t.judgeByRecording
	}
	if err := judge(rate, n); err != nil {
		return nil, err
	}
	t.comparison = nil
	rate.Findings = t.sum.findings.Findings()
	t.hintAtTwoRuns(rate, n)
	rate.Parts = []grader.Part{{Name: grader.PartTraffic, Passed: rate.Passed, Total: rate.Total}}
	return &grader.Measurements{Regression: rate}, nil
}

// onlyErrors reports whether the service never gave a usable answer, which nothing excuses.
func (t *Traffic) onlyErrors() bool { return len(t.broken) > 0 && len(t.broken) == t.sentCount() }

// sentCount counts this run's calls that are known to have gone to the service.
func (t *Traffic) sentCount() int {
	return t.run.Calls[collect.ThisRun] - len(t.reused[collect.ThisRun])
}

const leftOutReused = "calls answered by a cache, a service worker or the test"

func (t *Traffic) judgeWithoutRecording(rate *grader.Rate, n *collect.Notices) error {
	aside := t.faulted
	if t.onlyErrors() {
		aside = nil
	}
	rate.Total = int64(t.sentCount() - len(aside))
	failed := maps.Clone(t.broken)
	if t.succeeded == 0 {
		maps.Copy(failed, t.refused)
	}
	maps.DeleteFunc(failed, func(number int, _ brokenCall) bool { return aside[number] })
	rate.Passed = rate.Total - int64(len(failed))
	collect.LeaveOut(rate, "calls that met an injected fault", len(aside))
	collect.LeaveOut(rate, leftOutReused, len(t.reused[collect.ThisRun]))
	if rate.Total == 0 {
		rate.Cause = grader.NoAssertions
	}
	rate.Notes = []string{"With no recorded traffic to compare with, an inbound call passes if it was answered with a status below 500."}
	if len(t.run.Recording) > 0 {
		n.Add("The recording holds no inbound call, so this run's responses were compared with nothing.")
	}
	return t.addFindings(failed)
}

func (t *Traffic) addFindings(failed map[int]brokenCall) error {
	for _, c := range failed {
		if err := t.sum.findings.Add(c.finding(), c.trace); err != nil {
			return err
		}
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
	return c.name.Value().Apply(f)
}
