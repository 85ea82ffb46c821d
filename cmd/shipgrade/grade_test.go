package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"shipgrade/grader"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestEachVerdictHasItsExitCodeAndScorecard(t *testing.T) {
	for _, c := range []struct {
		verdict grader.Verdict
		exit    int
		args    []string
	}{
		{grader.Ready, 0, []string{"grade", readyFile}},
		{grader.NotReady, 1, []string{"grade", readyFile, failedFile, "testdata/replay.json"}},
		{grader.NotGraded, 3, []string{"grade", nothingFile}},
	} {
		r, golden := shipgrade(t, c.args...).want(c.exit), string(c.verdict)+".golden"
		if *update {
			write(t, "testdata", golden, r.stdout)
		}
		equal(t, golden, r.stdout, read(t, filepath.Join("testdata", golden)))
		equal(t, "stderr", r.stderr, "")
		equal(t, "verdict", shipgrade(t, append(c.args, "--json")...).want(c.exit).report().Readiness.Verdict, c.verdict)
	}
}

func TestColourIsForTerminalsAndChangesNoText(t *testing.T) {
	t.Setenv("TERM", "xterm-256color")
	t.Setenv("NO_COLOR", "")
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer log.Close()
	run(t.Context(), testVersion, []string{"grade", failedFile}, nil, log, io.Discard)

	coloured := scorecard(new(shipgrade(t, "grade", failedFile, "--json").report()), true)
	contains(t, coloured, "\x1b[1;31mNot ready\x1b[0m")
	equal(t, "the text in a file", read(t, log.Name()), regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, ""))
}

func TestEvidenceCannotWriteEscapesOrLinesOfItsOwn(t *testing.T) {
	path := write(t, t.TempDir(), "m.json", `{"measurements": {"regression": {"passed": 0, "total": 1,
		"findings": [{"check": "x\u001b[2J", "field": "name\nReady\n", "detail": "first\u001b[1A\r\nReady"}]}}}`)
	if out := shipgrade(t, "grade", path).want(exitNotReady).stdout; strings.ContainsAny(out, "\x1b\r") || strings.Contains(out, "\nReady") {
		t.Errorf("the evidence reached the terminal as it was:\n%q", out)
	}
}

func TestFilesFoldersAndPatternsNameTheSameEvidence(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "results/a,[1].xml", read(t, readyFile))
	write(t, dir, "results/deep/er/b.xml", read(t, failedFile))
	t.Chdir(filepath.Join(dir, "results"))
	for _, names := range [][]string{
		{"a,[1].xml", "deep/er/b.xml"}, {"."}, {".."}, {"../results/"}, {dir}, {"**/*.xml"}, {"**"}, {"*.xml", "deep", "./deep/er/b.xml"},
	} {
		rate := shipgrade(t, append([]string{"grade", "--json"}, names...)...).want(exitNotReady).report().Measurements.Regression
		equal(t, strings.Join(names, " "), []int64{rate.Passed, rate.Total}, []int64{3, 4})
	}
}

func TestAPathThroughALinkNamesTheFileThatTheShellSees(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "results.xml", read(t, readyFile))
	write(t, dir, "build/results.xml", read(t, failedFile))
	check(t, os.Mkdir(filepath.Join(dir, "build", "work"), 0o700))
	if err := os.Symlink(filepath.Join("build", "work"), filepath.Join(dir, "link")); err != nil {
		t.Skip("no links here:", err)
	}
	t.Chdir(filepath.Join(dir, "link"))
	for _, name := range []string{"../results.xml", "../*.xml", dir + "/link/../results.xml"} {
		shipgrade(t, "grade", name).want(exitNotReady)
	}
}

// lostEvidence returns files and patterns that cannot be read, with a part of each one's message.
func lostEvidence(t *testing.T) map[string]string {
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "folder"), 0o700))
	return map[string]string{
		filepath.Join(dir, "missing.xml"):                                               "no such file",
		filepath.Join(dir, "**", "*.trx"):                                               "matches no file",
		filepath.Join(dir, "folder"):                                                    "holds no file",
		write(t, dir, "blank.xml", ""):                                                  "empty",
		write(t, dir, "half.xml", read(t, failedFile)[:70]):                             "cut short",
		write(t, dir, "key.json", `{"measurements": {"regresion": {}}}`):                "regresion",
		write(t, dir, "sum.json", `{"measurements": {"regression": {"passed": 1000}}}`): "regression.passed",
	}
}

func TestLostEvidenceBesideAPassIsAnErrorThatNamesIt(t *testing.T) {
	for name, says := range lostEvidence(t) {
		shipgrade(t, "grade", readyFile, name).refused(name, says)
	}
	shipgrade(t, "grade", readyFile, "").refused("empty")
}

func TestGradeFollowsItsConfig(t *testing.T) {
	dir := t.TempDir()
	lenient := write(t, dir, "lenient.yaml", "readiness:\n  families:\n    regression: {floor: F}\n")
	shipgrade(t, "grade", failedFile, "--config", lenient).want(exitReady)
	t.Setenv("SHIPGRADE_CONFIG", write(t, dir, "strict.json", `{"readiness": {"families": {"security": {"required": true}}}}`))
	contains(t, shipgrade(t, "grade", readyFile).want(exitNoVerdict).stdout, "Security is required")

	for path, says := range map[string]string{
		filepath.Join(dir, "missing.yaml"):                                                 "no such file",
		write(t, dir, "key.yaml", "readiness: {families: {regression: {flor: A}}}"):        "readiness.families.regression.flor",
		write(t, dir, "large.yaml", "readiness: {}\n"+strings.Repeat("# filler\n", 1<<17)): "at most 1.0 MiB",
	} {
		shipgrade(t, "grade", readyFile, "--config", path).refused(path, says)
	}
}

func TestAnInterruptedGradeHasNoVerdict(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var stdout strings.Builder
	equal(t, "exit", run(ctx, testVersion, []string{"grade", readyFile}, nil, &stdout, io.Discard), exitError)
	equal(t, "stdout", stdout.String(), "")
}

func TestAFolderOfManyFilesHidesNoOtherKindFromTheListOfEvidence(t *testing.T) {
	dir := t.TempDir()
	for i := range 20 {
		write(t, dir, fmt.Sprint(i, ".xml"), fmt.Sprintf(`<testsuite name="%d"><testcase name="passes"/></testsuite>`, i))
	}
	har := write(t, dir, "traffic.har", oneCall)
	contains(t, shipgrade(t, "grade", dir, "--recording", har).want(exitReady).stdout,
		"and 15 more files like it", "traffic.har: HAR (recording), fed Regression", "traffic.har: HAR, fed Regression")
}

func TestNoArgumentsShowTheCommandsAndExitWithAnError(t *testing.T) {
	shipgrade(t).refused("Commands:", "grade")
}
