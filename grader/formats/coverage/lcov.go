package coverage

import (
	"errors"
	"regexp"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

var lcovStart = regexp.MustCompile(`^(?:(?:#.*|TN:.*|\s*)\n)*SF:`)

// IsLcov recognizes a tracefile.
func IsLcov(head *scan.Head) bool { return !head.Prose && lcovStart.Match(head.Text) }

// ReadLcov takes the DA lines of each record.
func ReadLcov(f *scan.Source, sink *evidence.Sink) error {
	var r report
	if err := f.EachLine(func(l scan.Line) error { return r.addLcovLine(strings.TrimSpace(l.Text)) }); err != nil {
		return err
	}
	if r.path != "" {
		return errors.New("the lcov file is cut short: its last record has no end_of_record")
	}
	return r.send(sink)
}

func (r *report) addLcovLine(text string) error {
	switch key, value, _ := strings.Cut(text, ":"); {
	case key == "DA" && r.path == "":
		return errors.New("a DA line must follow the SF line that names its file")
	case key == "DA":
		number, rest, _ := strings.Cut(value, ",")
		hits, _, _ := strings.Cut(rest, ",") // a checksum may follow
		return r.mark(number, hits)
	case key == "SF" && r.path != "":
		return errors.New("the record before this one is cut short: it has no end_of_record")
	case key == "SF":
		return r.open(value)
	case strings.HasPrefix(text, "end_of_record"):
		// Files that were joined may lack a newline between them.
		if err := r.close(); err != nil || !strings.HasPrefix(text, "end_of_recordSF:") {
			return err
		}
		return r.open(value)
	}
	return nil
}
