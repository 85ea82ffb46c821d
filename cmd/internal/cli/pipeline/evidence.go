package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/cli/progress"
	"shipgrade/cmd/internal/cli/testcommand"
	"shipgrade/cmd/internal/forge"
	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/readiness"
)

// evidenceFlags name the files of a run. Every command that collects takes them.
type evidenceFlags struct {
	Evidence  []string `arg:"" optional:"" help:"Result files, folders, or quoted patterns such as 'reports/**/*.xml'. With none, the test command's output is read."`
	Recording []string `sep:"none" placeholder:"PATH" help:"The same kinds of file from the reference run. May be repeated."`
	Origin    string   `placeholder:"URL" help:"Of the recording's inbound calls, keep only those to this origin."`
	contextFlags
	changeFlags
	Workload string `placeholder:"[NAMESPACE/]NAME" help:"What ran in the cluster, where the pods or events hold several workloads."`
	ExitCode *int   `placeholder:"N" help:"The exit code of a test command that was run elsewhere. To run it here, give it after --."`
	// withheld are variables that the test command does not get, besides Shipgrade's own tokens.
	withheld []string
}

// contextFlags name the files that a run is read against, whether it was captured or is replayed.
type contextFlags struct {
	Noise      []string `sep:"none" placeholder:"PATH" help:"A second reference run: what differs between the two is noise. May be repeated."`
	Production []string `sep:"none" placeholder:"PATH" help:"A production access log. May be repeated."`
	Spec       string   `placeholder:"FILE" help:"The service's OpenAPI document."`
}

func (f *contextFlags) addTo(req *collect.Request) (err error) {
	if req.Noise, err = inputs(f.Noise); err != nil {
		return err
	}
	if req.Production, err = inputs(f.Production); err != nil || f.Spec == "" {
		return err
	}
	req.Spec, err = specInput(f.Spec)
	return err
}

// collect runs the test command, if there is one, and returns the evidence with how it ended.
// A failed run has a report even if it left nothing to read, so that no earlier Ready stands for it.
func (f *evidenceFlags) collect(c *console.Console, req collect.Request, asJSON bool) (e grader.Evidence, err error) {
	if req.Origin, err = parseOrigin(f.Origin); err != nil {
		return e, err
	}
	if req.Change, err = f.change(c); err != nil {
		return e, err
	}
	var printed *os.File
	if c.TestCommand == nil && len(f.Evidence) == 0 {
		return e, errors.New("name the evidence, or end the line with -- and a test command that prints its results")
	} else if len(f.Evidence) == 0 || testcommand.IsGoTestJSON(c.TestCommand) {
		if printed, err = os.CreateTemp("", "shipgrade-output-"); err != nil {
			return e, err
		}
		defer os.Remove(printed.Name())
		defer printed.Close()
		req.Evidence = []collect.Input{input(printed.Name())}
		req.Evidence[0].Name = "the test command's output"
	}
	var k6Log *testcommand.K6Log
	if c.TestCommand != nil && testcommand.NamesK6(slices.Concat(c.TestCommand, f.Evidence)) {
		k6Log = &testcommand.K6Log{}
		req.ThrownIterations = &k6Log.Thrown
	}
	started := time.Now()
	exit, err := f.runTests(c, asJSON, printed, k6Log)
	if err != nil {
		return e, err
	}
	req.CommandSucceeded = (c.TestCommand != nil || f.ExitCode != nil) && !exit.Failed()
	e, err = f.read(c, req)
	if err != nil && exit.Failed() && c.Ctx.Err() == nil {
		c.Notef("shipgrade: %v", err)
		return exit.WithoutResults(err)
	}
	if err == nil {
		exit.Stale = exit.Failed() && c.TestCommand != nil && printed == nil && !writtenSince(f.resultFiles(&e), started.Add(-clockSlack))
		exit.FromFolder = slices.ContainsFunc(f.Evidence, isFolderOrPattern)
		err = exit.AddTo(&e)
	}
	return e, err
}

