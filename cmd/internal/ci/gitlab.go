package ci

import (
	"cmp"
	"regexp"
)

// gitLabLeg is what parallel and parallel:matrix add to a job's name: " 2/4" or ": [linux, 2]".
var gitLabLeg = regexp.MustCompile(`( \d+/\d+|: \[.*\])$`)

func gitLab(env Env) *Job {
	job := &Job{
		System: "GitLab CI", Name: env("CI_JOB_NAME"), Link: env("CI_JOB_URL"),
		// In a merged results pipeline, CI_COMMIT_SHA is a commit that no branch holds.
		Commit:    cmp.Or(env("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), env("CI_COMMIT_SHA")),
		GroupName: gitLabLeg.ReplaceAllString(env("CI_JOB_NAME"), ""), GroupLink: cmp.Or(env("CI_PIPELINE_URL"), env("CI_JOB_URL")),
	}
	proposed := func(branch, source, target string) Ref {
		ref := Ref{Name: env(branch), Proposed: true}
		if env(source) != "" {
			ref.Fork = forkOwner(env(source), env(target))
		}
		return ref
	}
	switch {
	case env("CI_COMMIT_TAG") != "":
		job.Ref = Ref{Name: env("CI_COMMIT_TAG"), Tag: true}
	case env("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME") != "":
		job.Ref = proposed("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_MERGE_REQUEST_SOURCE_PROJECT_PATH", "CI_MERGE_REQUEST_PROJECT_PATH")
	case env("CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME") != "":
		job.Ref = proposed("CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME", "CI_EXTERNAL_PULL_REQUEST_SOURCE_REPOSITORY", "CI_EXTERNAL_PULL_REQUEST_TARGET_REPOSITORY")
	default:
		job.Ref = Ref{Name: cmp.Or(env("CI_COMMIT_BRANCH"), env("CI_COMMIT_REF_NAME"))}
	}
	return job
}
