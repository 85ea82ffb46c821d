package coverage

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"shipgrade/grader/evidence"
	"shipgrade/grader/linemap"
)

const maxPathBytes = 4096

var (
	errLineNumber = errors.New("a line's number must be a whole number up to 2,000,000")
	errHits       = errors.New("a line's count of hits must be a number")
	errPath       = errors.New("a source file must have a name, of at most 4,096 bytes")
)

// A report gathers lines, one source file after another.
type report struct {
	evidence.CoverageReport
	// path is that of the file whose lines are being read, or "".
	path string
	file linemap.File
}

// open ends the file before, and starts another.
func (r *report) open(path string) error {
	if path == "" || len(path) > maxPathBytes {
		return errPath
	}
	err := r.close()
	r.path = path
	return err
}

func (r *report) close() error {
	if r.path == "" {
		return nil
	}
	err := r.Lines.Add(plainPath(r.path), &r.file)
	r.path, r.file = "", linemap.File{Executable: r.file.Executable[:0], Covered: r.file.Covered[:0]}
	return err
}

// plainPath takes what is not UTF-8 for Latin-1, as older lcov writes it.
func plainPath(path string) string {
	if !utf8.ValidString(path) {
		path, _ = charmap.ISO8859_1.NewDecoder().String(path) // it has a character for every byte
	}
	return strings.ReplaceAll(path, `\`, "/")
}

// mark takes a line's number and one or more counts of its hits. Compilers put code that has no line at 0 or below.
func (r *report) mark(number string, hits ...string) error {
	line, err := strconv.Atoi(number)
	if err != nil || line > linemap.MaxLine {
		return errLineNumber
	}
	for _, count := range hits {
		ran, err := isAboveZero(count)
		if err != nil {
			return err
		}
		if line > 0 {
			r.file.Mark(line, ran)
		}
	}
	return nil
}

func isAboveZero(count string) (bool, error) {
	if whole, err := strconv.Atoi(count); err == nil {
		return whole > 0, nil
	}
	large, err := strconv.ParseFloat(count, 64)
	if err != nil {
		return false, errHits
	}
	return large > 0, nil
}

// send sends what was gathered, and starts anew.
func (r *report) send(sink *evidence.Sink) error {
	if err := r.close(); err != nil {
		return err
	}
	whole := r.CoverageReport
	*r = report{}
	return sink.CoverageReports.Send(&whole)
}
