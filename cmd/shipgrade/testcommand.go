package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"shipgrade/grader/collect"
)

// clockSlack allows for a file system whose clock is behind this machine's.
const clockSlack = time.Minute

const testCommandHelp = `End the line with -- and the test command to run it first:

    shipgrade %s results/ -- make test

Its output and signals pass through, and it does not get SHIPGRADE_TOKEN. If it fails and no failure in the results explains that, the run has a suite error.`

// splitTestCommand cuts the test command off the arguments of grade or submit. It is nil without "--".
func splitTestCommand(args []string) (own, testCommand []string) {
	at := slices.Index(args, "--")
	if at < 1 || args[0] != "grade" && args[0] != "submit" {
		return args, nil
	}
	return args[:at], args[at+1:]
}

// runTests runs the test command, if there is one, and returns how the run ended.
func (f *evidenceFlags) runTests(c *console, asJSON bool) (collect.Exit, error) {
	switch {
	case c.testCommand == nil && f.ExitCode != nil:
		return collect.Exit{Code: *f.ExitCode}, nil
	case c.testCommand == nil:
		return collect.Exit{}, nil
	case len(c.testCommand) == 0:
		return collect.Exit{}, errors.New("-- must be followed by the test command")
	case f.ExitCode != nil:
		return collect.Exit{}, errors.New("--exit-code is for a run made elsewhere, and does not go with a command after --")
	}
	command := exec.Command(c.testCommand[0], c.testCommand[1:]...)
	command.Stdin, command.Stdout, command.Stderr = c.stdin, c.stdout, c.stderr
	if asJSON {
		command.Stdout = c.stderr
	}
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.EqualFold(name, tokenVariable) // Windows ignores the case
	})
	started := time.Now()
	exit, err := runForwardingSignals(command)
	if err != nil {
		return exit, fmt.Errorf("the test command: %w", err)
	}
	if exit.Signal != "" {
		c.ctx = context.WithoutCancel(c.ctx) // the signal was for the tests, and their end is still to be reported
	}
	exit.Stale = exit.Failed() && !writtenSince(f.Evidence, started.Add(-clockSlack))
	return exit, nil
}

// runForwardingSignals counts a command as ended by a signal that it was passed, whatever it made of it.
func runForwardingSignals(command *exec.Cmd) (exit collect.Exit, err error) {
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
			if _, ended := errors.AsType[*exec.ExitError](err); err != nil && !ended {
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

// writtenSince reports whether any of the named evidence may have changed after a moment.
func writtenSince(names []string, moment time.Time) (written bool) {
	list, _ := inputs(names) // reading them will say what is wrong
	for _, in := range list {
		_ = fs.WalkDir(in.FS, in.Path, func(path string, _ fs.DirEntry, _ error) error {
			info, err := fs.Stat(in.FS, path)
			if err == nil && info.ModTime().Before(moment) || err == nil && info.IsDir() {
				return nil
			}
			written = true
			return fs.SkipAll
		})
	}
	return written
}
