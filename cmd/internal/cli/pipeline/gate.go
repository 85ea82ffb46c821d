package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"shipgrade/cmd/internal/ci"
	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/render"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
	"shipgrade/views/reportview"
	"shipgrade/web/wire"
)

type gateCommand struct {
	serverFlags
	Service  string        `required:"" help:"The service that was built." placeholder:"NAME"`
	Build    string        `help:"The build to decide on."`
	Commit   string        `env:"-" help:"Decide on this commit's build, if --build is not given or has no result. SHIPGRADE_COMMIT applies only without a build."`
	Wait     time.Duration `help:"How long to wait for running reports, expected jobs and a server that is down, such as 30m. By default it does not wait."`
	Bundle   string        `help:"Write the decision, with all that it was made from, to this file." placeholder:"FILE"`
	JSON     bool          `help:"Print the decision as JSON."`
	Markdown string        `help:"Write a summary for a job's page or a pull request comment." placeholder:"FILE"`
	JUnit    string        `name:"junit" help:"Write JUnit XML with one case for each job. It fails unless the decision is Ready." placeholder:"FILE"`
	HTML     string        `help:"Write the decision as one self-contained page." placeholder:"FILE"`
	commentFlag
}

func (g *gateCommand) formats() []reportFile {
	return []reportFile{
		{"markdown", g.Markdown, func(o outcome) (string, error) { return render.ReleaseMarkdown(o.release), nil }},
		{"junit", g.JUnit, func(o outcome) (string, error) { return render.ReleaseJUnit(o.release) }},
		{"html", g.HTML, func(o outcome) (string, error) { return reportview.ReleaseFile(&o.release.Explained, render.Signature) }},
	}
}

func (g *gateCommand) Run(c *console.Console) (err error) {
	query, err := g.query(c)
	if err != nil {
		return err
	}
	m := &comment{subject: "gate " + g.Service, about: release.Explained{Service: g.Service, Build: cmp.Or(query.Build, query.Commit)}}
	defer func() { g.post(c, m, err, g.JSON) }()
	files := withPaths(g.formats())
	if err := checkReportFiles(withPaths(append(g.formats(), reportFile{flag: "bundle", path: g.Bundle})), nil); err != nil {
		return err
	}
	server, err := g.connect(c)
	if err != nil {
		return err
	}
	ask := wire.DecisionQuery{ReleaseQuery: query, Findings: g.Comment, Gate: true}
	fetch := func() (*wire.Release, error) {
		r, err := server.Release(c.Ctx, g.Service, ask)
		ask.Gate = false // or each shard that runs again while it waits would make a report
		return r, err
	}
	r, err := await(c, server, g.Wait, fetch, func(r *wire.Release) (bool, string) { return r.Pending(), r.Summary })
	if err != nil {
		return err
	}
	if g.Bundle != "" {
		// A result may have come in since; the exit code is that of the bundle.
		var text []byte
		if r.Decision, text, err = server.Bundle(c.Ctx, g.Service, r.Build); err != nil {
			return err
		}
		if err := os.WriteFile(g.Bundle, text, 0o600); err != nil {
			return fmt.Errorf("--bundle %s: %w", g.Bundle, console.WithoutPath(err))
		}
	}
	c.Exit, m.about = console.ExitCode(r.Verdict), r.Explained
	if err := console.PrintResult(c, g.JSON, r, render.ReleaseText); err != nil {
		return err
	}
	return writeReport(files, outcome{release: r})
}

// query names the build. A pipeline sets SHIPGRADE_COMMIT as a label, beside a build; there it must
// not let another build of the commit answer for one that has no result.
func (g *gateCommand) query(c *console.Console) (wire.ReleaseQuery, error) {
	q := wire.ReleaseQuery{Build: g.Build, Commit: g.Commit}
	if q == (wire.ReleaseQuery{}) {
		q.Commit = os.Getenv("SHIPGRADE_COMMIT")
	}
	if q == (wire.ReleaseQuery{}) {
		return q, errors.New("give --build or --commit")
	}
	if job := ci.Detect(os.Getenv); job != nil {
		if err := leaveHost(c, job, &q.Build, &q.Commit); err != nil {
			return q, err
		}
	}
	return q, append(fields.Check(grader.Labels{Service: g.Service}), q.Problems()...).Err()
}
