package formats

import (
	"slices"

	"shipgrade/grader/evidence"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
)

// The kinds that the Quality scorecard reads.
const (
	KindQuality = "Quality JSON"
	KindSARIF   = "SARIF"
	KindAxe     = "axe-core JSON"
	KindJUnit   = "JUnit XML"
)

func isQuality(s *shape) bool {
	return slices.Contains([]string{"issues", "criteria", "files_built", "planned_files_missing"}, s.jsonKey)
}

func readQuality(f *File, sink *evidence.Sink) error {
	text, err := f.text()
	if err != nil {
		return err
	}
	defer text.Close()
	var review quality.Evidence
	if err := fields.DecodeJSON(&counter{r: text, limit: f.limits.measurementsBytes}, &review); err != nil {
		return err
	}
	if err := review.Check(); err != nil {
		return err
	}
	return sink.Reviews.Send(&review)
}
