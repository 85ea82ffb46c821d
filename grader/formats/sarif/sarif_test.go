package sarif_test

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/formats/internal/scan"
)

const sarifRulesJSON = `"tool": {"driver": {"name": "Lint", "rules": [
	{"id": "A", "defaultConfiguration": {"level": "error"}, "shortDescription": {"text": "About A"}},
	{"id": "B", "guid": "b-guid", "properties": {"security-severity": "9.1"}}]},
	"extensions": [{"name": "pack", "rules": [{"id": "X", "defaultConfiguration": {"level": "note"}}]}]}`

// sarifLog puts the rules after the results, as writers that sort their keys do.
func sarifLog(results string, more ...string) string {
	return `{"runs": [{"results": [` + results + `], ` + strings.Join(append(more, sarifRulesJSON), ", ") + `}], "version": "2.1.0"}`
}

func wantScanResult(t *testing.T, result, want string, more ...string) {
	t.Helper()
	facts, err := formattest.Read(sarifLog(result, more...))
	got := ""
	for _, r := range facts.Results {
		got += strings.TrimSpace(fmt.Sprint(r.Rule, " ", r.Severity, " ", r.Place))
	}
	if got != want || err != nil {
		t.Errorf("%s: got %q and error %v, want %q", result, got, err, want)
	}
}

func TestSARIFSeverityComesFromTheScoreElseTheLevel(t *testing.T) {
	for score, want := range map[string]string{
		`9`: "critical", `"8.9"`: "high", `"7.0"`: "high", `6.9`: "medium", `"4"`: "medium", `"3.9"`: "low", `"0.1"`: "low",
		`"CRITICAL"`: "critical", `"unknown"`: "high", `null`: "high", `"NaN"`: "high", `"0.0"`: "high", `0`: "high",
	} {
		wantScanResult(t, `{"ruleId": "A", "properties": {"security-severity": `+score+`}}`, "A "+want)
	}
	for level, want := range map[string]string{"error": "high", "warning": "medium", "": "medium", "note": "low", "none": "low", "info": "low"} {
		wantScanResult(t, `{"ruleId": "Z", "level": "`+level+`"}`, "Z "+want)
	}
	wantScanResult(t, `{"ruleId": "B", "level": "note"}`, "B critical")
	wantScanResult(t, `{"ruleId": "X"}`, "X high",
		`"invocations": [{"ruleConfigurationOverrides": [{"descriptor": {"id": "X"}, "configuration": {"level": "error"}}]}]`)
}

func TestSARIFRulesAreFoundEveryWay(t *testing.T) {
	for result, want := range map[string]string{
		`{"ruleIndex": 1}`:                 "B critical",
		`{"rule": {"guid": "b-guid"}}`:     "B critical",
		`{"ruleId": "B", "ruleIndex": 0}`:  "B critical",
		`{"ruleId": "B", "ruleIndex": -1}`: "B critical",
		`{"ruleId": "B/md5"}`:              "B/md5 critical",
		`{"ruleId": "X"}`:                  "X low",
		`{"ruleIndex": 7}`:                 "unnamed_rule medium",
		`{}`:                               "unnamed_rule medium",
		`{"rule": {"index": 0, "toolComponent": {"index": 0}}}`:     "X low",
		`{"rule": {"index": 0, "toolComponent": {"name": "pack"}}}`: "X low",
	} {
		wantScanResult(t, result, want)
	}
}

func TestOnlyOpenSARIFResultsCount(t *testing.T) {
	for member, want := range map[string]string{
		`"kind": "fail"`: "A high", `"kind": "pass"`: "", `"kind": "review"`: "",
		`"baselineState": "unchanged"`: "A high", `"baselineState": "absent"`: "",
		`"suppressions": []`: "A high", `"suppressions": [{"kind": "inSource"}]`: "",
		`"suppressions": [{"status": "accepted"}, {"status": "underReview"}]`: "A high",
		`"suppressions": [{"state": "rejected"}]`:                             "A high", `"suppressions": [{"state": "Accepted"}]`: "",
	} {
		wantScanResult(t, `{"ruleId": "A", `+member+`}`, want)
	}
}

func TestASARIFPlaceIsTheSameOnEveryRunner(t *testing.T) {
	for _, location := range []string{`{"uri": "./src/a%20b.go"}`, `{"uri": "file:///ci/7/src/a%20b.go"}`, `{"index": 0}`} {
		wantScanResult(t, `{"ruleId": "A", "locations": [{"physicalLocation": {"artifactLocation": `+location+`}}]}`, "A high src/a b.go",
			`"artifacts": [{"location": {"uri": "src/a b.go"}}]`, `"invocations": [{"workingDirectory": {"uri": "file:///ci/7/"}}]`)
	}
}

func TestAScanThatDidNotHappenIsNotClean(t *testing.T) {
	const failed = `"invocations": [{"executionSuccessful": false}]`
	for content, want := range map[string]string{
		sarifLog("", failed):                                                "Lint reported an error and found nothing",
		`{"runs": [{` + sarifRulesJSON + `}]}`:                              "has no list of results",
		`{"runs": [{"results": null, ` + sarifRulesJSON + `}]}`:             "has no list of results",
		sarifLog("", `"externalPropertyFileReferences": {"results": [{}]}`): "keeps results in other files",
		`{"version": "2.1.0", "runs": []}`:                                  "holds no run",
		`{"$schema": "https://example.com/sarif-2.1.0.json"}`:               "holds no run",
		strings.Replace(sarifLog(""), "2.1.0", "1.0.0", 1):                  "only SARIF 2.1.0",
		sarifLog(`{"ruleId": "A"}`)[:120]:                                   "cut short after 120 bytes",
		sarifLog(`{"ruleIndex": "first"}`):                                  "/runs/0/results/0/ruleIndex",
		`{"runs": [{"seconds": 3}]}`:                                        "no known kind",
	} {
		formattest.Refused(t, content, want)
	}
}

