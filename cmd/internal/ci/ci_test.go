package ci

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	onGitHub  = "GITHUB_ACTIONS=true;GITHUB_REPOSITORY=shop/orders;GITHUB_SHA=merge;"
	onGitLab  = "GITLAB_CI=true;CI_COMMIT_SHA=merge;CI_MERGE_REQUEST_PROJECT_PATH=shop/orders;"
	onJenkins = "JENKINS_URL=https://ci.test/;GIT_COMMIT=merge;"
)

// detect reads "NAME=value;…". The value of EVENT is put in GitHub's event file.
func detect(t *testing.T, variables string) *Job {
	env := map[string]string{}
	for variable := range strings.SplitSeq(variables, ";") {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	if env["EVENT"] != "" {
		env["GITHUB_EVENT_PATH"] = filepath.Join(t.TempDir(), "event.json")
		if err := os.WriteFile(env["GITHUB_EVENT_PATH"], []byte(env["EVENT"]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Detect(func(name string) string { return env[name] })
}

func pullRequest(branch, repo string) string {
	return onGitHub + "GITHUB_REF=refs/heads/main;GITHUB_HEAD_REF=" + branch +
		`;EVENT={"pull_request": {"head": {"ref": "` + branch + `", "sha": "head", "repo": ` + repo + `}}}`
}

func TestOnlyTheDefaultBranchPassesAsIt(t *testing.T) {
	const mergeRequest = onGitLab + "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=head;CI_MERGE_REQUEST_SOURCE_BRANCH_NAME="
	for variables, want := range map[string]string{
		onGitHub + "GITHUB_REF=refs/heads/main":                                  "main merge",
		onGitHub + "GITHUB_REF=refs/heads/fix/refs/tags":                         "fix/refs/tags merge",
		onGitHub + "GITHUB_REF=refs/tags/main":                                   "tag:main merge",
		onGitHub + "GITHUB_REF_NAME=main;GITHUB_REF_TYPE=tag":                    "tag:main merge",
		onGitHub + "GITHUB_REF=refs/pull/7/merge;GITHUB_HEAD_REF=fix":            "fix merge",
		onGitHub + "GITHUB_REF=refs/pull/7/merge;GITHUB_HEAD_REF=main;EVENT={no": "pull:main merge",
		pullRequest("fix", `{"full_name": "shop/orders"}`):                       "fix head",
		pullRequest("main", `{"full_name": "shop/orders"}`):                      "pull:main head",
		pullRequest("main", `{"full_name": "acme/orders"}`):                      "acme:main head",
		pullRequest("main", `null`):                                              "fork:main head",
		onGitHub + `GITHUB_REF=refs/heads/main;GITHUB_EVENT_NAME=workflow_run;EVENT={"workflow_run":
			{"event": "pull_request", "head_branch": "main", "head_sha": "head", "head_repository": {"full_name": "acme/orders"}}}`: "acme:main head",

		onGitLab + "CI_COMMIT_BRANCH=main":                                     "main merge",
		onGitLab + "CI_COMMIT_TAG=main;CI_COMMIT_REF_NAME=main":                "tag:main merge",
		mergeRequest + "fix;CI_MERGE_REQUEST_SOURCE_PROJECT_PATH=shop/orders":  "fix head",
		mergeRequest + "main;CI_MERGE_REQUEST_SOURCE_PROJECT_PATH=acme/orders": "acme:main head",
		onGitLab + "CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME=main":          "pull:main merge",

		onJenkins + "BRANCH_NAME=main":                                                 "main merge",
		onJenkins + "GIT_BRANCH=origin/fix/rounding":                                   "fix/rounding merge",
		onJenkins + "GIT_BRANCH=refs/tags/main":                                        "tag:main merge",
		onJenkins + "BRANCH_NAME=main;TAG_NAME=main":                                   "tag:main merge",
		onJenkins + "BRANCH_NAME=PR-7;CHANGE_ID=7;CHANGE_BRANCH=fix":                   "fix merge",
		onJenkins + "BRANCH_NAME=PR-7;CHANGE_ID=7;CHANGE_BRANCH=main;CHANGE_FORK=acme": "acme:main merge",
		onJenkins + "GIT_BRANCH=main;ghprbPullId=7;ghprbSourceBranch=main":             "pull:main merge",
	} {
		job := detect(t, variables)
		if got := job.Ref.Branch("main") + " " + job.Commit; got != want {
			t.Errorf("%s\ngives %q, want %q", variables, got, want)
		}
	}
}

func TestAJobKeepsItsNameAcrossBranchesAndShardsShareOne(t *testing.T) {
	for _, c := range []struct{ variables, name, group, link string }{
		{
			onGitHub + "GITHUB_WORKFLOW=ci;GITHUB_JOB=test;GITHUB_SERVER_URL=https://git.test;GITHUB_RUN_ID=5;GITHUB_RUN_ATTEMPT=2",
			"ci / test", "ci / test", "https://git.test/shop/orders/actions/runs/5/attempts/2",
		},
		{onGitLab + "CI_JOB_NAME=test 2/3;CI_JOB_URL=https://git.test/jobs/5", "test 2/3", "test", "https://git.test/jobs/5"},
		{onGitLab + "CI_JOB_NAME=test: [linux, 2]", "test: [linux, 2]", "test", ""},
		{onJenkins + "JOB_NAME=shop/orders/PR-7;BRANCH_NAME=PR-7;STAGE_NAME=Unit;BUILD_URL=https://ci.test/5/", "shop/orders / Unit", "shop/orders", "https://ci.test/5/"},
		{onJenkins + "JOB_NAME=shop/orders", "shop/orders", "shop/orders", ""},
	} {
		if job := detect(t, c.variables); job.Name != c.name || job.GroupName != c.group || job.Link != c.link {
			t.Errorf("%s\ngives %+v", c.variables, job)
		}
	}
}

func TestStrayVariablesAreNoCISystem(t *testing.T) {
	if job := detect(t, "CI=true;BRANCH_NAME=fix;GITHUB_SHA=abc;GITHUB_ACTIONS=false"); job != nil {
		t.Errorf("found %+v", job)
	}
}

func TestAPipelineIsKnownByItsID(t *testing.T) {
	const child = onGitLab + "CI_PIPELINE_ID=8;CI_PIPELINE_SOURCE=parent_pipeline;"
	for variables, want := range map[string][2]string{
		onGitHub + "GITHUB_RUN_ID=5;GITHUB_RUN_ATTEMPT=2":         {"5/2"},
		onJenkins + "BUILD_TAG=jenkins-orders-3;BUILD_NUMBER=3":   {"jenkins-orders-3"},
		onJenkins + "JOB_NAME=orders;BUILD_NUMBER=3;BUILD_URL=u":  {"orders #3"},
		onJenkins + "JOB_NAME=orders;BUILD_URL=https://ci.test/3": {"https://ci.test/3"},
		onGitLab + "CI_PIPELINE_ID=8":                             {"8", "8"},
		child + "CI_UPSTREAM_PIPELINE_ID=7":                       {"7", "8"},
		child + "PARENT_PIPELINE_ID=7":                            {"7", "8"},
		child:                                                     {"children of merge", "8"},
	} {
		if job := detect(t, variables); [2]string{job.Pipeline, job.Leg} != want {
			t.Errorf("%s\ngives %+v, want %q", variables, job, want)
		}
	}
}

func TestWithNoCheckoutTheBaseIsWhatCISays(t *testing.T) {
	t.Chdir(t.TempDir())
	const mergeRequest = onGitLab + "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=next;CI_MERGE_REQUEST_DIFF_BASE_SHA=fork;"
	for variables, want := range map[string]string{
		onGitHub + `EVENT={"pull_request": {"base": {"ref": "next", "sha": "tip"}}}`:                                 "next tip",
		onGitHub + "GITHUB_HEAD_REF=fix;GITHUB_BASE_REF=next":                                                        "next ",
		onGitHub + `GITHUB_REF=refs/heads/q;EVENT={"merge_group": {"base_ref": "refs/heads/next", "base_sha": "p"}}`: "next p",
		mergeRequest: "next fork",
		mergeRequest + "CI_MERGE_REQUEST_TARGET_BRANCH_SHA=tip": "next tip",
		onJenkins + "CHANGE_ID=7;CHANGE_TARGET=next":            "next ",
	} {
		job := detect(t, variables)
		if got := job.BaseBranch + " " + job.MergeBase(t.Context(), "next"); got != want {
			t.Errorf("%s\ngives %q, want %q", variables, got, want)
		}
		if got := job.MergeBase(t.Context(), "other"); got != "" {
			t.Errorf("%s\ngives %q for a branch that it does not target", variables, got)
		}
	}
}

func TestTheCheckoutKnowsTheMergeBaseBetterThanAStaleEvent(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("this needs git")
	}
	origin := t.TempDir()
	t.Chdir(origin)
	run := func(line string) string {
		output, err := exec.CommandContext(t.Context(), "git", strings.Fields("-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false "+line)...).Output()
		if err != nil {
			t.Fatal(line, err)
		}
		return strings.TrimSpace(string(output))
	}
	commit := func(message string) string {
		run("commit --allow-empty -m " + message)
		return run("rev-parse HEAD")
	}
	run("init -b main")
	fork, tip := commit("fork"), commit("tip")
	run("checkout -b fix " + fork)
	head := commit("head")
	run("checkout -b merged main")
	run("merge --no-ff fix -m merge")
	job := detect(t, onGitHub+`EVENT={"pull_request": {"head": {"sha": "`+head+`"}, "base": {"ref": "main", "sha": "stale"}}}`)
	for clone, want := range map[string]string{"--depth 1 -b merged": tip, "-b fix": fork, "--depth 1 -b fix": "stale"} {
		t.Chdir(t.TempDir())
		run("clone " + clone + " file://" + origin + " .")
		if got := job.MergeBase(t.Context(), "main"); got != want {
			t.Errorf("clone %s gives %q, want %q", clone, got, want)
		}
	}
}
