package ci

import (
	"os"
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
