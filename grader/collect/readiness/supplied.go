package readiness

import (
	"shipgrade/grader"
	"shipgrade/grader/collect"
)

// supplied adds up the measurements that a team made with collectors of its own.
type supplied struct {
	sum      grader.Measurements
	findings int
}

func (s *supplied) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun {
		return
	}
	file.Sink.Measurements.Listen(func(m *grader.Measurements) error {
		for _, info := range grader.Families() {
			if m.Has(info.Family) {
				file.MarkFed(info.Family)
			}
			s.findings += len(m.Findings(info.Family))
		}
		if s.findings > grader.MaxFindings {
			return collect.ErrTooManyFindings
		}
		s.sum.Add(m)
		return nil
	})
}

func (s *supplied) Measure(*collect.Notices) (*grader.Measurements, error) { return &s.sum, nil }
