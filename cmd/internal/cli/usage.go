package cli

import (
	"os"
	"slices"

	"github.com/alecthomas/kong"
)

const description = `Is this build ready to ship? To look around, run: shipgrade demo

Exit codes: 0 Ready, Successful or Go; 1 Not ready, not Successful or NoGo; 2 bad usage, bad input or no server; 3 no verdict.`

// helpWithDefault names a default that kong leaves out because the flag has a placeholder.
func helpWithDefault(value *kong.Value) string {
	help := kong.DefaultHelpValueFormatter(value)
	if value.Flag != nil && value.Flag.PlaceHolder != "" && value.Default != "" {
		help += " Default: " + value.Default
	}
	return help
}

// commandNamed returns the words of as much of a command as args name, such as "shipgrade token".
func commandNamed(parser *kong.Kong, args []string) string {
	if trace, _ := kong.Trace(parser, args); trace != nil && trace.Selected() != nil {
		return trace.Selected().FullPath()
	}
	return parser.Model.Name
}

// onlyHelpOrVersion reports whether args hold one flag beside a command's name. Exit 0 means Ready, so
// "submit --version v1.2 results/", with --version mistaken for --build, must not earn it.
func onlyHelpOrVersion(parser *kong.Kong, args []string) bool {
	trace, err := kong.Trace(parser, args)
	if err != nil {
		return false
	}
	words := 0
	for _, step := range trace.Path {
		if step.Command != nil {
			words++
		}
	}
	return len(args) == words+1
}

// ignoreEmptyVariables treats an empty variable as unset. CI systems and containers pass one for
// each setting left blank, and an empty address would listen on every interface.
func ignoreEmptyVariables(k *kong.Kong) error {
	return kong.Visit(k.Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok {
			flag.Tag.Envs = slices.DeleteFunc(slices.Clone(flag.Tag.Envs), func(name string) bool {
				value, set := os.LookupEnv(name)
				return set && value == ""
			})
		}
		return next(nil)
	})
}
