package ci

import (
	"cmp"
	"slices"
	"strings"
)

// Env returns a variable, or "" if it is not set.
type Env func(name string) string

// The systems that are also forges.
const (
	GitHubActions = "GitHub Actions"
	GitLabCI      = "GitLab CI"
)

// Job is a running CI job. Whatever its system does not say is empty.
type Job struct {
	System     string
	Ref        Ref
	Commit     string
	Name, Link string
	// GroupName and GroupLink are what the job has in common with the other shards of its run.
	GroupName, GroupLink string
	// Pipeline is the id of the run. Leg is the part of it in which a job can be retried alone.
	Pipeline, Leg string
	// PullRequest is the number of one on GitHub.
	PullRequest int64
	// BaseBranch is the branch that a pull request targets.
	BaseBranch string
	// mergeBase is the commit of BaseBranch that the tested code holds. baseTip is only its newest, at some time.
	mergeBase, baseTip string
	// DefaultBranch is the repository's.
	DefaultBranch string
	// Host is the commit whose workflow file runs, where the job is about other code.
	Host string
}

// shortestHash is the length to which git abbreviates a commit.
const shortestHash = 7

// NamesHost reports whether a label is the Host, whole or abbreviated, and not the job's own commit.
func (j *Job) NamesHost(label string) bool {
	isHost := label == j.Host || len(label) >= shortestHash && strings.HasPrefix(j.Host, label)
	return label != "" && isHost && j.Host != j.Commit
}

// Ref is the branch or tag that a job builds.
type Ref struct {
	Name string
	Tag  bool
	// Proposed is set for a pull request, and Fork names the owner of one from another repository.
	Proposed bool
	Fork     string
}

// Branch returns the ref's label. Git allows no colon in a name, so a tag, a fork's branch and
// a pull request that starts from the default branch cannot pass as a branch of the repository.
func (r Ref) Branch(defaultBranch string) string {
	switch {
	case r.Tag:
		return "tag:" + r.Name
	case r.Fork != "":
		return r.Fork + ":" + r.Name
	case r.Proposed && (r.Name == defaultBranch || r.Name == ""):
		return "pull:" + r.Name
	}
	return r.Name
}

// Detect returns the job that the variables describe, or nil outside CI.
func Detect(env Env) *Job {
	switch {
	case env("GITHUB_ACTIONS") == "true":
		return gitHub(env)
	case env("GITLAB_CI") == "true":
		return gitLab(env)
	case cmp.Or(env("JENKINS_URL"), env("JENKINS_HOME")) != "":
		return jenkins(env)
	}
	return nil
}

// parseRef reads a full name such as refs/heads/main. Any other kind of ref keeps its whole name.
func parseRef(full string) Ref {
	if name, ok := strings.CutPrefix(full, "refs/tags/"); ok {
		return Ref{Name: name, Tag: true}
	}
	return Ref{Name: strings.TrimPrefix(full, "refs/heads/")}
}

// forkOwner returns who owns source, which is "owner/name", unless it is the target itself.
func forkOwner(source, target string) string {
	if source != "" && strings.EqualFold(source, target) {
		return ""
	}
	return cmp.Or(source[:max(strings.LastIndex(source, "/"), 0)], "fork")
}

func joinNames(names ...string) string {
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), " / ")
}
