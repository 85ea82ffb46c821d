package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader/quality"
)

const (
	cleanReview    = `{"issues": []}`
	criticalReview = `{"issues": [{"dimension": "Quality", "severity": "CRITICAL", "title": "Logs password=hunter2hunter2", "location": "app.js:40"}]}`
	axeViolation   = `{"id": "label", "impact": "%s", "help": "Needs a label", "nodes": [{"target": ["#a"], "html": "<input value=hunter2>"}, {"target": ["iframe", ["x-y", "b"]]}]}`
)

// tallies writes each checked dimension's criticals, majors and minors, and its criteria if it has any.
func tallies(r clitest.Result) string {
	r.T.Helper()
	var words []string
	for _, row := range r.Quality().Dimensions {
		if row.Checked {
			words = append(words, strings.TrimSuffix(fmt.Sprintf("%s %v %d/%d", row.Dimension, row.Open, row.Criteria.Passed, row.Criteria.Total), " 0/0"))
		}
	}
	return strings.Join(words, ", ")
}

func scoreFile(t *testing.T, content string, args ...string) clitest.Result {
	return clitest.Run(t, append([]string{"quality", clitest.Write(t, t.TempDir(), "evidence.json", content)}, args...)...)
}

func sarifLog(rules, results, more string) string {
	return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Lint", "rules": [` + rules + `]}}, "results": [` + results + `]` + more + `}]}`
}

func axePage(impact string) string {
	return `{"testEngine": {"name": "axe-core"}, "url": "https://shop.example/a?code=hunter2", "violations": [` + fmt.Sprintf(axeViolation, impact) + `]}`
}

func TestQualitySaysWhyAndExitsByItsLabel(t *testing.T) {
	clitest.Contains(t, scoreFile(t, cleanReview).Want(exitReady).Stdout, "Successful\nThe Score of 100.0 reaches")
	out := scoreFile(t, criticalReview).Want(exitNotReady).Stdout
	clitest.Contains(t, out, "Not Successful", "but 1 critical issue is open in Quality", "Failing: 1 critical", "1 critical (50.0 off)", "password=[masked]", "app.js:40")
	clitest.Contains(t, scoreFile(t, axePage("minor")).Want(exitReady).Stdout, "Not checked, and counted as 100: Correctness, Completeness, Integrity and Quality.")
}

func TestEachKindOfEvidenceFeedsItsDimension(t *testing.T) {
	const security, failed = `{"id": "s", "properties": {"tags": ["Security"]}}`, `, "invocations": [{"executionSuccessful": false}]`
	scored := func(score string) string {
		return `{"ruleId": "r", "level": "warning", "properties": {"security-severity": "` + score + `"}}`
	}
	for content, want := range map[string]string{
		`{"issues": [], "checked": ["integrity"]}`:                                                                                    "integrity {0 0 0}",
		`{"criteria": {"coverage": {"passed": 1, "total": 2}}}`:                                                                       "completeness {0 0 0} 1/2",
		sarifLog("", `{"ruleId": "a", "level": "error"}, {"ruleId": "b"}`, ""):                                                        "quality {0 1 1}",
		sarifLog(security, `{"ruleId": "s", "level": "error"}`, ""):                                                                   "correctness {0 1 0}",
		strings.Replace(sarifLog("", `{"ruleId": "aws"}, {"ruleId": "maybe", "level": "note"}`, ""), "Lint", "Gitleaks", 1):           "correctness {1 0 1}",
		sarifLog(security, "", ""):                                                                                                    "correctness {0 0 0}",
		sarifLog(security, scored("9.0")+","+scored("8.9"), ""):                                                                       "correctness {1 0 1}",
		sarifLog("", `{"ruleId": "a"}`, failed):                                                                                       "quality {1 0 1}",
		axePage("critical"):                                                                                                           "accessibility {2 0 0}",
		"[" + axePage("serious") + "," + axePage("moderate") + "]":                                                                    "accessibility {0 2 2}",
		"[" + fmt.Sprintf(axeViolation, "serious") + "]":                                                                              "accessibility {0 2 0}",
		`[{"id": "a", "impact": "critical", "violations": [{"node": {"selector": ["b"]}}]}]`:                                          "accessibility {1 0 0}",
		`{"testEngine": {}, "violations": [], "passes": [{}], "inapplicable": []}`:                                                    "accessibility {0 0 0}",
		`<testsuite><testcase name="a"/><testcase name="b"><failure/></testcase><testcase name="c"><skipped/></testcase></testsuite>`: "correctness {0 0 0} 1/2",
		`<testsuites><testsuite><testcase name="a"/></testsuite><testsuite name="b"><error/></testsuite></testsuites>`:                "correctness {1 0 0} 1/2",
	} {
		r := scoreFile(t, content, "--json")
		clitest.Equal(t, content+r.Stderr, tallies(r), want)
		clitest.Equal(t, "holds the page's secret", strings.Contains(r.Stdout, "hunter2"), false)
	}
}

