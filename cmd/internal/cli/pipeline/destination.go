package pipeline

import (
	"cmp"
	"errors"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/client"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/web/wire"
)

// buildFlags label a stored result.
type buildFlags struct {
	Build    string `help:"The build, such as a version or an image tag."`
	Branch   string `help:"The branch. By default the one that CI names, or else the service's default branch."`
	Commit   string `help:"The commit. By default the one that CI names."`
	Job      string `help:"The CI job, where a build has several. By default the one that CI names."`
	JobURL   string `help:"The http or https address of the job's page. By default the one that CI names." placeholder:"URL"`
	Pipeline string `help:"The id of the CI run. All that one run sends under one job counts. By default the one that CI names." placeholder:"ID"`
	Defer    bool   `help:"Exit 0 once the result is stored, whatever its verdict, and leave the decision to shipgrade gate."`
	// target is set by a command that stores a report, which alone has a base.
	target *grader.Target
	// sharded asks CI for the labels that parallel jobs have in common.
	sharded bool
}

// A destination is where a result goes, and what it is graded with.
type destination struct {
	// server is nil for a result that is graded here and stored nowhere.
	server *client.Client
	labels grader.Labels
	target *grader.Target
	// deferred leaves the verdict to the gate.
	deferred bool
	// rules are the service's; without a server they hold the config alone.
	rules *wire.Rules
}

func (d *destination) config() *config.Config { return &d.rules.Config.Config }

// noteNewService tells the user if storing a result created its service.
func (d *destination) noteNewService(c *console.Console) {
	if !d.rules.Exists {
		c.Notef("Created the service %q, which uses the test config %q.", d.labels.Service, d.rules.Config.Name)
	}
}

// leaveToGate clears, under --defer, the exit code of a stored result's verdict.
func (d *destination) leaveToGate(c *console.Console) {
	if d.deferred && c.Exit != console.ExitReady {
		c.Exit = console.ExitReady
		c.Notef("The result is stored. With --defer, shipgrade gate decides.")
	}
}

// destination checks what can be checked before any evidence is read, and asks for the service's rules.
func (f *serverFlags) destination(c *console.Console, service string, b buildFlags, config string) (d *destination, err error) {
	if config != "" {
		return nil, errors.New("storing a result refuses --config and SHIPGRADE_CONFIG: it is graded with the service's stored config, so that a pipeline cannot loosen its own gate")
	}
	d = &destination{target: b.target, deferred: b.Defer, labels: grader.Labels{
		Service: service, Build: b.Build, Branch: b.Branch, Commit: b.Commit, Job: b.Job, JobURL: b.JobURL, Pipeline: b.Pipeline,
	}}
	if problems := append(fields.Check(d.labels), fields.Check(cmp.Or(b.target, &grader.Target{}))...); len(problems) > 0 {
		return nil, problems
	}
	if d.server, err = f.connect(c); err != nil {
		return nil, err
	}
	if d.rules, err = d.server.Rules(c.Ctx, service); err != nil {
		return nil, err
	}
	if err := d.fillFromCI(c, &b); err != nil {
		return nil, err
	}
	if b.Defer && d.labels.BuildName() == "" {
		c.Notef("With no --build and no --commit, no gate can find this result.")
	}
	return d, nil
}

// storeFlags are for a command that grades here, unless it is given a server to store its result.
type storeFlags struct {
	Config   string        `help:"A test config, in JSON or YAML. Not with --server, which uses the service's own." placeholder:"FILE"`
	Server   string        `help:"Have this server grade and store the result. It needs a token in SHIPGRADE_TOKEN and --service; quality and rollout also need --build." placeholder:"URL"`
	RetryFor time.Duration `default:"20s" help:"How long to keep trying while the server is down or failing."`
	Service  string        `help:"The service that was built. A new name creates it." placeholder:"NAME"`
	buildFlags
}

func (f *storeFlags) destination(c *console.Console) (*destination, error) {
	if f.Server != "" && (f.Service == "" || f.Build == "") {
		return nil, errors.New("--server (or SHIPGRADE_SERVER) stores the result, which needs --service and --build")
	}
	return f.reportDestination(c)
}

// reportDestination is destination for a report, which need not name its build.
func (f *storeFlags) reportDestination(c *console.Console) (*destination, error) {
	if f.Server != "" {
		if f.Service == "" {
			return nil, errors.New("--server (or SHIPGRADE_SERVER) stores the report, which needs --service")
		}
		return (&serverFlags{Server: f.Server, RetryFor: f.RetryFor}).destination(c, f.Service, f.buildFlags, f.Config)
	}
	if f.Defer {
		return nil, errors.New("--defer needs --server: a result that is not stored reaches no gate")
	}
	if f.Service != "" || f.Build != "" {
		c.Notef("Without --server the result is not stored, and the service's config does not apply.")
	}
	config, err := readConfig(f.Config)
	if err != nil {
		return nil, err
	}
	return &destination{rules: &wire.Rules{Config: wire.Config{Config: config}}}, nil
}
