package native

import (
	"slices"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/quality"
)

// IsQuality recognizes Quality JSON.
func IsQuality(head *scan.Head) bool {
	return slices.Contains([]string{"issues", "criteria", "files_built", "planned_files_missing"}, head.JSONKey)
}

// ReadQuality sends the review, checked.
func ReadQuality(f *scan.Source, sink *evidence.Sink) error {
	var review quality.Evidence
	if err := scan.DecodeStrict(f, &review); err != nil {
		return err
	}
	if err := review.Check(); err != nil {
		return err
	}
	return sink.Reviews.Send(&review)
}