func TestEvidenceThatSaysNothingIsNeverSuccessful(t *testing.T) {
	for content, want := range map[string]string{
		``:                                    "it is empty",
		`{}`:                                  "no known kind; the known kinds are Quality JSON",
		`[]`:                                  "no known kind",
		`{"issues": null}`:                    "there is no evidence",
		`{"criteria": {"functional": {}}}`:    "there is no evidence",
		criticalReview[:40]:                   "cut short",
		axePage("critical")[:120]:             "cut short",
		cleanReview + criticalReview:          "broken JSON",
		`{"issues": [], "isues": [{}]}`:       "isues: unknown key",
		`{"issues": [], "files_built": -1}`:   "files_built: must be at least 0",
		`{"issues": [null]}`:                  "issues.0.dimension",
		`{"testEngine": {}}`:                  "no list of violations",
		`{"version": "2.1.0", "runs": []}`:    "no run",
		`<testsuite name="none"></testsuite>`: "no test ran",
		`{"measurements": {}}`:                "does not count as Quality evidence",
		`{"issues": [{"dimension": "speed", "severity": "minor"}]}`:                           "issues.0.dimension: must be one of",
		`{"issues": [{"dimension": "quality", "severity": "blocker"}]}`:                       "issues.0.severity: must be one of",
		`{"criteria": {"functional": {"passed": 3, "total": 2}}}`:                             "criteria.functional.passed",
		`{"testEngine": {}, "violations": [], "passes": [], "inapplicable": []}`:              "ran no rule",
		sarifLog("", `{"kind": "pass"}`, `, "invocations": [{"executionSuccessful": false}]`): "not a clean scan",
	} {
		scoreFile(t, content).Refused("evidence.json", want)
	}
	scoreFile(t, `{"issues": [`+strings.Repeat("{},", quality.MaxIssues)+`{}]}`).Refused("issues", "limit of 500,000 entries")
	clitest.Run(t, "quality").Refused("no evidence")
}

func TestACountOfFilesIsEvidenceThatChecksNoDimension(t *testing.T) {
	clitest.Contains(t, scoreFile(t, `{"files_built": 12}`).Want(exitReady).Stdout,
		"Not checked, and counted as 100: Correctness, Completeness, Integrity, Quality and Accessibility.")
	built := filepath.Dir(clitest.Write(t, t.TempDir(), "app.js", "x"))
	clitest.Run(t, "quality", "--built", built).Refused("there is no evidence")
}

func TestACheckThatDidNotFinishIsNeverSuccessful(t *testing.T) {
	var passed strings.Builder
	for i := range 200 {
		fmt.Fprintf(&passed, `<testcase name="t%d"/>`, i)
	}
	softened := clitest.Write(t, t.TempDir(), "config.yaml", "quality: {mappings: [{tool: Lint, severity: minor}]}")
	for content, want := range map[string]string{
		`<testsuites><testsuite>` + passed.String() + `</testsuite><testsuite name="b"><error/></testsuite></testsuites>`: "A suite could not run",
		sarifLog("", `{"ruleId": "a"}`, `, "invocations": [{"toolExecutionNotifications": [{"level": "error"}]}]`):        "Lint reported an error",
		`{"testEngine": {}, "violations": [], "incomplete": [{"error": {}}]}`:                                             "axe-core reported an error",
	} {
		clitest.Contains(t, scoreFile(t, content, "--config", softened).Want(exitNotReady).Stdout, want)
	}
	scoreFile(t, `{"testEngine": {}, "violations": [], "incomplete": [{"id": "color-contrast"}]}`).Want(exitReady)
}

func TestACutFileInAFolderIsNeverPassedOver(t *testing.T) {
	dir := t.TempDir()
	clitest.Write(t, dir, "clean.json", cleanReview)
	for _, whole := range []string{criticalReview, "[" + axePage("critical") + "]", "[" + fmt.Sprintf(axeViolation, "critical") + "]"} {
		for end := range len(whole) {
			clitest.Write(t, dir, "cut.json", whole[:end])
			clitest.Run(t, "quality", dir).Refused("cut.json")
		}
	}
}

