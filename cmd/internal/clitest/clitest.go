package clitest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"shipgrade/cmd/internal/cli"
	"shipgrade/cmd/internal/cli/console"
	"shipgrade/grader/quality"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
)

// Result is how a command line ended.
type Result struct {
	T              testing.TB
	Args           []string
	Exit           int
	Stdout, Stderr string
}

// Run runs a command line in this process.
func Run(t testing.TB, args ...string) Result {
	var stdout, stderr strings.Builder
	exit := cli.Run(t.Context(), Version, args, strings.NewReader(""), &stdout, &stderr)
	return Result{t, args, exit, stdout.String(), stderr.String()}
}

// Want stops the test unless the command had the exit code.
func (r Result) Want(exit int) Result {
	r.T.Helper()
	if r.Exit != exit {
		r.T.Fatalf("shipgrade %q: exit %d, want %d\n%.2000s\n%s", r.Args, r.Exit, exit, r.Stdout, r.Stderr)
	}
	return r
}

// Refused expects exit 2, no result, and an error that says each part.
func (r Result) Refused(parts ...string) {
	r.T.Helper()
	Equal(r.T, "stdout", r.Want(console.ExitError).Stdout, "")
	Contains(r.T, r.Stderr, parts...)
}

// Report decodes what a command printed under --json.
func (r Result) Report() report.Report { return decode[report.Report](r) }

// Quality decodes what shipgrade quality printed under --json.
func (r Result) Quality() quality.Result { return decode[quality.Result](r) }

// Rollout decodes what shipgrade rollout printed under --json.
func (r Result) Rollout() rollout.Bundle { return decode[rollout.Bundle](r) }

func decode[T any](r Result) (value T) {
	r.T.Helper()
	Check(r.T, json.Unmarshal([]byte(r.Stdout), &value))
	return value
}

// Check stops the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal compares values. Nil differs from empty.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains expects each part in a text.
func Contains(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from %.2000q", part, got)
		}
	}
}

// Read returns a file's content.
func Read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	Check(t, err)
	return string(content)
}

// Write creates a file, with any missing folder, and returns its path.
func Write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	Check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	return path
}

// Says stops the test unless the command succeeded and printed each part, on either stream.
func (r Result) Says(parts ...string) {
	r.T.Helper()
	Contains(r.T, r.Want(0).Stdout+r.Stderr, parts...)
}

// Build compiles a command with the flags of `make build`, and returns its path.
func Build(t testing.TB, pkg string) string {
	path := filepath.Join(t.TempDir(), filepath.Base(pkg)+map[string]string{"windows": ".exe"}[runtime.GOOS])
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-ldflags", "-s -w", "-o", path, pkg)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

// AdminToken creates a token in a database, and returns its secret.
func AdminToken(t testing.TB, database string) string {
	t.Helper()
	return strings.TrimSpace(Run(t, "token", "create", "--name", "admin", "--role", "admin", "--db", database).Want(0).Stdout)
}

// Version is the program's version in tests.
const Version = "test"

// ClearEnvironment drops the developer's own settings, which could point a test at a real server, and
// the variables by which a CI system is recognised.
func ClearEnvironment() {
	for _, name := range []string{"GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "JENKINS_HOME"} {
		os.Unsetenv(name)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SHIPGRADE_") {
			os.Unsetenv(name)
		}
	}
}
