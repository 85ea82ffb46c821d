package forge

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"shipgrade/cmd/internal/ci"
)

// actionsBot is the author of what a job's own token writes.
const actionsBot = "github-actions[bot]"

type gitHub struct {
	root       *url.URL
	repository string
	job        *ci.Job
}

func newGitHub(env ci.Env, job *ci.Job) *Forge {
	g := gitHub{repository: env("GITHUB_REPOSITORY"), job: job}
	server := env("GITHUB_SERVER_URL")
	if address := env("GITHUB_API_URL"); address != "" {
		g.root = parseAPI(address)
	} else if server == "https://github.com" { // any other server's token must not go there
		g.root = parseAPI("https://api.github.com")
	}
	f := &Forge{
		api: api{name: "GitHub", header: "Authorization", scheme: "Bearer "}, dialect: g, Annotates: true,
		version: newVersion(job.Commit, env("GITHUB_RUN_ID")), tokenVariables: []string{"GITHUB_TOKEN", "GH_TOKEN"},
		help: "Give the step GITHUB_TOKEN: ${{ github.token }}, and the job the permission pull-requests: write.",
	}
	if job.Ref.Fork != "" && job.Host == "" {
		f.help = "The token of a pull request from a fork cannot write."
	}
	tested := env("GITHUB_SHA") // the merge, whose lines the tools counted
	if job.Host != "" {
		tested = job.Commit
	}
	if server != "" && tested != "" {
		f.SourceURL = server + "/" + g.repository + "/blob/" + tested + "/"
	}
	return f
}

func (g gitHub) locate(ctx context.Context, a *api) (pullRequest, error) {
	number := g.job.PullRequest
	if number == 0 && (!g.job.Ref.Proposed || g.job.Ref.Name == "") {
		return pullRequest{}, ErrNoPullRequest
	}
	if g.root == nil || g.repository == "" {
		return pullRequest{}, missing("GITHUB_API_URL and GITHUB_REPOSITORY")
	}
	repository := g.root.JoinPath("repos", g.repository)
	if number == 0 { // a workflow_run is not told the number of a fork's
		owner, _, _ := strings.Cut(g.repository, "/")
		search := repository.JoinPath("pulls")
		search.RawQuery = url.Values{"head": {cmp.Or(g.job.Ref.Fork, owner) + ":" + g.job.Ref.Name}}.Encode()
		open, _, err := get[[]struct {
			Number int64 `json:"number"`
		}](ctx, a, search)
		if err != nil || len(open) == 0 {
			return pullRequest{}, cmp.Or(err, ErrNoPullRequest)
		}
		number = open[0].Number
	}
	n := strconv.FormatInt(number, 10)
	return pullRequest{repository.JoinPath("pulls", n), repository.JoinPath("issues", n, "comments"), repository.JoinPath("issues", "comments"), http.MethodPatch}, nil
}

// self asks GraphQL where /user refuses, as it does a job's token and an app's.
func (g gitHub) self(ctx context.Context, a *api) (string, error) {
	me, _, err := get[author](ctx, a, g.root.JoinPath("user"))
	if !isDenied(err) {
		return me.Login, err
	}
	graph := *g.root
	graph.Path = strings.TrimSuffix(strings.TrimSuffix(graph.Path, "/"), "/v3") + "/graphql" // an Enterprise Server's REST API is at /api/v3
	var answer struct {
		Data struct {
			Viewer author `json:"viewer"`
		} `json:"data"`
	}
	text, _, err := a.call(ctx, http.MethodPost, &graph, map[string]string{"query": "{viewer{login}}"})
	if err != nil && !isDenied(err) {
		return "", err
	}
	_ = decode(text, &answer) // with no name, it is taken for a job's token
	return strings.TrimSuffix(cmp.Or(answer.Data.Viewer.Login, actionsBot), "[bot]") + "[bot]", nil
}
