package ci

import (
	"cmp"
	"regexp"
)

// gitLabLeg is what parallel and parallel:matrix add to a job's name: " 2/4" or ": [linux, 2]".
var gitLabLeg = regexp.MustCompile(`( \d+/\d+|: \[.*\])$`)

func gitLab(env Env) *Job {
	job := &Job{
		System: GitLabCI, Name: env("CI_JOB_NAME"), Link: env("CI_JOB_URL"),
		// In a merged results pipeline, CI_COMMIT_SHA is a commit that no branch holds.
		Commit:    cmp.Or(env("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), env("CI_COMMIT_SHA")),
		GroupName: gitLabLeg.ReplaceAllString(env("CI_JOB_NAME"), ""), GroupLink: cmp.Or(env("CI_PIPELINE_URL"), env("CI_JOB_URL")),
		Pipeline: gitLabPipeline(env), Leg: env("CI_PIPELINE_ID"), DefaultBranch: env("CI_DEFAULT_BRANCH"),
		BaseBranch: cmp.Or(env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), env("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME")),
		// Only a merged results pipeline has the first.
		mergeBase: cmp.Or(env("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), env("CI_MERGE_REQUEST_DIFF_BASE_SHA")),
		baseTip:   env("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA"),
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

// gitLabPipeline gives the children of one pipeline one id, since they may share a job name.
// GitLab names the parent from 18.9 on; PARENT_PIPELINE_ID is what its manual has users pass down.
func gitLabPipeline(env Env) string {
	if env("CI_PIPELINE_SOURCE") == "parent_pipeline" {
		return cmp.Or(env("CI_UPSTREAM_PIPELINE_ID"), env("PARENT_PIPELINE_ID"), "children of "+env("CI_COMMIT_SHA"))
	}
	return cmp.Or(env("CI_UPSTREAM_PIPELINE_ID"), env("CI_PIPELINE_ID"))
}
