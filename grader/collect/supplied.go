package collect

import (
	"shipgrade/grader"
)

// supplied adds up the measurements that a team made with collectors of its own.
type supplied struct {
	sum      grader.Measurements
	findings int
}

func (s *supplied) listen(file *source) {
	if file.role != thisRun {
		return
	}
	file.sink.Measurements.Listen(func(m *grader.Measurements) error {
		for _, info := range grader.Families() {
			if m.Has(info.Family) {
				file.markFed(info.Family)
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
