// Package collect turns the files that a user named into measurements.
package collect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"shipgrade/grader"
	"shipgrade/grader/mask"
)

// Input is a file or folder that the user named. Path is within FS; Name is how messages and
// sources call it.
type Input struct {
	FS         fs.FS
	Path, Name string
}

// Request is everything that one report is made from.
type Request struct {
	Evidence []Input
	Config   grader.Config
}

// role is the part that a file plays in a report.
type role int

// thisRun is evidence of the run under test.
const thisRun role = iota

type roleInputs struct {
	role   role
	inputs []Input
}

// roles lists the inputs in the order in which they are read.
func (r *Request) roles() []roleInputs {
	return []roleInputs{{thisRun, r.Evidence}}
}

// Run reads the request's files and returns normalized evidence. Its error is the context's,
// or else the fault of the input, and then names the file.
func Run(ctx context.Context, req Request) (grader.Evidence, error) {
	if len(req.Evidence) == 0 {
		return grader.Evidence{}, errors.New("no evidence was given")
	}
	result, err := newReading(&req).run(ctx, &req)
	if ctx.Err() != nil {
		return grader.Evidence{}, ctx.Err()
	}
	return result, err
}

// fileError is a fault of one file or folder. Its message is safe to print.
type fileError struct {
	name string
	err  error
}

func (e *fileError) Unwrap() error { return e.err }

func (e *fileError) Error() string {
	message := e.err.Error()
	// The path within the FS means nothing to the user, and on a server is not theirs to see.
	if failure, ok := errors.AsType[*fs.PathError](e.err); ok {
		message = strings.Replace(message, failure.Error(), failure.Err.Error(), 1)
	}
	return fmt.Sprintf("%s: %s", safe(e.name), safe(message))
}

func safe(text string) string {
	const maxBytes = 4000
	return grader.Clip(mask.Text(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)), maxBytes)
}