// resultFiles names the files that may explain an exit code, so that a fresh scan does not vouch for old test results.
func (f *evidenceFlags) resultFiles(e *grader.Evidence) (names []string) {
	for _, source := range e.Sources {
		if !slices.Contains(source.Families, grader.Regression) {
			continue
		}
		if _, err := os.Stat(source.Name); err != nil { // it was masked or shortened
			return f.Evidence
		}
		names = append(names, source.Name)
	}
	if names == nil {
		return f.Evidence
	}
	return names
}

func isFolderOrPattern(name string) bool {
	info, err := os.Stat(name)
	return err != nil || info.IsDir()
}

// read adds the flags' files to a request and reads them.
func (f *evidenceFlags) read(c *console.Console, req collect.Request) (e grader.Evidence, err error) {
	named, err := inputs(f.Evidence)
	if err != nil {
		return e, err
	}
	req.Evidence = append(req.Evidence, named...)
	if req.Recording, err = inputs(f.Recording); err != nil {
		return e, err
	}
	if err := f.addTo(&req); err != nil {
		return e, err
	}
	bar := progress.NewBar(c.Stderr)
	defer bar.Clear()
	bar.Watch(req.Evidence, req.Recording, req.Noise, req.Production)
	req.Workload, req.Checkout = f.Workload, checkout()
	return readiness.Run(c.Ctx, req)
}

// clockSlack allows for a file system whose clock is behind this machine's.
const clockSlack = time.Minute

// strayOutputWait is how long a process that the test command left behind may keep its output open.
const strayOutputWait = 5 * time.Second

// runTests runs the test command, if there is one, and returns how the run ended. Its output is also
// saved in printed, and its errors are read by k6Log, unless those are nil.
func (f *evidenceFlags) runTests(c *console.Console, asJSON bool, printed *os.File, k6Log *testcommand.K6Log) (readiness.Exit, error) {
	switch {
	case c.TestCommand == nil && f.ExitCode != nil:
		return readiness.Exit{Code: *f.ExitCode}, nil
	case c.TestCommand == nil:
		return readiness.Exit{}, nil
	case len(c.TestCommand) == 0:
		return readiness.Exit{}, errors.New("-- must be followed by the test command")
	case f.ExitCode != nil:
		return readiness.Exit{}, errors.New("--exit-code is for a run made elsewhere, and does not go with a command after --")
	}
	command := exec.Command(c.TestCommand[0], c.TestCommand[1:]...)
	command.Stdin, command.Stdout, command.Stderr = c.Stdin, c.Stdout, c.Stderr
	if asJSON {
		command.Stdout = c.Stderr
	}
	if printed != nil {
		readable := testcommand.NewGoPrinter(command.Stdout)
		defer readable.Flush()
		command.Stdout, command.WaitDelay = io.MultiWriter(printed, readable), strayOutputWait
	}
	if k6Log != nil {
		command.Stderr, command.WaitDelay = io.MultiWriter(k6Log, c.Stderr), strayOutputWait
		if asJSON && printed == nil {
			command.Stdout = command.Stderr // one writer, so that the two do not write at once
		}
	}
	command.Env = environmentWithoutToken(f.withheld...)
	exit, err := testcommand.Run(command)
	if err != nil {
		return exit, fmt.Errorf("the test command: %w", err)
	}
	if exit.Signal != "" {
		c.Ctx = context.WithoutCancel(c.Ctx) // the signal was for the tests, and their end is still to be reported
	}
	return exit, nil
}

func environmentWithoutToken(others ...string) []string {
	secrets := append([]string{tokenVariable, forge.TokenVariable}, others...)
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(secrets, strings.ToUpper(name)) // Windows ignores the case
	})
}

// writtenSince reports whether any of the named evidence may have changed after a moment.
func writtenSince(names []string, moment time.Time) (written bool) {
	list, _ := inputs(names) // reading them will say what is wrong
	for _, in := range list {
		_ = fs.WalkDir(in.FS, in.Path, func(path string, _ fs.DirEntry, _ error) error {
			info, err := fs.Stat(in.FS, path)
			if err == nil && (info.IsDir() || info.ModTime().Before(moment)) {
				return nil
			}
			written = true
			return fs.SkipAll
		})
	}
	return written
}
