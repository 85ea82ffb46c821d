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
	"shipgrade/grader/config"
	"shipgrade/grader/mask"
	"shipgrade/grader/reference"
	"shipgrade/grader/wording"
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
	// Live, if not nil, stands in for Evidence and Recording.
	Live *Live
	// Recording is the same kinds of file from the reference run, and Noise from a second one.
	Recording, Noise []Input
	// Origin, unless empty, keeps only the reference runs' inbound calls to it, as Origin spells it.
	Origin string
	// Production is access logs, taken whole. Without any, StoredProduction stands in, if not nil.
	Production       []Input
	StoredProduction *reference.Production
	// Spec is the service's OpenAPI document; nil if there is none.
	Spec *Input
	// Workload is "[NAMESPACE/]NAME" of what ran in the cluster. Service stands in for it.
	Workload, Service string
	Config            config.Config
	// CommandSucceeded is whether the command that wrote the evidence is known to have exited with 0.
	CommandSucceeded bool
}

// role is the part that a file plays in a report.
type role int

const (
	thisRun role = iota // evidence of the run under test
	recording
	noise
	production
)

// mark follows the kind of a file that is not of the run under test.
func (r role) mark() string {
	return map[role]string{recording: " (recording)", noise: " (noise)"}[r]
}

type roleInputs struct {
	role   role
	inputs []Input
}

// roles lists the inputs in the order in which they are read.
func (r *Request) roles() []roleInputs {
	return []roleInputs{{recording, r.Recording}, {noise, r.Noise}, {production, r.Production}, {thisRun, r.Evidence}}
}

// Run reads the request's files and returns normalized evidence. Its error is the context's,
// or else the fault of the input, and then names the file.
func Run(ctx context.Context, req Request) (grader.Evidence, error) {
	if len(req.Evidence) == 0 && req.Live == nil {
		return grader.Evidence{}, errors.New("no evidence was given")
	}
	result, err := newReading(&req).all(ctx)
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
	return wording.Clip(mask.Text(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)), maxBytes)
}
