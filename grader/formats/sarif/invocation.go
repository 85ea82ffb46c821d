package sarif

import (
	"cmp"
	"slices"
	"strings"

	"shipgrade/grader/formats/internal/scan"
)

type sarifInvocation struct {
	Successful   *bool         `json:"executionSuccessful"`
	StartFailure string        `json:"processStartFailureMessage"`
	SignalName   string        `json:"exitSignalName"`
	SignalNumber int           `json:"exitSignalNumber"`
	Directory    sarifArtifact `json:"workingDirectory"`
	Overrides    []struct {
		Rule          sarifReference `json:"descriptor"`
		Configuration sarifLevel     `json:"configuration"`
	} `json:"ruleConfigurationOverrides"`

	OfExecution     []sarifNotification `json:"toolExecutionNotifications"`
	OfConfiguration []sarifNotification `json:"toolConfigurationNotifications"`
}

// sarifNotification leaves out the message, which may quote the code that could not be read.
type sarifNotification struct {
	Level      string         `json:"level"`
	Descriptor sarifReference `json:"descriptor"`
	Exception  *scan.Ignored  `json:"exception"`
}

// failed does not go by the exit code, which many scanners raise for any result.
func (i *sarifInvocation) failed() bool {
	return i.Successful != nil && !*i.Successful || i.StartFailure != "" || i.SignalName != "" || i.SignalNumber > 0
}

// runProblems returns whether the tool reported an error about its own run, and how many warnings.
func (s *sarifRules) runProblems() (failed bool, warnings int) {
	for i := range s.run.invocations {
		invocation := &s.run.invocations[i]
		failed = failed || invocation.failed()
		for _, n := range slices.Concat(invocation.OfExecution, invocation.OfConfiguration) {
			switch s.levelOf(&n) {
			case "error", "fatal":
				failed = true
			case "warning":
				warnings++
			}
		}
	}
	return failed, warnings
}

func (s *sarifRules) levelOf(n *sarifNotification) string {
	if n.Level != "" {
		return strings.ToLower(n.Level)
	}
	if n.Exception != nil {
		return "error"
	}
	kinds := s.component(n.Descriptor).Notifications
	named := slices.IndexFunc(kinds, func(kind sarifRule) bool { return kind.ID == n.Descriptor.ID })
	kind := cmp.Or(itemAt(kinds, &named), itemAt(kinds, n.Descriptor.Index), &sarifRule{})
	return strings.ToLower(cmp.Or(kind.Default.Level, "warning"))
}
