package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"shipgrade/grader"
	"shipgrade/grader/report"
)

const (
	readyFile   = "testdata/ready.xml"
	failedFile  = "testdata/failed.xml"
	nothingFile = "testdata/nothing.json"
)

// TestMain drops the developer's own settings, which could point a test at a real server, and the
// variables by which a CI system is recognised.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "shipgrade" { // from asProgram, or a recipe's link
		main()
	}
	for _, name := range []string{"GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "JENKINS_HOME"} {
		os.Unsetenv(name)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SHIPGRADE_") {
			os.Unsetenv(name)
		}
	}
	m.Run()
}

type result struct {
	t              testing.TB
	args           []string
	exit           int
	stdout, stderr string
}

func shipgrade(t testing.TB, args ...string) result {
	var stdout, stderr strings.Builder
	exit := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return result{t, args, exit, stdout.String(), stderr.String()}
}

// want stops the test unless the command had the exit code.
func (r result) want(exit int) result {
	r.t.Helper()
	if r.exit != exit {
		r.t.Fatalf("shipgrade %q: exit %d, want %d\n%.2000s\n%s", r.args, r.exit, exit, r.stdout, r.stderr)
	}
	return r
}

// refused expects exit 2, no result, and an error that says each part.
func (r result) refused(parts ...string) {
	r.t.Helper()
	equal(r.t, "stdout", r.want(exitError).stdout, "")
	contains(r.t, r.stderr, parts...)
}

func (r result) report() (report report.Report) {
	r.t.Helper()
	check(r.t, json.Unmarshal([]byte(r.stdout), &report))
	return report
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from %.2000q", part, got)
		}
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	return path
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
	contains(t, shipgrade(t, "--version").want(0).stdout, "shipgrade "+version())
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
	equal(t, "exit", run(t.Context(), []string{"grade", readyFile}, nil, brokenWriter{}, &stderr), exitError)
	contains(t, stderr.String(), "no space left")
}
