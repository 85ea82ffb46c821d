package ci

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

type gitHubRepository struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

type gitHubBranch struct {
	Ref  string           `json:"ref"`
	SHA  string           `json:"sha"`
	Repo gitHubRepository `json:"repo"`
}

type gitHubPullRequest struct {
	Number int64        `json:"number"`
	Head   gitHubBranch `json:"head"`
	Base   gitHubBranch `json:"base"`
}

// gitHubEvent holds what no variable says: whose branch is built, its own commit, and its base.
type gitHubEvent struct {
	Repository  gitHubRepository   `json:"repository"`
	PullRequest *gitHubPullRequest `json:"pull_request"`
	MergeGroup  struct {
		BaseRef string `json:"base_ref"`
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	WorkflowRun struct {
		Event  string           `json:"event"`
		Branch string           `json:"head_branch"`
		SHA    string           `json:"head_sha"`
		Repo   gitHubRepository `json:"head_repository"`
		// PullRequests are all that have the run's branch as their head, and none for a fork's.
		PullRequests []gitHubPullRequest `json:"pull_requests"`
	} `json:"workflow_run"`
}

// readGitHubEvent gives the zero event for a file that a container was not given.
func readGitHubEvent(path string) (event gitHubEvent) {
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &event) != nil {
		return gitHubEvent{}
	}
	return event
}

func gitHub(env Env) *Job {
	// A job's id is unique only within its workflow.
	job := &Job{System: GitHubActions, Commit: env("GITHUB_SHA"), Name: joinNames(env("GITHUB_WORKFLOW"), env("GITHUB_JOB"))}
	repository := env("GITHUB_REPOSITORY")
	if server, run := env("GITHUB_SERVER_URL"), env("GITHUB_RUN_ID"); server != "" && repository != "" && run != "" {
		job.Link = server + "/" + repository + "/actions/runs/" + run
		if attempt := env("GITHUB_RUN_ATTEMPT"); attempt != "" {
			job.Link += "/attempts/" + attempt
		}
	}
	job.GroupName, job.GroupLink = job.Name, job.Link
	if run := env("GITHUB_RUN_ID"); run != "" {
		job.Pipeline = run + "/" + cmp.Or(env("GITHUB_RUN_ATTEMPT"), "1")
	}

	trigger := env("GITHUB_EVENT_NAME")
	if trigger == "pull_request_target" || trigger == "workflow_run" { // their variables name the default branch
		job.Host, job.Commit = job.Commit, ""
	}
	if rest, ok := strings.CutPrefix(env("GITHUB_REF"), "refs/pull/"); ok {
		job.PullRequest, _ = strconv.ParseInt(strings.TrimSuffix(rest, "/merge"), 10, 64) // 0 is none
	}
	event := readGitHubEvent(env("GITHUB_EVENT_PATH"))
	job.DefaultBranch = event.Repository.DefaultBranch
	switch {
	case event.PullRequest != nil:
		head, base := event.PullRequest.Head, event.PullRequest.Base
		job.PullRequest = cmp.Or(event.PullRequest.Number, job.PullRequest)
		job.Ref = Ref{Name: cmp.Or(head.Ref, env("GITHUB_HEAD_REF")), Proposed: true, Fork: forkOwner(head.Repo.FullName, repository)}
		job.Commit, job.BaseBranch, job.baseTip = cmp.Or(head.SHA, job.Commit), cmp.Or(base.Ref, env("GITHUB_BASE_REF")), base.SHA
	case env("GITHUB_HEAD_REF") != "":
		job.Ref, job.BaseBranch = Ref{Name: env("GITHUB_HEAD_REF"), Proposed: true}, env("GITHUB_BASE_REF")
	case trigger == "workflow_run":
		run := event.WorkflowRun
		proposed := strings.HasPrefix(run.Event, "pull_request")
		job.Ref = Ref{Name: run.Branch, Proposed: proposed || run.Branch == "", Fork: forkOwner(run.Repo.FullName, repository)}
		job.Commit = run.SHA
		if proposed && job.Ref.Fork == "" && len(run.PullRequests) == 1 {
			job.BaseBranch, job.baseTip = run.PullRequests[0].Base.Ref, run.PullRequests[0].Base.SHA
			job.PullRequest = run.PullRequests[0].Number
		}
	case env("GITHUB_REF") != "":
		job.Ref, job.BaseBranch, job.mergeBase = parseRef(env("GITHUB_REF")), parseRef(event.MergeGroup.BaseRef).Name, event.MergeGroup.BaseSHA
	default:
		job.Ref = Ref{Name: env("GITHUB_REF_NAME"), Tag: env("GITHUB_REF_TYPE") == "tag"}
	}
	return job
}
