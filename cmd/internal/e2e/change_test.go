package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/web/app"
)

// runGit runs a line in the working directory, and returns what it printed.
func runGit(t *testing.T, line string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("this needs git")
	}
	output, err := exec.CommandContext(t.Context(), "git", strings.Fields("-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false "+line)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v: %s", line, err, output)
	}
	return strings.TrimSpace(string(output))
}

// mergedPullRequest enters a checkout of a forge's merge, in which main has moved the branch's two new lines to 7 and 8.
func mergedPullRequest(t *testing.T) (origin string) {
	origin = t.TempDir()
	t.Chdir(origin)
	commit := func(text string) {
		clitest.Write(t, origin, "a.py", text)
		runGit(t, "add .")
		runGit(t, "commit -qm x")
	}
	const old = "a()\nb()\nc()\nd()\ne()\n"
	runGit(t, "init -qb main")
	commit(old)
	runGit(t, "checkout -qb topic")
	commit(old + "f()\ng()\n")
	runGit(t, "checkout -q main")
	commit("first()\n" + old)
	runGit(t, "checkout -qb merge")
	runGit(t, "merge -q --no-edit topic")
	return origin
}

const (
	seventhRan = "SF:/ci/a.py\nDA:1,0\nDA:7,1\nDA:8,0\nend_of_record\n"
	eighthRan  = "SF:/ci/a.py\nDA:1,0\nDA:7,0\nDA:8,1\nend_of_record\n"
)

func TestAPullRequestsChangeIsTakenFromItsMergeCommit(t *testing.T) {
	origin, report := mergedPullRequest(t), clitest.Write(t, t.TempDir(), "lcov.info", seventhRan)
	counts := func(args ...string) []int64 {
		rate := clitest.Run(t, append([]string{"grade", report, "--json"}, args...)...).Report().Measurements.CodeCoverage
		return []int64{rate.Passed, rate.Total}
	}
	clitest.Equal(t, "with no change", counts(), []int64{1, 3})
	clitest.Equal(t, "with --base", counts("--base", "main"), []int64{1, 2})
	clitest.Equal(t, "with --diff", counts("--diff", clitest.Write(t, t.TempDir(), "d", runGit(t, "diff main")+"\n")), []int64{1, 2})
	clitest.Run(t, "grade", report, "--base", "origin/gone").Refused("git fetch --no-tags origin +refs/heads/gone:refs/remotes/origin/gone")
	clitest.Run(t, "grade", report, "--diff", clitest.Write(t, t.TempDir(), "d", "")).Refused("the diff is empty")

	t.Setenv("GITHUB_ACTIONS", "true")
	t.Setenv("GITHUB_REF", "refs/heads/main")
	clitest.Equal(t, "on the default branch", counts(), []int64{1, 2})
	t.Setenv("GITHUB_EVENT_PATH", clitest.Write(t, t.TempDir(), "event.json",
		`{"pull_request": {"head": {"ref": "topic", "sha": "`+runGit(t, "rev-parse topic")+`"}, "base": {"ref": "main"}}}`))
	t.Chdir(t.TempDir())
	runGit(t, "clone -q --depth=1 file://"+origin+" .")
	_, fetch, _ := strings.Cut(clitest.Run(t, "grade", report).Want(2).Stderr, "first run: git ")
	runGit(t, fetch)
	clitest.Equal(t, "after the fetch that the error gave", counts(), []int64{1, 2})
}

func TestShardsMergeTheirCoverageByLine(t *testing.T) {
	newBackend(t, nil)
	mergedPullRequest(t)
	shard := func(which, report string) clitest.Result {
		return submit(t, clitest.Write(t, t.TempDir(), "lcov.info", report), "--base", "main", "--run-key", "5", "--shard", which, "--json")
	}
	shard("1/2", seventhRan)
	merged := shard("2/2", eighthRan).Report()
	clitest.Equal(t, "measured", merged.Readiness.Row(grader.CodeCoverage).Measured, "100% of changed lines covered; whole project 66.66%")
	clitest.Equal(t, "the lines are not repeated", merged.Lines == nil, true)
}

func TestUnderTheChangedScopeOnlyNewIssuesAndCriticalsCount(t *testing.T) {
	mergedPullRequest(t)
	dir := t.TempDir()
	review := clitest.Write(t, dir, "review.json", `{"issues": [
{"dimension": "quality", "severity": "minor", "title": "new", "location": "/ci/a.py:7"},
{"dimension": "quality", "severity": "minor", "title": "nowhere"},
{"dimension": "quality", "severity": "major", "title": "old", "location": "a.py:6"},
{"dimension": "quality", "severity": "critical", "title": "old and critical", "location": "a.py:1"}]}`)
	changed := clitest.Write(t, dir, "config.yaml", "quality: {scope: changed}")
	counts := func(args ...string) []int64 {
		result := clitest.Run(t, append([]string{"quality", review, "--json"}, args...)...).Quality()
		return []int64{result.Open(), result.Existing(), result.Criticals}
	}
	clitest.Equal(t, "by default", counts("--base", "main"), []int64{4, 0, 1})
	clitest.Equal(t, "with no change", counts("--config", changed), []int64{4, 0, 1})
	clitest.Equal(t, "with a change", counts("--config", changed, "--base", "main"), []int64{3, 1, 1})

	newBackend(t, nil).useToken(app.Member)
	clitest.Run(t, "config", "put", "default", changed).Want(0)
	clitest.Equal(t, "stored", counts("--base", "main", "--service", "orders", "--build", "v1"), []int64{3, 1, 1})
	submit(t, clitest.Write(t, dir, "lcov.info", seventhRan), "--base", "main", "--build", "v1")
	bundle := filepath.Join(dir, "bundle.json")
	gate(t, "--bundle", bundle)
	clitest.Contains(t, clitest.Read(t, bundle), `"existing"`, `"code_coverage"`)
	clitest.Contains(t, clitest.Run(t, "verify", bundle, "--json").Stdout, `"agrees": true`)
}

func TestAFileWhoseLinesGitDoesNotGiveCountsWhole(t *testing.T) {
	origin := mergedPullRequest(t)
	t.Setenv("CI", "")
	clitest.Write(t, origin, ".gitattributes", "a.py -diff\n")
	clitest.Write(t, origin, "new.py", "# note\nh()\n")
	clitest.Write(t, origin, "stray.py", "i()\n")
	report := clitest.Write(t, t.TempDir(), "lcov.info", seventhRan+"SF:/ci/new.py\nDA:1,0\nDA:2,0\nend_of_record\n")
	missed := func() (list []string) {
		for _, f := range clitest.Run(t, "grade", report, "--base", "main", "--json").Report().Measurements.CodeCoverage.Findings {
			list = append(list, f.Endpoint+" "+f.Detail)
		}
		return list
	}
	clitest.Equal(t, "on a person's machine", missed(), []string{"a.py Lines that no test ran: 1, 8", "new.py Lines that no test ran: 2"})
	t.Setenv("CI", "true")
	clitest.Equal(t, "in CI", missed(), []string{"a.py Lines that no test ran: 1, 8"})
}
