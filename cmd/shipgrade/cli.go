package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"shipgrade/grader/mask"
)

type commands struct {
	// A variable that happens to be named SHIPGRADE_VERSION must not turn a gate into exit 0.
	Version kong.VersionFlag `help:"Print the version." env:"-"`

	Grade      gradeCommand      `cmd:"" help:"Grade evidence here, with no server and no database."`
	Submit     submitCommand     `cmd:"" help:"Collect evidence here, and have a server grade and store it."`
	Rollout    rolloutCommand    `cmd:"" help:"Decide from shadow runs and benchmarks whether a candidate may replace its baseline."`
	Quality    qualityCommand    `cmd:"" help:"Score an iteration in the five Quality dimensions, here or on a server."`
	Record     recordCommand     `cmd:"" help:"Record a service's inbound and outbound calls as HAR, until interrupted."`
	Replay     replayCommand     `cmd:"" help:"Send a recording to a service, and grade how it answers."`
	Production productionCommand `cmd:"" help:"Count the calls in production access logs, and send a server the counts alone."`
	Gate       gateCommand       `cmd:"" help:"Give one exit code for all of a build's stored results."`
	Verify     verifyCommand     `cmd:"" help:"Grade a release bundle again, with no server: 0 if it agrees with itself, 1 if not."`
	Config     configCommand     `cmd:"" help:"Read or save a server's test config, to keep it in git."`
	Serve      serveCommand      `cmd:"" help:"Serve the dashboard and the API."`
	Demo       demoCommand       `cmd:"" help:"Serve sample history from a throwaway database, already signed in."`
	Backup     backupCommand     `cmd:"" help:"Write a consistent copy of a database, with or without a server running."`
	Copy       copyCommand       `cmd:"" help:"Copy a SQLite database, or a backup, into an empty PostgreSQL database."`
	Token      tokenCommand      `cmd:"" help:"Manage API tokens."`
	User       userCommand       `cmd:"" help:"Manage accounts."`
}

// run runs a command line, without the program's name, and returns its exit code.
func run(ctx context.Context, version string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &console{ctx: ctx, stdin: stdin, stdout: stdout, stderr: stderr, version: version}
	args, c.testCommand = splitTestCommand(args)
	answered := false // by --help or --version
	parser := kong.Must(&commands{},
		kong.Name("shipgrade"),
		kong.Description(description), kong.ValueFormatter(helpWithDefault),
		kong.DefaultEnvars("SHIPGRADE"), kong.PostBuild(ignoreEmptyVariables),
		kong.Vars{"version": "shipgrade " + version}, kong.Writers(stdout, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.Exit(func(int) { answered = true }))
	if len(args) == 0 {
		parser.Stdout = stderr
		_, _ = parser.Parse([]string{"--help"}) // it stops at the missing command, after the help
		return exitError
	}
	command, err := parser.Parse(args)
	if answered {
		if onlyAsks(parser, args) && c.testCommand == nil {
			return 0
		}
		err = errors.New("nothing was done: --help and --version go with no other argument")
	}
	if err != nil {
		// The parser quotes a stray argument, which may be a database's URL.
		problem := mask.Text(errors.Join(err, retractUnparsed(parser, args, err)).Error())
		c.notef("shipgrade: %s\nRun %s --help for usage.", problem, commandNamed(parser, args))
		return exitError
	}
	if err := runRetracting(c, command); err != nil {
		c.notef("shipgrade: %v", err)
		return exitError
	}
	return c.exit
}

// Main runs the process's command line, and exits.
func Main(version string) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, version, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