func TestCoverageCriteriaCountOnce(t *testing.T) {
	dir := t.TempDir()
	clitest.Write(t, dir, "functional.xml", `<testsuite><testcase name="a"/></testsuite>`)
	coverage := clitest.Write(t, dir, "coverage.xml", `<testsuite><testcase name="b"/><testcase name="c"><failure/></testcase></testsuite>`)
	clitest.Equal(t, "with a path", tallies(clitest.Run(t, "quality", dir, "--coverage-criteria", coverage, "--json")), "correctness {0 0 0} 1/1, completeness {0 0 0} 1/2")
	clitest.Equal(t, "with none", tallies(clitest.Run(t, "quality", dir, "--coverage-criteria", "--json")), "completeness {0 0 0} 2/3")
	clitest.Run(t, "quality", "--coverage-criteria", clitest.Write(t, dir, "review.json", cleanReview)).Refused("does not count as coverage criteria")
}

func TestBuiltAndPlannedFiles(t *testing.T) {
	dir := t.TempDir()
	built, plan := filepath.Join(dir, "dist"), clitest.Write(t, dir, "plan.txt", "\ufeff# pages\r\njs\\app.js\r\n./dist/js/app.js\r\n\r\ncart.js\r\n../plan.txt\r\n")
	clitest.Write(t, built, ".git/HEAD", "hidden")
	clitest.Contains(t, scoreFile(t, `{"files_built": 3, "issues": []}`, "--built", built).Want(exitNotReady).Stdout, "nothing was built")
	clitest.Write(t, built, "js/app.js", "built")
	clitest.Contains(t, scoreFile(t, cleanReview, "--built", built, "--planned", plan).Want(exitReady).Stdout, "Planned, and not built: ../plan.txt and cart.js.")
	clitest.Contains(t, scoreFile(t, cleanReview, "--built", built, "--planned", clitest.Write(t, dir, "plan.json", `["js/app.js", "b"]`)).Stdout, "not built: b.")
	scoreFile(t, cleanReview, "--built", built, "--planned", clitest.Write(t, dir, "none.txt", "\n")).Refused("none.txt", "names no file")
	scoreFile(t, cleanReview, "--planned", plan).Refused("--built")
	scoreFile(t, cleanReview, "--built", plan).Refused("must be a folder")
	scoreFile(t, cleanReview, "--built", built+"s").Refused("dists")
	scoreFile(t, cleanReview, "--built", "").Refused("--built")
	clitest.Run(t, "quality", "--built", built).Refused("there is no evidence")
}

func TestEachScorecardSkipsTheFilesOfTheOther(t *testing.T) {
	dir := t.TempDir()
	clitest.Write(t, dir, "junit.xml", clitest.Read(t, readyFile))
	clitest.Write(t, dir, "axe.json", "["+axePage("minor")+"]")
	clitest.Write(t, dir, "measured.json", `{"measurements": {"regression": {"passed": 1, "total": 1}}}`)
	review := clitest.Write(t, dir, "review.json", criticalReview)
	clitest.Contains(t, clitest.Run(t, "grade", dir).Want(exitReady).Stdout, "Skipped 2 files that another scorecard reads", "axe.json", "review.json")
	clitest.Contains(t, clitest.Run(t, "quality", dir).Want(exitNotReady).Stdout, "Skipped 1 file that another scorecard reads")
	clitest.Run(t, "grade", review).Refused("Quality JSON", "does not count as readiness evidence")
}

func TestAStoredIterationSurvivesALostReplyOnce(t *testing.T) {
	newBackend(t, func(n int64, server http.Handler, w http.ResponseWriter, r *http.Request) {
		if n == 1 {
			server.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		} else {
			server.ServeHTTP(w, r)
		}
	})
	stored := []string{"--service", "shop", "--build", "v1", "--run", "cart", "--team", "checkout"}
	first := scoreFile(t, axePage("critical"), append(stored, "--json")...).Want(exitNotReady)
	clitest.Equal(t, "iteration", first.Quality().Iteration, 1)
	clitest.Equal(t, "what the server took as checked", tallies(first), "accessibility {2 0 0}")
	clitest.Contains(t, scoreFile(t, cleanReview, append(stored, "--finish")...).Want(exitReady).Stdout, "improving since iteration 1", "Iteration 2 of the run cart: http")
	clitest.Contains(t, scoreFile(t, cleanReview, stored...).Stdout, "Iteration 1 of the run cart #2")
	scoreFile(t, cleanReview, append(stored, "--config", "lax.yaml")...).Refused("refuses --config")
	scoreFile(t, cleanReview, "--service", "shop").Refused("--build")
}
