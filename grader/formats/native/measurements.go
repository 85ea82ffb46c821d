package native

import (
	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/fields"
	"shipgrade/grader/formats/internal/scan"
)

// MeasurementsKey is the top-level key by which Measurements JSON is known.
const MeasurementsKey = "measurements"

// measurementsFile also allows the other keys of a report, so that one can be graded again.
type measurementsFile struct {
	Measurements *grader.Measurements `json:"measurements"`

	ID          scan.Ignored `json:"id"`
	URL         scan.Ignored `json:"url"`
	Service     scan.Ignored `json:"service"`
	Build       scan.Ignored `json:"build"`
	Branch      scan.Ignored `json:"branch"`
	Commit      scan.Ignored `json:"commit"`
	Job         scan.Ignored `json:"job"`
	JobURL      scan.Ignored `json:"job_url"`
	Pipeline    scan.Ignored `json:"pipeline"`
	Leg         scan.Ignored `json:"leg"`
	BaseBranch  scan.Ignored `json:"base_branch"`
	MergeBase   scan.Ignored `json:"merge_base"`
	Status      scan.Ignored `json:"status"`
	Progress    scan.Ignored `json:"progress"`
	StartedAt   scan.Ignored `json:"started_at"`
	CreatedAt   scan.Ignored `json:"created_at"`
	RerunOf     scan.Ignored `json:"rerun_of"`
	SubmittedBy scan.Ignored `json:"submitted_by"`
	Config      scan.Ignored `json:"config"`
	Withdrawn   scan.Ignored `json:"withdrawn"`
	Sources     scan.Ignored `json:"sources"`
	Notices     scan.Ignored `json:"notices"`
	Tests       scan.Ignored `json:"tests"`
	Lines       scan.Ignored `json:"lines"`
	Readiness   scan.Ignored `json:"readiness"`
	Shards      scan.Ignored `json:"shards"`
	NewFindings scan.Ignored `json:"new_findings"`
}

// IsMeasurements recognizes Measurements JSON.
func IsMeasurements(head *scan.Head) bool { return head.JSONKey == MeasurementsKey }

// ReadMeasurements sends the measurements, normalized.
func ReadMeasurements(f *scan.Source, sink *evidence.Sink) error {
	var file measurementsFile
	if err := scan.DecodeStrict(f, &file, grader.StrictMeasurements()); err != nil {
		return err
	}
	if file.Measurements == nil {
		return fields.Invalid(MeasurementsKey, "must be an object")
	}
	if err := file.Measurements.Normalize(); err != nil {
		return err
	}
	return sink.Measurements.Send(file.Measurements)
}
