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

// The codes that say more than that something failed. From firstSpecialCode up, only these stand for failures in the results.
const (
	firstSpecialCode = 97 // k6's own start here, and a shell's follow
	exitK6Threshold  = 99
	exitNextest      = 100
	exitCargo        = 101
	exitXargs        = 123
	exitTask         = 201
	exitHighest      = 255
)

// Exit is how the command that wrote the evidence ended. Its zero value is success.
type Exit struct {
	Code int
	// Signal names the signal that ended or interrupted it.
	Signal string
	// Stale is whether all the results are older than the command.
	Stale bool
	// FromFolder is whether evidence came from a folder or a pattern, which does not show what the command failed to write.
	FromFolder bool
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
	explained := x.isExplained(e.Measurements)
	killed := (x.Code == exitTimedOut || x.Code >= exitFirstSignal && x.Code <= exitLastSignal) && !explained
	var why string
	switch {
	case x.Signal != "":
		why = "so its results may be incomplete"
	case killed:
		why = "which stands for a signal or a time-out, so its results may be incomplete"
	case x.Stale:
		why = "and wrote no new results: the files are from an earlier run"
	case !explained:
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

// isExplained reports whether the evidence holds a failure for which its tool exits with this code.
func (x Exit) isExplained(m *grader.Measurements) bool {
	rate := m.Regression
	if rate == nil || rate.Total == 0 {
		// 1 is a scanner's code for "found something", and also that of tests which died before they wrote anything.
		return x.Code == 1 && !x.FromFolder && slices.ContainsFunc(m.Findings(grader.Security), func(f grader.Finding) bool {
			return f.Severity == grader.High || f.Severity == grader.Critical
		})
	}
	crossed := slices.ContainsFunc(rate.Findings, func(f grader.Finding) bool { return f.Check == grader.CheckThresholdCrossed })
	failures := failedTests(rate)
	switch x.Code {
	case int(min(failures, exitHighest)): // some runners exit with the number of failures
		return true
	case 1, 2, exitXargs, exitTask: // make and its like put these in place of the tool's own
		return crossed || failures > 0
	case exitK6Threshold:
		return crossed
	case exitNextest, exitCargo: // to k6, these are time-outs
		return failures > 0 && !hasPart(rate, grader.PartRequests)
	}
	return failures > 0 && x.Code > 0 && x.Code < firstSpecialCode
}

func hasPart(rate *grader.Rate, name string) bool {
	return slices.ContainsFunc(rate.Parts, func(p grader.Part) bool { return p.Name == name })
}

// failedTests counts the failures for which a runner exits with an error. None does so for a failed
// call, check or request, and the rungs may let those pass, so they explain nothing.
func failedTests(rate *grader.Rate) (count int64) {
	if len(rate.Parts) == 0 {
		return rate.Total - rate.Passed
	}
	hasTests := hasPart(rate, grader.PartTests)
	for _, p := range rate.Parts {
		ownTool := p.Name == "" || !slices.Contains(grader.RegressionParts(), p.Name)
		if p.Name == grader.PartTests || ownTool && !hasTests {
			count += p.Total - p.Passed
		}
	}
	return count
}
