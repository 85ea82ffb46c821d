package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"shipgrade/grader/report"
)

type result struct {
	t              testing.TB
	args           []string
	exit           int
	stdout, stderr string
}

func shipgrade(t testing.TB, args ...string) result {
	var stdout, stderr strings.Builder
	exit := run(t.Context(), testVersion, args, strings.NewReader(""), &stdout, &stderr)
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

// says stops the benchmark unless the command succeeded and printed each part, on either stream.
func (r result) says(parts ...string) {
	r.t.Helper()
	contains(r.t, r.want(0).stdout+r.stderr, parts...)
}

func adminToken(t testing.TB, database string) string {
	t.Helper()
	return strings.TrimSpace(shipgrade(t, "token", "create", "--name", "admin", "--role", "admin", "--db", database).want(0).stdout)
}

// testVersion is the program's version in tests.
const testVersion = "test"

// clearEnvironment drops the developer's own settings, which could point a test at a real server, and
// the variables by which a CI system is recognised.
func clearEnvironment() {
	for _, name := range []string{"GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "JENKINS_HOME"} {
		os.Unsetenv(name)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SHIPGRADE_") {
			os.Unsetenv(name)
		}
	}
}
