package coverage

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/linemap"
)

// maxBlockLines bounds the work that one line of a profile can ask for.
const maxBlockLines = 100_000

var (
	goProfileStart = regexp.MustCompile(`^mode: (?:set|count|atomic)[ \r]*(?:\n|$)`)
	errGoBlock     = errors.New("it is not a block of a Go cover profile, such as a.go:3.14,5.2 1 0")
)

// IsGoProfile recognizes what go test -coverprofile writes.
func IsGoProfile(head *scan.Head) bool { return goProfileStart.Match(head.Text) }

// ReadGoProfile takes every line of each block that has statements. Profiles may be joined.
func ReadGoProfile(f *scan.Source, sink *evidence.Sink) error {
	var r report
	err := f.EachLine(func(l scan.Line) error {
		text := strings.TrimSpace(l.Text)
		if text == "" || strings.HasPrefix(text, "mode: ") {
			return nil
		}
		return r.addGoBlock(text)
	})
	if err != nil {
		return err
	}
	return r.send(sink)
}

func (r *report) addGoBlock(text string) error {
	colon := strings.LastIndexByte(text, ':')
	path, rest := text[:max(colon, 0)], text[colon+1:]
	var numbers [5]int
	for i, separator := range [...]string{".", ",", ".", " ", " "} {
		var digits string
		var err error
		digits, rest, _ = strings.Cut(rest, separator)
		if numbers[i], err = strconv.Atoi(digits); err != nil {
			return errGoBlock
		}
	}
	first, last, statements := max(numbers[0], 1), numbers[2], numbers[4]
	ran, err := isAboveZero(rest)
	switch {
	case err != nil, path == "", last-first > maxBlockLines:
		return errGoBlock
	case last > linemap.MaxLine:
		return errLineNumber
	case path != r.path:
		err = r.open(path)
	}
	for line := first; line <= last && statements > 0; line++ {
		r.file.Mark(line, ran)
	}
	return err
}
