package pipeline

import (
	"context"
	"errors"
	"io"
	"os"

	"shipgrade/cmd/internal/ci"
	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/forge"
	"shipgrade/cmd/internal/render"
	"shipgrade/grader/release"
)

type commentFlag struct {
	Comment bool `help:"Keep one comment up to date on the GitHub or GitLab pull request, with the token in SHIPGRADE_COMMENT_TOKEN, GITHUB_TOKEN or GITLAB_TOKEN. On GitHub Actions, also annotate what is new."`
}

// A comment is what a command has to say on a pull request.
type comment struct {
	// subject tells it from the pull request's other comments.
	subject string
	job     string
	// about names the service and the build and, once the server has answered, holds the decision.
	about release.Explained
	// refresh, unless nil, asks the server again for about.
	refresh func() error
}

// secrets names the variable of the token that the comment will be written with.
func (f *commentFlag) secrets() []string {
	if host := forge.Detect(os.Getenv); f.Comment && host != nil && host.Variable != "" {
		return []string{host.Variable}
	}
	return nil
}

// post says what came of it, and leaves the exit code alone. After a failure the comment has no verdict,
// so that an earlier Ready does not stand for this commit.
func (f *commentFlag) post(c *console.Console, m *comment, failure error, asJSON bool) {
	if !f.Comment || c.Ctx.Err() != nil {
		return
	}
	host := forge.Detect(os.Getenv)
	if host == nil {
		c.Notef("No comment: --comment works in a job of GitHub Actions or GitLab CI.")
		return
	}
	if failure != nil {
		m.about = release.Explained{Service: m.about.Service, Build: m.about.Build, Decision: unfinished(failure.Error())}
	}
	if host.Annotates {
		out := c.Stdout
		if asJSON {
			out = c.Stderr // the runner reads both
		}
		_, _ = io.WriteString(out, render.Annotations(&m.about)) // the result went the same way
	}
	err := m.keep(c.Ctx, host)
	switch {
	case err == nil:
		c.Notef("The pull request's comment is up to date.")
	case errors.Is(err, forge.ErrNoPullRequest), errors.Is(err, forge.ErrOutdated):
		c.Notef("No comment: %v.", err)
	default:
		c.Notef("The comment could not be written: %v", err)
	}
}

// maxRewrites bounds the wait for a job whose results keep coming. Each of those writes the comment too.
const maxRewrites = 10

// keep writes the comment until it says what the server does. Of jobs that write at once the last may
// have asked first, so each asks again after it wrote.
func (m *comment) keep(ctx context.Context, host *forge.Forge) error {
	links, written := render.CommentLinks{Source: host.SourceURL, Job: ci.Detect(os.Getenv).Link}, ""
	for range maxRewrites {
		text := render.Comment(&m.about, m.job, links)
		if text == written {
			break
		}
		if err := host.Keep(ctx, m.subject, text); err != nil || m.refresh == nil {
			return err
		}
		if err := m.refresh(); err != nil {
			return err
		}
		written = text
	}
	return nil
}
