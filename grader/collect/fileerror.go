package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

type fileError struct {
	name string
	err  error
}

// InFile names the file or files that an error is about, unless it is nil. The message is safe to print.
func InFile(name string, err error) error {
	if err == nil {
		return nil
	}
	return &fileError{name, err}
}

func (e *fileError) Unwrap() error { return e.err }

func (e *fileError) Error() string {
	message := e.err.Error()
	// The path within the FS means nothing to the user, and on a server is not theirs to see.
	if failure, ok := errors.AsType[*fs.PathError](e.err); ok {
		message = strings.Replace(message, failure.Error(), failure.Err.Error(), 1)
	}
	return fmt.Sprintf("%s: %s", Printable(e.name), Printable(message))
}

// Printable masks and bounds a text, and puts it on one line.
func Printable(text string) string {
	const maxBytes = 4000
	return wording.Clip(mask.Text(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)), maxBytes)
}
