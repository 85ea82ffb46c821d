package axe_test

import (
	"testing"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/axe"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/formats/internal/scan"
)

func FuzzAxe(f *testing.F) {
	f.Add(`[{"url": "u?a", "incomplete": [{}], "violations": [{"id": "a", "impact": "serious", "nodes": [{"target": ["b", ["c", "d"]]}]}]}]`)
	f.Add(`[{"id": "a", "violations": [{"impact": "minor", "node": {"selector": ["b"]}}]}]`)
	f.Fuzz(func(_ *testing.T, content string) {
		_ = axe.Read(scan.NewSource(formattest.Open(content)), &evidence.Sink{})
	})
}
