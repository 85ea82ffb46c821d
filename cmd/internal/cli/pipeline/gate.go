package pipeline

import (
	"fmt"
	"os"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/client"
	"shipgrade/cmd/internal/render"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/web/wire"
)

type gateCommand struct {
	serverFlags
	Service string        `required:"" help:"The service that was built." placeholder:"NAME"`
	Build   string        `required:"" help:"The build to decide on."`
	Wait    time.Duration `help:"How long to wait for reports that are still grading, such as 30m. By default it does not wait."`
	Bundle  string        `help:"Write the decision, with all that it was made from, to this file." placeholder:"FILE"`
	JSON    bool          `help:"Print the decision as JSON."`
}

func (g *gateCommand) Run(c *console.Console) error {
	if problems := append(fields.Check(grader.Labels{Service: g.Service}), (wire.ReleaseQuery{Build: g.Build}).Problems()...); len(problems) > 0 {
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
		if r.Decision, text, err = server.Bundle(c.Ctx, g.Service, g.Build); err != nil {
			return err
		}
		if err := os.WriteFile(g.Bundle, text, 0o600); err != nil {
			return fmt.Errorf("--bundle %s: %w", g.Bundle, console.WithoutPath(err))
		}
	}
	c.Exit = console.ExitCode(r.Verdict)
	return console.PrintResult(c, g.JSON, r, render.ReleaseText)
}

// await does not wait once anything is Not ready, since no running report can mend that.
func (g *gateCommand) await(c *console.Console, server *client.Client) (*wire.Release, error) {
	return await(c, g.Wait, func() (*wire.Release, error) { return server.Release(c.Ctx, g.Service, g.Build) },
		func(r *wire.Release) (grader.Verdict, string) { return r.Verdict, r.Summary })
}
