package main

import (
	"errors"
	"os"
	"strings"
	"time"

	"shipgrade/cmd/internal/client"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
)

// serverFlags say which server a command talks to. The token comes from the environment alone,
// where other users of the machine and the job's log do not see it.
type serverFlags struct {
	Server   string        `required:"" help:"The server's address. The token is in SHIPGRADE_TOKEN." placeholder:"URL"`
	RetryFor time.Duration `default:"20s" help:"How long to keep trying while the server is down or failing."`
}

func (f *serverFlags) connect(c *console) (*client.Client, error) {
	token := strings.TrimSpace(os.Getenv("SHIPGRADE_TOKEN"))
	if token == "" {
		return nil, errors.New("SHIPGRADE_TOKEN is not set; an admin makes a token with: shipgrade token create --name ci --role submitter")
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("SHIPGRADE_TOKEN must hold a token and nothing else")
	}
	return client.New(f.Server, token, f.RetryFor, func(err error) { c.notef("Trying again: %v", err) })
}

type submitCommand struct {
	evidenceFlags
	serverFlags
	Service string `required:"" help:"The service that was built. A new name creates it." placeholder:"NAME"`
	Build   string `help:"The build, such as a version or an image tag."`
	Branch  string `help:"The branch. None is the service's default branch."`
	Commit  string `help:"The commit."`
	Job     string `help:"The CI job, where a build has several. Each job has its own trend."`
	RerunOf string `help:"The id of the report that this run repeats." placeholder:"ID"`
	outputFlags
	Config string `hidden:""`
}

func (s *submitCommand) Run(c *console) error {
	if s.Config != "" {
		return errors.New("submit refuses --config and SHIPGRADE_CONFIG: a stored result is graded with the service's stored config, so that a pipeline cannot loosen its own gate")
	}
	labels := grader.Labels{Service: s.Service, Build: s.Build, Branch: s.Branch, Commit: s.Commit, Job: s.Job}
	if problems := fields.Check(labels); problems != nil {
		return problems
	}
	server, err := s.connect(c)
	if err != nil {
		return err
	}
	rules, err := server.Rules(c.ctx, s.Service)
	if err != nil {
		return err
	}
	evidence, err := s.collect(c, rules.Request(s.Service))
	if err != nil {
		return err
	}
	report, err := server.Submit(c.ctx, &app.SubmitInput{Labels: labels, RerunOf: s.RerunOf, Evidence: evidence})
	if err != nil {
		return err
	}
	if !rules.Exists {
		c.notef("Created the service %q, which uses the test config %q.", report.Service, report.Config.Name)
	}
	return s.show(c, report)
}
