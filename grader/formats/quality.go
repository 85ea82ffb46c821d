package formats

import (
	"slices"

	"shipgrade/grader/evidence"
	"shipgrade/grader/quality"
)

func isQuality(s *shape) bool {
	return slices.Contains([]string{"issues", "criteria", "files_built", "planned_files_missing"}, s.jsonKey)
}

func readQuality(f *File, sink *evidence.Sink) error {
	var review quality.Evidence
	if err := decodeStrictly(f, &review); err != nil {
		return err
	}
	if err := review.Check(); err != nil {
		return err
	}
	return sink.Reviews.Send(&review)
}
