package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shipgrade/cmd/internal/cli"
	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
)

// The exit codes that the manual promises.
const exitReady, exitNotReady, exitError, exitNoVerdict = 0, 1, 2, 3

const (
	readyFile   = "testdata/ready.xml"
	failedFile  = "testdata/failed.xml"
	nothingFile = "testdata/nothing.json"
)

// TestMain runs the tests in cmd/shipgrade, beside the sample files and the fixtures of released formats.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "shipgrade" { // from asProgram, or a recipe's link
		cli.Main(clitest.Version)
	}
	clitest.ClearEnvironment()
	// A test that runs this binary again is there already.
	if _, err := os.Stat(readyFile); err != nil {
		if err := os.Chdir("../../shipgrade"); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func TestBadUsageIsExitTwo(t *testing.T) {
	clitest.Run(t).Refused("--help")
	clitest.Run(t, "graed", readyFile).Refused("graed")
	clitest.Run(t, "grade").Refused("evidence")
	clitest.Run(t, "grade", readyFile, "--jsno").Refused("--jsno")
	clitest.Run(t, "submit", readyFile).Refused("--server", "--service")
}

func TestBadUsagePointsToTheHelpOfItsCommand(t *testing.T) {
	clitest.Run(t, "graed").Refused("Run shipgrade --help")
	clitest.Run(t, "grade", readyFile, "--jsno").Refused("Run shipgrade grade --help")
	clitest.Run(t, "token", "create").Refused("Run shipgrade token create --help")
}

func TestHelpNamesTheDefaultBehindAPlaceholder(t *testing.T) {
	help := strings.Join(strings.Fields(clitest.Run(t, "serve", "--help").Want(0).Stdout), " ")
	clitest.Contains(t, help, "Default: shipgrade.db", "Default: 127.0.0.1:8080")
}

func TestAddingToAMissingDatabaseSaysThatItWasCreated(t *testing.T) {
	for _, args := range [][]string{{"token", "create", "--name"}, {"user", "add"}} {
		t.Setenv("SHIPGRADE_DB", filepath.Join(t.TempDir(), "test.db"))
		clitest.Contains(t, clitest.Run(t, append(args, "first", "--role", "viewer")...).Want(0).Stderr, "Created the database")
		again := clitest.Run(t, append(args, "second", "--role", "viewer")...).Want(0).Stderr
		clitest.Equal(t, "said again", strings.Contains(again, "Created the database"), false)
	}
}

func TestAStrayURLIsQuotedWithoutItsPassword(t *testing.T) {
	r := clitest.Run(t, "serve", "postgres://app:hunter2@db.invalid/ship")
	r.Refused("db.invalid")
	clitest.Equal(t, "the password is in "+r.Stderr, strings.Contains(r.Stderr, "hunter2"), false)
}

func TestHelpAndVersionAnswerOnStdout(t *testing.T) {
	clitest.Contains(t, clitest.Run(t, "--version").Want(0).Stdout, "shipgrade "+clitest.Version)
	clitest.Contains(t, clitest.Run(t, "--help").Want(0).Stdout, "Exit codes", "submit")
	clitest.Contains(t, clitest.Run(t, "submit", "-h").Want(0).Stdout, "$SHIPGRADE_SERVER")
	clitest.Contains(t, clitest.Run(t, "token", "create", "--help").Want(0).Stdout, "--role")
}

func TestHelpAndVersionCannotPassAGate(t *testing.T) {
	for _, args := range [][]string{{"grade", "--version", "v1.2", failedFile}, {"grade", failedFile, "--version"}, {"grade", "-h", failedFile}} {
		clitest.Contains(t, clitest.Run(t, args...).Want(exitError).Stderr, "nothing was done")
	}
	t.Setenv("SHIPGRADE_VERSION", "true")
	t.Setenv("SHIPGRADE_HELP", "true")
	clitest.Run(t, "grade", failedFile).Want(exitNotReady)
}

func TestAFlagBeatsItsVariable(t *testing.T) {
	t.Setenv("SHIPGRADE_JSON", "true")
	clitest.Equal(t, "verdict", clitest.Run(t, "grade", readyFile).Report().Readiness.Verdict, grader.Ready)
	clitest.Contains(t, clitest.Run(t, "grade", readyFile, "--json=false").Stdout, "Ready\n")
}

func TestAnEmptyVariableIsUnset(t *testing.T) {
	t.Setenv("SHIPGRADE_JSON", "")
	clitest.Contains(t, clitest.Run(t, "grade", readyFile).Want(exitReady).Stdout, "Ready\n")

	t.Chdir(t.TempDir())
	t.Setenv("SHIPGRADE_DB", "")
	clitest.Run(t, "token", "create", "--name", "ci", "--role", "viewer").Want(0)
	clitest.Contains(t, clitest.Run(t, "token", "list", "--db", "shipgrade.db").Want(0).Stdout, "viewer")
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAReadyThatCouldNotBePrintedIsAnError(t *testing.T) {
	var stderr strings.Builder
	clitest.Equal(t, "exit", cli.Run(t.Context(), clitest.Version, []string{"grade", readyFile}, nil, brokenWriter{}, &stderr), exitError)
	clitest.Contains(t, stderr.String(), "no space left")
}
