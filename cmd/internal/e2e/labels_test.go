package e2e

import (
	"os"
	"strings"
	"testing"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
)

// inCI sets variables, given as NAME=value, in place of those of any CI system that runs the test.
func inCI(t *testing.T, variables ...string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GITHUB_") || strings.HasPrefix(name, "CI_") {
			t.Setenv(name, "")
		}
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func onGitHub(t *testing.T, attempt string) {
	inCI(t, "GITHUB_ACTIONS=true", "GITHUB_REF=refs/heads/fix", "GITHUB_SHA=8f3c", "GITHUB_JOB=test",
		"GITHUB_SERVER_URL=https://git.test", "GITHUB_REPOSITORY=shop/orders", "GITHUB_RUN_ID=5", "GITHUB_RUN_ATTEMPT="+attempt)
}

func TestLabelsComeFromCIUnlessAFlagGivesThem(t *testing.T) {
	const link = "https://git.test/shop/orders/actions/runs/5/attempts/1"
	b := newBackend(t, nil)
	onGitHub(t, "1")
	clitest.Contains(t, submit(t, readyFile).Want(exitReady).Stderr, "From GitHub Actions: branch fix, commit 8f3c, job test, job link "+link)
	clitest.Equal(t, "labels", b.stored()[0].Labels, grader.Labels{Service: "orders", Branch: "fix", Commit: "8f3c", Job: "test", JobURL: link})

	t.Setenv("SHIPGRADE_JOB", "unit")
	clitest.Contains(t, submit(t, readyFile, "--branch", "main", "--job-url", "http://ci.test/1").Stderr, "From GitHub Actions: commit 8f3c\n")
	clitest.Equal(t, "labels", b.stored()[0].Labels, grader.Labels{Service: "orders", Branch: "main", Commit: "8f3c", Job: "unit", JobURL: "http://ci.test/1"})
}

func TestOddVariablesDoNotLoseAReport(t *testing.T) {
	b := newBackend(t, nil)
	inCI(t, "GITLAB_CI=true", "CI_JOB_URL=ftp://git.test/5", "CI_JOB_NAME="+strings.Repeat("é", 250))
	clitest.Contains(t, submit(t, readyFile).Want(exitReady).Stderr, "job link from GitLab CI is left out", "names no branch")
	clitest.Equal(t, "link", b.stored()[0].JobURL, "")
	for _, link := range []string{"javascript:alert(1)", "//git.test/5", "https://user:word@git.test/5", "https://git.test/a b"} {
		submit(t, readyFile, "--job-url", link).Refused("job_url")
	}
}

func TestAGreenLegOfAMatrixCannotHideARedOne(t *testing.T) {
	newBackend(t, nil)
	leg := func(file string, args ...string) clitest.Result {
		return submit(t, append([]string{file, "--build", "v1", "--json"}, args...)...)
	}
	onGitHub(t, "1")
	leg(failedFile)
	leg(readyFile)
	clitest.Contains(t, gate(t).Want(exitNotReady).Stdout, "give each leg its own --job")

	onGitHub(t, "2")
	leg(readyFile)
	gate(t).Want(exitNotReady) // it may have been the green leg that ran again
	red := leg(failedFile).Report()
	gate(t).Want(exitNotReady)
	leg(readyFile, "--rerun-of", red.ID)
	gate(t).Want(exitReady)
}

func TestARolloutLegCannotHideAnother(t *testing.T) {
	newBackend(t, nil)
	onGitHub(t, "1")
	submit(t, readyFile, "--build", "v1").Want(exitReady)
	dir := t.TempDir()
	old := clitest.Write(t, dir, "old.txt", "total 10\n")
	for _, candidate := range []string{"total 11\n", "total 10\n"} {
		clitest.Run(t, "rollout", "--service", "orders", "--build", "v1", "--baseline", old, "--candidate", clitest.Write(t, dir, "new.txt", candidate))
	}
	clitest.Equal(t, "results", strings.Count(gate(t, "--json").Stdout, `"scorecard": "rollout"`), 2)
}

func TestOneSuitesRerunDoesNotHideAnothers(t *testing.T) {
	newBackend(t, nil)
	suite := func(attempt, key, file string) {
		onGitHub(t, attempt)
		submit(t, file, "--build", "v1", "--run-key", key, "--shard", "1/1")
	}
	suite("1", "linux", failedFile)
	suite("1", "windows", failedFile)
	suite("2", "linux", failedFile)
	suite("3", "windows", readyFile)
	gate(t).Want(exitNotReady)
	suite("4", "linux", readyFile)
	gate(t).Want(exitReady)
}
