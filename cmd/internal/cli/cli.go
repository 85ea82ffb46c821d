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

	Pipeline pipeline.Commands `embed:""`
	Admin    admin.Commands    `embed:""`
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
	if len(os.Args) > 1 && os.Args[1] == "replay" {
		paceGarbageCollector()
	}
	os.Exit(Run(ctx, version, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
