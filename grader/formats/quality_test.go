package formats

import (
	"io"
	"strings"
	"testing"

	"shipgrade/grader/evidence"
	"shipgrade/grader/quality"
)

// fuzzReader holds a reader to not panicking, even on text that would not be recognized as its kind.
func fuzzReader(f *testing.F, read func(*File, *evidence.Sink) error, sink *evidence.Sink, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, content string) {
		_ = read(&File{open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }, limits: standardLimits()}, sink)
	})
}

func FuzzQualityJSON(f *testing.F) {
	var sink evidence.Sink
	sink.Reviews.Listen(func(e *quality.Evidence) error {
		err := e.Normalize()
		if err == nil {
			quality.Grade(e, quality.Settings{Threshold: 85, Weights: map[quality.Dimension]float64{quality.Correctness: 1, quality.Quality: 2}})
		}
		return err
	})
	fuzzReader(f, readQuality, &sink, `{"files_built": 1, "planned_files_missing": ["a"], "checked": ["quality"], "scans": [{"tool": "t", "dimension": "quality"}],
		"criteria": {"functional": {"passed": 0, "total": 2, "failing": ["x"]}}, "issues": [{"dimension": "integrity", "severity": "minor", "cross_file": true}]}`)
}

func FuzzAxe(f *testing.F) {
	fuzzReader(f, readAxe, &evidence.Sink{},
		`[{"url": "u?a", "incomplete": [{}], "violations": [{"id": "a", "impact": "serious", "nodes": [{"target": ["b", ["c", "d"]]}]}]}]`,
		`[{"id": "a", "violations": [{"impact": "minor", "node": {"selector": ["b"]}}]}]`)
}
