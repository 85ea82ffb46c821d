package e2e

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

	"shipgrade/cmd/internal/cli"
	"shipgrade/cmd/internal/clitest"
	"shipgrade/cmd/internal/render"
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
		r, golden := clitest.Run(t, c.args...).Want(c.exit), string(c.verdict)+".golden"
		if *update {
			clitest.Write(t, "testdata", golden, r.Stdout)
		}
		clitest.Equal(t, golden, r.Stdout, clitest.Read(t, filepath.Join("testdata", golden)))
		clitest.Equal(t, "stderr", r.Stderr, "")
		clitest.Equal(t, "verdict", clitest.Run(t, append(c.args, "--json")...).Want(c.exit).Report().Readiness.Verdict, c.verdict)
	}
}

func TestColourIsForTerminalsAndChangesNoText(t *testing.T) {
	t.Setenv("TERM", "xterm-256color")
	t.Setenv("NO_COLOR", "")
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	clitest.Check(t, err)
	defer log.Close()
	cli.Run(t.Context(), clitest.Version, []string{"grade", failedFile}, nil, log, io.Discard)

	coloured := render.ReportText(new(clitest.Run(t, "grade", failedFile, "--json").Report()), true)
	clitest.Contains(t, coloured, "\x1b[1;31mNot ready\x1b[0m")
	clitest.Equal(t, "the text in a file", clitest.Read(t, log.Name()), regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, ""))
}

func TestEvidenceCannotWriteEscapesOrLinesOfItsOwn(t *testing.T) {
	path := clitest.Write(t, t.TempDir(), "m.json", `{"measurements": {"regression": {"passed": 0, "total": 1,
		"findings": [{"check": "x\u001b[2J", "field": "name\nReady\n", "detail": "first\u001b[1A\r\nReady"}]}}}`)
	if out := clitest.Run(t, "grade", path).Want(exitNotReady).Stdout; strings.ContainsAny(out, "\x1b\r") || strings.Contains(out, "\nReady") {
		t.Errorf("the evidence reached the terminal as it was:\n%q", out)
	}
}

func TestFilesFoldersAndPatternsNameTheSameEvidence(t *testing.T) {
	dir := t.TempDir()
	clitest.Write(t, dir, "results/a,[1].xml", clitest.Read(t, readyFile))
	clitest.Write(t, dir, "results/deep/er/b.xml", clitest.Read(t, failedFile))
	t.Chdir(filepath.Join(dir, "results"))
	for _, names := range [][]string{
		{"a,[1].xml", "deep/er/b.xml"}, {"."}, {".."}, {"../results/"}, {dir}, {"**/*.xml"}, {"**"}, {"*.xml", "deep", "./deep/er/b.xml"},
	} {
		rate := clitest.Run(t, append([]string{"grade", "--json"}, names...)...).Want(exitNotReady).Report().Measurements.Regression
		clitest.Equal(t, strings.Join(names, " "), []int64{rate.Passed, rate.Total}, []int64{3, 4})
	}
}

func TestAPathThroughALinkNamesTheFileThatTheShellSees(t *testing.T) {
	dir := t.TempDir()
	clitest.Write(t, dir, "results.xml", clitest.Read(t, readyFile))
	clitest.Write(t, dir, "build/results.xml", clitest.Read(t, failedFile))
	clitest.Check(t, os.Mkdir(filepath.Join(dir, "build", "work"), 0o700))
	if err := os.Symlink(filepath.Join("build", "work"), filepath.Join(dir, "link")); err != nil {
		t.Skip("no links here:", err)
	}
	t.Chdir(filepath.Join(dir, "link"))
	for _, name := range []string{"../results.xml", "../*.xml", dir + "/link/../results.xml"} {
		clitest.Run(t, "grade", name).Want(exitNotReady)
	}
}

// lostEvidence returns files and patterns that cannot be read, with a part of each one's message.
func lostEvidence(t *testing.T) map[string]string {
	dir := t.TempDir()
	clitest.Check(t, os.Mkdir(filepath.Join(dir, "folder"), 0o700))
	return map[string]string{
		filepath.Join(dir, "missing.xml"):                                                       "no such file",
		filepath.Join(dir, "**", "*.trx"):                                                       "matches no file",
		filepath.Join(dir, "folder"):                                                            "holds no file",
		clitest.Write(t, dir, "blank.xml", ""):                                                  "empty",
		clitest.Write(t, dir, "half.xml", clitest.Read(t, failedFile)[:70]):                     "cut short",
		clitest.Write(t, dir, "key.json", `{"measurements": {"regresion": {}}}`):                "regresion",
		clitest.Write(t, dir, "sum.json", `{"measurements": {"regression": {"passed": 1000}}}`): "regression.passed",
	}
}

func TestLostEvidenceBesideAPassIsAnErrorThatNamesIt(t *testing.T) {
	for name, says := range lostEvidence(t) {
		clitest.Run(t, "grade", readyFile, name).Refused(name, says)
	}
	clitest.Run(t, "grade", readyFile, "").Refused("empty")
}

func TestGradeFollowsItsConfig(t *testing.T) {
	dir := t.TempDir()
	lenient := clitest.Write(t, dir, "lenient.yaml", "readiness:\n  families:\n    regression: {floor: F}\n")
	clitest.Run(t, "grade", failedFile, "--config", lenient).Want(exitReady)
	t.Setenv("SHIPGRADE_CONFIG", clitest.Write(t, dir, "strict.json", `{"readiness": {"families": {"security": {"required": true}}}}`))
	clitest.Contains(t, clitest.Run(t, "grade", readyFile).Want(exitNoVerdict).Stdout, "Security is required")

	for path, says := range map[string]string{
		filepath.Join(dir, "missing.yaml"):                                                         "no such file",
		clitest.Write(t, dir, "key.yaml", "readiness: {families: {regression: {flor: A}}}"):        "readiness.families.regression.flor",
		clitest.Write(t, dir, "large.yaml", "readiness: {}\n"+strings.Repeat("# filler\n", 1<<17)): "at most 1.0 MiB",
	} {
		clitest.Run(t, "grade", readyFile, "--config", path).Refused(path, says)
	}
}

func TestAnInterruptedGradeHasNoVerdict(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var stdout strings.Builder
	clitest.Equal(t, "exit", cli.Run(ctx, clitest.Version, []string{"grade", readyFile}, nil, &stdout, io.Discard), exitError)
	clitest.Equal(t, "stdout", stdout.String(), "")
}

func TestAFolderOfManyFilesHidesNoOtherKindFromTheListOfEvidence(t *testing.T) {
	dir := t.TempDir()
	for i := range 20 {
		clitest.Write(t, dir, fmt.Sprint(i, ".xml"), fmt.Sprintf(`<testsuite name="%d"><testcase name="passes"/></testsuite>`, i))
	}
	har := clitest.Write(t, dir, "traffic.har", oneCall)
	clitest.Contains(t, clitest.Run(t, "grade", dir, "--recording", har).Want(exitReady).Stdout,
		"and 15 more files like it", "traffic.har: HAR (recording), fed Regression", "traffic.har: HAR, fed Regression")
}

func TestNoArgumentsShowTheCommandsAndExitWithAnError(t *testing.T) {
	clitest.Run(t).Refused("Commands:", "grade")
}
