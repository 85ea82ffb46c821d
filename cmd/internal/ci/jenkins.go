package ci

import (
	"cmp"
	"strings"
)

func jenkins(env Env) *Job {
	project := env("JOB_NAME")
	if cut := strings.LastIndex(project, "/"); cut > 0 && env("BRANCH_NAME") != "" {
		// A multibranch job is named for its branch, and would never be compared with the default one.
		project = project[:cut]
	}
	job := &Job{
		System: "Jenkins", Commit: env("GIT_COMMIT"), Name: joinNames(project, env("STAGE_NAME")), Link: env("BUILD_URL"),
		GroupName: project, GroupLink: env("BUILD_URL"), Pipeline: jenkinsPipeline(env),
		BaseBranch: cmp.Or(env("CHANGE_TARGET"), env("ghprbTargetBranch")),
	}
	switch {
	case env("TAG_NAME") != "":
		job.Ref = Ref{Name: env("TAG_NAME"), Tag: true}
	case cmp.Or(env("CHANGE_ID"), env("CHANGE_BRANCH")) != "":
		job.Ref = Ref{Name: cmp.Or(env("CHANGE_BRANCH"), env("BRANCH_NAME")), Proposed: true, Fork: env("CHANGE_FORK")}
	case cmp.Or(env("ghprbPullId"), env("gitlabMergeRequestIid")) != "": // the plugins of jobs that are not multibranch
		job.Ref = Ref{Name: cmp.Or(env("ghprbSourceBranch"), env("gitlabSourceBranch")), Proposed: true}
		job.BaseBranch = cmp.Or(job.BaseBranch, env("gitlabTargetBranch"))
	case env("BRANCH_NAME") != "":
		job.Ref = Ref{Name: env("BRANCH_NAME")}
	default:
		job.Ref = parseRef(strings.TrimPrefix(strings.TrimPrefix(env("GIT_BRANCH"), "refs/remotes/"), "origin/"))
	}
	return job
}

func jenkinsPipeline(env Env) string {
	if env("BUILD_TAG") == "" && env("BUILD_NUMBER") != "" {
		return env("JOB_NAME") + " #" + env("BUILD_NUMBER")
	}
	return cmp.Or(env("BUILD_TAG"), env("BUILD_URL"))
}
