package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"shipgrade/cmd/internal/cli/admin"
	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/cli/pipeline"
	"shipgrade/cmd/internal/cli/testcommand"
	"shipgrade/grader/mask"
)

// Commands is the command line's grammar, for kong.
type Commands struct {
	// A variable that happens to be named SHIPGRADE_VERSION must not turn a gate into exit 0.
	Version kong.VersionFlag `help:"Print the version." env:"-"`

	Grade      pipeline.GradeCommand      `cmd:"" help:"Grade evidence here, with no server and no database."`
	Submit     pipeline.SubmitCommand     `cmd:"" help:"Collect evidence here, and have a server grade and store it."`
	Rollout    pipeline.RolloutCommand    `cmd:"" help:"Decide from shadow runs and benchmarks whether a candidate may replace its baseline."`
	Quality    pipeline.QualityCommand    `cmd:"" help:"Score an iteration in the five Quality dimensions, here or on a server."`
	Record     pipeline.RecordCommand     `cmd:"" help:"Record a service's inbound and outbound calls as HAR, until interrupted."`
	Replay     pipeline.ReplayCommand     `cmd:"" help:"Send a recording to a service, and grade how it answers."`
	Production pipeline.ProductionCommand `cmd:"" help:"Count the calls in production access logs, and send a server the counts alone."`
	Gate       pipeline.GateCommand       `cmd:"" help:"Give one exit code for all of a build's stored results."`
	Verify     pipeline.VerifyCommand     `cmd:"" help:"Grade a release bundle again, with no server: 0 if it agrees with itself, 1 if not."`
	Config     pipeline.ConfigCommand     `cmd:"" help:"Read or save a server's test config, to keep it in git."`
	Serve      admin.ServeCommand         `cmd:"" help:"Serve the dashboard and the API."`
	Demo       admin.DemoCommand          `cmd:"" help:"Serve sample history from a throwaway database, already signed in."`
	Backup     admin.BackupCommand        `cmd:"" help:"Write a consistent copy of a database, with or without a server running."`
	Copy       admin.CopyCommand          `cmd:"" help:"Copy a SQLite database, or a backup, into an empty PostgreSQL database."`
	Token      admin.TokenCommand         `cmd:"" help:"Manage API tokens."`
	User       admin.UserCommand          `cmd:"" help:"Manage accounts."`
}

// Run runs a command line, without the program's name, and returns its exit code.
func Run(ctx context.Context, version string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &console.Console{Ctx: ctx, Stdin: stdin, Stdout: stdout, Stderr: stderr, Version: version}
	args, c.TestCommand = testcommand.Split(args)
	answered := false // by --help or --version
	parser := kong.Must(&Commands{},
		kong.Name("shipgrade"),
		kong.Description(description), kong.ValueFormatter(helpWithDefault),
		kong.DefaultEnvars("SHIPGRADE"), kong.PostBuild(ignoreEmptyVariables),
		kong.Vars{"version": "shipgrade " + version}, kong.Writers(stdout, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.Exit(func(int) { answered = true }))
	if len(args) == 0 {
		parser.Stdout = stderr
		_, _ = parser.Parse([]string{"--help"}) // it stops at the missing command, after the help
		return console.ExitError
	}
	command, err := parser.Parse(args)
	if answered {
		if onlyHelpOrVersion(parser, args) && c.TestCommand == nil {
			return 0
		}
		err = errors.New("nothing was done: --help and --version go with no other argument")
	}
	if err != nil {
		// The parser quotes a stray argument, which may be a database's URL.
		problem := mask.Text(errors.Join(err, pipeline.InvalidateReportFiles(parser, args, err)).Error())
		c.Notef("shipgrade: %s\nRun %s --help for usage.", problem, commandNamed(parser, args))
		return console.ExitError
	}
	if err := pipeline.RunWithReportFiles(c, command); err != nil {
		c.Notef("shipgrade: %v", err)
		return console.ExitError
	}
	return c.Exit
}

// Main runs the process's command line, and exits.
func Main(version string) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(Run(ctx, version, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
