package testcommand

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"shipgrade/grader/collect/readiness"
)

// Run runs a command and forwards signals to it. A command that was sent a signal counts as ended
// by it, whatever its exit code.
func Run(command *exec.Cmd) (exit readiness.Exit, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	forward := prepareSignals(command)
	if err := command.Start(); err != nil {
		return exit, err
	}
	done := make(chan error)
	go func() { done <- command.Wait() }()
	for {
		select {
		case received := <-signals:
			exit.Signal = received.String()
			forward(received)
		case err := <-done:
			if _, ended := errors.AsType[*exec.ExitError](err); err != nil && !ended && !errors.Is(err, exec.ErrWaitDelay) {
				return exit, err
			}
			exit.Code = command.ProcessState.ExitCode()
			if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				exit.Signal = status.Signal().String()
			}
			return exit, nil
		}
	}
}

// Help ends the help of a command that takes a test command. Its verb is for that command's name.
const Help = `End the line with -- and the test command to run it first:

    shipgrade %[1]s results/ -- make test
    shipgrade %[1]s -- go test -json ./...

Its output and signals pass through, and it does not get SHIPGRADE_TOKEN. If it fails and no failure in the results explains that, the run has a suite error.`

// Split cuts the test command off the arguments of grade or submit, or the service's off those of replay. It is nil without "--".
func Split(args []string) (own, testCommand []string) {
	at := slices.Index(args, "--")
	if at < 1 || !slices.Contains([]string{"grade", "submit", "replay"}, args[0]) {
		return args, nil
	}
	return args[:at], args[at+1:]
}
