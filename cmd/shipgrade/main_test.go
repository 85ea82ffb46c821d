package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shipgrade/grader"
)

const (
	readyFile   = "testdata/ready.xml"
	failedFile  = "testdata/failed.xml"
	nothingFile = "testdata/nothing.json"
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "shipgrade" { // from asProgram, or a recipe's link
		Main(testVersion)
	}
	clearEnvironment()
	m.Run()
}

func TestBadUsageIsExitTwo(t *testing.T) {
	shipgrade(t).refused("--help")
	shipgrade(t, "graed", readyFile).refused("graed")
	shipgrade(t, "grade").refused("evidence")
	shipgrade(t, "grade", readyFile, "--jsno").refused("--jsno")
	shipgrade(t, "submit", readyFile).refused("--server", "--service")
}

func TestBadUsagePointsToTheHelpOfItsCommand(t *testing.T) {
	shipgrade(t, "graed").refused("Run shipgrade --help")
	shipgrade(t, "grade", readyFile, "--jsno").refused("Run shipgrade grade --help")
	shipgrade(t, "token", "create").refused("Run shipgrade token create --help")
}

func TestHelpNamesTheDefaultBehindAPlaceholder(t *testing.T) {
	help := strings.Join(strings.Fields(shipgrade(t, "serve", "--help").want(0).stdout), " ")
	contains(t, help, "Default: shipgrade.db", "Default: 127.0.0.1:8080")
}

func TestAddingToAMissingDatabaseSaysThatItWasCreated(t *testing.T) {
	for _, args := range [][]string{{"token", "create", "--name"}, {"user", "add"}} {
		t.Setenv("SHIPGRADE_DB", filepath.Join(t.TempDir(), "test.db"))
		contains(t, shipgrade(t, append(args, "first", "--role", "viewer")...).want(0).stderr, "Created the database")
		again := shipgrade(t, append(args, "second", "--role", "viewer")...).want(0).stderr
		equal(t, "said again", strings.Contains(again, "Created the database"), false)
	}
}

func TestAStrayURLIsQuotedWithoutItsPassword(t *testing.T) {
	r := shipgrade(t, "serve", "postgres://app:hunter2@db.invalid/ship")
	r.refused("db.invalid")
	equal(t, "the password is in "+r.stderr, strings.Contains(r.stderr, "hunter2"), false)
}

func TestHelpAndVersionAnswerOnStdout(t *testing.T) {
	contains(t, shipgrade(t, "--version").want(0).stdout, "shipgrade "+testVersion)
	contains(t, shipgrade(t, "--help").want(0).stdout, "Exit codes", "submit")
	contains(t, shipgrade(t, "submit", "-h").want(0).stdout, "$SHIPGRADE_SERVER")
	contains(t, shipgrade(t, "token", "create", "--help").want(0).stdout, "--role")
}

func TestHelpAndVersionCannotPassAGate(t *testing.T) {
	for _, args := range [][]string{{"grade", "--version", "v1.2", failedFile}, {"grade", failedFile, "--version"}, {"grade", "-h", failedFile}} {
		contains(t, shipgrade(t, args...).want(exitError).stderr, "nothing was done")
	}
	t.Setenv("SHIPGRADE_VERSION", "true")
	t.Setenv("SHIPGRADE_HELP", "true")
	shipgrade(t, "grade", failedFile).want(exitNotReady)
}

func TestAFlagBeatsItsVariable(t *testing.T) {
	t.Setenv("SHIPGRADE_JSON", "true")
	equal(t, "verdict", shipgrade(t, "grade", readyFile).report().Readiness.Verdict, grader.Ready)
	contains(t, shipgrade(t, "grade", readyFile, "--json=false").stdout, "Ready\n")
}

func TestAnEmptyVariableIsUnset(t *testing.T) {
	t.Setenv("SHIPGRADE_JSON", "")
	contains(t, shipgrade(t, "grade", readyFile).want(exitReady).stdout, "Ready\n")

	t.Chdir(t.TempDir())
	t.Setenv("SHIPGRADE_DB", "")
	shipgrade(t, "token", "create", "--name", "ci", "--role", "viewer").want(0)
	contains(t, shipgrade(t, "token", "list", "--db", "shipgrade.db").want(0).stdout, "viewer")
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAReadyThatCouldNotBePrintedIsAnError(t *testing.T) {
	var stderr strings.Builder
	equal(t, "exit", run(t.Context(), testVersion, []string{"grade", readyFile}, nil, brokenWriter{}, &stderr), exitError)
	contains(t, stderr.String(), "no space left")
}
