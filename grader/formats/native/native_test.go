package native_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/formats/native"
	"shipgrade/grader/quality"
	"shipgrade/grader/report"
	"shipgrade/grader/testkit"
)

const (
	measured   = `"measurements": {"regression": {"passed": 9, "total": 10, "findings": [{"check": "body"}]}}`
	measuredIn = "{" + measured + "}"
)

func TestMeasurementsAreFoundAfterAnyOtherKey(t *testing.T) {
	got := formattest.MustRead(t, `{"notices": ["`+strings.Repeat("x", 2*scan.HeadBytes)+`"], `+measured+`}`)
	if rate := got.Measurements[0].Regression; rate.Passed != 9 || rate.Findings[0].Key == "" {
		t.Errorf("got %+v", rate)
	}
}

func TestAReportCanBeReadAgain(t *testing.T) {
	want := formattest.MustRead(t, measuredIn).Measurements
	text, err := json.Marshal(report.Report{
		Header:   report.Header{RerunOf: "a", SubmittedBy: "ci", Config: grader.ConfigRef{Version: 1}, Withdrawn: grader.Withdrawal{By: "ann"}},
		Evidence: grader.Evidence{Measurements: want[0]}, Readiness: report.Pending(),
	})
	testkit.Must(t, err)
	testkit.Same(t, "the facts", formattest.MustRead(t, string(text)).Measurements, want)
}

func TestEveryKeyOfAReportMayStandBesideItsMeasurements(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[report.Report]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != native.MeasurementsKey {
			if _, err := formattest.Read(`{` + measured + `, "` + key + `": null}`); err != nil {
				t.Errorf("%s: %.30s", key, err)
			}
		}
	}
}

func TestWrongMeasurementsNameTheField(t *testing.T) {
	for content, want := range map[string]string{
		`{"regression": {}, ` + measured + `}`:                            "regression: unknown key",
		`{"measurements": {"regresion": {}}}`:                             "measurements.regresion: unknown key",
		`{"measurements": {"regression": {"passed": 2, "total": 1}}}`:     "measurements.regression.passed",
		`{"measurements": {"regression": null}}`:                          "measurements.regression: must be an object",
		`{"measurements": {"regression": {"passed": 0}}}`:                 "measurements.regression.total: is required",
		`{"measurements": {"coverage": {"passed": null, "total": null}}}`: "measurements.coverage.passed: must be a whole number",
		`{"measurements": {"performance": {"latency_ms": {"p99": 900}}}}`: "measurements.performance.transactions: is required",
		`{"measurements": {"security": {"findings": []}}}`:                "measurements.security.scanned: is required",
		`{"measurements": null}`:                                          "measurements: must be an object",
		`{` + measured + `, "measurements": {}}`:                          "given twice",
		measuredIn + measuredIn:                                           "broken JSON at byte",
	} {
		formattest.Refused(t, content, want)
	}
}

func TestColorsLeaveNothingInAFinding(t *testing.T) {
	got := formattest.MustRead(t, `{"measurements": {"regression": {"total": 1, "findings": [{"check": "\u001b[1;32mbody\u001b[0m"}]}}}`)
	if check := got.Measurements[0].Regression.Findings[0].Check; check != "body" {
		t.Errorf("got %q", check)
	}
}

func FuzzMeasurementsSurviveARoundTrip(f *testing.F) {
	f.Add(measuredIn)
	f.Add(`{"id": [1], "measurements": {"security": {"scanned": 1, "findings": [{"check": "token=a", "severity": "low"}]}}}`)
	f.Add(`{"measurements": {"performance": {"transactions": 3, "latency_ms": {"p99": 1.5}}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		first, err := formattest.Read(content)
		if err != nil || len(first.Measurements) == 0 {
			return
		}
		write := func(got formattest.Facts) string {
			text, err := json.Marshal(grader.Evidence{Measurements: got.Measurements[0]})
			testkit.Must(t, err)
			return string(text)
		}
		if once, twice := write(first), write(formattest.MustRead(t, write(first))); once != twice {
			t.Fatalf("%s became %s", once, twice)
		}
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
	f.Add(`{"files_built": 1, "planned_files_missing": ["a"], "checked": ["quality"], "scans": [{"tool": "t", "dimension": "quality"}],
		"criteria": {"functional": {"passed": 0, "total": 2, "failing": ["x"]}}, "issues": [{"dimension": "integrity", "severity": "minor", "cross_file": true}]}`)
	f.Fuzz(func(_ *testing.T, content string) {
		_ = native.ReadQuality(scan.NewSource(formattest.Open(content)), &sink)
	})
}
