package formats

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"shipgrade/grader"
	"shipgrade/grader/report"
)

const (
	measured   = `"measurements": {"regression": {"passed": 9, "total": 10, "findings": [{"check": "body"}]}}`
	measuredIn = "{" + measured + "}"
)

func TestMeasurementsAreFoundAfterAnyOtherKey(t *testing.T) {
	got := mustRead(t, `{"notices": ["`+strings.Repeat("x", 2*headBytes)+`"], `+measured+`}`)
	if rate := got.measurements[0].Regression; rate.Passed != 9 || rate.Findings[0].Key == "" {
		t.Errorf("got %+v", rate)
	}
}

func TestAReportCanBeReadAgain(t *testing.T) {
	want := mustRead(t, measuredIn).measurements
	text, err := json.Marshal(report.Report{
		Header:   report.Header{RerunOf: "a", SubmittedBy: "ci", Config: grader.ConfigRef{Version: 1}, Withdrawn: grader.Withdrawal{By: "ann"}},
		Evidence: grader.Evidence{Measurements: want[0]}, Readiness: report.Pending(),
	})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, mustRead(t, string(text)).measurements); diff != "" {
		t.Error(diff)
	}
}

func TestEveryKeyOfAReportMayStandBesideItsMeasurements(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[report.Report]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != measurementsKey {
			if _, err := read(`{` + measured + `, "` + key + `": null}`); err != nil {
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
		_, err := read(content)
		wantError(t, err, want)
	}
}

func TestColorsLeaveNothingInAFinding(t *testing.T) {
	got := mustRead(t, `{"measurements": {"regression": {"total": 1, "findings": [{"check": "\u001b[1;32mbody\u001b[0m"}]}}}`)
	if check := got.measurements[0].Regression.Findings[0].Check; check != "body" {
		t.Errorf("got %q", check)
	}
}

func FuzzMeasurementsSurviveARoundTrip(f *testing.F) {
	f.Add(measuredIn)
	f.Add(`{"id": [1], "measurements": {"security": {"scanned": 1, "findings": [{"check": "token=a", "severity": "low"}]}}}`)
	f.Add(`{"measurements": {"performance": {"transactions": 3, "latency_ms": {"p99": 1.5}}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		first, err := read(content)
		if err != nil || len(first.measurements) == 0 {
			return
		}
		write := func(got facts) string {
			text, err := json.Marshal(grader.Evidence{Measurements: got.measurements[0]})
			if err != nil {
				t.Fatal(err)
			}
			return string(text)
		}
		if once, twice := write(first), write(mustRead(t, write(first))); once != twice {
			t.Fatalf("%s became %s", once, twice)
		}
	})
}
