package forge

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"shipgrade/cmd/internal/ci"
)

// TokenVariable holds a token that is for comments alone. It beats the forge's usual variables.
const TokenVariable = "SHIPGRADE_COMMENT_TOKEN"

// ErrNoPullRequest says that the job has nothing to comment on, as on the default branch.
var ErrNoPullRequest = errors.New("this job is not for a pull request")

// A Forge is GitHub or GitLab, as one job sees it.
type Forge struct {
	api
	dialect dialect
	// Annotates is whether the runner turns workflow commands into annotations.
	Annotates bool
	// SourceURL, followed by a path, is the page of a file as it was tested. It is empty if that is not known.
	SourceURL string
	// tokenVariables may hold the token, the first that is set. Help says what the token must be.
	tokenVariables []string
	help           string
	version        version
}

// A dialect is what the forges do differently.
type dialect interface {
	// locate finds the job's pull request, or returns ErrNoPullRequest.
	locate(ctx context.Context, a *api) (pullRequest, error)
	// self returns the name under which the token writes.
	self(ctx context.Context, a *api) (string, error)
}

// A pullRequest is the addresses of one, and of its comments.
type pullRequest struct {
	url, comments *url.URL
	// edits, followed by an id, is a comment, which editMethod changes.
	edits      *url.URL
	editMethod string
}

// Detect returns the forge whose job this is, or nil.
func Detect(env ci.Env) (f *Forge) {
	switch job := ci.Detect(env); {
	case job == nil:
		return nil
	case job.System == ci.GitHubActions:
		f = newGitHub(env, job)
	case job.System == ci.GitLabCI:
		f = newGitLab(env, job)
	default:
		return nil
	}
	f.tokenVariables = slices.Insert(f.tokenVariables, 0, TokenVariable)
	if at := slices.IndexFunc(f.tokenVariables, func(name string) bool { return env(name) != "" }); at >= 0 {
		f.Variable = f.tokenVariables[at]
		f.token = strings.TrimSpace(env(f.Variable))
	}
	return f
}

// parseAPI returns nil for what is not a plain http or https address.
func parseAPI(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	return u
}

func missing(variables string) error {
	return fmt.Errorf("%s must be set as the runner does", variables)
}
