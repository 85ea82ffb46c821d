package formats

import (
	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/fields"
)

const measurementsKey = "measurements"

// measurementsFile also allows the other keys of a report, so that one can be graded again.
type measurementsFile struct {
	Measurements *grader.Measurements `json:"measurements"`

	ID          ignored `json:"id"`
	URL         ignored `json:"url"`
	Service     ignored `json:"service"`
	Build       ignored `json:"build"`
	Branch      ignored `json:"branch"`
	Commit      ignored `json:"commit"`
	Job         ignored `json:"job"`
	JobURL      ignored `json:"job_url"`
	Status      ignored `json:"status"`
	Progress    ignored `json:"progress"`
	StartedAt   ignored `json:"started_at"`
	CreatedAt   ignored `json:"created_at"`
	RerunOf     ignored `json:"rerun_of"`
	SubmittedBy ignored `json:"submitted_by"`
	Config      ignored `json:"config"`
	Withdrawn   ignored `json:"withdrawn"`
	Sources     ignored `json:"sources"`
	Notices     ignored `json:"notices"`
	Readiness   ignored `json:"readiness"`
	Shards      ignored `json:"shards"`
	NewFindings ignored `json:"new_findings"`
}

func isMeasurements(s *shape) bool { return s.jsonKey == measurementsKey }

func measuredFamilies() (families []grader.Family) {
	for _, info := range grader.Families() {
		if info.Kind != grader.KindComparison {
			families = append(families, info.Family)
		}
	}
	return families
}

func readMeasurements(f *File, sink *evidence.Sink) error {
	var file measurementsFile
	if err := decodeStrictly(f, &file, grader.StrictMeasurements()); err != nil {
		return err
	}
	if file.Measurements == nil {
		return fields.Invalid(measurementsKey, "must be an object")
	}
	if err := file.Measurements.Normalize(); err != nil {
		return err
	}
	return sink.Measurements.Send(file.Measurements)
}
