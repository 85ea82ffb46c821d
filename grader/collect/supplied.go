package collect

import (
	"fmt"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

var errTooManyFindings = fmt.Errorf("a report may hold at most %s", wording.Plural(grader.MaxFindings, "finding"))

// supplied adds up the measurements that a team made with collectors of its own.
type supplied struct {
	sum      grader.Measurements
	findings int
}

func newSupplied(*run) collector { return &supplied{} }

func (s *supplied) listen(file *source) {
	if file.role != thisRun {
		return
	}
	file.sink.Measurements.Listen(func(m *grader.Measurements) error {
		for _, info := range grader.Families() {
			if m.Has(info.Family) {
				file.fed(info.Family)
			}
			s.findings += len(m.Findings(info.Family))
		}
		if s.findings > grader.MaxFindings {
			return errTooManyFindings
		}
		s.sum.Add(m)
		return nil
	})
}

func (s *supplied) measure(*notices) (*grader.Measurements, error) { return &s.sum, nil }
