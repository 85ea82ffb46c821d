package forge

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"shipgrade/cmd/internal/ci"
)

type gitLab struct {
	root *url.URL
	// project is the id or the path of the one that the merge request is in.
	project, number string
}

func newGitLab(env ci.Env, job *ci.Job) *Forge {
	g := gitLab{parseAPI(env("CI_API_V4_URL")), cmp.Or(env("CI_MERGE_REQUEST_PROJECT_ID"), env("CI_PROJECT_ID")), env("CI_MERGE_REQUEST_IID")}
	if g.number == "" && env("CI_COMMIT_BRANCH") != env("CI_DEFAULT_BRANCH") { // a branch pipeline has a list such as "acme/shop!7,acme/shop!9"
		first, _, _ := strings.Cut(env("CI_OPEN_MERGE_REQUESTS"), ",")
		g.project, g.number, _ = strings.Cut(first, "!")
	}
	f := &Forge{
		api: api{name: "GitLab", header: "Private-Token"}, dialect: g,
		version: newVersion(job.Commit, job.Pipeline), tokenVariables: []string{"GITLAB_TOKEN"},
		help: "CI_JOB_TOKEN cannot write notes: set " + TokenVariable + " to an access token with the api scope and the Reporter role, in a variable that is masked and not protected.",
	}
	if project, tested := env("CI_PROJECT_URL"), env("CI_COMMIT_SHA"); project != "" && tested != "" {
		f.SourceURL = project + "/-/blob/" + tested + "/"
	}
	return f
}

func (g gitLab) locate(context.Context, *api) (pullRequest, error) {
	if g.number == "" {
		return pullRequest{}, ErrNoPullRequest
	}
	if g.root == nil || g.project == "" {
		return pullRequest{}, missing("CI_API_V4_URL and CI_PROJECT_ID")
	}
	request := g.root.JoinPath("projects", url.PathEscape(g.project), "merge_requests", url.PathEscape(g.number))
	return pullRequest{request, request.JoinPath("notes"), request.JoinPath("notes"), http.MethodPut}, nil
}

func (g gitLab) self(ctx context.Context, a *api) (string, error) {
	me, _, err := get[author](ctx, a, g.root.JoinPath("user"))
	return me.Username, err
}
