package main

import (
	"fmt"
	"os"
	"time"

	"shipgrade/cmd/internal/client"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/web/api"
	"shipgrade/web/app"
)

type gateCommand struct {
	serverFlags
	Service string        `required:"" help:"The service that was built." placeholder:"NAME"`
	Build   string        `required:"" help:"The build to decide on."`
	Wait    time.Duration `help:"How long to wait for reports that are still grading, such as 30m. By default it does not wait."`
	Bundle  string        `help:"Write the decision, with all that it was made from, to this file." placeholder:"FILE"`
	JSON    bool          `help:"Print the decision as JSON."`
}

func (g *gateCommand) Run(c *console) error {
	if problems := append(fields.Check(grader.Labels{Service: g.Service}), fields.Check(app.ReleaseQuery{Build: g.Build})...); len(problems) > 0 {
		return problems
	}
	server, err := g.connect(c)
	if err != nil {
		return err
	}
	r, err := g.await(c, server)
	if err != nil {
		return err
	}
	if g.Bundle != "" {
		// A result may have come in since; the exit code is that of the bundle.
		var text []byte
		if r.Decision, text, err = server.Bundle(c.ctx, g.Service, g.Build); err != nil {
			return err
		}
		if err := os.WriteFile(g.Bundle, text, 0o600); err != nil {
			return fmt.Errorf("--bundle %s: %w", g.Bundle, withoutPath(err))
		}
	}
	c.exit = exitCode(r.Verdict)
	return printResult(c, g.JSON, r, decisionText)
}

// await does not wait once anything is Not ready, since no running report can mend that.
func (g *gateCommand) await(c *console, server *client.Client) (*api.Release, error) {
	return await(c, g.Wait, func() (*api.Release, error) { return server.Release(c.ctx, g.Service, g.Build) },
		func(r *api.Release) (grader.Verdict, string) { return r.Verdict, r.Summary })
}
