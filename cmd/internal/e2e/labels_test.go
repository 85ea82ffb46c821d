package e2e

import (
	"os"
	"strings"
	"testing"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
	"shipgrade/web/app/services"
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
	clitest.Equal(t, "labels", b.stored()[0].Labels, grader.Labels{Service: "orders", Branch: "fix", Commit: "8f3c", Job: "test", JobURL: link, Pipeline: "5/1"})

	t.Setenv("SHIPGRADE_JOB", "unit")
	clitest.Contains(t, submit(t, readyFile, "--branch", "main", "--job-url", "http://ci.test/1", "--pipeline", "p").Stderr, "From GitHub Actions: commit 8f3c\n")
	clitest.Equal(t, "labels", b.stored()[0].Labels, grader.Labels{Service: "orders", Branch: "main", Commit: "8f3c", Job: "unit", JobURL: "http://ci.test/1", Pipeline: "p"})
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

func TestInGitLabOnlyARetryOfTheSameJobReplacesIt(t *testing.T) {
	for name, other := range map[string][]string{
		"another child":            {"CI_PIPELINE_ID=9"},
		"another job of that name": {"CI_JOB_NAME=test: [windows]"},
	} {
		t.Run(name, func(t *testing.T) {
			newBackend(t, nil)
			job := func(id, file string, variables ...string) {
				inCI(t, append([]string{"GITLAB_CI=true", "CI_COMMIT_BRANCH=main", "CI_COMMIT_SHA=8f3c", "CI_PIPELINE_SOURCE=parent_pipeline",
					"CI_PIPELINE_ID=8", "CI_JOB_NAME=test: [linux]", "CI_JOB_URL=https://git.test/jobs/" + id}, variables...)...)
				submit(t, file, "--build", "v1", "--job", "test", "--defer").Want(0)
			}
			job("1", failedFile)
			job("2", readyFile, other...)
			gate(t).Want(exitNotReady)
			job("3", readyFile)
			gate(t).Want(exitReady)
		})
	}
}

func TestAReportCarriesItsBaseFromCI(t *testing.T) {
	b := newBackend(t, nil)
	inCI(t, "GITLAB_CI=true", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=fix", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=next", "CI_MERGE_REQUEST_DIFF_BASE_SHA=77aa")
	submit(t, readyFile)
	clitest.Equal(t, "from CI", b.stored()[0].Target, grader.Target{BaseBranch: "next", MergeBase: "77aa"})
	submit(t, readyFile, "--base-branch", "main", "--merge-base", "11bb")
	clitest.Equal(t, "from flags", b.stored()[0].Target, grader.Target{BaseBranch: "main", MergeBase: "11bb"})
	submit(t, readyFile, "--merge-base", strings.Repeat("a", 201)).Refused("merge_base")
}

func TestAWorkflowRunNeitherJoinsNorPassesOnTheDefaultBranchsBuild(t *testing.T) {
	const host, head = "1111111aaaa", "2222222bbbb"
	b := newBackend(t, nil)
	submit(t, readyFile, "--build", host).Want(exitReady)
	inCI(t, "GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=workflow_run", "GITHUB_REF=refs/heads/main", "GITHUB_SHA="+host, "GITHUB_REPOSITORY=shop/orders")
	submit(t, readyFile, "--build", host).Refused("GITHUB_EVENT_PATH")
	gate(t, "--build", host).Refused("GITHUB_EVENT_PATH")

	t.Setenv("GITHUB_EVENT_PATH", clitest.Write(t, t.TempDir(), "event.json",
		`{"workflow_run": {"event": "pull_request", "head_branch": "fix", "head_sha": "`+head+`", "head_repository": {"full_name": "shop/orders"}}}`))
	clitest.Contains(t, submit(t, failedFile, "--build", host, "--commit", host[:7], "--branch", "main").Stderr, "Using "+head)
	clitest.Equal(t, "labels", b.stored()[0].Labels, grader.Labels{Service: "orders", Build: head, Branch: "fix", Commit: head[:7]})
	clitest.Contains(t, gate(t, "--build", host).Want(exitNotReady).Stderr, "Using "+head)
}

func TestAReportWithNoBranchIsOnItsOwnServicesDefaultOne(t *testing.T) {
	b := newBackend(t, nil)
	for _, labels := range [][]string{{"--build", "a"}, {"--build", "b", "--branch", "main"}, {"--build", "c", "--service", "billing"}, {"--build", "d"}} {
		submit(t, append(labels, readyFile)...).Want(exitReady)
	}
	_, err := b.app.Services.Change(t.Context(), app.Operator(), "billing", services.Change{DefaultBranch: new("trunk")})
	clitest.Check(t, err)
	for q, want := range map[reports.Query]string{
		{Branch: "main"}: "dba", {Branch: "trunk"}: "c", {Branch: "fix"}: "", {Branch: "main", Service: "billing"}: "", {Branch: "main", Service: "orders"}: "dba",
	} {
		got := ""
		for q.Limit = 1; ; {
			page, err := b.app.Reports.Summaries(t.Context(), app.Operator(), q)
			clitest.Check(t, err)
			for _, r := range page.Items {
				got += r.Build
			}
			if page.Next == "" {
				break
			}
			q.After = page.Next
		}
		clitest.Equal(t, q.Service+" on "+q.Branch, got, want)
	}
}
