package readiness

import (
	"fmt"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/collect"
)

// exitEndpoint is the endpoint of the suite errors that come from how the test command ended.
// The command line is not stored, since it may hold a secret.
const exitEndpoint = "test command"

// The codes by which a shell, or the timeout program, reports that it ended a command.
const (
	exitTimedOut    = 124
	exitFirstSignal = 128 + 1
	exitLastSignal  = 128 + 64
)

// Exit is how the command that wrote the evidence ended. Its zero value is success.
type Exit struct {
	Code int
	// Signal names the signal that ended or interrupted it.
	Signal string
	// Stale is whether all the evidence is older than the command.
	Stale bool
}

// Failed reports whether the command called its run a failure, or was cut short.
func (x Exit) Failed() bool { return x.Code != 0 || x.Signal != "" }

func (x Exit) String() string {
	if x.Signal != "" {
		return "signal " + x.Signal
	}
	return fmt.Sprintf("exit code %d", x.Code)
}

// AddTo adds a suite error to normalized evidence, unless the command succeeded or the failures
// in the evidence explain its exit code.
func (x Exit) AddTo(e *grader.Evidence) error {
	if !x.Failed() {
		return nil
	}
	failures := x.explainingFailures(e.Measurements)
	// Some runners exit with the number of failures.
	killed := (x.Code == exitTimedOut || x.Code >= exitFirstSignal && x.Code <= exitLastSignal) && int64(x.Code) != failures
	var why string
	switch {
	case x.Signal != "":
		why = "so its results may be incomplete"
	case killed:
		why = "which stands for a signal or a time-out, so its results may be incomplete"
	case x.Stale:
		why = "and wrote no new results: the files are from an earlier run"
	case failures == 0:
		why = "but its results show no failure that explains it. Its output says why"
	default:
		return nil
	}
	return x.addSuiteError(e, x.String(), why)
}

// WithoutResults returns the evidence of a failed command whose results could not be read.
func (x Exit) WithoutResults(cause error) (grader.Evidence, error) {
	e := grader.Evidence{Measurements: &grader.Measurements{}}
	err := x.addSuiteError(&e, grader.FieldNoResults, "and its results could not be read: "+collect.Printable(cause.Error()))
	return e, err
}

func (x Exit) addSuiteError(e *grader.Evidence, field, why string) error {
	e.Measurements.Add(&grader.Measurements{Regression: &grader.Rate{
		Total: 1, Parts: []grader.Part{{Name: grader.PartTests, Total: 1}},
		Findings: []grader.Finding{{
			Part: grader.PartTests, Check: grader.CheckSuiteError, Endpoint: exitEndpoint, Field: field, Count: 1,
			Detail: "The command ended with " + x.String() + ", " + why + ".",
		}},
	}})
	return e.Normalize()
}

// explainingFailures counts the failures for which a tool exits with an error. No tool does so for
// a failed call, check or request, and the rungs may let those pass, so they explain nothing.
func (x Exit) explainingFailures(m *grader.Measurements) (count int64) {
	rate := m.Regression
	if rate == nil || rate.Total == 0 {
		if x.Code == 1 { // a scanner's code for "found something"
			return int64(len(m.Findings(grader.Security)))
		}
		return 0
	}
	for _, f := range rate.Findings {
		if f.Check == grader.CheckThresholdCrossed {
			count++
		}
	}
	if len(rate.Parts) == 0 {
		return count + rate.Total - rate.Passed
	}
	hasTests := slices.ContainsFunc(rate.Parts, func(p grader.Part) bool { return p.Name == grader.PartTests })
	for _, p := range rate.Parts {
		ownTool := p.Name == "" || !slices.Contains(grader.RegressionParts(), p.Name)
		if p.Name == grader.PartTests || ownTool && !hasTests {
			count += p.Total - p.Passed
		}
	}
	return count
}
