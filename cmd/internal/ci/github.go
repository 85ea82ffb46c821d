package ci

import (
	"cmp"
	"os"

	"github.com/go-json-experiment/json"
)

type gitHubRepository struct {
	FullName string `json:"full_name"`
}

// gitHubEvent holds what no variable says: whose branch is built, and its own commit.
type gitHubEvent struct {
	PullRequest *struct {
		Head struct {
			Ref  string           `json:"ref"`
			SHA  string           `json:"sha"`
			Repo gitHubRepository `json:"repo"`
		} `json:"head"`
	} `json:"pull_request"`
	WorkflowRun struct {
		Event  string           `json:"event"`
		Branch string           `json:"head_branch"`
		SHA    string           `json:"head_sha"`
		Repo   gitHubRepository `json:"head_repository"`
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
	job := &Job{System: "GitHub Actions", Commit: env("GITHUB_SHA"), Name: joinNames(env("GITHUB_WORKFLOW"), env("GITHUB_JOB"))}
	repository := env("GITHUB_REPOSITORY")
	if server, run := env("GITHUB_SERVER_URL"), env("GITHUB_RUN_ID"); server != "" && repository != "" && run != "" {
		job.Link = server + "/" + repository + "/actions/runs/" + run
		if attempt := env("GITHUB_RUN_ATTEMPT"); attempt != "" {
			job.Link += "/attempts/" + attempt
		}
	}
	job.GroupName, job.GroupLink = job.Name, job.Link

	// For pull_request_target and workflow_run, the variables name the default branch.
	switch event := readGitHubEvent(env("GITHUB_EVENT_PATH")); {
	case event.PullRequest != nil:
		head := event.PullRequest.Head
		job.Ref = Ref{Name: cmp.Or(head.Ref, env("GITHUB_HEAD_REF")), Proposed: true, Fork: forkOwner(head.Repo.FullName, repository)}
		job.Commit = cmp.Or(head.SHA, job.Commit)
	case env("GITHUB_HEAD_REF") != "":
		job.Ref = Ref{Name: env("GITHUB_HEAD_REF"), Proposed: true}
	case env("GITHUB_EVENT_NAME") == "workflow_run":
		run := event.WorkflowRun
		job.Ref = Ref{Name: run.Branch, Proposed: run.Event == "pull_request" || run.Branch == "", Fork: forkOwner(run.Repo.FullName, repository)}
		job.Commit = run.SHA
	case env("GITHUB_REF") != "":
		job.Ref = parseRef(env("GITHUB_REF"))
	default:
		job.Ref = Ref{Name: env("GITHUB_REF_NAME"), Tag: env("GITHUB_REF_TYPE") == "tag"}
	}
	return job
}
