package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"

	"shipgrade/cmd/internal/render"
	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// The exit codes. Only Ready is 0.
const (
	ExitReady     = 0
	ExitNotReady  = 1
	ExitError     = 2
	ExitNoVerdict = 3
)

// Console is a command's surroundings. Results go to stdout; progress and errors to stderr.
type Console struct {
	Ctx            context.Context
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Version        string
	// TestCommand is what follows "--" on the line of grade or submit. On that of replay it is the service's command.
	TestCommand []string
	// Exit is the code of a command that returns no error.
	Exit int
}

// Notef writes a line to standard error. A CI runner finds no command in it.
func (c *Console) Notef(format string, args ...any) {
	fmt.Fprintln(c.Stderr, render.InertText(fmt.Sprintf(format, args...)))
}

// ExitCode returns the exit code of a verdict.
func ExitCode(v grader.Verdict) int {
	switch v {
	case grader.Ready:
		return ExitReady
	case grader.NotReady:
		return ExitNotReady
	}
	return ExitNoVerdict
}

// PrintResult writes a command's result to standard output, as JSON or in words.
func PrintResult[T any](c *Console, asJSON bool, result T, inWords func(result T, colour bool) string) (err error) {
	var text string
	if !asJSON {
		text = inWords(result, WantsColour(c.Stdout))
	} else if text, err = fields.EncodeJSON(result); err != nil {
		return err
	}
	return c.Print(text, asJSON)
}

// Print writes a result to standard output, so that a CI runner finds no command in it.
func (c *Console) Print(text string, isJSON bool) error {
	inert := render.InertText
	if isJSON {
		inert = render.InertJSON
	}
	_, err := io.WriteString(c.Stdout, inert(text))
	return err
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// WantsColour reports whether w is a terminal on which colour is not switched off.
func WantsColour(w io.Writer) bool {
	return IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// WithoutPath drops the system call and the path from an error whose message names the file already.
func WithoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