func TestASeverityInWordsComesAfterTheScoreAndBeforeTheLevel(t *testing.T) {
	for properties, want := range map[string]string{
		`"tags": ["security", "MEDIUM"]`: "medium", `"tags": ["LOW", "CRITICAL"]`: "critical", `"tags": ["LOW CONFIDENCE", "low"]`: "high",
		`"issue_severity": "LOW"`: "low", `"severity": {"of": "low"}`: "high", `"tags": ["LOW"], "security-severity": 9`: "critical",
	} {
		wantScanResult(t, `{"ruleId": "A", "properties": {`+properties+`}}`, "A "+want)
	}
	wantScanResult(t, `{"ruleId": "B", "properties": {"security-severity": 0}}`, "B critical")
}

func TestAScannerReportsAnErrorInManyWays(t *testing.T) {
	for invocation, failed := range map[string]bool{
		`"toolExecutionNotifications": [{"level": "note"}, {"level": "error"}]`:     true,
		`"toolConfigurationNotifications": [{"level": "error"}]`:                    true,
		`"toolExecutionNotifications": [{"descriptor": {"id": "crash"}}]`:           true,
		`"toolExecutionNotifications": [{"exception": {}}]`:                         true,
		`"exitSignalName": "SIGKILL"`:                                               true,
		`"processStartFailureMessage": "not found"`:                                 true,
		`"toolExecutionNotifications": [{"level": "warning"}, {"exception": null}]`: false,
		`"exitCode": 1`: false,
	} {
		log := sarifLog("", `"invocations": [{"executionSuccessful": true, `+invocation+`}]`)
		_, err := formattest.Read(strings.Replace(log, `"Lint",`, `"Lint", "notifications": [{"id": "crash", "defaultConfiguration": {"level": "error"}}],`, 1))
		if (err != nil) != failed {
			t.Errorf("%s: got error %v", invocation, err)
		}
	}
}

func TestOnlyAKnownLintersOtherRulesAreStyle(t *testing.T) {
	for _, c := range []struct {
		tool, rule, properties string
		style                  bool
	}{
		{"golangci-lint", "gocritic", "", true}, {"golangci-lint", "gosec", "", false},
		{"ruff", "SIM102", "", true}, {"ruff", "S602", "", false},
		{"ESLint", "semi", "", true}, {"ESLint", "no-eval", "", false}, {"ESLint", "security/detect-child-process", "", false},
		{"ESLint", "house/rule", `"category": "Security"`, false}, {"PMD", "House", `"tags": ["CWE-89"]`, false},
		{"Microsoft (R) Visual C# Compiler", "CA1822", "", true}, {"Microsoft (R) Visual C# Compiler", "CA5350", "", false},
		{"CodeQL", "js/unused", `"tags": ["maintainability"]`, true}, {"CodeQL", "js/house", "", false},
		{"CodeQL", "js/regex", `"tags": ["correctness", "security"]`, false},
		{"ESLint", "sonarjs/weak-ssl", "", false}, {"ESLint", "sonarjs/no-mime-sniff", "", false}, {"ESLint", "unicorn/classlist", "", true},
		{"SpotBugs", "PATH_TRAVERSAL_IN", "", false}, {"Android Lint", "TrustAllX509TrustManager", "", false}, {"Android Lint", "HardcodedText", "", true},
		{"Ruff (MegaLinter PYTHON_RUFF)", "E501", "", true}, {"Cppcheck", "variableScope", "", true}, {"Cppcheck", "doubleFree", "", false},
		{"QDJVM", "UnusedImport", "", true}, {"KubeLinter", "run-as-non-root", "", false},
		{"house-lint", "semi", `"tags": ["maintainability"]`, false},
	} {
		got, err := formattest.Read(fmt.Sprintf(`{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": %q, "rules": [{"id": %q, "properties": {%s}}]}},
			"results": [{"ruleIndex": 0}]}]}`, c.tool, c.rule, c.properties))
		if err != nil || got.Results[0].Style != c.style {
			t.Errorf("%+v: got %+v and %v", c, got.Results, err)
		}
	}
}

func FuzzSARIF(f *testing.F) {
	f.Add(sarifLog(`{"ruleId": "B/c", "rule": {"toolComponent": {"index": 0}}, "locations": [{"physicalLocation": {"artifactLocation": {"index": 0}}}]}`))
	f.Fuzz(func(t *testing.T, content string) {
		got, _ := formattest.Read(content)
		for _, r := range got.Results {
			if r.Rule == "" || r.Severity == "" {
				t.Errorf("got %+v", r)
			}
		}
	})
}

func TestARecordHasALimitOnItsValuesButNotOnCommasInText(t *testing.T) {
	const many = 1_000_000 + scan.HeadBytes
	tool := func(members string) string {
		return `{"version":"2.1.0","runs":[{"results":[],"tool":{` + members + `}}]}`
	}
	formattest.MustRead(t, tool(`"a":"\"`+strings.Repeat(",", many)+`"`))
	formattest.Refused(t, tool(`"a":["\\",`+strings.Repeat("0,", many)+`0]`), "a single record holds more than the limit")
}
