package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"text/tabwriter"

	"golang.org/x/term"

	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// The exit codes. Only Ready is 0.
const (
	exitReady     = 0
	exitNotReady  = 1
	exitError     = 2
	exitNoVerdict = 3
)

// console is a command's surroundings. Results go to stdout; progress and errors to stderr.
type console struct {
	ctx            context.Context
	stdin          io.Reader
	stdout, stderr io.Writer
	version        string
	// testCommand is what follows "--" on the line of grade or submit.
	testCommand []string
	// exit is the code of a command that returns no error.
	exit int
}

func (c *console) notef(format string, args ...any) { fmt.Fprintf(c.stderr, format+"\n", args...) }

func exitCode(v grader.Verdict) int {
	switch v {
	case grader.Ready:
		return exitReady
	case grader.NotReady:
		return exitNotReady
	}
	return exitNoVerdict
}

// printResult writes a command's result to standard output, as JSON or in words.
func printResult[T any](c *console, asJSON bool, result T, inWords func(result T, colour bool) string) (err error) {
	var text string
	if !asJSON {
		text = inWords(result, wantsColour(c.stdout))
	} else if text, err = fields.EncodeJSON(result); err != nil {
		return err
	}
	_, err = io.WriteString(c.stdout, text)
	return err
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func wantsColour(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func newTable(c *console, header string) *tabwriter.Writer {
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	return table
}

// withoutPath drops the system call and the path from an error whose message names the file already.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
